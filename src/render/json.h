/* JSON, which is valid for any bytes and any number. Each of these is false where there is no memory. */
#ifndef CUO_JSON_H
#define CUO_JSON_H

#include "render/rendered.h"

/* In quotes. A byte that is no part of valid UTF-8 becomes U+FFFD. NULL is null. */
bool cuo_json_string(struct buffer *to, struct span text);
bool cuo_json_number(struct buffer *to, const char *before, uint64_t number);
bool cuo_put_hex(struct buffer *to, struct span bytes); /* two digits for each */

/* An argument that is a number or an address. What JSON has no number for becomes a string: "nan", "-inf", "0x1f". */
bool cuo_json_scalar(struct buffer *to, char type, const void *value);
bool cuo_json_array(struct buffer *to, char type, struct span bytes);

/* A message as an object on one line. */
bool cuo_json_line(struct buffer *to, const struct entry *entry);

#endif
