/* The kernel that `cuout doctor` runs on each device. */
#include <cuout.h>

extern "C" __global__ void probe(cuout_handle handle, int device)
{
    cuout_fprintf(handle, "hello from device %d", device);
}
