/* One part of a program. It is built many times over, with PART naming it. */
#include "shared_site.cuh"

static __global__ void speak()
{
    say_name(CUOUT_DETAIL_SPELLING(PART));
}

extern "C" void PART()
{
    speak<<<1, 1>>>();
    cudaDeviceSynchronize();
}
