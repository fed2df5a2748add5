/* Puts a deadline on a call that has none, by making it on another thread. */
#ifndef CUO_OS_TIMED_CALL_H
#define CUO_OS_TIMED_CALL_H

#include "os/lock.h"

/* Runs one call at a time. It starts zeroed, and must never be freed, since a call may outlive every wait for it. */
struct timed_call {
    int (*call)(void *argument);
    void *argument;
    uint64_t started, ended; /* the numbers of calls that have started and ended */
    int result;
    unsigned forks;
};

/*
 * Runs `call(argument)` on a new thread, after any earlier call has ended, and waits for it. Returns true with the
 * call's value in `*result`. Returns false if the deadline came first, or if no thread could be started.
 */
bool cuo_timed_call_run(struct timed_call *timed_call, int (*call)(void *), void *argument, uint64_t deadline,
                        int *result);

/* Returns true if a call has started and not yet ended. */
bool cuo_timed_call_is_running(struct timed_call *timed_call);

/* Resets the lock in a forked child, where the thread that held it does not exist. */
void cuo_timed_calls_after_fork(void);

#endif
