/* Tagged fields: the parts of a capture file to which a later release can add. */
#ifndef CUO_CAPTURE_FIELDS_H
#define CUO_CAPTURE_FIELDS_H

#include "capture/layout.h"
#include "util/buffer.h"

struct field {
    uint32_t tag;
    struct span value;
    uint64_t number; /* the value if it has 8 bytes, or else zero */
};

/* Appends a field and its padding. Returns false if there is no memory. */
bool cuo_field_add(struct buffer *to, enum field_tag tag, struct span value);
/* Appends a field that holds `number`, unless that is zero. Returns false if there is no memory. */
bool cuo_field_add_number(struct buffer *to, enum field_tag tag, uint64_t number);

/*
 * Takes the next field from `*rest`, whose size is a multiple of CUO_FIELD_ALIGNMENT. Returns false if there is none:
 * `*rest` is then empty, unless it is malformed.
 */
bool cuo_field_next(struct span *rest, struct field *field);

#endif
