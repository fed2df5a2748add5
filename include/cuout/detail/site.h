/* A call site in plain C: _Generic lists each argument's type, and the library reads the arguments by that list. */
#ifndef CUOUT_DETAIL_SITE_H
#define CUOUT_DETAIL_SITE_H

#include "entry.h"

#define cuout_detail_trap(status) ((void)(status), cuout_detail_abort())

/*
 * Type letters that only the library's packing sees. It turns wide strings and arrays into wire types, and refuses a
 * call that has an unknown type.
 */
enum { CUOUT_DETAIL_WIDE_STRING = 'w', CUOUT_DETAIL_ARRAY = '[', CUOUT_DETAIL_UNKNOWN = '?' };

/* An array is passed as a pointer to this struct, cast to a type that tells the format check what its elements are. */
struct cuout_detail_array {
    const volatile void *elements;
    unsigned long long count;
    unsigned element_bytes;
    char element_type;
};
#define CUOUT_DETAIL_CAST(name)                                       \
    static inline struct name *name(struct cuout_detail_array *array) \
    {                                                                 \
        return (struct name *)(void *)array;                          \
    }
CUOUT_DETAIL_CAST(cuout_detail_ints)
CUOUT_DETAIL_CAST(cuout_detail_longs)
CUOUT_DETAIL_CAST(cuout_detail_long_longs)
CUOUT_DETAIL_CAST(cuout_detail_reals)

static inline CUOUT_DETAIL_LIKE_PRINTF(1) int cuout_detail_check_format(const char *format, ...)
{
    return !format;
}

/* A 128-bit integer is passed as this struct. Clang 14 does not put a bare one where va_arg looks for it (measured). */
struct cuout_detail_halves {
    unsigned long long low, high;
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types, and _Generic delimits the rest */
#ifdef __SIZEOF_INT128__
static inline struct cuout_detail_halves cuout_detail_halve(__uint128_t value)
{
    return (struct cuout_detail_halves){(unsigned long long)value, (unsigned long long)(value >> 64)};
}
#define CUOUT_DETAIL_128 __int128_t: CUOUT_DETAIL_TYPE_I128, __uint128_t: CUOUT_DETAIL_TYPE_U128,
#define CUOUT_DETAIL_HALVED(Type, x) Type: cuout_detail_halve((__uint128_t)_Generic(1 ? (x) : 0, Type: x, default: 0))
#define CUOUT_DETAIL_AS_PASSED(x) , _Generic(1 ? (x) : 0, CUOUT_DETAIL_HALVED(__int128_t, x), \
    CUOUT_DETAIL_HALVED(__uint128_t, x), default: x)
#else
#define CUOUT_DETAIL_128
#define CUOUT_DETAIL_AS_PASSED(x) , x
#endif

/*
 * The type letter of an argument that CUOUT_DETAIL_TYPE does not list. GCC and Clang have types beyond C11's. Type
 * class 5 is the pointers. Of class 1, the integers, only bit-fields wider than an int get here.
 */
#ifdef __GNUC__
#define CUOUT_DETAIL_OTHER(x) (__builtin_classify_type(x) == 5 ? (int)CUOUT_DETAIL_TYPE_POINTER : \
                               __builtin_classify_type(x) == 1 ? (int)CUOUT_DETAIL_TYPE_I64 : (int)CUOUT_DETAIL_UNKNOWN)
#else
#define CUOUT_DETAIL_OTHER(x) CUOUT_DETAIL_TYPE_POINTER
#endif

#define CUOUT_DETAIL_INTEGERS \
    int: CUOUT_DETAIL_TYPE_I32, unsigned: CUOUT_DETAIL_TYPE_U32, \
    long: sizeof(long) == 8 ? CUOUT_DETAIL_TYPE_I64 : CUOUT_DETAIL_TYPE_I32, long long: CUOUT_DETAIL_TYPE_I64, \
    unsigned long: sizeof(long) == 8 ? CUOUT_DETAIL_TYPE_U64 : CUOUT_DETAIL_TYPE_U32, unsigned long long: CUOUT_DETAIL_TYPE_U64
#define CUOUT_DETAIL_TEXT(Char, type) Char *: type, const Char *: type, volatile Char *: type, const volatile Char *: type

/*
 * The type letter of `x`, and a comma. The conditional promotes small integers and bit-fields, as passing them does. A
 * float arrives as a double.
 */
#define CUOUT_DETAIL_TYPE(x) (char)_Generic(1 ? (x) : 0, \
    CUOUT_DETAIL_INTEGERS, \
    CUOUT_DETAIL_128 float: CUOUT_DETAIL_TYPE_F64, double: CUOUT_DETAIL_TYPE_F64, \
    long double: sizeof(long double) == 8 ? CUOUT_DETAIL_TYPE_F64 : CUOUT_DETAIL_TYPE_LONG_DOUBLE, \
    CUOUT_DETAIL_TEXT(char, CUOUT_DETAIL_TYPE_STRING), CUOUT_DETAIL_TEXT(signed char, CUOUT_DETAIL_TYPE_STRING), \
    CUOUT_DETAIL_TEXT(unsigned char, CUOUT_DETAIL_TYPE_STRING), CUOUT_DETAIL_TEXT(wchar_t, CUOUT_DETAIL_WIDE_STRING), \
    struct cuout_detail_ints *: CUOUT_DETAIL_ARRAY, struct cuout_detail_longs *: CUOUT_DETAIL_ARRAY, \
    struct cuout_detail_long_longs *: CUOUT_DETAIL_ARRAY, struct cuout_detail_reals *: CUOUT_DETAIL_ARRAY, \
    default: CUOUT_DETAIL_OTHER(x)),

/* A comma, and `x` as the compiler's format check should see it: an array stands as one of its elements. */
#define CUOUT_DETAIL_AS_CHECKED(x) , _Generic(1 ? (x) : 0, struct cuout_detail_ints *: 0, \
    struct cuout_detail_longs *: 0L, struct cuout_detail_long_longs *: 0LL, struct cuout_detail_reals *: 0.0, default: x)

#define CUOUT_DETAIL_ELEMENTS(pointer, count) &(struct cuout_detail_array){pointer, count, sizeof *(pointer), \
    _Generic(*(pointer), _Bool: CUOUT_DETAIL_TYPE_U8, char: (char)-1 < 1 ? CUOUT_DETAIL_TYPE_I8 : CUOUT_DETAIL_TYPE_U8, \
    signed char: CUOUT_DETAIL_TYPE_I8, unsigned char: CUOUT_DETAIL_TYPE_U8, short: CUOUT_DETAIL_TYPE_I16, unsigned short: CUOUT_DETAIL_TYPE_U16, \
    CUOUT_DETAIL_INTEGERS, float: CUOUT_DETAIL_TYPE_F32, double: CUOUT_DETAIL_TYPE_F64)}
#define cuout_array(pointer, count) _Generic(+*(pointer), long: cuout_detail_longs, unsigned long: cuout_detail_longs, \
    long long: cuout_detail_long_longs, unsigned long long: cuout_detail_long_longs, float: cuout_detail_reals, \
    double: cuout_detail_reals, default: cuout_detail_ints)(CUOUT_DETAIL_ELEMENTS(pointer, count))

/*
 * CUOUT_DETAIL_EACH applies `f` to each argument after the format, up to one more than a call may have. The list is
 * padded with CUOUT_DETAIL_PAD, so that no macro has to count it. Followed by (), a pad turns into two arguments, of
 * which CUOUT_DETAIL_NOTHING takes the place of `f`.
 */
#define CUOUT_DETAIL_PAD() 0, CUOUT_DETAIL_NOTHING
#define CUOUT_DETAIL_NOTHING(x)
#define CUOUT_DETAIL_SECOND(first, second, ...) second
#define CUOUT_DETAIL_CHOOSE(...) CUOUT_DETAIL_SECOND(__VA_ARGS__)
#define CUOUT_DETAIL_1(f, x) CUOUT_DETAIL_CHOOSE(x(), f, 0)(x)
#define CUOUT_DETAIL_8(f, a, b, c, d, e, g, h, i) \
    CUOUT_DETAIL_1(f, a) CUOUT_DETAIL_1(f, b) CUOUT_DETAIL_1(f, c) CUOUT_DETAIL_1(f, d) \
    CUOUT_DETAIL_1(f, e) CUOUT_DETAIL_1(f, g) CUOUT_DETAIL_1(f, h) CUOUT_DETAIL_1(f, i)
#define CUOUT_DETAIL_65(f, format, a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7, \
                  c0, c1, c2, c3, c4, c5, c6, c7, d0, d1, d2, d3, d4, d5, d6, d7, e0, e1, e2, e3, e4, e5, e6, e7, \
                  f0, f1, f2, f3, f4, f5, f6, f7, g0, g1, g2, g3, g4, g5, g6, g7, h0, h1, h2, h3, h4, h5, h6, h7, \
                  too_many, ...) \
    CUOUT_DETAIL_8(f, a0, a1, a2, a3, a4, a5, a6, a7) CUOUT_DETAIL_8(f, b0, b1, b2, b3, b4, b5, b6, b7) \
    CUOUT_DETAIL_8(f, c0, c1, c2, c3, c4, c5, c6, c7) CUOUT_DETAIL_8(f, d0, d1, d2, d3, d4, d5, d6, d7) \
    CUOUT_DETAIL_8(f, e0, e1, e2, e3, e4, e5, e6, e7) CUOUT_DETAIL_8(f, f0, f1, f2, f3, f4, f5, f6, f7) \
    CUOUT_DETAIL_8(f, g0, g1, g2, g3, g4, g5, g6, g7) CUOUT_DETAIL_8(f, h0, h1, h2, h3, h4, h5, h6, h7) \
    CUOUT_DETAIL_1(f, too_many)
#define CUOUT_DETAIL_X11(x) x, x, x, x, x, x, x, x, x, x, x
#define CUOUT_DETAIL_X66(x) CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), \
                            CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x)
#define CUOUT_DETAIL_APPLY(macro, ...) macro(__VA_ARGS__)
#define CUOUT_DETAIL_EACH(f, ...) CUOUT_DETAIL_APPLY(CUOUT_DETAIL_65, f, __VA_ARGS__, CUOUT_DETAIL_X66(CUOUT_DETAIL_PAD))

/* The branch that is never taken is there for the compiler's format warnings. */
#define CUOUT_DETAIL_CALL_AT(flags, expression, handle, level, file, line, ...) (0 \
    ? cuout_detail_check_format(CUOUT_DETAIL_FORMAT(__VA_ARGS__) CUOUT_DETAIL_EACH(CUOUT_DETAIL_AS_CHECKED, __VA_ARGS__)) \
    : cuout_detail_print(handle, level, &(const cuout_detail_site){0, 0, 0, file, expression, line, \
        (flags) | (*CUOUT_DETAIL_SPELLING(CUOUT_DETAIL_FORMAT(__VA_ARGS__)) == '"' ? 0u : CUOUT_DETAIL_SITE_RUN_FORMAT), \
        {CUOUT_DETAIL_EACH(CUOUT_DETAIL_TYPE, __VA_ARGS__) CUOUT_DETAIL_TYPE_END}}, __func__, \
        CUOUT_DETAIL_FORMAT(__VA_ARGS__) CUOUT_DETAIL_EACH(CUOUT_DETAIL_AS_PASSED, __VA_ARGS__)))

/*
 * CUOUT_DETAIL_NOTE_BYTES is a comma and the size of `x` in a note. Values that add up to 16 bytes fit, unless an 8-byte
 * one is the second of three, and so follows a gap.
 */
#define CUOUT_DETAIL_NOTE_BYTES(x) , sizeof(_Generic(1 ? (x) : 0, float: 0.0, default: 1 ? (x) : 0))
#define CUOUT_DETAIL_NOTE_FITS(zero, a, b, c, d, e, ...) (a + b + c + d + e <= 16 && (b < 8 || !c))
#define CUOUT_DETAIL_IS_NUMBER(x) CUOUT_DETAIL_APPLY_TO_TYPE(CUOUT_DETAIL_IS_NUMBER_TYPE, CUOUT_DETAIL_TYPE(x) 0) &&
#define CUOUT_DETAIL_APPLY_TO_TYPE(macro, ...) macro(__VA_ARGS__)
#define CUOUT_DETAIL_IS_NUMBER_TYPE(type, ...) (type != CUOUT_DETAIL_TYPE_STRING && type != CUOUT_DETAIL_WIDE_STRING && \
    type != CUOUT_DETAIL_ARRAY && type != CUOUT_DETAIL_UNKNOWN)

/* A struct lets assertions stand in an expression. Only a literal can be joined to "". */
#define CUOUT_DETAIL_NOTE(...) ((void)sizeof(struct { \
    _Static_assert(sizeof("" CUOUT_DETAIL_FORMAT(__VA_ARGS__) "") <= 256, "cuout: a note's format has at most 255 bytes"); \
    _Static_assert(CUOUT_DETAIL_EACH(CUOUT_DETAIL_IS_NUMBER, __VA_ARGS__) 1, \
        "cuout: a note takes only numbers, and no string, array or vector"); \
    _Static_assert(CUOUT_DETAIL_APPLY(CUOUT_DETAIL_NOTE_FITS, 0 CUOUT_DETAIL_EACH(CUOUT_DETAIL_NOTE_BYTES, __VA_ARGS__), \
                                      0, 0, 0, 0, 0, 0), \
        "cuout: a note takes at most 16 bytes of numbers, each aligned to its size; in C a float takes 8"); \
    int cuout_detail_unused; }), 0 \
    ? (void)cuout_detail_check_format(__VA_ARGS__) \
    : cuout_detail_note_values(__FILE__, __LINE__, (const char[]){CUOUT_DETAIL_EACH(CUOUT_DETAIL_TYPE, __VA_ARGS__) 0}, \
        CUOUT_DETAIL_FORMAT(__VA_ARGS__) CUOUT_DETAIL_EACH(CUOUT_DETAIL_AS_PASSED, __VA_ARGS__)))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#define CUOUT_DETAIL_WRITE(handle, ...) cuout_detail_write(handle, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define CUOUT_DETAIL_NO_HANDLE 0
#define CUOUT_DETAIL_DEFAULT ((cuout_handle){0})
#define CUOUT_DETAIL_CALL(flags, expression, handle, level, ...) \
    CUOUT_DETAIL_CALL_AT(flags, expression, handle, level, __FILE__, __LINE__, __VA_ARGS__)

/* cuout_print and its family take their arguments' types from templates. */
#define CUOUT_DETAIL_NEEDS_CXX _Static_assert(0, "cuout: formats with braces need C++17: in C, use cuout_printf")
#define CUOUT_DETAIL_BRACES(...)       \
    cuout_detail_value(sizeof(struct { \
        CUOUT_DETAIL_NEEDS_CXX;        \
        int cuout_detail_member;       \
    }))
#define CUOUT_DETAIL_DBG CUOUT_DETAIL_BRACES
/* So that a header with a CUOUT_STRUCT or a CUOUT_ENUM can serve C too. */
#define CUOUT_DETAIL_STRUCT(...) _Static_assert(1, "")
#define CUOUT_DETAIL_ENUM CUOUT_DETAIL_STRUCT

#endif
