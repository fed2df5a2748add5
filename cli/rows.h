/*
 * Arranges a timeline's warps in rows, which are Perfetto's tracks and a picture's rows. Each warp has a row of its
 * own, unless its context has had many more warps than it has tracks: then each track is a row, which its warps share.
 */
#ifndef CLI_ROWS_H
#define CLI_ROWS_H

#include "spans.h"

/* A visit, or a warp that has only notes. */
struct member {
    struct warp_place place;
    uint32_t row;
    uint64_t start;
    const struct visit *visit; /* or NULL */
};

struct row {
    struct warp_place place; /* of its first member */
    uint32_t track;
    bool is_shared;           /* its members are not all one warp of one block */
    bool has_system_id;       /* it has the notes of a host thread, which is known only by its id in the system */
    bool starts_group;        /* it is the first row of its multiprocessor, or of its process's host threads */
    uint32_t context_ordinal; /* counts the contexts of its rank and device from 0 */
    size_t first, count;      /* of its members in `by_row` */
};

/* Free it with free_rows. */
struct rows {
    const struct timeline *timeline;
    struct row *all; /* by rank, device, context, multiprocessor, and then block and warp, or track */
    size_t count;
    struct member *members; /* by place and then by start */
    size_t member_count;
    struct member **by_row;
};

void make_rows(struct rows *rows, const struct timeline *timeline);
void free_rows(struct rows *rows);

/* Returns the number of the row of a note's warp. */
size_t row_of_note(const struct rows *rows, const struct timeline_note *note);

/* Returns the number of the row of a message's warp, or the count of rows if it has none. */
size_t row_of_message(const struct rows *rows, const struct timeline_context *context, const struct origin *origin);

/* Returns a name such as "block 3,1,0 warp 2", "slot 5" or "thread 1". */
struct phrase name_of_row(const struct rows *rows, const struct row *row);

/* Returns a name such as "rank 1, device 0, SM 12" or "host". */
struct phrase name_of_group(const struct rows *rows, const struct row *row);

#endif
