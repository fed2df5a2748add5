/* Runs the independent parts of a step at the same time. */
#ifndef CLI_DIFF_PARALLEL_H
#define CLI_DIFF_PARALLEL_H

#include "os/os.h"

enum { MAX_PARTS = 8 };

/* Calls `run` with each of `count` items of `size` bytes. The calling thread does any that no new thread can. */
static inline void run_in_parallel(void *(*run)(void *), void *items, size_t count, size_t size)
{
    cuo_thread threads[MAX_PARTS];
    size_t started = 0;
    while (started + 1 < count &&
           !cuo_thread_start(&threads[started], "cuout-diff", run, (char *)items + started * size))
        started++;
    for (size_t i = started; i < count; i++)
        run((char *)items + i * size);
    while (started)
        cuo_thread_await(threads[--started]);
}

#endif
