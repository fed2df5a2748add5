/* One kernel that calls the device code of both releases, under -rdc. */
#include "flood.h"
#include "gpu.h"

namespace released
{
__device__ int flood(cuout_handle handle, int number);
}
namespace current
{
__device__ int flood(cuout_handle handle, int number);
}

/* In each round a warp splits between the releases, and each lane changes from one to the other now and then. */
static __global__ void flood_from_both(cuout_handle handle)
{
    int thread = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    for (int round = 0; round < ROUNDS; round++) {
        if ((thread + round) % 3)
            released::flood(handle, thread * ROUNDS + round);
        else
            current::flood(handle, thread * ROUNDS + round);
    }
}

CASE(lanes_of_one_warp_use_both_releases_and_keep_their_order)
{
    const int blocks = 32, threads = 128;
    start_sides();
    memory text = new_memory(nullptr);
    flood_from_both<<<blocks, threads>>>(text.handle);
    wait_for_device();
    check_flood(take_text(text), blocks * threads);
}
