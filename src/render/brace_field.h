/* Prints one value by one field, as std::format does. Each function appends, and returns false with no memory. */
#ifndef CUO_RENDER_BRACE_FIELD_H
#define CUO_RENDER_BRACE_FIELD_H

#include "util/buffer.h"

#include <cuout/detail/braces.h>

/* The field must suit the value, have its own width and precision, and not be too wide. */

/* Prints an integer, a float or a pointer. `value` points to an argument of `type`. */
bool cuo_brace_number(struct buffer *to, const cuout_brace *field, char type, const void *value);
/* Prints text. If `quote` is not zero, puts the text between two of it, with escapes. */
bool cuo_brace_text(struct buffer *to, const cuout_brace *field, struct span text, char quote);

/* Pads the text from `start` on to the field's width. `align` applies if the field has no alignment. */
bool cuo_brace_pad(struct buffer *to, size_t start, const cuout_brace *field, char align);

/* Returns the columns that `text` takes on a terminal, as std::format estimates them. */
size_t cuo_columns_of(struct span text);

#endif
