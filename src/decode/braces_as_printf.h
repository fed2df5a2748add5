/* Gives a cuout_print site the steps of a printf format with the same text, since those are rendered faster. */
#ifndef CUO_DECODE_BRACES_AS_PRINTF_H
#define CUO_DECODE_BRACES_AS_PRINTF_H

#include "decode/braces.h"
#include "decode/format.h"

/*
 * Fills in `format`, which must be empty, if each field has a conversion that prints every value as the field does.
 * Otherwise leaves it empty. `values` are the columns of the site's arguments. Returns false if there is no memory.
 */
bool cuo_braces_as_printf(struct format *format, const struct braces *braces, const struct column *values);

#endif
