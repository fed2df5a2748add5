/* A wgmma pipeline with a site that runs only in round `bad`. Needs sm_90a. */
#pragma once

#include <cuout.h>

enum class Site { none, built_in, cuout };

template <Site Kind> __global__ void pipeline(float *results, int rounds, int bad)
{
    __shared__ __align__(128) unsigned short tile[4096];
    for (unsigned i = threadIdx.x; i < 4096; i += blockDim.x)
        tile[i] = 0x3c00; /* 1.0 */
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    unsigned long long matrix = __cvta_generic_to_shared(tile) >> 4 | 8ull << 16 | 16ull << 32;
    float d[4] = {};
    for (int round = 0; round < rounds; round++) {
        asm volatile("wgmma.fence.sync.aligned;");
        for (int k = 0; k < 4; k++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
                         : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                         : "l"(matrix + 8 * k));
        asm volatile("wgmma.commit_group.sync.aligned;");
        asm volatile("wgmma.wait_group.sync.aligned 1;");
        if (round == bad) {
            if constexpr (Kind == Site::built_in)
                printf("stuck at %d of %d\n", round, rounds);
            if constexpr (Kind == Site::cuout)
                cuout_printf("stuck at %d of %d\n", round, rounds);
        }
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]));
    results[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}
