/* The legacy cuPrintf interface, over cuout. Files that nvcc does not compile get only the host calls' declarations. */
#ifndef CUOUT_COMPAT_CUPRINTF_CUH
#define CUOUT_COMPAT_CUPRINTF_CUH

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

#include "../types.h"

#define CUPRINTF_UNRESTRICTED (-1)

#ifdef __cplusplus
#define CUOUT_DETAIL_OR(value) = value
extern "C" {
#else
#define CUOUT_DETAIL_OR(value)
#endif

/* The definitions are emitted even where nothing calls them, for the files that have only these declarations. */
#if defined(_MSC_VER) && defined(__CUDACC__)
#define CUOUT_DETAIL_DECLARED __declspec(dllexport)
#define CUOUT_DETAIL_EMITTED
#else
#define CUOUT_DETAIL_DECLARED CUOUT_API
#define CUOUT_DETAIL_EMITTED __attribute__((used))
#endif

/* Each of these three is for the current device. Any file may call them. */

/* Call it before launching. Held text grows as it needs to, so the length is ignored. */
CUOUT_DETAIL_DECLARED cudaError_t cudaPrintfInit(size_t bufferLen CUOUT_DETAIL_OR(1048576));
/* Waits for the kernels, and writes what they have printed to a FILE, or with NULL to stdout. */
CUOUT_DETAIL_DECLARED cudaError_t cudaPrintfDisplay(void *outputFP CUOUT_DETAIL_OR(NULL),
                                                    bool showThreadID CUOUT_DETAIL_OR(false));
/* Waits for the kernels. Text that was never displayed goes to stderr. */
CUOUT_DETAIL_DECLARED void cudaPrintfEnd(void);

#ifdef __cplusplus
}
#endif
#undef CUOUT_DETAIL_OR

#ifdef __CUDACC__
#include "unit.cuh"

/* Gives 1 where the message was sent, else 0. */
template <class... Arguments> static __device__ int cuPrintf(const char *format, Arguments... arguments)
{
    namespace compat = cuout_detail::compat;
    compat::link &own = compat::own_link;
    if (!own.chosen) {
        atomicAdd(&own.missed, 1ull);
        return 0;
    }
    int thread = (int)(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
    unsigned long long block = blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
    int only_thread = own.chosen->thread, only_block = own.chosen->block;
    if ((only_thread >= 0 && only_thread != thread) || (only_block >= 0 && (unsigned long long)only_block != block))
        return 0;
    compat::block_name name = compat::block_name_of(block);
    int status = cuout_fprintf_at(own.handle, name.digits, thread, format, arguments...);
    return status == CUOUT_OK || status == CUOUT_ERR_LOST;
}

/* From now on only this thread of this block prints, in every file. Each is a linear id or CUPRINTF_UNRESTRICTED. */
[[maybe_unused]] static __device__ inline void cuPrintfRestrict(int threadid, int blockid)
{
    if (volatile cuout_detail::compat::restriction *chosen = cuout_detail::compat::own_link.chosen) {
        chosen->thread = threadid;
        chosen->block = blockid;
    }
}

extern "C" CUOUT_DETAIL_EMITTED inline cudaError_t cudaPrintfInit(size_t)
{
    return cuout_detail::compat::begin();
}

extern "C" CUOUT_DETAIL_EMITTED inline cudaError_t cudaPrintfDisplay(void *outputFP, bool showThreadID)
{
    return cuout_detail::compat::display(outputFP ? (FILE *)outputFP : stdout, showThreadID);
}

extern "C" CUOUT_DETAIL_EMITTED inline void cudaPrintfEnd(void)
{
    cuout_detail::compat::end();
}
#endif /* __CUDACC__ */

#endif
