/* Waits for published messages to reach their sinks. The lock is let go during each wait. */
#ifndef CUO_DRAIN_FLUSH_H
#define CUO_DRAIN_FLUSH_H

#include "output/output.h"

/*
 * Waits for the batches that one output, or with NULL every output, has now, and then for the diagnostics. Never waits
 * for the caller's own sink. Returns 0, or CUOUT_ERR_TIMEOUT at the deadline or if a sink has stalled.
 */
int cuo_await_batches(const struct output *only, uint64_t deadline);

/*
 * The steps of cuo_await_batches, for a caller that lets go of its locks between waits. The first returns the horizon
 * for the second, which waits for at most 10 ms, and returns CUO_STILL_WAITING until it has a status. The third returns
 * `status`, and keeps the last error.
 */
enum { CUO_STILL_WAITING = 100 };
uint64_t cuo_hurry_batches(const struct output *only);
int cuo_await_batches_briefly(const struct output *only, uint64_t horizon, uint64_t deadline);
int cuo_await_diagnostics(int status, uint64_t deadline);

/*
 * For an output that has just been opened. If its encoding records a start, waits up to a second for that to be
 * written, so that a process that is killed at once still shows in its file. Takes the lock.
 */
void cuo_await_start(const struct output *out);

/* Sets the last error for an output that a wait has given up on, and returns CUOUT_ERR_TIMEOUT. */
int cuo_describe_unflushed(const struct output *out);

/* Waits for a scan of the rings, and then does as cuo_await_batches. */
int cuo_flush(const struct output *only, uint64_t deadline);

/* Queues the text that one output, or with NULL every output, has deferred. Does not wait. */
void cuo_queue_deferred(const struct output *only, enum flush_reason reason);

/* Flushes every output, with the text that each has deferred. Returns 0 or CUOUT_ERR_TIMEOUT. */
int cuo_flush_deferred(enum flush_reason reason, uint64_t deadline);

/* Flushes every output as at its end, and repeats while callbacks print more. Returns 0 or CUOUT_ERR_TIMEOUT. */
int cuo_flush_until_quiet(unsigned max_rounds);
/* Tells cuo_flush_until_quiet that a callback has published a message. Needs no lock. */
void cuo_count_call_from_callback(void);

/* Returns CUOUT_ERR_STATE inside a callback, where `call` would wait for itself, and else 0. Needs no lock. */
int cuo_refuse_in_callback(const char *call);

#endif
