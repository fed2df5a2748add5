/* The threads, clocks, mappings, libraries and environment of os.h, for Linux with glibc. */
#include "os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND (1000 * CUO_MS)

static struct timespec to_timespec(uint64_t time)
{
    return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

/* A thread that holds a lock cannot be cancelled, since it would die with the lock. The request stays pending. */
static _Thread_local struct {
    unsigned count;
    int cancel_state; /* from before the first */
} held;

void cuo_defer_cancel(void)
{
    if (!held.count++)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held.cancel_state);
}

void cuo_end_defer_cancel(void)
{
    if (!--held.count)
        pthread_setcancelstate(held.cancel_state, &(int){0});
}

void cuo_test_cancel(void)
{
    pthread_testcancel();
}

void cuo_native_lock(cuo_native_mutex *mutex)
{
    cuo_defer_cancel();
    pthread_mutex_lock(mutex);
}

bool cuo_native_try_lock(cuo_native_mutex *mutex)
{
    if (pthread_mutex_trylock(mutex))
        return false;
    cuo_defer_cancel();
    return true;
}

/* Polls, because glibc 2.28 can wait for a mutex only by the wall clock. The sleeps must not be cancelled either. */
bool cuo_native_lock_until(cuo_native_mutex *mutex, uint64_t deadline)
{
    cuo_defer_cancel();
    if (deadline == CUO_NEVER)
        return !pthread_mutex_lock(mutex);
    while (pthread_mutex_trylock(mutex)) {
        if (cuo_now() >= deadline) {
            cuo_end_defer_cancel();
            return false;
        }
        cuo_sleep(CUO_MS / 10);
    }
    return true;
}

void cuo_native_unlock(cuo_native_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
    cuo_end_defer_cancel();
}

/* The caller holds the mutex that every wait on `cond` uses. */
static void make_cond(cuo_cond *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&cond->native, &attributes);
    pthread_condattr_destroy(&attributes);
    cuo_store(&cond->is_made, true);
}

void cuo_native_wait_until(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline)
{
    struct timespec until = to_timespec(deadline);
    if (!cuo_load(&cond->is_made))
        make_cond(cond);
    if (deadline == CUO_NEVER)
        pthread_cond_wait(&cond->native, mutex);
    else
        pthread_cond_timedwait(&cond->native, mutex, &until);
}

void cuo_signal(cuo_cond *cond)
{
    if (cuo_load(&cond->is_made))
        pthread_cond_signal(&cond->native);
}

void cuo_broadcast(cuo_cond *cond)
{
    if (cuo_load(&cond->is_made))
        pthread_cond_broadcast(&cond->native);
}

void cuo_native_lock_shared(cuo_native_rwlock *lock)
{
    cuo_defer_cancel();
    pthread_rwlock_rdlock(lock);
}

void cuo_native_lock_exclusive(cuo_native_rwlock *lock)
{
    cuo_defer_cancel();
    pthread_rwlock_wrlock(lock);
}

void cuo_native_unlock_rw(cuo_native_rwlock *lock)
{
    pthread_rwlock_unlock(lock);
    cuo_end_defer_cancel();
}

void cuo_once(void (*call)(void), cuo_once_flag *once)
{
    pthread_once(once, call);
}

int cuo_thread_start(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    /* Faults stay unblocked, so that one in a callback still reaches the program's handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

void cuo_thread_join(cuo_thread thread)
{
    pthread_join(thread, NULL);
}

void cuo_thread_await(cuo_thread thread)
{
    pthread_join(thread, NULL);
}

void cuo_thread_detach(cuo_thread thread)
{
    pthread_detach(thread);
}

int cuo_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE : CPU_COUNT(&allowed);
}

void cuo_yield(void)
{
    sched_yield();
}

void cuo_sleep(uint64_t duration)
{
    struct timespec time = to_timespec(duration);
    nanosleep(&time, NULL);
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return cuo_nanoseconds(time);
}

uint64_t cuo_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t cuo_wall_time(void)
{
    return read_clock(CLOCK_REALTIME);
}

void cuo_local_time(uint64_t seconds, char text[20])
{
    struct tm parts = {0};
    localtime_r(&(time_t){(time_t)seconds}, &parts);
    strftime(text, 20, "%Y-%m-%d %H:%M:%S", &parts);
}

void *cuo_map(size_t bytes, bool huge)
{
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    /* After a fork, copy-on-write would move the parent off the pages that the GPU writes to. */
    madvise(mapping, bytes, MADV_DONTFORK);
    madvise(mapping, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return mapping;
}

void cuo_unmap(void *mapping, size_t bytes)
{
    munmap(mapping, bytes);
}

/*
 * glibc gives a large block a mapping of its own, and grows that with mremap. The mapping is made a whole number of
 * huge pages, since Linux then aligns it and can move them unsplit. The advice covers all of it, malloc's header too:
 * advice for a part would cut the mapping in two, and realloc would have to copy it.
 */
void *cuo_realloc_huge(void *block, size_t bytes)
{
    const size_t huge_page = 2 << 20, room_for_header = 64;
    bytes = (bytes + room_for_header + huge_page - 1) / huge_page * huge_page - room_for_header;
    char *grown = realloc(block, bytes);
    if (grown) {
        size_t lead = (uintptr_t)grown % getauxval(AT_PAGESZ);
        madvise(grown - lead, lead + bytes, MADV_HUGEPAGE);
    }
    return grown;
}

void *cuo_library_symbol(const char *library, const char *symbol, char *problem, size_t capacity)
{
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *address = loaded ? dlsym(loaded, symbol) : NULL;
    if (!address)
        snprintf(problem, capacity, "%s", dlerror());
    return address;
}

const void *cuo_library_of(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fbase : NULL;
}

const void *cuo_program_start(void)
{
    return cuo_library_of((const void *)getauxval(AT_ENTRY));
}

static const char inside_cuout;

void cuo_stay_loaded(void)
{
    static bool is_done; /* atomic */
    Dl_info self;
    if (cuo_load(&is_done))
        return;
    if (dladdr(&inside_cuout, &self) && !dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror(); /* clears the error: cuout is in the program itself, which is never unloaded */
    cuo_store(&is_done, true);
}

void cuo_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

/* glibc's support for C++ thread_local. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __cxa_thread_atexit_impl(void (*call)(void *), void *argument, const void *in_library);

void cuo_before_exit(void (*call)(void *))
{
    static _Thread_local bool asked;
    if (!asked && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(call, NULL, &inside_cuout);
    asked = true;
}

void cuo_at_exit(void (*call)(void))
{
    atexit(call);
}

void cuo_at_exit_with_status(void (*call)(int, void *))
{
    on_exit(call, NULL);
}

const char *cuo_variable(const char *name)
{
    return getenv(name);
}

void cuo_variable_remove(const char *name)
{
    unsetenv(name);
}

char **cuo_environment(void)
{
    return environ;
}

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

static locale_t the_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return c_locale;
}

double cuo_read_in_c_locale(const char *number, bool as_float)
{
    return as_float ? strtof_l(number, NULL, the_c_locale()) : strtod_l(number, NULL, the_c_locale());
}

int cuo_format_in_c_locale(char *out, size_t capacity, const char *format, ...)
{
    locale_t before = uselocale(the_c_locale());
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(out, capacity, format, arguments);
    va_end(arguments);
    uselocale(before);
    return size;
}
