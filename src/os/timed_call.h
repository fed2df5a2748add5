/* Puts a deadline on a call that has none, by making it on another thread. */
#ifndef CUO_OS_TIMED_CALL_H
#define CUO_OS_TIMED_CALL_H

#include "os/lock.h"

/* Starts zeroed, and must never be freed: its call may outlive every wait. It runs one call at a time. */
struct timed_call {
    int (*call)(void *argument);
    void *argument;
    uint64_t started, ended; /* calls so far */
    int result;
};

/* False where the deadline came first, or no thread could be had. */
bool cuo_timed_call_run(struct timed_call *timed_call, int (*call)(void *), void *argument, uint64_t deadline,
                        int *result);
bool cuo_timed_call_is_running(struct timed_call *timed_call);
void cuo_timed_calls_after_fork(void);

#endif
