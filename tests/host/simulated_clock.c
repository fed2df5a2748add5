/*
 * A clock that moves only while every thread sleeps or waits, and then jumps to the earliest deadline. Work takes no
 * time on it, so a test of a timeout has the same result on a busy machine as on an idle one.
 *
 * It replaces the clock and the waits of os/os.h. It knows the main thread and the threads from cuo_thread_start, and a
 * test passes time with cuo_sleep. A thread that is blocked in any other way stops the clock.
 */
#include "wrap.h"

#include "os/os.h"
#include "util/list.h"

#include <pthread.h>
#include <stdlib.h>

WRAPS(cuo_now);
WRAPS(cuo_sleep);
WRAPS(cuo_yield);
WRAPS(cuo_native_wait_until);
WRAPS(cuo_signal);
WRAPS(cuo_broadcast);
WRAPS(cuo_thread_start);

struct waiter {
    struct link link;
    const cuo_cond *cond; /* NULL for a sleep */
    uint64_t deadline;
    bool is_woken;
    pthread_cond_t woken;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link waiters = {&waiters, &waiters};
static uint64_t now = 1000 * CUO_MS; /* atomic */
static int running = 1;              /* threads that are not waiters */

static void wake(struct waiter *waiter)
{
    cuo_list_remove(&waiter->link);
    waiter->is_woken = true;
    running++;
    pthread_cond_signal(&waiter->woken);
}

/* Counts one thread fewer as running. If that was the last, moves the clock and wakes the first waiter that is due. */
static void stop_running(void)
{
    if (--running)
        return;
    struct waiter *first = NULL;
    CUO_FOR_EACH (link, &waiters) {
        struct waiter *waiter = CUO_OWNER(link, struct waiter, link);
        first = !first || waiter->deadline < first->deadline ? waiter : first;
    }
    if (!first || first->deadline == CUO_NEVER) {
        fputs("every thread waits for ever\n", stderr);
        abort();
    }
    if (first->deadline > now)
        cuo_store(&now, first->deadline);
    wake(first);
}

void WRAPPER(cuo_native_wait_until)(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline)
{
    struct waiter self = {.cond = cond, .deadline = deadline};
    pthread_cond_init(&self.woken, NULL);
    pthread_mutex_lock(&lock);
    if (mutex)
        cuo_native_unlock(mutex);
    cuo_list_append(&waiters, &self.link);
    stop_running();
    while (!self.is_woken)
        pthread_cond_wait(&self.woken, &lock);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&self.woken);
    if (mutex)
        cuo_native_lock(mutex);
}

uint64_t WRAPPER(cuo_now)(void)
{
    return cuo_load(&now);
}

void WRAPPER(cuo_sleep)(uint64_t duration)
{
    WRAPPER(cuo_native_wait_until)(NULL, NULL, cuo_load(&now) + duration);
}

/* A thread that spins must let time pass too. */
void WRAPPER(cuo_yield)(void)
{
    WRAPPER(cuo_sleep)(100 * CUO_US);
}

static void wake_waiters(const cuo_cond *cond, size_t most)
{
    pthread_mutex_lock(&lock);
    CUO_FOR_EACH (link, &waiters) {
        struct waiter *waiter = CUO_OWNER(link, struct waiter, link);
        if (waiter->cond == cond && most) {
            wake(waiter);
            most--;
        }
    }
    pthread_mutex_unlock(&lock);
}

void WRAPPER(cuo_signal)(cuo_cond *cond)
{
    wake_waiters(cond, 1);
}

void WRAPPER(cuo_broadcast)(cuo_cond *cond)
{
    wake_waiters(cond, SIZE_MAX);
}

struct start {
    void *(*run)(void *);
    void *argument;
};

static void *run_counted(void *allocated)
{
    struct start start = *(struct start *)allocated;
    free(allocated);
    void *result = start.run(start.argument);
    pthread_mutex_lock(&lock);
    stop_running();
    pthread_mutex_unlock(&lock);
    return result;
}

int WRAPPER(cuo_thread_start)(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        abort();
    *start = (struct start){run, argument};
    pthread_mutex_lock(&lock);
    running++;
    pthread_mutex_unlock(&lock);
    if (REAL(cuo_thread_start)(thread, name, run_counted, start))
        abort();
    return 0;
}
