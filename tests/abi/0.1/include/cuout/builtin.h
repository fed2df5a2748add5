/*
 * Captures CUDA's own printf and assert, in kernels that know nothing of cuout. Linux only; link -lcuout-builtin too.
 * Each call returns 0 or a negative status, and is thread-safe.
 */
#ifndef CUOUT_BUILTIN_H
#define CUOUT_BUILTIN_H

#include "../cuout.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cuout_builtin_flag { CUOUT_TAP_ONLY = 1 /* changes no code, and leaves CUPTI to a profiler */ };

/*
 * Sends the text to `out`, or with NULL to the default output: by rebinding for code that is loaded from now on, and by
 * the tap for the rest. Called again, it waits for launched work and then switches. Ended by cuout_release_builtin.
 */
CUOUT_API int cuout_capture_builtin(cuout_output *out, int flags);
/* Waits for launched work in this thread's context and on every device in use, and flushes. A fault does not fail it.
 */
CUOUT_API int cuout_sync_builtin(void);
/* As cuout_sync_builtin, and then ends every route. Text then goes to stdout again. */
CUOUT_API int cuout_release_builtin(void);

enum cuout_builtin_way { CUOUT_NOT_CAPTURED = 0, CUOUT_BY_TAP = 1, CUOUT_BY_REBINDING = 2 };

typedef struct cuout_builtin_info {
    size_t struct_size;
    int way;                    /* a cuout_builtin_way, for code that is loaded from now on */
    const char *reason;         /* the first reason that code was left to the tap unasked, or NULL; never freed */
    unsigned long long rebound; /* modules and libraries that print, since the process began */
    unsigned long long left;    /* those that may print, and could not be rebound */
    unsigned long long tapped;  /* lines, or pieces of long ones, that came through the tap. With none, none is lost. */
} cuout_builtin_info;
#define CUOUT_BUILTIN_INFO_INIT                      \
    {                                                \
        sizeof(cuout_builtin_info), 0, NULL, 0, 0, 0 \
    }

CUOUT_API int cuout_get_builtin_info(cuout_builtin_info *info);

/*
 * These two need rebinding, and hold from the next launch. They move a kernel's rebound printf, and the text that its
 * cuout sites send to the default output. With NULL for `out`, or once it is closed, the route is gone.
 */

/* `glob` is as in a shell, and may leave out a kernel's namespaces and template arguments. The latest match wins. */
CUOUT_API int cuout_route_kernel(const char *glob, cuout_output *out);
/*
 * For what this thread launches, whatever the kernel. `previous` may be NULL; pass it back to end a nested scope. An
 * `out` that is closed gives CUOUT_ERR_HANDLE, and leaves the thread with no route.
 */
CUOUT_API int cuout_route_thread(cuout_output *out, cuout_output **previous);

#ifdef __cplusplus
}
#endif
#endif
