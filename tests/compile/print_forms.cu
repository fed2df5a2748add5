/* Compiled only, as C++, by nvcc and by NVRTC: every form of cuout_print must compile with no warning. */
#include "../host/print_types.hpp"

#ifndef __CUDACC_RTC__
#include <array>
#include <complex>
#include <string>
#include <tuple>
#endif
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <cuda_fp16.h>
#endif

namespace
{
struct Unprinted {
    int member;
};
CUOUT_STRUCT(Unprinted, member);
} // namespace

#ifdef __CUDACC__
constexpr int host_constant = 3;

__global__ void kernel(cuout_handle handle, const float *x)
{
    print_every_form(handle);
    cuout_print("{} {}\n", threadIdx, host_constant);
    cuout_print_log(CUOUT_INFO, "{}", make_float4(x[0], 1, 2, 3));
    cuout_dbg();
    cuout_dbg(threadIdx.x, x[1]);
#ifndef __CUDACC_RTC__
    cuout_dbg(cuda::std::complex<float>(1, 2), cuda::std::array<float2, 2>{}, cuda::std::make_pair(1, 'c'),
              cuda::std::make_tuple(1, __half(x[0]), __half2{}), cuda::std::array<int, 100>{});
#endif
}
#endif

#ifndef __CUDACC_RTC__
int main()
{
    print_every_form({});
    cuout_dbg();
    cuout_print("{} {} {}\n", std::complex<double>(1, 2), std::array<int, 2>{}, std::array<int, 0>{});
    return cuout_dbg(std::make_pair(1, "a"), std::make_tuple(1, std::string("b"), Stage::load)) < 0;
}
#endif
