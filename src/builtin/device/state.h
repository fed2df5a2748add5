/* The names, numbers and state that the host, the relay and the hook agree on. */
#ifndef CUO_BUILTIN_DEVICE_STATE_H
#define CUO_BUILTIN_DEVICE_STATE_H

#include <cuout/detail/builtin.h>

/* relay.ptx repeats the relay's name, the hook pointer's name, and the result by which the hook declines a call. */
#define CUO_RELAY_NAME "cuout_relay"
#define CUO_HOOK_POINTER_NAME "cuout_hook_v1"
enum { CUO_HOOK_DECLINES = -0x10000 };

/* The registers and stack that the relay and the hook may take from their caller. A test checks the built code. */
enum { CUO_HOOK_REGISTERS = 24, CUO_RELAY_STACK = 64, CUO_HOOK_STACK = 384 };

/* The size of the hash table of formats, and the number of its entries that a lookup tries. */
enum { CUO_MAX_FORMATS = 4096, CUO_FORMAT_PROBES = 8 };

/* The state of one context's hook. The host writes `target`. */
typedef struct hook_state {
    struct hook_target {
        cuout_device_control *control; /* NULL while the hook is off */
        cuout_u32 *dirty; /* in host memory; set by each frame, so that a quiet program's waits need no flush */
        cuout_u32 output;
    } target;
    cuout_u64 formats[CUO_MAX_FORMATS]; /* hashes of the formats that the host keeps a site for */
} hook_state;

#endif
