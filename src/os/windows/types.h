/* The part of os.h that differs on Windows. It keeps <windows.h>, and its macros, out of the rest of the library. */
#ifndef CUO_WINDOWS_TYPES_H
#define CUO_WINDOWS_TYPES_H

#include <stdbool.h>

#define CUO_WINDOWS 1

/* An SRWLOCK, a CONDITION_VARIABLE and an INIT_ONCE are each one pointer, and start as zero. */
typedef struct {
    void *state;
} cuo_native_mutex, cuo_cond, cuo_once_flag;
typedef struct {
    cuo_native_mutex lock;
    bool is_exclusive;
} cuo_native_rwlock;
typedef void *cuo_thread;
/* clang-format off */
#define CUO_NATIVE_MUTEX_INIT {0}
#define CUO_COND_INIT {0}
#define CUO_ONCE_INIT {0}
#define CUO_NATIVE_RWLOCK_INIT {{0}, false}
/* clang-format on */

/*
 * Returns true if the process is exiting and its other threads have been ended. Windows ends them wherever they are,
 * and only then runs the destructors in DLLs.
 */
bool cuo_threads_are_gone(void);

struct cuout_detail_runtime;

/*
 * Makes cuout use the exit handlers, stdout and stderr of the C runtime that is given. Returns false, and changes
 * nothing, if the runtime is not the .exe's or one has been adopted already.
 */
bool cuo_adopt_runtime(const struct cuout_detail_runtime *runtime);

/* Returns the text for an errno, or for a negated Windows error. The text is valid until the thread's next call. */
const char *cuo_strerror(int error);

#endif
