/* Puts a deadline on a call that has none, by making it on another thread. */
#include "os/timed_call.h"

static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_TIMED_CALLS);
static cuo_cond ended = CUO_COND_INIT;
static unsigned forks; /* between the first process and this one */

/* A call that was running at a fork will never end in the child. */
static void forget_parents_call(struct timed_call *timed_call)
{
    if (timed_call->forks != forks)
        *timed_call = (struct timed_call){.forks = forks};
}

static void *run(void *argument)
{
    struct timed_call *timed_call = argument;
    int result = timed_call->call(timed_call->argument);
    cuo_lock(&lock);
    timed_call->result = result;
    timed_call->ended++;
    cuo_broadcast(&ended);
    cuo_unlock(&lock);
    return NULL;
}

bool cuo_timed_call_run(struct timed_call *timed_call, int (*call)(void *), void *argument, uint64_t deadline,
                        int *result)
{
    cuo_lock(&lock);
    forget_parents_call(timed_call);
    /* A call that is already running began before this request, so its result would be stale. */
    uint64_t wanted = timed_call->started + 1;
    while (timed_call->ended < wanted) {
        if (timed_call->started == timed_call->ended) {
            cuo_thread thread;
            timed_call->call = call;
            timed_call->argument = argument;
            if (cuo_thread_start(&thread, "cuout-timed", run, timed_call))
                break;
            cuo_thread_detach(thread);
            timed_call->started++;
        }
        if (cuo_now() >= deadline)
            break;
        cuo_wait_until(&ended, &lock, deadline);
    }
    bool done = timed_call->ended >= wanted;
    *result = timed_call->result;
    cuo_unlock(&lock);
    return done;
}

bool cuo_timed_call_is_running(struct timed_call *timed_call)
{
    cuo_lock(&lock);
    forget_parents_call(timed_call);
    bool is_running = timed_call->started != timed_call->ended;
    cuo_unlock(&lock);
    return is_running;
}

void cuo_timed_calls_after_fork(void)
{
    lock = (cuo_mutex)CUO_MUTEX_INIT(LOCK_TIMED_CALLS);
    ended = (cuo_cond)CUO_COND_INIT;
    forks++;
}
