/* A kernel that hangs, because one block returns while the others wait for it. Its notes show which block that is. */
#include "check.h"

#include <cuout.h>

__device__ unsigned arrivals;

/* Waits for every block to reach `round`. Returns false after some seconds, so that this example ends. */
__device__ bool grid_barrier(int round)
{
    cuout_note("waits at the barrier, round %d", round);
    if (threadIdx.x == 0)
        atomicAdd(&arrivals, 1);
    __syncwarp();
    for (long long start = clock64(); *(volatile unsigned *)&arrivals < round * gridDim.x;)
        if (clock64() - start > 6000000000)
            return false;
    return true;
}

__global__ void solve()
{
    float error = blockIdx.x == 5 ? 1e3f : 1e6f;
    for (int round = 1; grid_barrier(round); round++) {
        error /= 2;
        if (error < 1) { /* the bug: all blocks must stop in the same round */
            cuout_note("returns in round %d, with error %.2f", round, error);
            return;
        }
    }
}

int main()
{
    check(cuout_attach());
    solve<<<16, 32>>>();
    check(cuout_sync_timeout(NULL, 1000)); /* when its time runs out, it prints where each warp is */
}
