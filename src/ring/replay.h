/*
 * Reads a ring under Nsight Compute, which runs a kernel many times and restores the ring before each pass. A frame
 * that is read during the passes can change under its reader, and a later pass writes it again behind the cursor. So
 * frames are left alone until a flush, or until they have lain unchanged for a second.
 */
#ifndef CUO_RING_REPLAY_H
#define CUO_RING_REPLAY_H

#include "ring/ring.h"

/* The last finished frame, as it was last seen. Starts zeroed. */
struct replay_watch {
    uint64_t end;            /* of the frames before the first unfinished one; or zero if there were none */
    uint64_t position, time; /* from that frame's header. Each pass gives it a new time. */
    uint64_t seen_at;
};

/* Raises the ring's `read_limit` over the frames that have stopped changing. Call it at each scan. */
void cuo_replay_watch(struct replay_watch *watch, struct ring *ring, uint64_t now);

/* Clears the commit bytes that a pass has set again for frames that were already read. Returns true if there were any.
 */
bool cuo_replay_clear_repeats(struct ring *ring);

/* Returns true if a producer waits for room, so that the frames cannot be left alone. */
bool cuo_replay_needs_room(const struct ring *ring);

#endif
