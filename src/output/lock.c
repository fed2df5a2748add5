/* The lock of output/ and drain/, and the condition that goes with it. */
#include "output/lock.h"

cuo_mutex cuo_outputs_lock = CUO_MUTEX_INIT(LOCK_OUTPUTS);
static cuo_cond progress = CUO_COND_INIT;

void cuo_signal_progress(void)
{
    cuo_broadcast(&progress);
}

void cuo_await_progress(uint64_t deadline)
{
    cuo_wait_until(&progress, &cuo_outputs_lock, deadline);
}

void cuo_progress_after_fork(void)
{
    progress = (cuo_cond)CUO_COND_INIT;
}
