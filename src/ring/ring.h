/* A ring's host memory, and the reader's half of the protocol in wire.h. One thread reads a ring. */
#ifndef CUO_RING_H
#define CUO_RING_H

#include "os/os.h"
#include "ring/frame.h"

#define CUO_RING_MIN_BYTES ((size_t)64 << 10)
#define CUO_RING_MAX_BYTES ((size_t)1 << 30)

/* How long an unfinished or damaged frame may hide the frames behind it, apart from the ring's settling time. */
#define CUO_RING_HOLE_TIMEOUT (50 * CUO_MS)

/*
 * How long a small frame's stores are given to reach the host, in a ring of `bytes`. Such a store can be late for as
 * long as other warps' frames fill the link, while its own lane's later stores pass it. The slowest of those, with
 * strings, cross at about 1 MiB in 1 ms. With a ring of 16 MiB, the latest took 10 to 20 ms (measured on an H100).
 */
#define CUO_RING_SETTLING_TIME(bytes) ((100 + 4 * ((uint64_t)(bytes) >> 20)) * CUO_MS)

/* How far a look-ahead that is not thorough goes past the last sign of a frame. */
#define CUO_RING_REACH_BYTES ((size_t)16 << 20)

struct ring {
    char *mapping;
    size_t mapping_bytes;
    uint32_t cells, ring_id;
    bool is_device;         /* its producers are so fast that their frames are read in runs */
    uint64_t settling_time; /* CUO_RING_SETTLING_TIME, or zero if its producers send no small frames */
    cuout_chunk *data;
    unsigned char *commits;
    cuout_host_control *host_control;
    uint64_t *finishes; /* for each slot: the ring's head when the stream reached cuout_finish, or CUO_NEVER */

    uint64_t freed;                 /* cells before this position have been handed back to the producers */
    uint64_t cursor;                /* frames before this position have been read */
    uint64_t read_limit;            /* the cursor waits here; CUO_NEVER unless ring/replay.h holds it back */
    uint64_t ahead, ahead_end;      /* the range of the last look-ahead that is still to be read */
    uint64_t settled_end;           /* the furthest horizon of any look-ahead so far */
    uint64_t cover_end;             /* the bare frames that have been seen cover no position from here on */
    uint64_t checked_end;           /* from the cursor up to here, the cells have whole bare frames that are alike */
    uint64_t taken_ahead;           /* how many frames past the cursor have been read */
    bool caught_up;                 /* the last read returned every frame that was ready */
    uint64_t stuck_at, stuck_since; /* the position of the last damage at the cursor, and when it was found */
    uint64_t damaged;               /* how many times damage has been found */
};

/*
 * Maps a ring of `bytes`, which is a power of two from CUO_RING_MIN_BYTES to CUO_RING_MAX_BYTES. Returns CUOUT_OK or
 * CUOUT_ERR_MEMORY. cuo_ring_destroy unmaps it.
 */
int cuo_ring_create(struct ring *ring, size_t bytes, bool for_device);
void cuo_ring_destroy(struct ring *ring);

/* Fills in a zeroed device control block, for producers that see the ring's mapping at `address`. */
void cuo_ring_describe(const struct ring *ring, uintptr_t address, cuout_device_control *control);

static inline unsigned char *cuo_ring_commit_at(const struct ring *ring, uint64_t position)
{
    return &ring->commits[position & (ring->cells - 1)];
}

/*
 * Copies the header at `position` into `*frame`, published or not. Returns true if it is valid for that position. A
 * small frame's header is valid only once its row is there too.
 */
bool cuo_ring_peek(const struct ring *ring, uint64_t position, struct frame *frame);

/*
 * Returns true if the frame at `position` is finished. If `is_deep`, also returns true if that frame has its header, or
 * if a frame that starts within 256 KiB of it has set its commit byte. Any thread may call this. Its loads are not
 * ordered.
 */
bool cuo_ring_glance(const struct ring *ring, uint64_t position, bool is_deep);

/*
 * Stores up to `capacity` finished frames, and returns how many. Each frame is read once, in order: those that a
 * look-ahead found, and those up to the first unfinished frame. Does not wait.
 */
size_t cuo_ring_read(struct ring *ring, struct frame *frames, size_t capacity);

/* The most cells in a run of records. */
enum { CUO_RING_RUN_CELLS = 1024 };

/*
 * Returns the position after the whole bare frames from `position` up to `end` that would join `run`. The range must
 * not wrap. Any thread may call this while the ring's reader waits for it.
 */
uint64_t cuo_ring_pass_bare(const struct ring *ring, const struct frame *run, uint64_t position, uint64_t end);

/* How far a ring had been written at one moment. */
struct horizon {
    uint64_t end;       /* just after the last set commit byte, or whole bare frame */
    uint64_t announced; /* the cursor, if a small frame had been sent there; or CUO_NEVER */
};

/* Finds the horizon. Unless `is_thorough`, the time that this takes is bounded by CUO_RING_REACH_BYTES. */
struct horizon cuo_ring_find_horizon(const struct ring *ring, bool is_thorough);

/* Returns true if the cursor is at a hole, and small frames before the horizon may still be on their way. */
bool cuo_ring_is_settling(const struct ring *ring, struct horizon horizon);

/*
 * Finds the finished frames before the horizon, for cuo_ring_read to return, and skips lasting damage. First read the
 * ring for as long as it is settling, or for its settling time. Afterwards, read until it has no more frames.
 */
void cuo_ring_look_ahead(struct ring *ring, struct horizon horizon, uint64_t now);

/*
 * Hands back to the producers the cells that lie before both `position` and the cursor. Returns true if there were any.
 */
bool cuo_ring_free_before(struct ring *ring, uint64_t position);

/* Returns true if a producer waits for room that only an unfinished frame holds. Call it after a read. */
bool cuo_ring_is_blocked(const struct ring *ring);

/* Returns true if a producer waits for cells that have been read and not yet handed back. Call it after a read. */
bool cuo_ring_is_full(const struct ring *ring);

/* Returns a lower bound on the frames that were begun and not finished. Call it after a look-ahead has been read. */
uint64_t cuo_ring_count_unfinished(const struct ring *ring);

#endif
