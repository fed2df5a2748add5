/* Decides between waiting and dropping when an output's sink cannot keep up. */
#ifndef CUO_OUTPUT_OVERFLOW_H
#define CUO_OUTPUT_OVERFLOW_H

#include "output/batches.h"

/* Looks at the sink's progress, and starts or stops dropping as the output's policy says. */
void cuo_overflow_review(struct output *out, uint64_t now);

/* Starts the sink's timeout afresh, as a write begins or is about to move. */
void cuo_overflow_restart_timeout(struct output *out, uint64_t now);
/* Call this when the output's backlog has become empty. */
void cuo_overflow_caught_up(struct output *out);

/* Returns true if the sink has been in one write for the output's timeout, with no progress. */
bool cuo_sink_is_stalled(const struct output *out);

/* How the process is ending. An exit gives a timeout to sinks that have none by default, and an abort cuts all short.
 */
enum ending { NOT_ENDING, EXITING, ABORTING };
/* Applies those timeouts from now on, to waits that have begun too. Needs no lock. */
void cuo_overflow_begin_ending(enum ending how);

/*
 * Host code waits for a full backlog before it prints, and not in its ring, where it would hold up every other output.
 * The first function needs no lock, and returns false if no caller has to wait. The second waits for up to 10 ms and
 * returns true, or returns false if a call to the output `id` can go ahead.
 */
bool cuo_overflow_may_hold_callers(void);
bool cuo_overflow_wait_briefly(uint32_t id);

/* Returns an output that the kernels of `ring`, or with NULL of any ring, are waiting for, and whose sink has stood
 * still for `stalled_for`; or NULL. */
const struct output *cuo_find_output_that_blocks_kernels(const struct ring_holds *ring, uint64_t stalled_for);

/* Forgets all backlogs, at a start or in a forked child. */
void cuo_overflow_reset(void);

/* For the callback of `caller`, which is about to print to the output `id`: waits while that backlog is full. */
void cuo_overflow_wait_in_callback(struct output *caller, uint32_t id);

#endif
