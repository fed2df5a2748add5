/* Names each value of a cuout_print site by the path to it, as in "p.position.x". */
#ifndef CUO_DECODE_VALUE_NAMES_H
#define CUO_DECODE_VALUE_NAMES_H

#include "decode/shapes.h"

/* Starts zeroed. Free it by freeing `text`. */
struct value_names {
    const char *names[CUOUT_DETAIL_MAX_VALUES]; /* NULL for a value that has none */
    struct buffer text;
};

/* Returns false if there is no memory. */
bool cuo_name_values(struct value_names *names, const struct shapes *shapes);

#endif
