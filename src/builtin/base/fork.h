/*
 * A forked child has none of its parent's other threads, so the locks that they held must be freed there. They are not
 * taken before the fork, since their holders can be waiting for a kernel or for the driver.
 */
#ifndef CUO_BUILTIN_BASE_FORK_H
#define CUO_BUILTIN_BASE_FORK_H

#include "os/lock.h"

/* Begins the definition of a function that runs in each forked child. */
#define CUO_IN_FORKED_CHILD(name)                                  \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        cuo_at_fork(NULL, NULL, name);                             \
    }                                                              \
    static void name(void)

/* Frees a lock in a forked child. Returns true if it was held, so that what it guards can be half changed. */
static inline bool cuo_free_parents_lock(cuo_mutex *mutex)
{
    bool was_held = !cuo_lock_until(mutex, 0);
    if (!was_held)
        cuo_unlock(mutex);
    *mutex = (cuo_mutex)CUO_MUTEX_INIT(mutex->level);
    return was_held;
}

#endif
