/* The kernels that sender.hpp describes. The macro SENDERS names the function that this compilation defines. */
#include <cuout/dropin.cuh>

#include "line.h"
#include "sender.hpp"

#include <cstdio>

namespace
{

enum Site { BUILT_IN, PRINTF, STRING, LOG, CHECK, WRITE, DROP_IN };

template <Site Kind> __device__ __forceinline__ void call(unsigned thread)
{
    uint4 record = {thread, blockIdx.x, 0, 0};
    if constexpr (Kind == BUILT_IN)
        (printf)(LINE(thread, blockIdx.x));
    if constexpr (Kind == PRINTF)
        cuout_printf(LINE(thread, blockIdx.x));
    if constexpr (Kind == STRING)
        cuout_printf("thread %u is %s\n", thread, thread % 2 ? "waiting for its peer" : "running");
    if constexpr (Kind == LOG)
        cuout_log(CUOUT_WARN, LINE(thread, blockIdx.x));
    if constexpr (Kind == CHECK) /* cuout_assert sends the same, and then ends the context */
        cuout_check(thread == ~0u, LINE(thread, blockIdx.x));
    if constexpr (Kind == WRITE)
        cuout_write({}, &record, sizeof record);
    if constexpr (Kind == DROP_IN)
        printf(LINE(thread, blockIdx.x));
}

template <Site Kind> __global__ void flood()
{
    call<Kind>(blockIdx.x * blockDim.x + threadIdx.x);
}

template <Site Kind> __global__ void time_calls(long long *cycles)
{
    long long start = clock64();
    for (unsigned i = 0; i < TIMED_CALLS; i++)
        call<Kind>(i);
    *cycles = (clock64() - start) / TIMED_CALLS;
}

template <Site Kind> Sender sender(const char *site)
{
    return {site, Kind == BUILT_IN, Kind == CHECK, Kind == STRING, flood<Kind>, time_calls<Kind>};
}

} // namespace

std::vector<Sender> SENDERS()
{
    return {sender<BUILT_IN>("built-in"), sender<PRINTF>("cuout_printf"), sender<STRING>("with a string"),
            sender<LOG>("cuout_log"),     sender<CHECK>("cuout_check"),   sender<WRITE>("cuout_write"),
            sender<DROP_IN>("drop-in")};
}
