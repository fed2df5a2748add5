/* Runs the independent parts of a step at the same time. */
#ifndef CLI_DIFF_PARALLEL_H
#define CLI_DIFF_PARALLEL_H

#include "os/os.h"

enum { MAX_PARTS = 4 };

struct part {
    void (*run)(void *item);
    void *item;
    cuo_thread thread;
    bool has_thread, is_done;
};

static inline void *run_part(void *user)
{
    struct part *part = user;
    part->run(part->item);
    part->is_done = true;
    return NULL;
}

/*
 * Calls `run` with each of `count` items of `size` bytes. The calling thread does the last, and any whose thread did
 * not start or was cancelled by its join.
 */
static inline void run_in_parallel(void (*run)(void *item), void *items, size_t count, size_t size)
{
    struct part parts[MAX_PARTS];
    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct part){run, .item = (char *)items + i * size};
        parts[i].has_thread = i + 1 < count && !cuo_thread_start(&parts[i].thread, "cuout-diff", run_part, &parts[i]);
    }
    for (size_t i = count; i--;) {
        if (parts[i].has_thread)
            cuo_thread_join(parts[i].thread);
        if (!parts[i].is_done)
            run_part(&parts[i]);
    }
}

#endif
