/* Only the compiler knows whether `<` opens a template's arguments, so the count of arguments decides. */
#include "decode/spelling.h"

static bool is_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Returns the closing quote of a raw string, if the word from `word` to `last` is its prefix. Otherwise returns `last`.
 */
static const char *end_of_raw_string(const char *word, const char *last)
{
    enum { LONGEST_DELIMITER = 16 };
    bool is_prefix =
        last == word || (last == word + 1 && strchr("LuU", *word)) || (last == word + 2 && !strncmp(word, "u8", 2));
    if (!is_prefix || *last != 'R' || last[1] != '"')
        return last;
    const char *delimiter = last + 2, *at = delimiter;
    while (*at && *at != '(' && at < delimiter + LONGEST_DELIMITER)
        at++;
    if (*at != '(')
        return last;
    for (size_t size = (size_t)(at - delimiter); at[1]; at++)
        if (*at == ')' && !strncmp(at + 1, delimiter, size) && at[1 + size] == '"')
            return at + 1 + size;
    return at;
}

/* Returns the last character of the number, name or literal that starts at `at`, or else `at`. */
static const char *end_of_token(const char *at)
{
    if (*at == '"' || *at == '\'') {
        char quote = *at;
        while (at[1] && *++at != quote)
            at += *at == '\\' && at[1];
    } else if (is_word(*at)) {
        const char *word = at;
        bool is_number = *at <= '9'; /* in which an apostrophe separates digits */
        while (is_word(at[1]) || (is_number && at[1] == '\''))
            at++;
        at = end_of_raw_string(word, at);
    }
    return at;
}

/* Returns the comma or the NUL after the argument at `start`. If `has_templates`, a `<` just after a name opens one. */
static const char *end_of_argument(const char *start, bool has_templates)
{
    const char *at = start;
    for (size_t brackets = 0, angles = 0; *at && (*at != ',' || brackets || angles); at = end_of_token(at) + 1) {
        if (strchr("([{", *at))
            brackets++;
        else if (strchr(")]}", *at))
            brackets -= brackets > 0;
        else if (has_templates && !brackets && *at == '<' && at > start && is_word(at[-1]) && at[1] != '<' &&
                 at[1] != '=')
            angles++;
        else if (!brackets && angles && *at == '>' && at[-1] != '-')
            angles--;
    }
    return at;
}

static bool split(const char *at, bool has_templates, struct span *texts, int count)
{
    for (int i = 0; i < count; i++) {
        at += strspn(at, " ");
        const char *end = end_of_argument(at, has_templates);
        size_t size = (size_t)(end - at);
        while (size && at[size - 1] == ' ')
            size--;
        if (!size)
            return false;
        texts[i] = (struct span){at, size};
        at = end + (*end != 0);
    }
    return !at[strspn(at, " ")];
}

bool cuo_split_spelling(const char *spelling, struct span *texts, int count)
{
    return split(spelling, false, texts, count) || split(spelling, true, texts, count);
}
