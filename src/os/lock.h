/* Locks that know their place in os/lock_order.h. */
#ifndef CUO_OS_LOCK_H
#define CUO_OS_LOCK_H

#include "os/lock_order.h"
#include "os/os.h"

typedef struct {
    cuo_native_mutex native;
    enum lock_level level;
} cuo_mutex;

typedef struct {
    cuo_native_rwlock native;
    enum lock_level level;
} cuo_rwlock;

/* clang-format off */
#define CUO_MUTEX_INIT(level) {CUO_NATIVE_MUTEX_INIT, level}
#define CUO_RWLOCK_INIT(level) {CUO_NATIVE_RWLOCK_INIT, level}
/* clang-format on */

#ifdef CUOUT_CHECK_LOCKS
/* Aborts if this thread must not wait for a lock of `level`. A thread may take a shared lock again. */
void cuo_lock_order_check(enum lock_level level, bool is_shared);
/* Adds `change` to the number of locks of `level` that this thread holds. */
void cuo_lock_order_count(enum lock_level level, int change);
#else
#define cuo_lock_order_check(level, is_shared) ((void)0)
#define cuo_lock_order_count(level, change) ((void)0)
#endif

static inline void cuo_lock(cuo_mutex *mutex)
{
    cuo_lock_order_check(mutex->level, false);
    cuo_native_lock(&mutex->native);
    cuo_lock_order_count(mutex->level, 1);
}

/* Does what cuo_lock does, but tries for `spin_time` before it sleeps. */
static inline void cuo_lock_after_spin(cuo_mutex *mutex, uint64_t spin_time)
{
    cuo_lock_order_check(mutex->level, false);
    for (uint64_t until = 0; !cuo_native_try_lock(&mutex->native);) {
        uint64_t now = cuo_now();
        until = until ? until : now + spin_time;
        if (now >= until) {
            cuo_native_lock(&mutex->native);
            break;
        }
    }
    cuo_lock_order_count(mutex->level, 1);
}

/* Returns false if the deadline came first. A wait with a deadline cannot deadlock, so it may be in any order. */
static inline bool cuo_lock_until(cuo_mutex *mutex, uint64_t deadline)
{
    if (deadline == CUO_NEVER)
        cuo_lock_order_check(mutex->level, false);
    bool is_locked = cuo_native_lock_until(&mutex->native, deadline);
    cuo_lock_order_count(mutex->level, is_locked);
    return is_locked;
}

static inline void cuo_unlock(cuo_mutex *mutex)
{
    cuo_lock_order_count(mutex->level, -1);
    cuo_native_unlock(&mutex->native);
}

/* Unlocks `mutex`, waits for a signal, the deadline or a spurious wake-up, and locks it again. */
static inline void cuo_wait_until(cuo_cond *cond, cuo_mutex *mutex, uint64_t deadline)
{
    cuo_lock_order_count(mutex->level, -1);
    cuo_lock_order_check(mutex->level, false);
    cuo_native_wait_until(cond, &mutex->native, deadline);
    cuo_lock_order_count(mutex->level, 1);
}

/* Waits for a thread that holds the lock exclusively, but not for one that is only waiting to. */
static inline void cuo_lock_shared(cuo_rwlock *lock)
{
    cuo_lock_order_check(lock->level, true);
    cuo_native_lock_shared(&lock->native);
    cuo_lock_order_count(lock->level, 1);
}

static inline void cuo_lock_exclusive(cuo_rwlock *lock)
{
    cuo_lock_order_check(lock->level, false);
    cuo_native_lock_exclusive(&lock->native);
    cuo_lock_order_count(lock->level, 1);
}

/* Undoes cuo_lock_shared or cuo_lock_exclusive. */
static inline void cuo_unlock_rw(cuo_rwlock *lock)
{
    cuo_lock_order_count(lock->level, -1);
    cuo_native_unlock_rw(&lock->native);
}

#endif
