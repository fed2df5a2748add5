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

/* The quotes of shells, and those that word processors put in their place. */
static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
enum { QUOTE_KINDS = sizeof quotes / sizeof *quotes };

static bool has_at(struct span text, size_t place, const char *word)
{
    return place <= text.size && text.size - place >= strlen(word) && !memcmp(text.bytes + place, word, strlen(word));
}

void cuo_unquote(struct span *text)
{
    struct span whole = trim(text->bytes, text->bytes + text->size);
    for (int kind = 0; kind < QUOTE_KINDS; kind++) {
        size_t size = strlen(quotes[kind][0]), end = size;
        while (end < whole.size && !has_at(whole, end, quotes[kind][1]))
            end++;
        if (has_at(whole, 0, quotes[kind][0]) && end + size == whole.size) {
            *text = (struct span){whole.bytes + size, end - size};
            return;
        }
    }
}

bool cuo_has_quote_at_an_end(struct span text)
{
    for (int kind = 0; kind < QUOTE_KINDS; kind++)
        if (has_at(text, 0, quotes[kind][0]) || has_at(text, text.size - strlen(quotes[kind][1]), quotes[kind][1]))
            return true;
    return false;
}

struct span cuo_trim(const char *text)
{
    struct span value = {text, strlen(text)};
    cuo_unquote(&value);
    return trim(value.bytes, value.bytes + value.size);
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

/*
 * Returns true if the text is `word` with at most `typos` letters added, left out or changed, or if `swaps` is set,
 * swapped with the next.
 */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than `typos` */
static bool within(const char *text, const char *end, const char *word, int typos, bool swaps)
{
    for (; text < end && *word && lower(*text) == lower(*word); word++)
        text++;
    if (text == end || !*word)
        return (size_t)(end - text) + strlen(word) <= (size_t)typos;
    bool is_swap =
        swaps && end - text > 1 && word[1] && lower(text[0]) == lower(word[1]) && lower(text[1]) == lower(word[0]);
    return typos && ((is_swap && within(text + 2, end, word + 2, typos - 1, swaps)) ||
                     within(text + 1, end, word + 1, typos - 1, swaps) ||
                     within(text + 1, end, word, typos - 1, swaps) || within(text, end, word + 1, typos - 1, swaps));
}

bool cuo_is_word(struct span text, const char *word)
{
    return within(text.bytes, text.bytes + text.size, word, 0, false);
}

bool cuo_is_near(struct span text, const char *word)
{
    return within(text.bytes, text.bytes + text.size, word, 2, false);
}

bool cuo_is_off(struct span text)
{
    return cuo_is_word(text, "0") || cuo_is_word(text, "off") || cuo_is_word(text, "no") ||
           cuo_is_word(text, "false") || cuo_is_word(text, "none");
}

bool cuo_is_same_text(const char *a, const char *b, size_t size)
{
    while (size && lower(a[size - 1]) == lower(b[size - 1]))
        size--;
    return !size;
}

int cuo_count_typos(struct span text, const char *word)
{
    int typos = 0;
    while (typos < CUO_MANY_TYPOS && !within(text.bytes, text.bytes + text.size, word, typos, true))
        typos++;
    return typos;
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
