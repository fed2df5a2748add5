/* Renders a message of a cuout_print site. Each function returns false with no memory. */
#ifndef CUO_RENDER_BRACES_H
#define CUO_RENDER_BRACES_H

#include "decode/row.h"
#include "render/rendered.h"

/* Appends the message's text. */
bool cuo_put_braces(struct row *row, struct rendered_buffer *rendered);

/* Appends the message's arguments as JSON values with commas between them, and then a NUL. */
bool cuo_put_brace_arguments(struct row *row, struct rendered_buffer *rendered);

#endif
