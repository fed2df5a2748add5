/* Chooses the driver calls for which CUPTI calls cuout back. Each callback slows the program, so few are left on. */
#ifndef CUO_BUILTIN_CUPTI_WATCHING_H
#define CUO_BUILTIN_CUPTI_WATCHING_H

#include "builtin/cupti/subscriber.h"

#include <stdbool.h>

enum { CUO_MAX_CALLS = 2048 }; /* the bound on CUPTI's ids for driver calls */

/* The kinds of call. Once a kind is watched it stays so, except for launches, which are paused when none matters. */
enum watched {
    WATCH_LOADS = 1,   /* loads of modules and libraries */
    WATCH_KERNELS = 2, /* lookups of kernels, unloads, and changes to graphs */
    WATCH_WAITS = 4,   /* calls that can wait for a kernel */
    WATCH_LAUNCHES = 8
};

/* Sets the kind of a call. Every call's kind must be set before any is watched. */
void cuo_watch_set_kind(CUpti_CallbackId id, enum watched kind);

/* Starts to watch `kinds`. WATCH_KERNELS implies WATCH_LAUNCHES. */
void cuo_watch(unsigned kinds);

/* Resumes the watch on launches, and never pauses it again. So each launch whose entry is seen has its exit seen. */
void cuo_watch_every_launch(void);

/*
 * Resumes the watch on launches until cuo_watch_done_with, since the program has looked up a kernel that prints. A
 * CUkernel serves every context, and a CUfunction only one.
 */
void cuo_watch_for(CUfunction handle, bool serves_every_context);

/* Counts a new context, and resumes the watch on launches. */
void cuo_watch_new_context(void);

/* Records that `handle` has been prepared, so that its later launches need not be watched. */
void cuo_watch_done_with(CUfunction handle);

/* Records that one more context's printf buffer is as large as it will get. */
void cuo_watch_done_with_buffer(void);

/* Called at the end of each watched launch. Every so often, pauses the watch on launches if nothing needs it. */
void cuo_watch_pause_if_idle(void);

#endif
