/* Four GPU threads each print a line to the default output. */
#include "check.h"

#include <cuout.h>

__global__ void hello()
{
    cuout_printf("hello from thread %d\n", threadIdx.x);
}

int main()
{
    check(cuout_attach()); /* connects the current device to cuout */
    hello<<<1, 4>>>();
    check(cuout_sync(NULL)); /* waits for the default stream, and then for its text */
}
