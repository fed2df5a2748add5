/*
 * Compiled only, for what ptxas says of it: the example's matrix product. With PRODUCER_REGISTERS, its two roles are
 * compiled under setmaxnreg too.
 */
#include "../../examples/matmul.cuh"

cudaError_t (*keeps_the_example)(const Product &, int) = launch;

#ifdef PRODUCER_REGISTERS
__global__ void __launch_bounds__(384, 1) specialise(const __grid_constant__ Product product)
{
    cuout_timeline timeline;
    extern __shared__ Ring ring[];
    __syncthreads();
    if (int group = __shfl_sync(~0u, threadIdx.x / 128, 0); group < 2) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        consume(timeline, product, *ring, group * 64);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
        if (threadIdx.x == 256)
            produce(timeline, product, *ring);
    }
}
#endif
