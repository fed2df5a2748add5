/* Compiled only, with CUDA_API_PER_THREAD_DEFAULT_STREAM, under which the calls that take a stream are macros. */
#include <cuout.h>

int dump(const float *data, const long long *shape)
{
    return cuout_dump(NULL, "x", &(cuout_tensor){data, CUOUT_FLOAT32, 2, shape, NULL}, 0, NULL);
}
