/*
 * Turns a C++ argument into the value that is sent: its wire type, and its bytes. The type traits are written out,
 * because NVRTC has no <type_traits>.
 */
#ifndef CUOUT_DETAIL_VALUE_HPP
#define CUOUT_DETAIL_VALUE_HPP

#include "../wire.h"

#ifndef __CUDACC_RTC__
#include <string.h>
#endif

/*
 * The bits of CUDA's small floats are sent unconverted, so they print without their headers, and under
 * __CUDA_NO_HALF_CONVERSIONS__.
 */
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

CUOUT_DETAIL_BEGIN

template <char Type, class Bits> struct value {
    static constexpr char type = Type;
    Bits bits;
};

/* The overloads of `number_value` do what passing to printf would: small integers and plain enums promote to int. */
#define CUOUT_DETAIL_NUMBER_VALUE(From, type, Bits)                 \
    CUOUT_DETAIL_BOTH inline value<type, Bits> number_value(From x) \
    {                                                               \
        return {(Bits)x};                                           \
    }
CUOUT_DETAIL_NUMBER_VALUE(int, CUOUT_DETAIL_TYPE_I32, int)
CUOUT_DETAIL_NUMBER_VALUE(unsigned, CUOUT_DETAIL_TYPE_U32, unsigned)
CUOUT_DETAIL_NUMBER_VALUE(long, sizeof(long) == 8 ? CUOUT_DETAIL_TYPE_I64 : CUOUT_DETAIL_TYPE_I32, long)
CUOUT_DETAIL_NUMBER_VALUE(unsigned long, sizeof(long) == 8 ? CUOUT_DETAIL_TYPE_U64 : CUOUT_DETAIL_TYPE_U32,
                          unsigned long)
CUOUT_DETAIL_NUMBER_VALUE(long long, CUOUT_DETAIL_TYPE_I64, long long)
CUOUT_DETAIL_NUMBER_VALUE(unsigned long long, CUOUT_DETAIL_TYPE_U64, unsigned long long)
CUOUT_DETAIL_NUMBER_VALUE(float, CUOUT_DETAIL_TYPE_F32, float)
CUOUT_DETAIL_NUMBER_VALUE(double, CUOUT_DETAIL_TYPE_F64, double)
#if defined(__CUDACC_RTC__) ? defined(__CUDACC_RTC_INT128__) : defined(__SIZEOF_INT128__)
CUOUT_DETAIL_NUMBER_VALUE(__int128_t, CUOUT_DETAIL_TYPE_I128, __int128_t)
CUOUT_DETAIL_NUMBER_VALUE(__uint128_t, CUOUT_DETAIL_TYPE_U128, __uint128_t)
#endif
#undef CUOUT_DETAIL_NUMBER_VALUE

/* An object of any type, for decltype. */
template <class Given> CUOUT_DETAIL_BOTH Given &an();

template <class Given, class Other> constexpr bool same = false;
template <class Given> constexpr bool same<Given, Given> = true;
template <class Given> constexpr bool is_long_double = same<Given, long double>;
template <class Given> constexpr bool is_pointer = false;
template <class Given> constexpr bool is_pointer<Given *> = true;
template <class Given, class... Any>
constexpr bool points_to = (... || (same<Given, Any *> || same<Given, const Any *> || same<Given, volatile Any *> ||
                                    same<Given, const volatile Any *>));

/*
 * True if one overload of `number_value` suits the type best. False for the compilers' own small floats, such as
 * _Float16, which suit several overloads equally.
 */
template <class Given, class = void> constexpr bool has_number_value = false;
template <class Given>
constexpr bool has_number_value<Given, decltype(void(cuout_detail::number_value(an<Given>())))> = true;

/* True for a class such as std::integral_constant, which converts to one built-in type by itself. */
template <class Given, class = void> constexpr bool promotes = false;
template <class Given>
constexpr bool promotes<Given, decltype(void(+an<Given>()))> = !__is_class(decltype(+an<Given>()));

template <char Type, class Given> CUOUT_DETAIL_BOTH inline value<Type, cuout_u32> small_real(const Given &x)
{
    cuout_u32 bits = 0;
    memcpy(&bits, &x, sizeof x);
    return {bits};
}

template <class Given> struct array {
    const volatile Given *elements;
    cuout_u64 count;
};
template <class Given> constexpr bool is_run_time_array = false;
template <class Given> constexpr bool is_run_time_array<array<Given>> = true;

/*
 * True if the type converts to float. Other libraries' small floats do, which tells them from vectors even though they
 * keep their bits in a member called x.
 */
template <class Given, class = void> constexpr bool converts = false;
template <class Given> constexpr bool converts<Given, decltype(void(static_cast<float>(an<const Given>())))> = true;

/*
 * CUDA's vectors, dim3 and half2 are recognised by their shape: members x, and then y, z and w, which all have one
 * type, and no other member.
 */
#define CUOUT_DETAIL_MEMBER(name)                                                    \
    template <class Given, class = void> constexpr int has_##name = 0;               \
    template <class Given>                                                           \
    constexpr int has_##name<Given, decltype(void(&Given::x), void(&Given::name))> = \
        same<decltype(Given::x), decltype(Given::name)>;
CUOUT_DETAIL_MEMBER(x)
CUOUT_DETAIL_MEMBER(y)
CUOUT_DETAIL_MEMBER(z)
CUOUT_DETAIL_MEMBER(w)
#undef CUOUT_DETAIL_MEMBER
template <class Given> constexpr int members = has_x<Given> + has_y<Given> + has_z<Given> + has_w<Given>;
template <class Given, class = void> constexpr bool is_vector = false;
template <class Given>
constexpr bool is_vector<Given, decltype(void(&Given::x))> = sizeof(Given) == members<Given> * sizeof(Given::x) &&
                                                             !converts<Given>;

/* Returns the type letter of an array's elements. */
template <class Given> CUOUT_DETAIL_PURE char element_type()
{
    if constexpr (__is_enum(Given)) {
        return element_type<__underlying_type(Given)>();
    } else if constexpr (same<Given, __half> || same<Given, __nv_bfloat16>) {
        return same<Given, __half> ? CUOUT_DETAIL_TYPE_F16 : CUOUT_DETAIL_TYPE_BF16;
    } else if constexpr (same<Given, __nv_fp8_e4m3> || same<Given, __nv_fp8_e5m2>) {
        return same<Given, __nv_fp8_e4m3> ? CUOUT_DETAIL_TYPE_E4M3 : CUOUT_DETAIL_TYPE_E5M2;
    } else if constexpr (is_pointer<Given>) {
        return CUOUT_DETAIL_TYPE_POINTER;
    } else if constexpr (__is_class(Given) || !has_number_value<Given>) {
        static_assert(!sizeof(Given), "cuout: an array's elements must be numbers or pointers");
        return CUOUT_DETAIL_TYPE_END;
    } else if constexpr (sizeof(Given) >= 4) {
        return decltype(cuout_detail::number_value(Given()))::type;
    } else {
        constexpr bool is_signed = Given(-1) < Given(1);
        return sizeof(Given) == 1 ? (is_signed ? CUOUT_DETAIL_TYPE_I8 : CUOUT_DETAIL_TYPE_U8)
               : is_signed        ? CUOUT_DETAIL_TYPE_I16
                                  : CUOUT_DETAIL_TYPE_U16;
    }
}

template <class Given> CUOUT_DETAIL_BOTH inline auto array_value(const volatile Given *elements, cuout_u64 count)
{
    return value<cuout_array_of(element_type<Given>()), cuout_chunk>{
        cuout_array_chunk((const void *)elements, count, sizeof(Given))};
}

/* Returns the `value` that is sent for the argument `x`. */
template <class Given> CUOUT_DETAIL_BOTH inline auto to_value(const Given &x)
{
    if constexpr (points_to<Given, char, signed char, unsigned char> || same<Given, decltype(nullptr)>)
        return value<CUOUT_DETAIL_TYPE_STRING, cuout_chunk>{cuout_string_chunk((const void *)x, 1)};
    else if constexpr (points_to<Given, wchar_t>)
        return value<CUOUT_DETAIL_TYPE_STRING, cuout_chunk>{cuout_string_chunk((const void *)x, sizeof(wchar_t))};
    else if constexpr (is_pointer<Given>)
        return value<CUOUT_DETAIL_TYPE_POINTER, cuout_u64>{(cuout_u64)x};
    else if constexpr (same<Given, __half>)
        return cuout_detail::small_real<CUOUT_DETAIL_TYPE_F16>(x);
    else if constexpr (same<Given, __nv_bfloat16>)
        return cuout_detail::small_real<CUOUT_DETAIL_TYPE_BF16>(x);
    else if constexpr (same<Given, __nv_fp8_e4m3>)
        return cuout_detail::small_real<CUOUT_DETAIL_TYPE_E4M3>(x);
    else if constexpr (same<Given, __nv_fp8_e5m2>)
        return cuout_detail::small_real<CUOUT_DETAIL_TYPE_E5M2>(x);
    else if constexpr (is_run_time_array<Given>)
        return cuout_detail::array_value(x.elements, x.count);
    else if constexpr (is_vector<Given>) /* `x` is the call's own copy, and lasts until it returns */
        return cuout_detail::array_value(&x.x, members<Given>);
    else if constexpr (is_long_double<Given>)
#if defined(__CUDA_ARCH__) || defined(_MSC_VER)
        return cuout_detail::number_value((double)x); /* on a GPU and in MSVC, a long double is a double */
#else
        return value<CUOUT_DETAIL_TYPE_LONG_DOUBLE, Given>{x};
#endif
    else if constexpr (__is_enum(Given))
        return cuout_detail::number_value((__underlying_type(Given))x);
    else if constexpr (has_number_value<Given> && !__is_class(Given))
        return cuout_detail::number_value(x);
    else if constexpr (promotes<Given> && __is_class(Given))
        return cuout_detail::to_value(+x);
    else if constexpr (converts<Given>) /* other libraries' small floats */
        return cuout_detail::number_value(static_cast<float>(x));
    else {
        static_assert(converts<Given>, "cuout: a printf format cannot print this type: use cuout_print and {}");
        return cuout_detail::number_value(0);
    }
}

CUOUT_DETAIL_END

template <class Given>
CUOUT_DETAIL_BOTH inline cuout_detail::array<Given> cuout_array(const volatile Given *elements,
                                                                unsigned long long count)
{
    return {elements, count};
}

#endif
