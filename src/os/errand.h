/* Puts a deadline on a call that has none, by making it on another thread. */
#ifndef CUO_ERRAND_H
#define CUO_ERRAND_H

#include "os/os.h"

/* Starts zeroed, and must never be freed: its call may outlive every wait. It runs one call at a time. */
struct errand {
    int (*call)(void *argument);
    void *argument;
    uint64_t started, ended; /* calls so far */
    int result;
};

/* False where the deadline came first, or no thread could be had. */
bool cuo_errand_run(struct errand *errand, int (*call)(void *), void *argument, uint64_t deadline, int *result);
bool cuo_errand_is_out(struct errand *errand);
void cuo_errands_after_fork(void);

#endif
