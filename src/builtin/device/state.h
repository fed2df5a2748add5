/* What the host and the grafted code know of each other. */
#ifndef CUO_DEVICE_STATE_H
#define CUO_DEVICE_STATE_H

#include <cuout/detail/builtin.h>

/* relay.ptx has these three too. */
#define CUO_RELAY_NAME "cuout_relay"
#define CUO_HOOK_POINTER_NAME "cuout_hook_v1"
enum { CUO_HOOK_DECLINES = -0x10000 };

/* What the relay and the hook may take of their caller's budget. A test holds the built code to these. */
enum { CUO_HOOK_REGISTERS = 24, CUO_RELAY_STACK = 64, CUO_HOOK_STACK = 384 };

enum { CUO_MAX_FORMATS = 4096, CUO_FORMAT_PROBES = 8 };

/* One for each context. The host writes `target`. */
typedef struct hook_state {
    struct hook_target {
        cuout_device_control *control; /* NULL while nothing is captured */
        cuout_u32 *dirty; /* in host memory; set by each frame, so that a quiet program's waits need no flush */
        cuout_u32 output;
    } target;
    cuout_u64 formats[CUO_MAX_FORMATS]; /* hashes of those that the host keeps a site for */
} hook_state;

#endif
