/* The kernel's file has no set-up of its own. */
#include <cuout.h>

__global__ void greet()
{
    cuout_printf("hello from thread %d\n", threadIdx.x);
}

extern "C" void launch_greeting(void)
{
    greet<<<1, 2>>>();
}
