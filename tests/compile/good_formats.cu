/* Compiled only, with warnings as errors: calls that printf would warn of, and that cuout documents. */
#include <cuout.h>

#include <cuda_fp16.h>

__global__ void call(const float *reals, const short *shorts, const char *text, __half half)
{
    cuout_printf("%d %d %f %f %p %x", 1ll << 40, 1u, half, 7, 7, reals);
    cuout_printf("%g %d %u %.1f", cuout_array(reals, 2), cuout_array(shorts, 2), threadIdx, make_float2(1, 2));
    cuout_printf("%*d %.*s {} {0} %%", sizeof(int), 1, 2, text);
    cuout_printf("%2$s %1$#b %2$p %2$.*1$s", 1, text);
    cuout_printf(text, 1.5);
    cuout_note("%2$b %1$f", 1.5f, 2);
}
