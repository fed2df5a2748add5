/* Reads each CUOUT_ variable, in any case and with spaces or quotes around. An empty one counts as unset. */
#include "config/variables.h"

#include "config/encodings.h"
#include "config/rule.h"
#include "ring/ring.h"
#include "util/words.h"

#include <limits.h>

#define KIB ((uint64_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)

enum { LONGEST_SHOWN = 150 }; /* of a value, in an error or a warning */

static const struct unit_word sizes[] = {{"", 1},     {"B", 1},     {"K", KIB}, {"KB", KIB}, {"KiB", KIB}, {"M", MIB},
                                         {"MB", MIB}, {"MiB", MIB}, {"G", GIB}, {"GB", GIB}, {"GiB", GIB}, {NULL, 0}};
static const struct unit_word times[] = {{"ms", 1}, {"s", 1000}, {"sec", 1000}, {"min", 60000}, {NULL, 0}};
static const struct unit_word plain[] = {{"", 1}, {NULL, 0}};
static const struct unit_word counts[] = {{"", 1}, {"k", 1000}, {"M", 1000000}, {NULL, 0}};

/* In the tables from here on, a word stands for its number. */
static const struct unit_word levels[] = {{"trace", CUOUT_TRACE},
                                          {"all", CUOUT_TRACE},
                                          {"debug", CUOUT_DEBUG},
                                          {"info", CUOUT_INFO},
                                          {"warn", CUOUT_WARN},
                                          {"warning", CUOUT_WARN},
                                          {"error", CUOUT_ERROR},
                                          {"err", CUOUT_ERROR},
                                          {"off", CUOUT_OFF},
                                          {"none", CUOUT_OFF},
                                          {NULL, 0}};
static const struct unit_word switches[] = {{"1", 1},   {"on", 1}, {"yes", 1},   {"true", 1}, {"0", 0},
                                            {"off", 0}, {"no", 0}, {"false", 0}, {"none", 0}, {NULL, 0}};
static const struct unit_word overflows[] = {{"wait", CUOUT_WAIT}, {"drop", CUOUT_DROP}, {NULL, 0}};

static const struct unit_word colours[] = {
    {"auto", CUOUT_COLOR_AUTO}, {"never", CUOUT_COLOR_NEVER}, {"always", CUOUT_COLOR_ALWAYS}, {NULL, 0}};
static const struct unit_word timelines[] = {
    {"auto", CUOUT_TIMELINE_AUTO}, {"host", CUOUT_TIMELINE_HOST}, {"device", CUOUT_TIMELINE_DEVICE}, {NULL, 0}};
static const struct unit_word seconds[] = {{"s", 1}, {"sec", 1}, {"second", 1}, {NULL, 0}};

struct variable {
    const char *name, *accepts;
    bool (*read)(const struct variable *variable, struct span text, void *field);
    size_t field; /* in struct parsed_options */
    const struct unit_word *words;
    uint64_t least, most;
};

static bool find_word(const struct unit_word *words, struct span text, int *value)
{
    while (words->name && !cuo_is_word(text, words->name))
        words++;
    if (words->name)
        *value = (int)words->factor;
    return words->name;
}

static bool read_word(const struct variable *variable, struct span text, void *field)
{
    return find_word(variable->words, text, field);
}

static bool read_off_switch(const struct variable *variable, struct span text, void *field)
{
    int is_on = 1;
    bool good = read_word(variable, text, &is_on);
    *(int *)field = !is_on;
    return good;
}

static bool read_timeline(const struct variable *variable, struct span text, void *field)
{
    int is_on;
    if (!find_word(switches, text, &is_on))
        return read_word(variable, text, field);
    *(int *)field = is_on ? CUOUT_TIMELINE_HOST : CUOUT_TIMELINE_OFF;
    return true;
}

static bool read_folder(const struct variable *variable, struct span text, void *field)
{
    (void)variable;
    snprintf(field, CUO_PATH_BYTES, "%.*s", (int)text.size, text.bytes);
    return *text.bytes == '/' && text.size < CUO_PATH_BYTES - 64; /* the program can change its directory */
}

static bool read_size(const struct variable *variable, struct span text, void *field)
{
    uint64_t amount = 0;
    bool good =
        cuo_read_amount(text, variable->words, &amount) && amount >= variable->least && amount <= variable->most;
    *(size_t *)field = (size_t)amount;
    return good;
}

static bool read_int(const struct variable *variable, struct span text, void *field)
{
    size_t amount;
    bool forever = variable->words == times && cuo_is_word(text, "forever"), good = read_size(variable, text, &amount);
    *(int *)field = forever ? CUOUT_FOREVER : (int)amount;
    return forever || good;
}

static bool is_wildcard(struct span text)
{
    return cuo_is_word(text, "*") || cuo_is_word(text, "all") || cuo_is_word(text, "any");
}

static bool read_range(struct span text, unsigned most, cuout_range *range)
{
    uint64_t first = 0, last = most;
    if (!is_wildcard(text)) {
        struct span to = text, from = cuo_split(&to, memchr(text.bytes, '.', text.size) ? ".." : "-");
        if (!cuo_read_amount(from, plain, &first) ||
            (!(to.bytes && !to.size) && !cuo_read_amount(to.bytes ? to : from, plain, &last)))
            return false;
    }
    *range = (cuout_range){(unsigned)first, (unsigned)(last - first + 1)};
    return first <= last && last <= most;
}

/* As in a dim3 of indices, a dimension that is left out is 0. */
static bool read_places(const struct variable *variable, struct span text, void *field)
{
    const unsigned *most = variable->most == cuo_last_thread[0] ? cuo_last_thread : cuo_last_block;
    cuout_range *ranges = field;
    char last = text.bytes[text.size - 1];
    if (text.size > 1 && ((*text.bytes == '(' && last == ')') || (*text.bytes == '[' && last == ']')))
        text = (struct span){text.bytes + 1, text.size - 2};
    struct span absent = {is_wildcard(text) ? "*" : "0", 1};
    for (int i = 0; i < 3; i++)
        if (!read_range(text.bytes ? cuo_split(&text, ",") : absent, most[i], &ranges[i]))
            return false;
    return !text.bytes;
}

static bool read_limit(const struct variable *variable, struct span text, void *field)
{
    cuout_options *options = field;
    struct span period = text, number = cuo_split(&period, memchr(text.bytes, '/', text.size) ? "/" : "per");
    size_t limit = 0;
    bool good = cuo_is_word(text, "none") || cuo_is_word(text, "off") ||
                (read_size(variable, number, &limit) &&
                 (!period.bytes || find_word(seconds, period, &options->limit_per_second)));
    options->limit = (unsigned)limit;
    return good;
}

/* Returns true for a word that means no output, and for the misspelt streams that release 0.1 refused too. */
static bool is_refused_path(struct span path)
{
    static const struct unit_word nothing[] = {{"none", 0}, {"off", 0}, {"no", 0},       {"false", 0},
                                               {"null", 0}, {"nil", 0}, {"disabled", 0}, {NULL, 0}};
    for (const char *mark = CUO_WINDOWS ? "./\\:" : "./"; *mark; mark++)
        if (memchr(path.bytes, *mark, path.size))
            return false;
    return find_word(nothing, path, &(int){0}) || cuo_is_near(path, "stdout") || cuo_is_near(path, "stderr") ||
           (CUO_WINDOWS && cuo_is_near(path, "debugger"));
}

/* Returns true if a file's name is more likely a setting or a typo. */
static bool is_doubtful_name(struct span name)
{
    static const struct unit_word settings[] = {{"default", 0}, {"console", 0}, {"terminal", 0}, {"debugger", 0},
                                                {"2", 0},       {"&1", 0},      {"&2", 0},       {NULL, 0}};
    return find_word(switches, name, &(int){0}) || find_word(settings, name, &(int){0}) ||
           (!memchr(name.bytes, '.', name.size) &&
            (cuo_count_typos(name, "stdout") < CUO_MANY_TYPOS || cuo_count_typos(name, "stderr") < CUO_MANY_TYPOS ||
             (CUO_WINDOWS && cuo_count_typos(name, "debugger") < CUO_MANY_TYPOS)));
}

/* Returns true if `path` is probably a mistake. A "./" just before the file's name vouches for that name. */
static bool is_doubtful_path(const char *path)
{
    struct span whole = {path, strlen(path)};
    const char *name = path + whole.size;
    while (name > path && !strchr(CUO_WINDOWS ? "/\\:" : "/", name[-1]))
        name--;
    if (strpbrk(path, "\r\n")) /* the next lines of an env file */
        return true;
    if (name - path >= 2 && name[-2] == '.')
        return cuo_has_quote_at_an_end((struct span){path, (size_t)(name - path)});
    bool has_comment = strstr(name, " # ") || strstr(name, "\t#") || strstr(name, " ; ");
    return has_comment || cuo_has_quote_at_an_end(whole) || (name == path && is_doubtful_name(whole));
}

static bool read_output(const struct variable *variable, struct span text, void *field)
{
    struct parsed_options *parsed = field;
    (void)variable;
    /* Opened as a path, /dev/stdout would empty a file that the shell had given it, and write over the host's text. */
    parsed->stream = cuo_is_word(text, "stdout") || cuo_is_word(text, "/dev/stdout") || cuo_is_word(text, "-") ? stdout
                     : cuo_is_word(text, "stderr") || cuo_is_word(text, "/dev/stderr")                         ? stderr
                                                                                                               : NULL;
    parsed->to_debugger = CUO_WINDOWS && cuo_is_word(text, "debugger");
    if (parsed->stream || parsed->to_debugger || text.size >= sizeof parsed->path)
        return parsed->stream || parsed->to_debugger;
    snprintf(parsed->path, sizeof parsed->path, "%.*s", (int)text.size, text.bytes);
    return !is_refused_path(text);
}

#define IN(member) offsetof(struct parsed_options, member)
#define A_TIME "a time from 1ms to 2147483s, in whole numbers and with its unit, such as 500ms or 10s, or forever"
#define PLACES(most) "up to three indices or ranges, such as 3,1,0 or 0-31 or *,2, within " most
#ifdef _WIN32
#define OUTPUT_WORDS "debugger, stdout, stderr"
#define NULL_DEVICE "NUL"
#else
#define OUTPUT_WORDS "stdout, stderr"
#define NULL_DEVICE "/dev/null"
#endif
#define A_SWITCH "1, on, yes or true; or 0, off, no or false"

static const struct variable variables[] = {
    {"CUOUT_RING_SIZE", "a size from 64K to 1G, in whole numbers, such as 64M", read_size, IN(config.ring_bytes), sizes,
     CUO_RING_MIN_BYTES, CUO_RING_MAX_BYTES},
    {"CUOUT_WORKERS", "a number from 1 to 256", read_int, IN(config.workers), plain, 1, CUO_MAX_WORKERS},
    {"CUOUT_WATCHDOG_WAIT", A_TIME, read_int, IN(config.watchdog_wait_ms), times, 1, INT_MAX},
    {"CUOUT_OUTPUT",
     OUTPUT_WORDS " or a path of under 4096 bytes, such as " NULL_DEVICE
                  " for no output. Put ./ before a file's name that looks like a setting",
     read_output, 0, NULL, 0, 0},
    {"CUOUT_APPEND", A_SWITCH, read_word, IN(options.append), switches, 0, 0},
    {"CUOUT_OVERFLOW", "wait or drop", read_word, IN(options.overflow), overflows, 0, 0},
    {"CUOUT_TIMEOUT", A_TIME, read_int, IN(options.timeout_ms), times, 1, INT_MAX},
    {"CUOUT_BACKLOG", "a size from 1 to 1024G, in whole numbers, such as 256M", read_size, IN(options.backlog_bytes),
     sizes, 1, 1024 * GIB},
    {"CUOUT_LEVEL", "trace, debug, info, warn, error or off", read_word, IN(options.level), levels, 0, 0},
    {"CUOUT_BLOCK", PLACES("2147483647,65535,65535"), read_places, IN(options.block), NULL, 0, INT_MAX},
    {"CUOUT_THREAD", PLACES("1023,1023,63"), read_places, IN(options.thread), NULL, 0, 1023},
    {"CUOUT_LIMIT", "a number of messages from 1 to 4294967295, such as 100, 10k or 5/s; or none", read_limit,
     IN(options), counts, 1, UINT_MAX},
    {"CUOUT_FORMAT", cuo_format_choices, read_word, IN(options.format), cuo_format_words, 0, 0},
    {"CUOUT_PREFIX", NULL, NULL, 0, NULL, 0, 0},
    {"CUOUT_COLOR", "auto, never or always", read_word, IN(options.color), colours, 0, 0},
    {"CUOUT_LINES", A_SWITCH, read_word, IN(options.whole_lines), switches, 0, 0},
    {"CUOUT_SORT", A_SWITCH, read_word, IN(options.sorted), switches, 0, 0},
    {"CUOUT_SORT_MEMORY", "a size from 1 to 512G, in whole numbers, such as 4G", read_size, IN(options.sort_bytes),
     sizes, 1, CUO_MAX_SORT_BYTES},
    {"CUOUT_NOTES", A_SWITCH, read_off_switch, IN(recorders.notes_are_off), switches, 0, 0},
    {"CUOUT_NOTES_SIZE", "a size from 2M to 1G, in whole numbers, such as 64M", read_size, IN(recorders.notes_bytes),
     sizes, 2 * MIB, GIB},
    {"CUOUT_NOTES_DIR", "the absolute path of a directory in memory, such as " CUO_NOTES_FOLDER, read_folder,
     IN(recorders.notes_folder), NULL, 0, 0},
    {"CUOUT_TIMELINE", "auto, on, off, host or device", read_timeline, IN(recorders.timeline), timelines, 0, 0},
    {"CUOUT_TIMELINE_SIZE", "a size from 4M to 16G, in whole numbers, such as 1G", read_size,
     IN(recorders.timeline_bytes), sizes, 4 * MIB, 16 * GIB},
    {NULL, NULL, NULL, 0, NULL, 0, 0}};

/* Returns true for a pattern such as `defualt`, `default.` or `default # why`, which would be printed as it is. */
static bool is_nearly_default(struct span pattern)
{
    struct span rest = pattern, first = cuo_split(&rest, " ");
    return !memchr(pattern.bytes, '{', pattern.size) && pattern.size && pattern.bytes[pattern.size - 1] != ' ' &&
           cuo_count_typos(first, "default") < (rest.bytes ? CUO_MANY_TYPOS : 2);
}

/* A pattern keeps its spaces, since it usually ends in one. A newline at its end came from a file, and is dropped. */
static int read_prefix(struct parsed_options *parsed, const char *text, const char *source)
{
    struct span pattern = {text, strlen(text)};
    int wanted = 1;
    while (pattern.size && (text[pattern.size - 1] == '\r' || text[pattern.size - 1] == '\n'))
        pattern.size--;
    cuo_unquote(&pattern);
    if (cuo_is_word(cuo_trim(text), "default") || find_word(switches, cuo_trim(text), &wanted))
        pattern = (struct span){CUOUT_DEFAULT_PREFIX, wanted ? strlen(CUOUT_DEFAULT_PREFIX) : 0};
    snprintf(parsed->prefix, sizeof parsed->prefix, "%.*s", (int)pattern.size, pattern.bytes);
    parsed->options.prefix = parsed->prefix;
    return cuo_prefix_parse(&(struct prefix){0}, pattern, source);
}

int cuo_parse_option(struct parsed_options *parsed, const char *name, const char *text, const char *source)
{
    const struct variable *variable = variables;
    while (strcmp(variable->name, name) != 0)
        variable++;
    struct span value = cuo_trim(text), unquoted = {text, strlen(text)};
    cuo_unquote(&unquoted);
    bool has_quoted_text = unquoted.bytes != text && unquoted.size; /* a prefix can be quoted spaces alone */
    if (!variable->read && (value.size || has_quoted_text))
        return read_prefix(parsed, text, source);
    if (!value.size)
        return CUOUT_OK;
    if (variable->read(variable, value, (char *)parsed + variable->field))
        return CUOUT_OK;
    if (value.size > LONGEST_SHOWN)
        return cuo_fail(CUOUT_ERR_INVALID, "%s is \"%.*s...\", of %zu bytes; it takes %s", source, LONGEST_SHOWN,
                        value.bytes, value.size, variable->accepts);
    return cuo_fail(CUOUT_ERR_INVALID, "%s is \"%.*s\"; it takes %s", source, (int)value.size, value.bytes,
                    variable->accepts);
}

bool cuo_is_doubtful_option(const char *name, const char *text, const char *source)
{
    struct parsed_options parsed = {0};
    if (!text || cuo_parse_option(&parsed, name, text, source))
        return false;
    if (*parsed.path && is_doubtful_path(parsed.path))
        cuo_set_error("%s is \"%.*s\", which is taken as a file's name. If that is meant, put ./ before the name; if "
                      "not, give " OUTPUT_WORDS " or a path with no comment or stray quote",
                      source, LONGEST_SHOWN, parsed.path);
    else if (is_nearly_default((struct span){parsed.prefix, strlen(parsed.prefix)}))
        cuo_set_error("%s is \"%s\", which is printed as it is. If that is meant, end it with a space; for the default "
                      "prefix, give only the word default",
                      source, parsed.prefix);
    else
        return false;
    return true;
}

bool cuo_find_doubtful_value(size_t *index)
{
    for (const char *name; (name = variables[*index].name);) {
        ++*index;
        if (cuo_is_doubtful_option(name, cuo_variable(name), name))
            return true;
    }
    return false;
}

int cuo_variables_read(struct parsed_options *parsed)
{
    int status = CUOUT_OK;
    *parsed = (struct parsed_options){.config = CUOUT_CONFIG_INIT, .options = CUOUT_OPTIONS_INIT, .stream = stdout};
    for (const struct variable *variable = variables; !status && variable->name; variable++) {
        const char *text = cuo_variable(variable->name);
        status = cuo_parse_option(parsed, variable->name, text ? text : "", variable->name);
    }
    return status;
}

void cuo_variables_clear(void)
{
    for (const struct variable *variable = variables; variable->name; variable++)
        cuo_variable_remove(variable->name);
}

const char *cuo_variable_name(size_t index)
{
    return variables[index].name;
}
