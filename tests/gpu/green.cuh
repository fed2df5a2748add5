/* A green context on a part of device 0, with a stream. Green contexts need CUDA 12.4, and their streams 12.5. */
#pragma once

#include <cuda.h>

#if CUDA_VERSION >= 12050
/* The file that includes this defines DRIVER. */
struct GreenContext {
    CUgreenCtx green;
    CUcontext context;
    CUstream stream;

    /* Returns false if the driver refuses a step. */
    bool create()
    {
        CUdevResource all, part;
        CUdevResourceDesc description;
        unsigned groups = 1;
        return !DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM) &&
               !DRIVER(cuDevSmResourceSplitByCount)(&part, &groups, &all, nullptr, 0, 16) &&
               !DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1) &&
               !DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) &&
               !DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0) &&
               !DRIVER(cuCtxFromGreenCtx)(&context, green);
    }
    bool destroy()
    {
        return !cudaStreamDestroy(stream) && !DRIVER(cuGreenCtxDestroy)(green);
    }
};
#endif
