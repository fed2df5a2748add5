/* Maps the times in a ring's frames to the host's clock. */
#ifndef CUO_CLOCK_H
#define CUO_CLOCK_H

#include "ring/frame.h"

/* Starts zeroed. Differences wrap, so any offset between the clocks will do. */
struct clock {
    uint64_t offset;               /* to the wall clock */
    uint64_t set_at, wall_ahead;   /* by the monotonic clock, and the wall clock's lead over it then */
    uint64_t latest, latest_given; /* the device's latest time so far, and what it was mapped to */
};

/* Maps the times of frames that have just been read, in place. */
void cuo_clock_map(struct clock *clock, uint64_t *times, size_t count);

#endif
