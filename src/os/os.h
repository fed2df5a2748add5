/* What cuout needs of the system: threads, locks, clocks, mappings, files and libraries. */
#ifndef CUO_OS_H
#define CUO_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* Times are in nanoseconds. */
#define CUO_US UINT64_C(1000)
#define CUO_MS UINT64_C(1000000)
#define CUO_NEVER UINT64_MAX

/* Atomic operations on plain integers and pointers, since the wire's structs cannot have _Atomic members. */
#define cuo_load(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define cuo_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define cuo_add(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL)
#define cuo_exchange(word, value) __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL)
#define cuo_compare_and_swap(word, expected, value) \
    __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

#ifdef _WIN32
#include "os/windows/types.h"
#else
#include <pthread.h>
#include <string.h>

#define CUO_WINDOWS 0
typedef pthread_mutex_t cuo_native_mutex;
typedef struct {
    pthread_cond_t native; /* made by the first wait, since no static initialiser gives it the monotonic clock */
    bool is_made;          /* atomic */
} cuo_cond;
typedef pthread_rwlock_t cuo_native_rwlock;
typedef pthread_t cuo_thread;
typedef pthread_once_t cuo_once_flag;
#define CUO_NATIVE_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define CUO_COND_INIT    \
    {                    \
        .is_made = false \
    }
#define CUO_NATIVE_RWLOCK_INIT PTHREAD_RWLOCK_INITIALIZER
#define CUO_ONCE_INIT PTHREAD_ONCE_INIT
#define cuo_threads_are_gone() false /* see os/windows/types.h */
#define cuo_strerror(error) strerror(error)
#endif

/* The system's own locks. Use them only through os/lock.h, which describes them and checks their order. */
void cuo_native_lock(cuo_native_mutex *mutex);
bool cuo_native_try_lock(cuo_native_mutex *mutex);
bool cuo_native_lock_until(cuo_native_mutex *mutex, uint64_t deadline);
void cuo_native_unlock(cuo_native_mutex *mutex);
void cuo_native_wait_until(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline);
void cuo_native_lock_shared(cuo_native_rwlock *lock);
void cuo_native_lock_exclusive(cuo_native_rwlock *lock);
void cuo_native_unlock_rw(cuo_native_rwlock *lock);

/*
 * Ends the calling thread if pthread_cancel has asked for that. Nothing can cancel a thread while it holds any of
 * cuout's locks. Does nothing on Windows.
 */
void cuo_test_cancel(void);

/* Between these two calls, which can be nested, the thread cannot be cancelled either. */
void cuo_defer_cancel(void);
void cuo_end_defer_cancel(void);

/* Wakes one thread that waits on `cond`. */
void cuo_signal(cuo_cond *cond);

/* Wakes every thread that waits on `cond`. */
void cuo_broadcast(cuo_cond *cond);

/* Runs `call` the first time that it is given `once`. Other callers wait until `call` has returned. */
void cuo_once(void (*call)(void), cuo_once_flag *once);

/* Starts a thread that receives none of the program's signals, and no SIGPIPE of its own. Returns 0 or an errno. */
int cuo_thread_start(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument);

/* Waits for a thread to finish. On Windows, a thread that has not begun yet is cancelled, and never runs. */
void cuo_thread_join(cuo_thread thread);

/* Waits until a thread has run and ended. On Windows that needs the loader's lock, so the libraries cannot use it. */
void cuo_thread_await(cuo_thread thread);

/* Lets a thread finish with no join. */
void cuo_thread_detach(cuo_thread thread);

/* Returns the number of cores that the caller may run on. */
int cuo_core_count(void);

void cuo_yield(void);

/* Sleeps for `duration`, or until a signal handler runs. Windows rounds up to whole milliseconds. */
void cuo_sleep(uint64_t duration);

/* Returns the time on a monotonic clock. Deadlines are on this clock. */
uint64_t cuo_now(void);

/* Returns the time since 1970. */
uint64_t cuo_wall_time(void);

/* Formats `seconds` since 1970 as a local time, such as "2031-01-31 23:59:59". */
void cuo_local_time(uint64_t seconds, char text[20]);

static inline uint64_t cuo_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000 * CUO_MS + (uint64_t)time.tv_nsec;
}

/* Returns the deadline that is `timeout_ms` from now, or CUO_NEVER for a negative timeout. */
static inline uint64_t cuo_deadline(int timeout_ms)
{
    return timeout_ms < 0 ? CUO_NEVER : cuo_now() + (uint64_t)timeout_ms * CUO_MS;
}

/*
 * Maps zeroed memory that a forked child does not inherit, in huge pages if `huge` and the system allows. Returns NULL,
 * with errno set, on failure.
 */
void *cuo_map(size_t bytes, bool huge);
void cuo_unmap(void *mapping, size_t bytes);

/*
 * Calls realloc for a block of several megabytes, and asks for huge pages if the system has them.
 * Returns NULL, with the block unchanged, if there is no memory.
 */
void *cuo_realloc_huge(void *block, size_t bytes);

/*
 * Files. On Windows a descriptor is a HANDLE, which always fits an int. An "error number" is an argument for
 * cuo_strerror: an errno, or on Windows also a negated system error.
 */

/* Opens or creates a file for appending, and empties it unless `keep_contents`. Returns 0 or an error number. */
int cuo_file_create(const char *path, bool keep_contents, int *fd);

/* Opens a file for reading. Returns 0 or an error number. */
int cuo_file_open(const char *path, int *fd);

/* Returns 0 if `fd` is open for writing, or else EBADF. */
int cuo_file_check(int fd);

/* Writes at least one byte, waiting for room even if `fd` is non-blocking. Returns 0 or an error number. */
int cuo_file_write_some(int fd, const char *bytes, size_t size, size_t *written);

/* Reads at least one byte, waiting if need be, or sets `*size` to zero at the end. Returns 0 or an error number. */
int cuo_file_read_some(int fd, char *bytes, size_t capacity, size_t *size);

/* Waits until a read of `fd` would not block. Returns false if the timeout or a signal came first. */
bool cuo_file_wait(int fd, int timeout_ms);

/* Waits until a small write to `fd` would not block, or would fail. Returns false at the timeout. Windows never waits.
 */
bool cuo_file_wait_for_room(int fd, int timeout_ms);

/* Returns true for a pipe, a socket or a terminal, where a reader can hold up a write. */
bool cuo_file_has_reader(int fd);

/* Gets the size of a regular file. Returns false, with a size of zero, for anything else. */
bool cuo_file_size(int fd, uint64_t *size);

/*
 * Returns a path by which the file that is open as `fd` and `path` can be opened again to append, from any directory.
 * The caller frees it. Returns NULL if there is none, if the file is not a regular one, and on Windows.
 */
char *cuo_file_lasting_path(int fd, const char *path);

/* Returns true if `fd` is a terminal. On Windows, also turns on the console's escape sequences. */
bool cuo_file_is_terminal(int fd);

/* Closes a descriptor. Returns 0 or an error number. */
int cuo_file_close(int fd);

/* Makes a descriptor for a program to poll: an eventfd, or an event on Windows. Returns 0 or an error number. */
int cuo_eventfd_open(int *fd);

/* Makes a descriptor from cuo_eventfd_open readable, or not. */
void cuo_eventfd_set(int fd, bool readable);

/* Returns a stream's descriptor, or a negative number if it has none. The stream must be from cuout's own C runtime. */
int cuo_stream_fd(FILE *stream);

/* Writes `text` to stderr from the calling thread, so it works without cuout's threads. */
void cuo_write_stderr(const char *text);

/*
 * Writes `text` to stderr's descriptor, without the FILE's lock. Gives up if the reader pauses for `timeout_ms`, except
 * on Windows.
 */
void cuo_write_stderr_unless_stuck(const char *text, int timeout_ms);

/* Writes the calling thread's last error to stderr as a line, through cuo_write_stderr. */
void cuo_print_error(void);

/*
 * Loads a library, and returns the address of `symbol` in it. Returns NULL, with the reason in `problem`, on failure.
 */
void *cuo_library_symbol(const char *library, const char *symbol, char *problem, size_t capacity);

/* Returns where the program or shared library that holds `address` begins, or NULL if none holds it. */
const void *cuo_library_of(const void *address);
/* Returns where the program begins. */
const void *cuo_program_start(void);

/* Keeps the library that holds cuout loaded after a dlclose, since cuout's threads go on running its code. */
void cuo_stay_loaded(void);

/* Registers fork handlers, as pthread_atfork does. Does nothing on Windows. */
void cuo_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/*
 * Arranges for `call` to run when the main thread exits, before any atexit handler or static destructor. Does nothing
 * on another thread, after the first call, or on Windows.
 */
void cuo_before_exit(void (*call)(void *));

/* Registers an exit handler. On Windows, `call` may run more than once. */
void cuo_at_exit(void (*call)(void));

/* Registers an exit handler that is given the exit status. On Windows it is never called. */
void cuo_at_exit_with_status(void (*call)(int status, void *unused));

/* Returns an environment variable's value, or NULL if it is not set. On Windows the value is in UTF-8. */
const char *cuo_variable(const char *name);

/* Unsets an environment variable. */
void cuo_variable_remove(const char *name);

/*
 * Returns the environment, as `environ` holds it. On Windows the entries are only the names, in UTF-8 and in capitals,
 * and are valid until the next call.
 */
char **cuo_environment(void);

/*
 * Calls snprintf in the C locale, whatever locale the program has set. On Windows, `format` must be one floating-point
 * conversion with no width.
 */
int cuo_format_in_c_locale(char *out, size_t capacity, const char *format, ...);

/* Calls strtod, or strtof if `as_float`, in the C locale. */
double cuo_read_in_c_locale(const char *number, bool as_float);

#endif
