/*
 * The lock of output/ and drain/. Their functions need it held unless they say otherwise, or cuout is starting or
 * stopping and has no threads. Nobody holds it while in a sink's write, in CUDA or in the program's code, or to render
 * more than one call.
 */
#ifndef CUO_OUTPUT_LOCK_H
#define CUO_OUTPUT_LOCK_H

#include "os/lock.h"

extern cuo_mutex cuo_outputs_lock;

void cuo_lock_outputs(void);

static inline void cuo_unlock_outputs(void)
{
    cuo_unlock(&cuo_outputs_lock);
}

/* Polls an atomic counter until it changes or `until`, with the lock let go meanwhile. Returns true if it changed. */
bool cuo_poll_for_change(const uint64_t *counter, uint64_t until);

/* Wakes the threads in cuo_await_progress: a scan or a write is done, or an output has lost its last user. */
void cuo_signal_progress(void);
/* Waits for that signal or the deadline, with the lock let go meanwhile. Can also return early. */
void cuo_await_progress(uint64_t deadline);
/* The same for a signal that is likely to come at once: it polls for some microseconds before it sleeps. */
void cuo_await_quick_progress(uint64_t deadline);

/* In a forked child: forgets the parent's waiting threads. */
void cuo_progress_after_fork(void);

#endif
