/*
 * The order of all locks. A thread may wait for a lock only if every lock that it holds is earlier in this list. A
 * build with CUOUT_CHECK_LOCKS, which is the default for Debug, aborts at the first wait that breaks the order.
 */
#ifndef CUO_OS_LOCK_ORDER_H
#define CUO_OS_LOCK_ORDER_H

/* clang-format off */
#define CUO_LOCK_ORDER(X) \
    X(LOCK_RUNTIME)      /* api/runtime.c: shared by public calls, and exclusive for a start or a stop */ \
    X(LOCK_CONTEXTS)     /* cuda/context.h: contexts, units and bindings. Its holder can be waiting for a kernel. */ \
    X(LOCK_RULE_COPIES)  /* attach/rules.c: held across the copy of a filter rule to a device */ \
    X(LOCK_OUTPUTS)      /* output/lock.h: outputs, their backlogs, the workers and the list of rings */ \
    X(LOCK_MEMORY_SINKS) /* sink/sink.h: every memory sink and queue */ \
    X(LOCK_KERNEL_NAMES) /* decode/launch_tags.h: the names that launch tags refer to */ \
    X(LOCK_TIMED_CALLS)  /* os/timed_call.c */ \
    X(LOCK_VARIABLES)    /* os/windows/process.c: the copies of environment variables */ \
    X(LOCK_OWN_FILES)    /* os/job.c: the files that this process has emptied */
/* clang-format on */

#define CUO_LOCK_LEVEL(name) name,
enum lock_level { CUO_LOCK_ORDER(CUO_LOCK_LEVEL) LOCK_LEVELS };

#endif
