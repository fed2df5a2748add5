/* An output's queue of batches, and the batches' holds on rings. */
#ifndef CUO_OUTPUT_BATCHES_H
#define CUO_OUTPUT_BATCHES_H

#include "output/output.h"

/* The size of a batch of text from host code, or for an output with a small backlog. A kernel's can be larger. */
enum { CUO_BATCH_BYTES = 64 << 10 };

/* A batch that renders to more than this is split, so that wide fields cannot swell a backlog. */
enum { CUO_TEXT_PER_FRAME_BYTE = 4 };

/* What output/ knows of a ring. */
struct ring_holds {
    struct link batches;     /* that still need the ring, by position */
    uint64_t first_position; /* the drain frees no cell from here on; CUO_NEVER with no batch; atomic */
    size_t ring_bytes;
    uint64_t watchdog_wait; /* how long its kernels may wait for a sink, or CUO_NEVER */
    bool is_device;
    bool is_full;       /* at the last scan, a producer was waiting for cells that a batch holds */
    bool must_not_hold; /* it is the callbacks' ring, whose messages are rendered at once */
};

struct batch {
    struct batch *next;
    enum { BATCH_QUEUED, BATCH_RENDERING, BATCH_RENDERED, BATCH_WRITING } stage;
    uint64_t number; /* in order of making, over all outputs; both parts of a split batch keep it */
    uint64_t made_at;
    uint64_t messages;

    /* Until it is rendered. */
    struct ring_holds *ring;
    struct link holding;  /* in ring->batches */
    uint64_t position;    /* of its first frame */
    struct buffer groups; /* struct message_group */
    void *copy;           /* of its frames, once it has let go of the ring; or NULL */
    size_t frame_bytes, max_frame_bytes;
    bool is_bulk;   /* its frames are only copied, so it takes more of them */
    bool is_closed; /* it takes no more groups */

    struct rendered_buffer rendered;
    bool flushes_reorder, ends_lines; /* call cuo_reorder_flush after this batch, with `ends_lines` */
};

static inline size_t cuo_batch_group_count(const struct batch *batch)
{
    return batch->groups.size / sizeof(struct message_group);
}

/*
 * Queues a new batch of groups that holds `ring` from `position` on. It goes last or, as the rest of a batch that is
 * being split, right after `split`. Returns NULL if there is no memory.
 */
struct batch *cuo_batch_queue(struct output *out, struct batch *split, struct ring_holds *ring, uint64_t position,
                              const struct message_group *groups, size_t count);

/* Copies the frames of the output's waiting batches from host code, so that they no longer hold their ring. */
void cuo_batches_copy_host_frames(struct output *out);

/* Takes the output's next unrendered batch for a worker. */
struct batch *cuo_batch_take_unrendered(struct output *out);
/* Marks a batch as rendered, and ends its hold on its ring. */
void cuo_batch_set_rendered(struct output *out, struct batch *batch);
/* Removes a batch once it is written. Returns its buffer, which the caller frees or reuses. */
struct rendered_buffer cuo_batch_remove_written(struct output *out, struct batch *batch);
/* Removes every batch that no worker has taken, except the output's first. Returns how many messages they had. */
uint64_t cuo_batches_remove_unrendered(struct output *out);

/*
 * For text that is rendered under the lock: returns a rendered batch at the end of the queue, or NULL if there is no
 * memory. After adding to its buffer, call cuo_batch_end_append, which counts the new messages as accepted.
 */
struct batch *cuo_batch_begin_append(struct output *out);
void cuo_batch_end_append(struct output *out, struct batch *batch);
/* Does what cuo_batch_begin_append does, with an empty batch that the caller has allocated. */
void cuo_batch_adopt(struct output *out, struct batch *batch);

/* Returns the list of outputs that have batches. */
const struct link *cuo_busy_outputs(void);
/* Moves an output to the back of that list, so that outputs take turns. */
void cuo_busy_output_yield(struct output *out);

/* Returns the number that the next batch will get. */
uint64_t cuo_next_batch_number(void);
/* Returns how many batches of all outputs wait for a worker to render them. */
size_t cuo_count_unrendered_batches(void);

/* Forgets all batches, at a start or in a forked child. */
void cuo_batches_reset(void);

#endif
