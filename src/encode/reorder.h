/* The reorder stage: takes an output's undecorated messages in order, joins and sorts them, and then encodes them. */
#ifndef CUO_ENCODE_REORDER_H
#define CUO_ENCODE_REORDER_H

#include "encode/encoder.h"
#include "encode/join.h"
#include "encode/sort.h"

/* What the stage has run out of, if it had to write text early. */
enum reorder_overflow { REORDER_HAD_ROOM, REORDER_OVER_BUDGET, REORDER_OUT_OF_MEMORY };

/* Starts zeroed but for `style`, `separate`, `write` and `user`. One thread uses it at a time. */
struct reorder_stage {
    const struct style *style;
    bool separate; /* of the buffers that it writes */
    /* Takes a finished buffer, and returns how many of its messages it has accepted. */
    size_t (*write)(void *user, const struct rendered_buffer *rendered);
    void *user;

    /* Results, which the caller reads and clears. */
    uint64_t delivered, dropped; /* calls */
    enum reorder_overflow overflowed;

    struct joiner joiner;
    struct sorter sorter;
    struct outlet joined, sorted;
    struct rendered_buffer rendered;
    struct buffer calls; /* a uint64_t for each message in `rendered` */
};

/* Takes in a separate buffer, and writes whatever is ready. */
void cuo_reorder_add(struct reorder_stage *reorder, const struct rendered_buffer *undecorated);

/*
 * Writes all that is held. Unless `ends_lines` is set it keeps unfinished lines, since their threads may still be
 * running. With `ends_lines`, the stage holds no memory afterwards.
 */
void cuo_reorder_flush(struct reorder_stage *reorder, bool ends_lines);

/* Frees the stage's memory, and discards any text that it still holds. */
void cuo_reorder_free(struct reorder_stage *reorder);

#endif
