/*
 * A clock that moves only while every thread sleeps or waits, and then jumps to the earliest deadline. Work takes no
 * time on it, and one thread runs at a time, until it next waits. So a test takes the same course on every run, however
 * busy the machine is.
 *
 * It replaces the clock and the waits of os/os.h. It knows the main thread and the threads from cuo_thread_start, and a
 * test passes time with cuo_sleep. A thread that blocks in any other way stops all the others.
 */
#include "wrap.h"

#include "os/os.h"
#include "util/list.h"

#include <errno.h>
#include <stdlib.h>

WRAPS(cuo_now);
WRAPS(cuo_sleep);
WRAPS(cuo_yield);
WRAPS(cuo_native_wait_until);
WRAPS(cuo_signal);
WRAPS(cuo_broadcast);
WRAPS(cuo_thread_start);
WRAPS(cuo_thread_join);

/* The drain wakes for ever, so a hang shows as a clock that runs on. */
#define END_OF_TIME (1000000 * CUO_MS)

struct waiter {
    struct link link;
    const void *awaited; /* NULL for a sleep, and once it is signalled */
    uint64_t deadline;
    bool has_turn;
    cuo_cond turn; /* MinGW's pthread_cond_t is too slow under Wine for a million turns */
};

struct thread {
    struct link link; /* in `threads`, until it has returned */
    cuo_thread id;
    struct waiter first_turn;
    void *(*run)(void *);
    void *argument;
};

/* Only the thread that has the turn uses these. The lock is for handing the turn over. */
static struct link waiters = {&waiters, &waiters}, threads = {&threads, &threads};
static uint64_t now = 1000 * CUO_MS;
static cuo_native_mutex lock = CUO_NATIVE_MUTEX_INIT;

static void enqueue(struct waiter *waiter, const void *awaited, uint64_t deadline)
{
    *waiter = (struct waiter){.awaited = awaited, .deadline = deadline < now ? now : deadline, .turn = CUO_COND_INIT};
    cuo_list_append(&waiters, &waiter->link);
}

/* Moves the clock to the earliest deadline, and lets that waiter run. */
static void pass_turn(void)
{
    struct waiter *first = NULL;
    CUO_FOR_EACH (link, &waiters) {
        struct waiter *waiter = CUO_OWNER(link, struct waiter, link);
        first = !first || waiter->deadline < first->deadline ? waiter : first;
    }
    if (!first || first->deadline > END_OF_TIME) {
        fputs("the program hangs\n", stderr);
        abort();
    }
    now = first->deadline;
    cuo_list_remove(&first->link);
    cuo_native_lock(&lock);
    first->has_turn = true;
    REAL(cuo_signal)(&first->turn);
    cuo_native_unlock(&lock);
}

static void await_turn(struct waiter *self)
{
    cuo_native_lock(&lock);
    while (!self->has_turn)
        REAL(cuo_native_wait_until)(&self->turn, &lock, CUO_NEVER);
    cuo_native_unlock(&lock);
}

static void wait_on(const void *awaited, uint64_t deadline)
{
    struct waiter self;
    enqueue(&self, awaited, deadline);
    pass_turn();
    await_turn(&self);
}

static void wake(const void *awaited, size_t most)
{
    CUO_FOR_EACH (link, &waiters) {
        struct waiter *waiter = CUO_OWNER(link, struct waiter, link);
        if (waiter->awaited == awaited && most) {
            waiter->awaited = NULL;
            waiter->deadline = now;
            most--;
        }
    }
}

uint64_t WRAPPER(cuo_now)(void)
{
    return now;
}

void WRAPPER(cuo_sleep)(uint64_t duration)
{
    wait_on(NULL, now + duration);
}

/* A thread that spins must let time pass too. */
void WRAPPER(cuo_yield)(void)
{
    wait_on(NULL, now + 100 * CUO_US);
}

void WRAPPER(cuo_native_wait_until)(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline)
{
    cuo_native_unlock(mutex);
    wait_on(cond, deadline);
    cuo_native_lock(mutex);
}

void WRAPPER(cuo_signal)(cuo_cond *cond)
{
    wake(cond, 1);
}

void WRAPPER(cuo_broadcast)(cuo_cond *cond)
{
    wake(cond, SIZE_MAX);
}

static void *run_in_turn(void *argument)
{
    struct thread *self = argument;
    await_turn(&self->first_turn);
    void *result = self->run(self->argument);
    cuo_list_remove(&self->link);
    wake(self, 1);
    free(self);
    pass_turn();
    return result;
}

int WRAPPER(cuo_thread_start)(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    struct thread *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return EAGAIN;
    *fresh = (struct thread){.run = run, .argument = argument};
    enqueue(&fresh->first_turn, NULL, now);
    if (REAL(cuo_thread_start)(thread, name, run_in_turn, fresh))
        abort();
    fresh->id = *thread;
    cuo_list_append(&threads, &fresh->link);
    return 0;
}

void WRAPPER(cuo_thread_join)(cuo_thread thread)
{
    CUO_FOR_EACH (link, &threads) {
        struct thread *running = CUO_OWNER(link, struct thread, link);
        if (running->id == thread) {
            wait_on(running, CUO_NEVER);
            break;
        }
    }
    REAL(cuo_thread_join)(thread);
}
