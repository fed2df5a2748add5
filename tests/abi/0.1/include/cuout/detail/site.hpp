/* A call site in C++ and CUDA: checks a literal format as it compiles, packs the arguments, and hands the row on. */
#ifndef CUOUT_DETAIL_SITE_HPP
#define CUOUT_DETAIL_SITE_HPP

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 201703L
#error "cuout: <cuout.h> needs C++17: compile with -std=c++17 or later"
#endif

#include "conversion.h"
#include "entry.h"
#include "value.hpp"

#ifdef __CUDACC__
#include "../device.cuh"
#define CUOUT_SITE_INLINE __host__ __device__ __forceinline__
#else
#define CUOUT_SITE_INLINE inline
#endif

[[maybe_unused]] CUOUT_BOTH static inline void cuout_detail_trap(int)
{
#ifdef __CUDA_ARCH__
    __threadfence_system(); /* the commit byte must be on the host before the context dies */
    __trap();
#else
    cuout_detail_abort();
#endif
}

namespace cuout_detail
{

enum class flaw { none, too_few, not_a_string, store, unknown, too_wide };

struct review {
    flaw found;
    bool scan; /* see cuout_layout */
};

CUOUT_PURE review review_format(const char *format, const char *types)
{
    bool scan = false;
    while (*format) {
        if (*format++ != '%')
            continue;
        cuout_conversion c = cuout_read_conversion(format);
        format = c.end;
        if (c.family == CUOUT_FAMILY_UNKNOWN || c.family == CUOUT_FAMILY_STORE)
            return {c.family == CUOUT_FAMILY_STORE ? flaw::store : flaw::unknown, true};
        if (!cuout_takes_argument(&c))
            continue;
        if (cuout_too_wide(c.family, c.width, c.precision))
            return {flaw::too_wide, true};
        for (int stars = (c.width == CUOUT_NUMBER_STAR) + (c.precision == CUOUT_NUMBER_STAR); stars && *types;
             stars--) {
            types++;
            scan = true;
        }
        if (!*types)
            return {flaw::too_few, true};
        if (*types++ == CUOUT_TYPE_STRING)
            scan |= c.family != CUOUT_FAMILY_STRING || c.precision != CUOUT_NUMBER_NONE;
        else if (c.family == CUOUT_FAMILY_STRING)
            return {flaw::not_a_string, true};
    }
    return {flaw::none, scan || *types};
}

/* A `const char[N]` can be a variable, and "abc" + i starts with a quote: a literal has the type and the spelling. */
template <class Given> constexpr bool is_array = false;
template <decltype(sizeof 0) Size> constexpr bool is_array<const char (&)[Size]> = true;

template <class Format> CUOUT_PURE cuout_u32 format_flag(const char *spelling)
{
    bool quoted = spelling[0] == '"' || (spelling[0] == 'R' && spelling[1] == '"');
    return is_array<Format> && quoted ? 0 : CUOUT_SITE_RUN_FORMAT;
}

struct source {
    const char *file;
    int line;
    const char *expression;
};

template <class Value> CUOUT_SITE_INLINE void pack(cuout_chunk *row, cuout_place *place, const Value &value)
{
    memcpy((char *)row + cuout_next_place(place, Value::type), &value.bits, sizeof value.bits);
}

/*
 * `where` and `literal` are lambdas. Their types are the site's own, and so is this function's static. They are for the
 * host or the device as their caller is, which nvcc would warn of, but they are only called as this compiles.
 */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <cuout_u32 Flags, class Where, class Literal, class... Values>
CUOUT_SITE_INLINE int send(Where where, Literal literal, const char *function, cuout_handle handle, int level,
                           Values... values)
{
    static_assert((int)sizeof...(Values) <= CUOUT_MAX_ARGUMENTS + (int)cuout_leading_values(Flags),
                  "cuout: a call takes at most 64 arguments");
    constexpr source at = where();
    constexpr cuout_site fixed = {0, 0, literal(), at.file, at.expression, at.line, Flags, {Values::type...}};
    constexpr review seen = Flags & CUOUT_SITE_RUN_FORMAT
                                ? review{flaw::none, true}
                                : review_format(fixed.format, fixed.types + cuout_leading_values(Flags));
    static_assert(seen.found != flaw::too_few, "cuout: the format has more conversions than the call has arguments");
    static_assert(seen.found != flaw::not_a_string, "cuout: the argument for %s is not a pointer to characters");
    static_assert(seen.found != flaw::store, "cuout: %n is not supported");
    static_assert(seen.found != flaw::unknown, "cuout: the format has an unknown conversion (a percent sign is %%)");
    static_assert(seen.found != flaw::too_wide, "cuout: a width or a number's precision is more than 4096");

#ifdef __CUDA_ARCH__
    cuout_port *port = cuout_device_port(handle.bits);
    if (!(Flags & CUOUT_SITE_FAILURE) && !cuout_device_may_pass(port, handle.bits, cuout_nearest_level(level)))
        return CUOUT_FILTERED;
#endif
    constexpr cuout_layout layout = cuout_lay_out(fixed.types);
    cuout_chunk row[layout.chunks ? layout.chunks : 1] = {};
    [[maybe_unused]] cuout_place place = cuout_first_place(layout.strings);
    (cuout_detail::pack(row, &place, values), ...);
#ifdef __CUDA_ARCH__
    static cuout_site site = fixed;
    return cuout_device_send(port, handle.bits, &site, function, row,
                             layout.chunks | layout.strings << 8 | seen.scan << 16 | cuout_nearest_level(level) << 24);
#else
    cuout_site site = fixed; /* not static: GCC would make it a unique symbol, which stops dlclose */
    return cuout_detail_send(handle, level, &site, function, row);
#endif
}

/* Arguments come by value, so that arrays decay, and bit-fields and static constexpr members can be passed. */
template <cuout_u32 Flags, class Where, class Literal, class... Arguments>
CUOUT_SITE_INLINE int print(Where where, [[maybe_unused]] Literal literal, const char *function, cuout_handle handle,
                            int level, [[maybe_unused]] const char *file, [[maybe_unused]] int line,
                            [[maybe_unused]] const char *format, Arguments... arguments)
{
    [[maybe_unused]] auto none = [] { return (const char *)nullptr; };
    if constexpr (Flags & CUOUT_SITE_LOCATED && Flags & CUOUT_SITE_RUN_FORMAT)
        return cuout_detail::send<Flags>(where, none, function, handle, level, cuout_detail::capture(file),
                                         cuout_detail::capture(line), cuout_detail::capture(format),
                                         cuout_detail::capture(arguments)...);
    else if constexpr ((Flags & CUOUT_SITE_LOCATED) != 0)
        return cuout_detail::send<Flags>(where, literal, function, handle, level, cuout_detail::capture(file),
                                         cuout_detail::capture(line), cuout_detail::capture(arguments)...);
    else if constexpr ((Flags & CUOUT_SITE_RUN_FORMAT) != 0)
        return cuout_detail::send<Flags>(where, none, function, handle, level, cuout_detail::capture(format),
                                         cuout_detail::capture(arguments)...);
    else
        return cuout_detail::send<Flags>(where, literal, function, handle, level, cuout_detail::capture(arguments)...);
}

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Where>
CUOUT_SITE_INLINE int write(Where where, const char *function, cuout_handle handle, const void *bytes, cuout_u64 size)
{
    constexpr source at = where();
#ifdef __CUDA_ARCH__
    static cuout_site site = {0, 0, nullptr, at.file, nullptr, at.line, CUOUT_SITE_RECORD, {}};
    return cuout_device_write(handle.bits, &site, function, bytes, size);
#else
    return cuout_detail_write(handle, at.file, at.line, function, bytes, size);
#endif
}

} // namespace cuout_detail

/* clang-format off */
#define CUOUT_DETAIL_SITE(flags, expression, handle, level, file, line, ...) \
    ::cuout_detail::print<(flags) | ::cuout_detail::format_flag<decltype((CUOUT_DETAIL_FORMAT(__VA_ARGS__)))>( \
                                        CUOUT_DETAIL_SPELLING(CUOUT_DETAIL_FORMAT(__VA_ARGS__)))>( \
        [] { return ::cuout_detail::source{__FILE__, __LINE__, expression}; }, \
        [&]() -> const char * { return CUOUT_DETAIL_FORMAT(__VA_ARGS__); }, \
        __func__, handle, level, file, line, __VA_ARGS__)
#define CUOUT_DETAIL_WRITE(...) \
    ::cuout_detail::write([] { return ::cuout_detail::source{__FILE__, __LINE__, nullptr}; }, __func__, __VA_ARGS__)
/* clang-format on */

#define CUOUT_DETAIL_DEFAULT (cuout_handle{0})
#define CUOUT_DETAIL_CALL(flags, expression, handle, level, ...) \
    CUOUT_DETAIL_SITE(flags, expression, handle, level, nullptr, 0, __VA_ARGS__)
#define CUOUT_DETAIL_CALL_AT(flags, ...) \
    CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_SITE((flags) | CUOUT_SITE_LOCATED, __VA_ARGS__))

#endif
