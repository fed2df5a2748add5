/* A ring's host memory, and the reader's half of the protocol in wire.h. One thread reads a ring. */
#ifndef CUO_RING_H
#define CUO_RING_H

#include "os/os.h"
#include "ring/frame.h"

#define CUO_RING_MIN_BYTES ((size_t)64 << 10)
#define CUO_RING_MAX_BYTES ((size_t)1 << 30)

/* How long an unfinished or damaged frame may hide those behind it. */
#define CUO_RING_HOLE_TIMEOUT (50 * CUO_MS)

struct ring {
    char *mapping;
    size_t mapping_bytes;
    uint32_t cells, ring_id;
    bool makes_runs; /* of records: at the link's speed their frames come too fast to give each */
    cuout_chunk *data;
    unsigned char *commits;
    cuout_host_control *host_control;
    uint64_t *finishes; /* per output slot: where its stream had got to at cuout_finish, or CUO_NEVER */

    uint64_t freed;            /* cells before this are the producers' again */
    uint64_t cursor;           /* frames before this have been read */
    uint64_t ahead, ahead_end; /* what is left of a look-ahead */
    uint64_t taken_ahead;      /* frames past the cursor that have been read */
    bool caught_up;            /* the last read gave all that there was */
    uint64_t stuck_at, stuck_since;
    uint64_t damaged;
};

/* `bytes` is a power of two within the limits. Released by cuo_ring_destroy. */
int cuo_ring_create(struct ring *ring, size_t bytes, bool for_device);
void cuo_ring_destroy(struct ring *ring);

/* Fills in a zeroed port for producers that see the mapping at `address`. */
void cuo_ring_describe(const struct ring *ring, uintptr_t address, cuout_device_control *control);

/* Gives finished frames in order, each once: those up to the first unfinished one, and all that a look-ahead found. */
size_t cuo_ring_read(struct ring *ring, struct frame *frames, size_t capacity);

/* Finds the frames behind unfinished ones, and deals with damage. Read until there are no more before the next. */
void cuo_ring_look_ahead(struct ring *ring, uint64_t now);

/* Hands back the cells that lie before both `position` and the cursor. True if that is any. */
bool cuo_ring_free_before(struct ring *ring, uint64_t position);

/* After a read: is a producer waiting for room that only an unfinished frame holds? */
bool cuo_ring_is_blocked(const struct ring *ring);

/* After a look-ahead has been read: a lower bound on the frames that were begun and not finished. */
uint64_t cuo_ring_count_unfinished(const struct ring *ring);

#endif
