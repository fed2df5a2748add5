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

struct span cuo_trim(const char *text);
/* Takes what comes before `separator` off `rest`, trimmed. With no separator that is all, and `rest` becomes NULL. */
struct span cuo_split(struct span *rest, const char *separator);
bool cuo_is_word(struct span text, const char *word);

/* True for `word` itself, and for what is within two slips of it. */
bool cuo_is_near(struct span text, const char *word);

/* A whole number and one of `units`. Past 64 bits it gives UINT64_MAX. */
bool cuo_read_amount(struct span text, const struct unit_word *units, uint64_t *amount);

#endif
