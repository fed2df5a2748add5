/* The threads, locks and clocks of os.h, for Windows. */
#include "os/windows/win32.h"

#include <errno.h>
#include <process.h>
#include <time.h>

#define SECOND (1000 * CUO_MS)

/* Converts a duration to a timeout for Windows. Rounds up, since a wait of zero would spin. */
static DWORD milliseconds(uint64_t duration)
{
    uint64_t count = duration / CUO_MS + (duration % CUO_MS != 0);
    return count < INFINITE ? (DWORD)count : INFINITE - 1;
}

void cuo_native_lock(cuo_native_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool cuo_native_try_lock(cuo_native_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

/* Polls, because an SRWLOCK has no timed wait. */
bool cuo_native_lock_until(cuo_native_mutex *mutex, uint64_t deadline)
{
    while (!cuo_native_try_lock(mutex)) {
        if (cuo_now() >= deadline)
            return false;
        Sleep(1);
    }
    return true;
}

void cuo_native_unlock(cuo_native_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void cuo_native_wait_until(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline)
{
    uint64_t now = cuo_now();
    DWORD timeout = deadline == CUO_NEVER ? INFINITE : milliseconds(deadline > now ? deadline - now : 0);
    SleepConditionVariableSRW((CONDITION_VARIABLE *)cond, (SRWLOCK *)mutex, timeout, 0);
}

void cuo_signal(cuo_cond *cond)
{
    WakeConditionVariable((CONDITION_VARIABLE *)cond);
}

void cuo_broadcast(cuo_cond *cond)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)cond);
}

void cuo_native_lock_shared(cuo_native_rwlock *lock)
{
    AcquireSRWLockShared((SRWLOCK *)&lock->lock);
}

/*
 * Polls, because a thread in the lock's queue would block new shared holders, and the current holders may be waiting
 * for one of them.
 */
void cuo_native_lock_exclusive(cuo_native_rwlock *lock)
{
    cuo_native_lock_until(&lock->lock, CUO_NEVER);
    lock->is_exclusive = true;
}

void cuo_native_unlock_rw(cuo_native_rwlock *lock)
{
    if (lock->is_exclusive) {
        lock->is_exclusive = false;
        cuo_native_unlock(&lock->lock);
    } else {
        ReleaseSRWLockShared((SRWLOCK *)&lock->lock);
    }
}

void cuo_once(void (*call)(void), cuo_once_flag *once)
{
    BOOL first = FALSE;
    InitOnceBeginInitialize((INIT_ONCE *)once, 0, &first, NULL);
    if (first) {
        call();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

/*
 * A thread needs the loader's lock to begin and to end, and a DLL that calls cuout_shutdown as it is unloaded holds
 * that lock. So a join waits only for `run` to return, and cancels `run` if it has not begun.
 */
struct thread {
    void *(*run)(void *);
    void *argument;
    HANDLE returned, handle;
    bool settled; /* atomic: set by the thread as it begins, or by a join that comes first */
    int holders;  /* atomic: the thread, and whoever started it */
};

void cuo_thread_detach(cuo_thread thread)
{
    struct thread *own = thread;
    if (cuo_add(&own->holders, -1) == 1) {
        CloseHandle(own->returned);
        CloseHandle(own->handle);
        free(own);
    }
}

static unsigned __stdcall run_thread(void *thread)
{
    struct thread *own = thread;
    if (!cuo_exchange(&own->settled, true))
        own->run(own->argument);
    SetEvent(own->returned);
    cuo_thread_detach(own);
    return 0;
}

int cuo_thread_start(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    (void)name; /* older versions of Windows 10 lack SetThreadDescription, and would not load the DLL */
    struct thread *own = malloc(sizeof *own);
    if (!own)
        return ENOMEM;
    *own = (struct thread){run, argument, CreateEventW(NULL, TRUE, FALSE, NULL), .holders = 2};
    own->handle = own->returned ? (HANDLE)_beginthreadex(NULL, 0, run_thread, own, 0, NULL) : NULL;
    if (!own->handle) {
        own->holders = 1;
        cuo_thread_detach(own);
        return EAGAIN;
    }
    *thread = own;
    return 0;
}

void cuo_thread_join(cuo_thread thread)
{
    struct thread *own = thread;
    if (cuo_exchange(&own->settled, true))
        WaitForSingleObject(own->returned, INFINITE);
    cuo_thread_detach(thread);
}

void cuo_thread_await(cuo_thread thread)
{
    struct thread *own = thread;
    WaitForSingleObject(own->handle, INFINITE);
    cuo_thread_detach(thread);
}

int cuo_core_count(void)
{
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed) : 64; /* a process that spans processor groups has no mask */
}

void cuo_defer_cancel(void) {}

void cuo_end_defer_cancel(void) {}

void cuo_test_cancel(void) {}

void cuo_yield(void)
{
    SwitchToThread();
}

void cuo_sleep(uint64_t duration)
{
    Sleep(milliseconds(duration));
}

uint64_t cuo_now(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * SECOND + ticks % rate * SECOND / rate;
}

uint64_t cuo_time_of(FILETIME time)
{
    const uint64_t ticks_before_1970 = UINT64_C(116444736000000000);
    uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return ticks > ticks_before_1970 ? (ticks - ticks_before_1970) * 100 : 0;
}

uint64_t cuo_wall_time(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return cuo_time_of(now);
}

void cuo_local_time(uint64_t seconds, char text[20])
{
    struct tm parts;
    if (_localtime64_s(&parts, &(__time64_t){(__time64_t)seconds}))
        parts = (struct tm){.tm_mday = 1};
    strftime(text, 20, "%Y-%m-%d %H:%M:%S", &parts);
}
