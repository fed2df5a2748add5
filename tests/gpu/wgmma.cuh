/* A wgmma pipeline with a site that runs only in round `bad`. Needs sm_90a. */
#pragma once

#include <cuout.h>

#define EIGHT(d, n)                                                                                             \
    "+f"(d[n]), "+f"(d[n + 1]), "+f"(d[n + 2]), "+f"(d[n + 3]), "+f"(d[n + 4]), "+f"(d[n + 5]), "+f"(d[n + 6]), \
        "+f"(d[n + 7])
#define SUMS(d) \
    EIGHT(d, 0), EIGHT(d, 8), EIGHT(d, 16), EIGHT(d, 24), EIGHT(d, 32), EIGHT(d, 40), EIGHT(d, 48), EIGHT(d, 56)

enum class Site { none, built_in, cuout, stores };

template <Site Kind> __global__ void pipeline(float *results, int rounds, int bad)
{
    __shared__ __align__(128) unsigned short tile[4096];
    for (unsigned i = threadIdx.x; i < 4096; i += blockDim.x)
        tile[i] = 0x3c00; /* 1.0 */
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    unsigned long long matrix = __cvta_generic_to_shared(tile) >> 4 | 8ull << 16 | 16ull << 32;
    float d[64] = {};
    for (int round = 0; round < rounds; round++) {
        asm volatile("wgmma.fence.sync.aligned;");
        for (int k = 0; k < 4; k++)
            asm volatile(
                "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, "
                "%11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, "
                "%31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, "
                "%51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, %64, %64, 1, 1, 1, 0, 0;"
                : SUMS(d)
                : "l"(matrix + 8 * k));
        asm volatile("wgmma.commit_group.sync.aligned;");
        asm volatile("wgmma.wait_group.sync.aligned 1;");
        if (round == bad) {
            if constexpr (Kind == Site::built_in)
                printf("stuck at %d of %d\n", round, rounds);
            if constexpr (Kind == Site::cuout)
                cuout_printf("stuck at %d of %d\n", round, rounds);
            if constexpr (Kind == Site::stores)
                for (int i = 0; i < round % 128; i++)
                    ((volatile float *)results)[i] = 0;
        }
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS(d));
    float total = 0;
    for (float sum : d)
        total += sum;
    results[threadIdx.x] = total;
}
