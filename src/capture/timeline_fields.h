/* Writes the one field of a BLOCK_TIMELINE that is not a plain struct. */
#ifndef CUO_CAPTURE_TIMELINE_FIELDS_H
#define CUO_CAPTURE_TIMELINE_FIELDS_H

#include "capture/fields.h"
#include "capture/timeline_layout.h"
#include "decode/label.h"

/* Appends a FIELD_LABEL. Returns false if there is no memory. */
static inline bool cuo_field_add_label(struct buffer *fields, uint32_t id, const cuout_label *label)
{
    char value[sizeof(struct stored_label) + sizeof *label];
    memcpy(value, &(struct stored_label){.id = id}, sizeof(struct stored_label));
    memcpy(value + sizeof(struct stored_label), label, cuo_label_bytes(label));
    return cuo_field_add(fields, FIELD_LABEL,
                         (struct span){value, sizeof(struct stored_label) + cuo_label_bytes(label)});
}

#endif
