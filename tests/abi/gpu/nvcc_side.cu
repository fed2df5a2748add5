/* A side that nvcc compiles. SIDE names its namespace. */
#include "check.h"
#include "gpu.h"
#include "kernel.cuh"

enum { BLOCKS = 128 };

#ifdef __CUDACC_RDC__
namespace SIDE
{
/* For one_kernel.cu. */
__device__ int flood(cuout_handle handle, int number)
{
    return make_call(CALL_FLOOD, handle, number);
}
} // namespace SIDE
#endif

static void start()
{
    OK(cuout_attach());
}

static int call_from_one_thread(int call, cuout_handle handle, int number)
{
    make_calls<<<1, 1>>>(call, handle, number, 1, status_word());
    cudaError_t error = cudaGetLastError();
    CHECK(!error || call == CALL_ASSERT);
    return read_status();
}

static void launch(grid grid)
{
    make_calls<<<BLOCKS, dim3(BLOCK_WIDTH, BLOCK_THREADS / BLOCK_WIDTH), 0, stream_of(grid.stream)>>>(
        grid.call, grid.handle, grid.first_thread * ROUNDS + grid.first_round, grid.rounds, nullptr);
}

[[maybe_unused]] static const bool added =
    (add_side({start, call_from_one_thread, BLOCKS, launch, wait_for_device}), true);
