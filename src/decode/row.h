/* Reads the values of a group's messages. A row is one lane's values. A kernel can overwrite them at any time. */
#ifndef CUO_DECODE_ROW_H
#define CUO_DECODE_ROW_H

#include "decode/group.h"
#include "ring/frame.h"

struct row {
    const struct message_group *group;
    const char *first_chunk;
    size_t stride;       /* from one of the row's chunks to the next */
    size_t string_bytes; /* what the frame can still account for, so that overwritten lengths cannot multiply it */
};

/* Returns the row of the lowest of group->lanes. `passes` is how many times each string will be read. */
static inline struct row cuo_first_row(const struct message_group *group, size_t passes)
{
    return (struct row){group, (const char *)((const cuout_chunk *)group->frame + cuo_header_chunks(group->header)),
                        (size_t)cuo_lane_count(group->lanes) * CUOUT_CHUNK_BYTES, group->frame_bytes * passes};
}

/* Moves on to the row of the next of group->lanes. */
static inline void cuo_next_row(struct row *row)
{
    row->first_chunk += CUOUT_CHUNK_BYTES;
}

static inline void cuo_skip_rows(struct row *row, size_t count)
{
    row->first_chunk += count * CUOUT_CHUNK_BYTES;
}

static inline const void *cuo_value_in(const struct row *row, struct column column)
{
    return row->first_chunk + column.chunk * row->stride + column.offset;
}

/* Finds the bytes of a string or an array. Returns false if the frame has been overwritten. */
static inline bool cuo_string_in(struct row *row, struct column column, struct span *string)
{
    const struct message_group *group = row->group;
    if (!cuo_frame_string(group->frame, group->frame_bytes / CUOUT_CELL_BYTES, cuo_value_in(row, column), string) ||
        string->size > row->string_bytes)
        return false;
    row->string_bytes -= string->size;
    return true;
}

/* Copies a string of up to CUO_SHORT_STRING_BYTES, from cuo_string_in. May write that many bytes. */
static inline void cuo_copy_short_string(const struct row *row, struct span string, char *to)
{
    if (string.bytes + CUO_SHORT_STRING_BYTES <= (const char *)row->group->frame + row->group->frame_bytes)
        memcpy(to, string.bytes, CUO_SHORT_STRING_BYTES); /* a fixed size needs no call */
    else
        memcpy(to, string.bytes, string.size);
}

/* Copies a row's record. May write CUO_SLACK bytes past its end. */
static inline void cuo_copy_record(const struct row *row, char *to)
{
    const char *chunk = row->first_chunk;
    for (size_t at = 0, size = row->group->record_bytes; at < size; at += CUOUT_CHUNK_BYTES, chunk += row->stride)
        memcpy(to + at, chunk, CUOUT_CHUNK_BYTES);
}

/* Holds one chunk of values that came in no frame, such as a note's. */
struct lone_row {
    cuout_header header;
    cuout_chunk values;
};

/* Returns a group of one message with no origin, whose values are copied into `*row`. */
static inline struct message_group cuo_group_of_row(struct lone_row *row, const struct site *site, const void *values)
{
    memset(row, 0, sizeof *row);
    memcpy(&row->values, values, sizeof row->values);
    return (struct message_group){row, site, .frame_bytes = sizeof *row, .lanes = 1, .count = 1, .run_length = 1};
}

/* Records of exactly this size lie end to end, from the first row's first chunk on. */
enum { CUO_PACKED_RECORD_BYTES = CUOUT_CHUNK_BYTES };

#endif
