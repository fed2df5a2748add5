/* Decides between waiting and dropping when an output's sink cannot keep up. */
#ifndef CUO_OUTPUT_OVERFLOW_H
#define CUO_OUTPUT_OVERFLOW_H

#include "output/output.h"

/* Looks at the sink's progress, and starts or stops dropping as the output's policy says. */
void cuo_overflow_review(struct output *out, uint64_t now);

/* Starts the sink's timeout afresh, as a write begins or is about to move. */
void cuo_overflow_restart_timeout(struct output *out, uint64_t now);
/* Call this when the output's backlog has become empty. */
void cuo_overflow_caught_up(struct output *out);

/* Returns true if the sink has been in one write for the output's timeout, with no progress. */
bool cuo_sink_is_stalled(const struct output *out);

/* For the callback of `caller`, which is about to print to the output `id`: waits while that backlog is full. */
void cuo_overflow_wait_in_callback(struct output *caller, uint32_t id);

#endif
