/* Puts a deadline on a call that has none, by making it on another thread. */
#include "os/errand.h"

static cuo_mutex lock = CUO_MUTEX_INIT;
static cuo_cond ended = CUO_COND_INIT;

static void *run(void *argument)
{
    struct errand *errand = argument;
    int result = errand->call(errand->argument);
    cuo_lock(&lock);
    errand->result = result;
    errand->ended++;
    cuo_broadcast(&ended);
    cuo_unlock(&lock);
    return NULL;
}

bool cuo_errand_run(struct errand *errand, int (*call)(void *), void *argument, uint64_t deadline, int *result)
{
    cuo_lock(&lock);
    /* A call that is already out began before this one was asked for, so it cannot answer for it. */
    uint64_t wanted = errand->started + 1;
    while (errand->ended < wanted) {
        if (errand->started == errand->ended) {
            cuo_thread thread;
            errand->call = call;
            errand->argument = argument;
            if (cuo_thread_start(&thread, "cuout-errand", run, errand))
                break;
            cuo_thread_detach(thread);
            errand->started++;
        }
        if (cuo_now() >= deadline)
            break;
        cuo_wait_until(&ended, &lock, deadline);
    }
    bool done = errand->ended >= wanted;
    *result = errand->result;
    cuo_unlock(&lock);
    return done;
}

bool cuo_errand_is_out(struct errand *errand)
{
    cuo_lock(&lock);
    bool out = errand->started != errand->ended;
    cuo_unlock(&lock);
    return out;
}

void cuo_errands_after_fork(void)
{
    lock = (cuo_mutex)CUO_MUTEX_INIT;
    ended = (cuo_cond)CUO_COND_INIT;
}
