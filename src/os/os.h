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

/* These work on plain words, which the wire's structs must have. */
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
typedef pthread_cond_t cuo_cond;
typedef pthread_rwlock_t cuo_native_rwlock;
typedef pthread_t cuo_thread;
typedef pthread_once_t cuo_once_flag;
#define CUO_NATIVE_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define CUO_COND_INIT PTHREAD_COND_INITIALIZER
#define CUO_NATIVE_RWLOCK_INIT PTHREAD_RWLOCK_INITIALIZER
#define CUO_ONCE_INIT PTHREAD_ONCE_INIT
#define cuo_threads_are_gone() false
#define cuo_error_words(error) strerror(error)
#endif

/* The system's own locks. Use them through os/lock.h, which checks their order. */
void cuo_native_lock(cuo_native_mutex *mutex);
bool cuo_native_lock_until(cuo_native_mutex *mutex, uint64_t deadline); /* false where the deadline came first */
void cuo_native_unlock(cuo_native_mutex *mutex);
void cuo_native_wait_until(cuo_cond *cond, cuo_native_mutex *mutex, uint64_t deadline);
void cuo_signal(cuo_cond *cond);
void cuo_broadcast(cuo_cond *cond);
void cuo_native_lock_shared(
    cuo_native_rwlock *lock); /* not held up by a thread that is only waiting to have it alone */
void cuo_native_lock_exclusive(cuo_native_rwlock *lock);
void cuo_native_unlock_rw(cuo_native_rwlock *lock);
void cuo_once(void (*call)(void), cuo_once_flag *once);

/* Gives 0 or an errno. The thread takes none of the program's signals, and no SIGPIPE of its own. */
int cuo_thread_start(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument);
void cuo_thread_join(cuo_thread thread); /* on Windows, one that has not begun by now never runs */
void cuo_thread_detach(cuo_thread thread);
int cuo_core_count(void);
void cuo_yield(void);
void cuo_sleep(uint64_t duration);

uint64_t cuo_now(void); /* monotonic */
uint64_t cuo_wall_time(void);
void cuo_local_time(uint64_t seconds, char text[20]); /* as 2031-01-31 23:59:59 */

static inline uint64_t cuo_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000 * CUO_MS + (uint64_t)time.tv_nsec;
}

static inline uint64_t cuo_deadline(int timeout_ms)
{
    return timeout_ms < 0 ? CUO_NEVER : cuo_now() + (uint64_t)timeout_ms * CUO_MS;
}

/* Zeroed pages that a forked child does not get. NULL, with errno, where there are none. */
void *cuo_map(size_t bytes, bool huge);
void cuo_unmap(void *mapping, size_t bytes);

/* These give 0 or a number for cuo_error_words. On Windows a descriptor is a HANDLE, all of which fit an int. */
int cuo_file_create(const char *path, bool keep_contents, int *fd);
int cuo_file_check(int fd);                                                       /* is it open for writing? */
int cuo_file_write_some(int fd, const char *bytes, size_t size, size_t *written); /* waits, also on a non-blocking fd */
int cuo_file_open(const char *path, int *fd);                                     /* for reading */
int cuo_file_read_some(int fd, char *bytes, size_t capacity, size_t *size);       /* waits; none is the end */
int cuo_eventfd_open(int *fd); /* a descriptor that is readable when it is set so */
int cuo_file_close(int fd);

void cuo_eventfd_set(int fd, bool readable);
bool cuo_file_wait(int fd, int timeout_ms); /* true once a read would not wait */
bool cuo_file_size(int fd, uint64_t *size); /* false for anything but a plain file */
bool cuo_file_is_terminal(int fd);
int cuo_stream_fd(FILE *stream); /* of one of cuout's own; negative where it has none */
void cuo_say(const char *text);  /* on stderr, with no need of cuout's threads */
void cuo_say_error(void);        /* the last error as a line, by cuo_say */

void *cuo_library_symbol(const char *library, const char *symbol, char *problem, size_t capacity);
void cuo_stay_loaded(void); /* cuout's code outlives a dlclose of whatever holds it, as its threads do */
void cuo_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
/* Where the main thread calls this and later exits, `call` runs before any atexit handler or static destructor. */
void cuo_before_exit(void (*call)(void *));
void cuo_at_exit(void (*call)(void)); /* it may be called more than once */

/* On Windows these are in UTF-8, and the list has only the names, in capitals, and lasts until the next call. */
const char *cuo_variable(const char *name);
void cuo_variable_remove(const char *name);
char **cuo_environment(void);

/* snprintf in the C locale, whatever the program has set. On Windows, only for one real number with no width. */
int cuo_format_in_c_locale(char *out, size_t capacity, const char *format, ...);
double cuo_read_in_c_locale(const char *number, bool as_float);

#endif
