/* Checks each thread's locks against os/lock_order.h, in a build with CUOUT_CHECK_LOCKS. */
#include "os/lock.h"

#include <stdlib.h>

#ifdef CUOUT_CHECK_LOCKS
#define LOCK_NAME(name) #name,
static const char *const names[] = {CUO_LOCK_ORDER(LOCK_NAME)};

static _Thread_local int held[LOCK_LEVELS];

void cuo_lock_order_check(enum lock_level level, bool is_shared)
{
    if (is_shared && held[level])
        return;
    for (int later = level; later < LOCK_LEVELS; later++) {
        if (held[later]) {
            fprintf(stderr, "cuout: a thread that holds %s waits for %s, against the order of locks\n", names[later],
                    names[level]);
            abort();
        }
    }
}

void cuo_lock_order_count(enum lock_level level, int change)
{
    held[level] += change;
}
#endif
