/* The kernel of a side on a GPU, for nvcc and NVRTC. */
#ifndef KERNEL_CUH
#define KERNEL_CUH

#include "calls.h"

#ifdef __CUDACC_RTC__
#define KERNEL extern "C" __global__
#else
#define KERNEL static __global__
#endif

/* The first thread's first call has the number `first`. `status` may be NULL. */
KERNEL void make_calls(int call, cuout_handle handle, int first, int rounds, int *status)
{
    int thread = (int)(blockIdx.x * BLOCK_THREADS + threadIdx.y * BLOCK_WIDTH + threadIdx.x);
    for (int round = 0; round < rounds; round++) {
        int result = make_call(call, handle, first + thread * ROUNDS + round);
        if (status)
            *status = result;
    }
}

#endif
