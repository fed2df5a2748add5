/* The example's matrix product, with its notes and spans compiled out. */
#define CUOUT_DISABLE
#include "../examples/matmul.cuh"

cudaError_t launch_silent(const Product &product, int blocks)
{
    return launch(product, blocks);
}
