/* The global through which a CUDA module finds its ring, and the registration that lets the library write it. */
#ifndef CUOUT_DETAIL_MODULE_CUH
#define CUOUT_DETAIL_MODULE_CUH

#include "entry.h"

/* Without -rdc each translation unit is a module. With it, the units that are linked together share one binding. */
#if defined(__CUDACC_RDC__) && defined(__GNUC__)
__attribute__((visibility("hidden"))) inline __device__ cuout_binding cuout_binding_v1; /* not across shared objects */
#elif defined(__CUDACC_RDC__)
inline __device__ cuout_binding cuout_binding_v1;
#elif defined(__CUDACC_RTC__)
__device__ cuout_binding cuout_binding_v1;
#else
static __device__ cuout_binding cuout_binding_v1;
#endif

#ifndef __CUDACC_RTC__
namespace cuout_detail
{

/* Leaves the program's cudaGetLastError clean if it was clean. */
template <class Call> static int quietly(Call call)
{
    bool clean = cudaPeekAtLastError() == cudaSuccess;
    cudaError_t error = call();
    if (error != cudaSuccess && clean)
        cudaGetLastError();
    return error;
}

static int find_binding(void **address)
{
    return quietly([=] { return cudaGetSymbolAddress(address, cuout_binding_v1); });
}

static int use_device()
{
    return quietly([] {
        int device = 0;
        cudaError_t error = cudaGetDevice(&device);
        return error == cudaSuccess ? cudaSetDevice(device) : error;
    });
}

static int peek_error()
{
    return cudaPeekAtLastError();
}

static const cuout_unit this_unit = {CUOUT_WIRE_MAGIC, find_binding, use_device, peek_error};

/* With its sites compiled out, a file needs the library only if the program links it anyway. */
#if defined(CUOUT_DISABLE) && defined(__GNUC__)
#define CUOUT_DETAIL_LINKED (&cuout_detail_register != nullptr)
#else
#define CUOUT_DETAIL_LINKED true
#endif

namespace
{
struct departure {
    ~departure()
    {
        if (CUOUT_DETAIL_LINKED)
            cuout_detail_unregister(&this_unit);
    }
};
} // namespace

/*
 * Static objects, because a constructor function would run before CUDA has registered this unit. In this order, the
 * library's exit hook runs before the departure, and so can tell an exit from a dlclose.
 */
static departure departs;
[[maybe_unused]] static const bool arrived = CUOUT_DETAIL_LINKED && (cuout_detail_register(&this_unit), true);

} // namespace cuout_detail
#endif

#endif
