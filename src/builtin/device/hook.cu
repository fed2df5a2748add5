/*
 * The module that each context gets: the hook that grafted code calls, and the kernels that the host steers it by. The
 * hook runs in another module's kernel, so it must use none of this one's constant banks. Built with -rdc, it does not.
 */
#include <cuout.h>

using namespace cuout_detail;

#include "state.h"

extern "C" {
__device__ hook_state cuout_hook_state;
}

#ifdef __CUDA_ARCH__
#include "hook.h"

static __device__ __forceinline__ cuout_port *open_port()
{
    cuout_port *port = cuout_hook_state.target.port;
    return port && port->magic == CUOUT_WIRE_MAGIC ? port : nullptr;
}

extern "C" __device__ __noinline__ int cuout_hook(const char *format, const char *arguments)
{
    const cuout_port *port = open_port();
    if (!port)
        return CUO_HOOK_DECLINES;
    bool passes = cuout_rule_passes(cuout_rule_of(port, cuout_hook_state.target.output), CUOUT_INFO);
    return hook_send(&cuout_hook_state, format, arguments, passes);
}

static __device__ __forceinline__ cuout_u64 this_launch()
{
    cuout_header here;
    cuout_lane_locate(&here);
    return here.launch;
}

extern "C" __global__ void cuout_tell_address(cuout_u64 *answer)
{
    *answer = (cuout_u64)&cuout_hook;
}

extern "C" __global__ void cuout_tell_launch(cuout_u64 *answer)
{
    *answer = this_launch();
}

extern "C" __global__ void cuout_put_mark(cuout_u32 output, cuout_mark mark)
{
    if (!mark.count)
        mark.first = this_launch();
    if (cuout_port *port = open_port())
        hook_put_mark(port, output, mark);
}
#endif
