/* Compiled only: ptxas must take each kind of site, alone and in turn, in a warp that has cut its registers to 24. */
#include <cuout/dropin.cuh>

#include <cstdio>

template <int Sites> static __device__ __forceinline__ void call(const char *text, cuout_handle handle, int number)
{
    if (Sites & 1)
        cuout_printf("%u of %u\n", threadIdx.x, blockIdx.x);
    if (Sites & 2)
        cuout_flog(handle, number, "%.*s", number, text);
    if (Sites & 4)
        cuout_check(false, "%s", text);
    if (Sites & 8)
        cuout_write(handle, text, number);
    if (Sites & 16)
        printf(text, number);
}

template <int Sites>
__global__ void __launch_bounds__(384, 1) specialise(const char *text, cuout_handle handle, int *numbers)
{
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        call<Sites>(text, handle, numbers[0]);
        call<Sites>(text, handle, numbers[1]);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        numbers[2] = 1;
#ifdef CUOUT_INLINE_SITES
        call<Sites & 3>(text, handle, numbers[3]);
#endif
    }
}

void (*kernels[])(const char *, cuout_handle, int *) = {specialise<1>, specialise<2>,  specialise<4>,
                                                        specialise<8>, specialise<16>, specialise<31>};
