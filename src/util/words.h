/* Reads values as people type them: in any case, and with spaces or quotes around. */
#ifndef CUO_UTIL_WORDS_H
#define CUO_UTIL_WORDS_H

#include "util/buffer.h"

#include <stdint.h>

/* A unit, and what a number before it is multiplied by. A table of them ends with a NULL name. */
struct unit_word {
    const char *name;
    uint64_t factor;
};

/* Returns `text` without the white space at its ends, and without the quotes that cuo_unquote removes. */
struct span cuo_trim(const char *text);

/*
 * If `*text` is one quoted string, as an env file or `set X="a"` on Windows leaves a value, sets it to all that is
 * between the quotes. There can be white space around them.
 */
void cuo_unquote(struct span *text);

/* Returns true if `text` starts with an opening quote or ends with a closing one. */
bool cuo_has_quote_at_an_end(struct span text);

/*
 * Returns the trimmed text before the first `separator`, and moves `rest` past the separator. If there is no separator,
 * returns all of `rest`, trimmed, and sets `rest->bytes` to NULL.
 */
struct span cuo_split(struct span *rest, const char *separator);

/* Returns true if `text` equals `word`, ignoring case. */
bool cuo_is_word(struct span text, const char *word);

/* Returns true if `text` is a word that turns something off: 0, off, no, false or none. */
bool cuo_is_off(struct span text);

/* Returns true if the first `size` bytes of `a` and `b` are equal, ignoring case. */
bool cuo_is_same_text(const char *a, const char *b, size_t size);

/* Returns how many typos turn `word` into `text`, ignoring case, or CUO_MANY_TYPOS if it takes that many or more. */
enum { CUO_MANY_TYPOS = 3 };
int cuo_count_typos(struct span text, const char *word);
/* Returns true if `text` is `word` with at most two letters added, left out or changed, ignoring case. */
bool cuo_is_near(struct span text, const char *word);

/*
 * Parses a whole number followed by one of `units`, and sets `*amount` to their product, or to UINT64_MAX if that
 * overflows. Returns false if `text` has any other form.
 */
bool cuo_read_amount(struct span text, const struct unit_word *units, uint64_t *amount);

#endif
