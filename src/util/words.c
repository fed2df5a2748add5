/*
 * Reads values as people type them. It avoids <ctype.h>, which follows the program's locale: in Turkish, for one, the
 * lower case of 'I' is not 'i'.
 */
#include "util/words.h"

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static struct span trim(const char *start, const char *end)
{
    while (start < end && is_space(*start))
        start++;
    while (end > start && is_space(end[-1]))
        end--;
    return (struct span){start, (size_t)(end - start)};
}

struct span cuo_trim(const char *text)
{
    return trim(text, text + strlen(text));
}

struct span cuo_split(struct span *rest, const char *separator)
{
    const char *start = rest->bytes, *end = start + rest->size;
    size_t length = strlen(separator);
    for (const char *at = start; length && (size_t)(end - at) >= length; at++) {
        if (cuo_is_word((struct span){at, length}, separator)) {
            *rest = trim(at + length, end);
            return trim(start, at);
        }
    }
    *rest = (struct span){NULL, 0};
    return trim(start, end);
}

/* Returns true if the text is `word` with at most `typos` letters added, left out or changed. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than `typos` */
static bool within(const char *text, const char *end, const char *word, int typos)
{
    for (; text < end && *word && lower(*text) == lower(*word); word++)
        text++;
    if (text == end || !*word)
        return (size_t)(end - text) + strlen(word) <= (size_t)typos;
    return typos && (within(text + 1, end, word + 1, typos - 1) || within(text + 1, end, word, typos - 1) ||
                     within(text, end, word + 1, typos - 1));
}

bool cuo_is_word(struct span text, const char *word)
{
    return within(text.bytes, text.bytes + text.size, word, 0);
}

bool cuo_is_near(struct span text, const char *word)
{
    return within(text.bytes, text.bytes + text.size, word, 2);
}

bool cuo_read_amount(struct span text, const struct unit_word *units, uint64_t *amount)
{
    const char *at = text.bytes, *end = at + text.size;
    uint64_t number = 0;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        number = number >= UINT64_MAX / 10 ? UINT64_MAX : number * 10 + (uint64_t)(*at - '0');
    for (; at > text.bytes && units->name; units++) {
        if (cuo_is_word(trim(at, end), units->name)) {
            *amount = number > UINT64_MAX / units->factor ? UINT64_MAX : number * units->factor;
            return true;
        }
    }
    return false;
}
