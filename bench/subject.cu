/* A program that does not use cuout. `subject WORKLOAD COUNT` prints its lines or launches per second on stderr. */
#include "line.h"

#include <chrono>
#include <stdio.h>
#include <stdlib.h>
#include <string>

#ifdef HAS_SITES
static __global__ void flood()
{
    printf(LINE(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.x));
}
#endif

template <int Which> static __global__ void idle(bool prints)
{
#ifdef HAS_SITES
    if (prints)
        printf("%d\n", Which);
#else
    (void)prints;
#endif
}

static void work(const std::string &workload, unsigned count)
{
#ifdef HAS_SITES
    if (workload == "flood")
        flood<<<count / BLOCK, BLOCK>>>();
    cudaFuncAttributes attributes;
    if (workload == "watched") /* cuout then watches for a launch of `flood` that never comes */
        cudaFuncGetAttributes(&attributes, flood);
#endif
    for (unsigned i = 0; workload != "flood" && i < count; i++) {
        (i % 2 ? idle<1> : idle<0>)<<<1, 1>>>(false);
        if (workload == "waits")
            cudaDeviceSynchronize();
    }
    cudaDeviceSynchronize();
    fflush(stdout);
}

int main(int words, char **word)
{
    if (words != 3)
        return 2;
    unsigned count = (unsigned)atol(word[2]);
    work(word[1], BLOCK); /* loading is not timed */
    auto start = std::chrono::steady_clock::now();
    work(word[1], count);
    fprintf(stderr, "%f\n", count / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return cudaGetLastError();
}
