/* Compiled only, for check_idle_record: a record that is a variable from outside its site's branch. */
#include <cuout.h>

__global__ void search(cuout_handle handle, const unsigned long long *candidates)
{
    unsigned long long candidate = candidates[threadIdx.x];
    if (candidate % 1000 == 7)
        cuout_write(handle, &candidate, sizeof candidate);
}
