/* The encoder for plain text, with an optional prefix. Records are their own bytes, or lines of digits. */
#ifndef CUO_ENCODE_TEXT_H
#define CUO_ENCODE_TEXT_H

#include "encode/encoder.h"

extern const struct encoder cuo_text_encoder;

/* Text with no prefix, in the order that it came. */
extern const struct style cuo_plain_style;

#endif
