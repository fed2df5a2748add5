/* Parses --site, and matches it against files and lines. */
#include "place_pattern.h"

#include "complain.h"
#include "system.h"
#include "util/words.h"

#include <limits.h>

/* Stores a path in `to` with forward slashes. Returns it without any ./ or ../ at its start. */
static char *plain_path(struct buffer *to, struct span path)
{
    to->size = 0;
    need_memory(cuo_buffer_append(to, path.bytes, path.size) && cuo_buffer_append(to, "", 1));
    char *start = to->bytes;
    for (char *slash = start; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (!strncmp(start, "./", 2) || !strncmp(start, "../", 3))
        start = strchr(start, '/') + 1;
    return start;
}

static bool read_line(struct span text, int *line)
{
    static const struct unit_word plain[] = {{"", 1}, {NULL, 0}};
    uint64_t number;
    if (!cuo_read_amount(text, plain, &number) || number > INT_MAX)
        return false;
    *line = (int)number;
    return true;
}

/* Returns where the lines begin: at the first colon that is not a drive's, or at the bracket of (41). Else NULL. */
static char *find_lines(char *text)
{
    char *colon = strchr(text, ':'), *bracket = strrchr(text, '(');
    if (colon == text + 1 && colon[1] == '/')
        colon = strchr(colon + 1, ':');
    char *close = bracket ? bracket + 1 + strspn(bracket + 1, "0123456789,") : NULL;
    if (!close || close == bracket + 1 || *close != ')' || (close[1] && close[1] != ':'))
        return colon;
    bracket[strcspn(bracket, ",)")] = '\0';
    return bracket;
}

struct place_pattern read_place_pattern(const char *text)
{
    struct buffer kept = {0};
    char *file = plain_path(&kept, cuo_trim(text)), *lines = find_lines(file);
    struct place_pattern pattern = {file, 0, INT_MAX};
    bool is_sound = true;
    if (lines && lines[1]) {
        struct span rest = {lines + 1, strcspn(lines + 1, ":")}, first = cuo_split(&rest, "-");
        is_sound = read_line(first, &pattern.first_line) &&
                   read_line(rest.bytes ? cuo_split(&rest, ":") : first, &pattern.last_line);
    }
    while (lines && lines > file && lines[-1] == ' ')
        lines--;
    if (lines)
        *lines = '\0';
    if (!is_sound || pattern.first_line > pattern.last_line || (!*file && pattern.last_line == INT_MAX))
        refuse_usage("--site is \"%s\"; it takes a file with or without lines, as in solve.cu, solve.cu:41 or "
                     "solve.cu:40-50",
                     text);
    memmove(kept.bytes, file, strlen(file) + 1);
    pattern.file = kept.bytes;
    return pattern;
}

static const char *after_slash(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

bool place_matches(const struct place_pattern *pattern, struct span file, int line)
{
    static struct buffer copy;
    if (!file.size || line < pattern->first_line || line > pattern->last_line)
        return false;
    const char *path = plain_path(&copy, file);
    for (const char *end = path; end; end = after_slash(end))
        if (!*pattern->file || !strcmp(pattern->file, end) || matches_glob(pattern->file, end))
            return true;
    for (const char *end = pattern->file; end; end = after_slash(end))
        if (!strcmp(end, path))
            return true;
    return false;
}
