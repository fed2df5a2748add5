/* Receives CUPTI's callbacks, and passes each of the program's driver calls to its handler. */
#ifndef CUO_BUILTIN_INTERCEPT_DISPATCH_H
#define CUO_BUILTIN_INTERCEPT_DISPATCH_H

#include <stdbool.h>

/*
 * Subscribes to CUPTI, unless that is done already. With `flushes_after_waits`, text is delivered by the end of each
 * wait for a kernel. Returns NULL, or the reason for failure.
 */
const char *cuo_intercept_start(bool flushes_after_waits);

/* True while this thread is in libcuout-builtin's own work, whose driver calls must not be handled as the program's. */
extern _Thread_local bool cuo_in_own_work;

#endif
