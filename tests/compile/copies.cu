/* One site that is inlined into two kernels, and twice into one of them. */
#include <cuout.h>

static __device__ __forceinline__ void report(int value)
{
    cuout_printf("value %d\n", value);
}

__global__ void once()
{
    report(1);
}

__global__ void twice()
{
    report(2);
    report(3);
}
