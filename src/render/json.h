/* Appends JSON values, which are valid for any bytes and any number. Each function returns false with no memory. */
#ifndef CUO_RENDER_JSON_H
#define CUO_RENDER_JSON_H

#include "util/buffer.h"

#include <stdint.h>

/* Appends `text` in quotes, or null for NULL. A byte that is not part of valid UTF-8 becomes U+FFFD. */
bool cuo_json_string(struct buffer *to, struct span text);
/* Appends `before` as it is, and then the number. */
bool cuo_json_number(struct buffer *to, const char *before, uint64_t number);
/* Appends two hexadecimal digits for each byte, with no quotes. */
bool cuo_put_hex(struct buffer *to, struct span bytes);

/* Appends a number or an address. A value that JSON has no number for becomes a string: "nan", "-inf", "0x1f". */
bool cuo_json_scalar(struct buffer *to, char type, const void *value);
bool cuo_json_array(struct buffer *to, char type, struct span bytes);

#endif
