/* A call site in C++ and CUDA: checks a literal format at compile time, packs the arguments, and sends the row. */
#ifndef CUOUT_DETAIL_SITE_HPP
#define CUOUT_DETAIL_SITE_HPP

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 201703L
#error "cuout: <cuout.h> needs C++17: compile with -std=c++17 or later"
#endif

#include "entry.h"
#include "format_check.hpp"
#include "value.hpp"

#ifdef __CUDACC__
#include "../device.cuh"
#endif

#if defined(__CUDACC_DEBUG__) /* lane.cuh says why nothing is inlined under -G */
#define CUOUT_DETAIL_SITE_INLINE __host__ __device__ inline
#elif defined(__CUDACC__)
#define CUOUT_DETAIL_SITE_INLINE __host__ __device__ __forceinline__
#else
#define CUOUT_DETAIL_SITE_INLINE inline
#endif

/* Ends the kernel, or in host code the process, after a failed cuout_assert. */
[[maybe_unused]] CUOUT_DETAIL_BOTH static inline void cuout_detail_trap(int)
{
#ifdef __CUDA_ARCH__
    __threadfence_system(); /* the commit byte must be on the host before the context dies */
    __trap();
#else
    cuout_detail_abort();
#endif
}

/* A bit beside a site's flags, which says that the site's macro takes no handle. It is not sent to the host. */
#define CUOUT_DETAIL_NO_HANDLE 0x80000000u

CUOUT_DETAIL_BEGIN

/*
 * A format is a literal if it has both a literal's type and a literal's spelling. Neither is enough alone: a `const
 * char[N]` can be a variable, and "abc" + i starts with a quote.
 */
template <class Given> constexpr bool is_array = false;
template <decltype(sizeof 0) Size> constexpr bool is_array<const char (&)[Size]> = true;

/* Returns zero for a literal format, and otherwise CUOUT_DETAIL_SITE_RUN_FORMAT. */
template <class Format> CUOUT_DETAIL_PURE cuout_u32 format_flag(const char *spelling)
{
    bool quoted = spelling[0] == '"' || (spelling[0] == 'R' && spelling[1] == '"');
    return is_array<Format> && quoted ? 0 : CUOUT_DETAIL_SITE_RUN_FORMAT;
}

struct source {
    const char *file;
    int line;
    const char *expression;
};

CUOUT_DETAIL_PURE cuout_place place_after(cuout_place place, char type)
{
    return cuout_next_place(&place, type), place;
}

template <cuout_u32 StringAt, cuout_u32 ValueAt> CUOUT_DETAIL_SITE_INLINE void pack(cuout_chunk *) {}

/* Copies values into a row, starting at the cuout_place {StringAt, ValueAt}. */
template <cuout_u32 StringAt, cuout_u32 ValueAt, class Value, class... Rest>
CUOUT_DETAIL_SITE_INLINE void pack(cuout_chunk *row, const Value &value, const Rest &...rest)
{
    constexpr cuout_place end = place_after({StringAt, ValueAt}, Value::type);
    constexpr cuout_u32 at = (cuout_is_string(Value::type) ? end.string : end.value) - cuout_type_bytes(Value::type);
    memcpy((char *)row + at, &value.bits, sizeof value.bits);
    cuout_detail::pack<end.string, end.value>(row, rest...);
}

/* The types of a call's values, and their row's layout. */
template <class... Values> struct signature {
    static constexpr char types[sizeof...(Values) + 1] = {Values::type..., CUOUT_DETAIL_TYPE_END};
    static constexpr unsigned char chunks = cuout_lay_out(types).chunks, strings = cuout_lay_out(types).strings;
};

/*
 * Packs a call's row, sends it, and returns the call's status. Sites with the same types share this function, which
 * keeps compile time down. It is static because the dynamic loader would merge it across plugins, which can each have
 * their own copy of cuout.
 */
template <cuout_u32 Flags, bool Scan, class... Values>
static CUOUT_DETAIL_SITE_INLINE int submit_row(cuout_detail_site *site, [[maybe_unused]] const char *function,
                                               cuout_handle handle, int level, Values... values)
{
    constexpr unsigned char chunks = signature<Values...>::chunks, strings = signature<Values...>::strings;
    cuout_chunk row[chunks ? chunks : 1] = {};
    cuout_detail::pack<0, strings * CUOUT_CHUNK_BYTES>(row, values...);
#ifdef __CUDA_ARCH__
    constexpr cuout_u32 traits = cuout_traits_of(Flags, {chunks, strings, Scan});
    return cuout_device_print<(Flags & CUOUT_DETAIL_NO_HANDLE) != 0, Scan>(
        handle.bits, site, row, traits | cuout_nearest_level(level) << CUOUT_TRAIT_LEVEL_SHIFT);
#else
    return cuout_detail_send(handle, level, site, function, row);
#endif
}

/*
 * Checks a site's format, tests the inline filter, and sends the call. Returns the call's status.
 *
 * `where` and `literal` are lambdas that return the site's source and its format. Their types are unique to the site,
 * so each site has its own copy of this function's static. Each lambda is for only the host or only the device, as its
 * caller is. nvcc would warn of that, but they are called only at compile time.
 */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <cuout_u32 Flags, class Where, class Literal, class... Values>
CUOUT_DETAIL_SITE_INLINE int send(Where where, Literal literal, const char *function, cuout_handle handle, int level,
                                  Values... values)
{
    static_assert((int)sizeof...(Values) <= CUOUT_MAX_ARGUMENTS + (int)cuout_leading_values(Flags),
                  "cuout: a call takes at most 64 arguments");
    constexpr source at = where();
    constexpr const char *format = literal();
    constexpr format_check checked =
        Flags & CUOUT_DETAIL_SITE_RUN_FORMAT
            ? format_check{format_error::none, true, format_doubt::none}
            : check_format(format, signature<Values...>::types + cuout_leading_values(Flags));
    cuout_detail::reject<checked.error>();
    if constexpr (checked.doubt != format_doubt::none)
        cuout_detail::warn_of<checked.doubt, Where>();
    constexpr cuout_u32 flags = Flags & ~CUOUT_DETAIL_NO_HANDLE;
#ifdef __CUDA_ARCH__
    if constexpr (!(Flags & CUOUT_DETAIL_SITE_FAILURE))
        if (!cuout_site_may_pass<flags != Flags>(handle.bits, level))
            return CUOUT_FILTERED;
    static cuout_device_site own = {{0, 0, format, at.file, at.expression, at.line, flags, {Values::type...}}, nullptr};
    cuout_name_site(&own, function);
    cuout_detail_site &site = own.site;
#else
    /* Not static, since GCC would make it a unique symbol, which stops dlclose. */
    cuout_detail_site site = {0, 0, format, at.file, at.expression, at.line, flags, {Values::type...}};
#endif
    return cuout_detail::submit_row<Flags, checked.scan>(&site, function, handle, level, values...);
}

/*
 * Turns a call's arguments into values, after the file, line and format if `Flags` says that those are sent, and sends
 * them. Arguments come by value, so that arrays decay, and bit-fields and static constexpr members can be passed.
 */
template <cuout_u32 Flags, class Where, class Literal, class... Arguments>
CUOUT_DETAIL_SITE_INLINE int print(Where where, [[maybe_unused]] Literal literal, const char *function,
                                   cuout_handle handle, int level, [[maybe_unused]] const char *file,
                                   [[maybe_unused]] int line, [[maybe_unused]] const char *format,
                                   Arguments... arguments)
{
    [[maybe_unused]] auto none = [] { return (const char *)nullptr; };
    if constexpr (Flags & CUOUT_DETAIL_SITE_LOCATED && Flags & CUOUT_DETAIL_SITE_RUN_FORMAT)
        return cuout_detail::send<Flags>(where, none, function, handle, level, cuout_detail::to_value(file),
                                         cuout_detail::to_value(line), cuout_detail::to_value(format),
                                         cuout_detail::to_value(arguments)...);
    else if constexpr ((Flags & CUOUT_DETAIL_SITE_LOCATED) != 0)
        return cuout_detail::send<Flags>(where, literal, function, handle, level, cuout_detail::to_value(file),
                                         cuout_detail::to_value(line), cuout_detail::to_value(arguments)...);
    else if constexpr ((Flags & CUOUT_DETAIL_SITE_RUN_FORMAT) != 0)
        return cuout_detail::send<Flags>(where, none, function, handle, level, cuout_detail::to_value(format),
                                         cuout_detail::to_value(arguments)...);
    else
        return cuout_detail::send<Flags>(where, literal, function, handle, level, cuout_detail::to_value(arguments)...);
}

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <bool IsDefault = false, class Where>
CUOUT_DETAIL_SITE_INLINE int write(Where where, const char *function, cuout_handle handle, const void *bytes,
                                   cuout_u64 size)
{
    constexpr source at = where();
#ifdef __CUDA_ARCH__
    static cuout_device_site own = {{0, 0, nullptr, at.file, nullptr, at.line, CUOUT_DETAIL_SITE_RECORD, {}}, nullptr};
    cuout_name_site(&own, function);
    return cuout_device_write<IsDefault>(handle.bits, &own.site, bytes, size);
#else
    return cuout_detail_write(handle, at.file, at.line, function, bytes, size);
#endif
}

#ifdef __CUDA_ARCH__
/* Sends a record to the default output. A handle that is spelt {} or {0} picks this overload. */
template <class Where>
CUOUT_DETAIL_SITE_INLINE int write(Where where, const char *function, decltype(nullptr), const void *bytes,
                                   cuout_u64 size)
{
    return cuout_detail::write<true>(where, function, cuout_handle{0}, bytes, size);
}
#endif

CUOUT_DETAIL_END

/* clang-format off */
#define CUOUT_DETAIL_FORMAT_FLAG(...) \
    ::cuout_detail::format_flag<decltype((CUOUT_DETAIL_FORMAT(__VA_ARGS__)))>( \
        CUOUT_DETAIL_SPELLING(CUOUT_DETAIL_FORMAT(__VA_ARGS__)))
#define CUOUT_DETAIL_WHERE_AND_LITERAL(expression, ...) \
    [] { return ::cuout_detail::source{__FILE__, __LINE__, expression}; }, \
    [&]() -> const char * { return CUOUT_DETAIL_FORMAT(__VA_ARGS__); }
#define CUOUT_DETAIL_SITE(flags, expression, handle, level, file, line, ...) \
    ::cuout_detail::print<(flags) | CUOUT_DETAIL_FORMAT_FLAG(__VA_ARGS__)>( \
        CUOUT_DETAIL_WHERE_AND_LITERAL(expression, __VA_ARGS__), __func__, handle, level, file, line, __VA_ARGS__)
#define CUOUT_DETAIL_WRITE(...) \
    ::cuout_detail::write([] { return ::cuout_detail::source{__FILE__, __LINE__, nullptr}; }, __func__, __VA_ARGS__)
/* clang-format on */

#define CUOUT_DETAIL_DEFAULT (cuout_handle{0})
#define CUOUT_DETAIL_CALL(flags, expression, handle, level, ...) \
    CUOUT_DETAIL_SITE(flags, expression, handle, level, nullptr, 0, __VA_ARGS__)
#define CUOUT_DETAIL_CALL_AT(flags, ...) \
    CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_SITE((flags) | CUOUT_DETAIL_SITE_LOCATED, __VA_ARGS__))

#endif
