/* Fills a rendered buffer as a style asks: by its encoder, or with undecorated text if a reorder stage comes next. */
#ifndef CUO_ENCODE_ENCODE_H
#define CUO_ENCODE_ENCODE_H

#include "encode/encoder.h"

/* Prepares an empty buffer. `separate` is whether its sink reads messages one by one. */
void cuo_encode_begin(const struct style *style, bool separate, struct rendered_buffer *rendered);

/* Appends groups until the buffer has max_text. See struct encoder's add_groups. */
size_t cuo_encode_groups(struct encoding encoding, const struct message_group *groups, size_t count);

/* Appends one group and its run. Returns false if there was no memory for all of it. */
bool cuo_encode_group(const struct style *style, struct renderer *renderer, const struct message_group *group,
                      struct rendered_buffer *rendered);

/* Appends a summary, or with a NULL `origin` a diagnostic. Returns false, with nothing added, with no memory. */
bool cuo_encode_line(const struct style *style, const char *line, const struct origin *origin,
                     struct rendered_buffer *rendered);

#endif
