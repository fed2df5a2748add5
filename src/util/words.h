/* Reads values as people type them: in any case, and with spaces around. */
#ifndef CUO_UTIL_WORDS_H
#define CUO_UTIL_WORDS_H

#include "util/buffer.h"

#include <stdint.h>

/* A unit, and what a number before it is multiplied by. A table of them ends with a NULL name. */
struct unit_word {
    const char *name;
    uint64_t factor;
};

/* Returns `text` without the white space at its ends. */
struct span cuo_trim(const char *text);

/*
 * Returns the trimmed text before the first `separator`, and moves `rest` past the separator. If there is no separator,
 * returns all of `rest`, trimmed, and sets `rest->bytes` to NULL.
 */
struct span cuo_split(struct span *rest, const char *separator);

/* Returns true if `text` equals `word`, ignoring case. */
bool cuo_is_word(struct span text, const char *word);

/* Returns true if `text` is `word` with at most two typos, ignoring case. */
bool cuo_is_near(struct span text, const char *word);

/*
 * Parses a whole number followed by one of `units`, and sets `*amount` to their product, or to UINT64_MAX if that
 * overflows. Returns false if `text` has any other form.
 */
bool cuo_read_amount(struct span text, const struct unit_word *units, uint64_t *amount);

#endif
