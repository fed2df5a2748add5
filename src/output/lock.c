/* The lock of output/ and drain/, and the condition that goes with it. */
#include "output/lock.h"

cuo_mutex cuo_outputs_lock = CUO_MUTEX_INIT(LOCK_OUTPUTS);
static cuo_cond progress = CUO_COND_INIT;
static uint64_t signals; /* atomic */

/* A thread that sleeps takes longer to wake than the rest of a small flush takes (measured). */
#define SPIN_TIME (50 * CUO_US)

/*
 * In a flood the lock is taken every few microseconds, and held for less. If threads slept for it at once, a dump would
 * be a fifth slower, and a parallel callback a third. A spin of 5 microseconds gains only half of that (measured).
 */
#define LOCK_SPIN_TIME (20 * CUO_US)

void cuo_lock_outputs(void)
{
    cuo_lock_after_spin(&cuo_outputs_lock, LOCK_SPIN_TIME);
}

void cuo_signal_progress(void)
{
    cuo_add(&signals, 1);
    cuo_broadcast(&progress);
}

void cuo_await_progress(uint64_t deadline)
{
    cuo_wait_until(&progress, &cuo_outputs_lock, deadline);
}

bool cuo_poll_for_change(const uint64_t *counter, uint64_t until)
{
    uint64_t before = cuo_load(counter);
    cuo_unlock_outputs();
    while (cuo_load(counter) == before && cuo_now() < until)
        cuo_yield();
    cuo_lock_outputs();
    return cuo_load(counter) != before;
}

void cuo_await_quick_progress(uint64_t deadline)
{
    if (!cuo_poll_for_change(&signals, cuo_now() + SPIN_TIME))
        cuo_await_progress(deadline);
}

void cuo_progress_after_fork(void)
{
    progress = (cuo_cond)CUO_COND_INIT;
}
