/* What goes before each message of a text output, from a pattern such as "{level} {file}:{line}: ". */
#ifndef CUO_ENCODE_PREFIX_H
#define CUO_ENCODE_PREFIX_H

#include "render/rendered.h"

enum { CUO_MOST_PREFIX_BYTES = 255 };

/* A pattern, with each field as a NUL and then its number. Needs no release. */
struct prefix {
    char code[CUO_MOST_PREFIX_BYTES];
    uint8_t size;
    bool coloured;
};

/* Leaves `coloured` alone. Fails with the cause, after `source`, which names where the pattern came from. */
int cuo_prefix_parse(struct prefix *prefix, struct span pattern, const char *source);

/* False where there is no memory. */
bool cuo_prefix_put(const struct prefix *prefix, const struct entry *entry, struct buffer *to);

/* `color` is a cuout_color. */
bool cuo_wants_colour(int color, bool on_terminal);

#endif
