/* Compiled only, as C, C++ and CUDA, with CALL as the arguments of a call. */
#include <cuout.h>

#ifdef __CUDACC__
__global__
#endif
    void
    call(void)
{
    cuout_printf(CALL);
}
