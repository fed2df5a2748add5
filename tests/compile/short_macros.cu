/* Compiled only. Kernels' sizes are often macros of one letter, which come before cuout's headers. */
#include <stdio.h>

#define B 4
#define K 8
#define M 16
#define N 32
#define T 256

#include <cuout.h>
#include <cuout/dropin.cuh>

__global__ void sizes(const float *values)
{
    cuout_printf("%d %d %f\n", B * K, T, cuout_array(values, M));
    printf("%d\n", N);
}
