/* The macros that let one header compile as C, C++ and CUDA. */
#ifndef CUOUT_DETAIL_LANGUAGE_H
#define CUOUT_DETAIL_LANGUAGE_H

/* The inline namespace of this release's C++ code. */
#define CUOUT_DETAIL_NAMESPACE v0_2

/* CUOUT_DETAIL_BOTH declares a function for both the host and the device. */
#ifdef __CUDACC__
#define CUOUT_DETAIL_BOTH __host__ __device__
#else
#define CUOUT_DETAIL_BOTH
#endif

/*
 * In C++, the names between CUOUT_DETAIL_BEGIN and CUOUT_DETAIL_END are in cuout_detail. In C they are global, so a C
 * program's <cuout.h> includes no header that has such names.
 *
 * CUOUT_DETAIL_PURE declares a function that the host, the device and, in C++, a constant expression can all call.
 */
#ifdef __cplusplus
/* clang-format off */
#define CUOUT_DETAIL_BEGIN namespace cuout_detail { inline namespace CUOUT_DETAIL_NAMESPACE {
#define CUOUT_DETAIL_END } }
/* clang-format on */
#define CUOUT_DETAIL_PURE CUOUT_DETAIL_BOTH constexpr
#define CUOUT_DETAIL_ALIGN(bytes) alignas(bytes)
#define CUOUT_DETAIL_MAYBE_UNUSED [[maybe_unused]]
#else
#define CUOUT_DETAIL_BEGIN
#define CUOUT_DETAIL_END
#define CUOUT_DETAIL_PURE static inline
#define CUOUT_DETAIL_ALIGN(bytes) _Alignas(bytes)
#define CUOUT_DETAIL_MAYBE_UNUSED
#endif

#endif
