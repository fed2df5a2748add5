/* A call site in plain C: _Generic notes each argument's type, and the library reads the arguments by that list. */
#ifndef CUOUT_DETAIL_SITE_H
#define CUOUT_DETAIL_SITE_H

#include "entry.h"

static inline _Noreturn void cuout_detail_trap(int status)
{
    (void)status;
    cuout_detail_abort();
}

enum { CUOUT_DETAIL_WIDE_STRING = 'w' }; /* travels as CUOUT_TYPE_STRING */
struct cuout_detail_end;

/* clang-format off */
#ifdef __SIZEOF_INT128__
#define CUOUT_DETAIL_128 __int128_t: CUOUT_TYPE_I128, __uint128_t: CUOUT_TYPE_U128,
#else
#define CUOUT_DETAIL_128
#endif

/* The conditional promotes small integers and bit-fields, as passing them does. A float arrives as a double. */
#define CUOUT_T(x) _Generic(1 ? (x) : 0, \
    int: CUOUT_TYPE_I32, unsigned: CUOUT_TYPE_U32, \
    long: sizeof(long) == 8 ? CUOUT_TYPE_I64 : CUOUT_TYPE_I32, long long: CUOUT_TYPE_I64, \
    unsigned long: sizeof(long) == 8 ? CUOUT_TYPE_U64 : CUOUT_TYPE_U32, unsigned long long: CUOUT_TYPE_U64, \
    CUOUT_DETAIL_128 float: CUOUT_TYPE_F64, double: CUOUT_TYPE_F64, long double: CUOUT_TYPE_LONG_DOUBLE, \
    char *: CUOUT_TYPE_STRING, signed char *: CUOUT_TYPE_STRING, unsigned char *: CUOUT_TYPE_STRING, \
    const char *: CUOUT_TYPE_STRING, const signed char *: CUOUT_TYPE_STRING, const unsigned char *: CUOUT_TYPE_STRING, \
    wchar_t *: CUOUT_DETAIL_WIDE_STRING, const wchar_t *: CUOUT_DETAIL_WIDE_STRING, \
    struct cuout_detail_end *: CUOUT_TYPE_END, default: CUOUT_TYPE_POINTER)

/* The arguments are padded with end marks, so that no macro has to count them. */
#define CUOUT_T8(a, b, c, d, e, f, g, h) \
    CUOUT_T(a), CUOUT_T(b), CUOUT_T(c), CUOUT_T(d), CUOUT_T(e), CUOUT_T(f), CUOUT_T(g), CUOUT_T(h)
#define CUOUT_T65(format, a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7, \
                  c0, c1, c2, c3, c4, c5, c6, c7, d0, d1, d2, d3, d4, d5, d6, d7, e0, e1, e2, e3, e4, e5, e6, e7, \
                  f0, f1, f2, f3, f4, f5, f6, f7, g0, g1, g2, g3, g4, g5, g6, g7, h0, h1, h2, h3, h4, h5, h6, h7, \
                  too_many, ...) \
    CUOUT_T8(a0, a1, a2, a3, a4, a5, a6, a7), CUOUT_T8(b0, b1, b2, b3, b4, b5, b6, b7), \
    CUOUT_T8(c0, c1, c2, c3, c4, c5, c6, c7), CUOUT_T8(d0, d1, d2, d3, d4, d5, d6, d7), \
    CUOUT_T8(e0, e1, e2, e3, e4, e5, e6, e7), CUOUT_T8(f0, f1, f2, f3, f4, f5, f6, f7), \
    CUOUT_T8(g0, g1, g2, g3, g4, g5, g6, g7), CUOUT_T8(h0, h1, h2, h3, h4, h5, h6, h7), CUOUT_T(too_many)
#define CUOUT_DETAIL_X11(x) x, x, x, x, x, x, x, x, x, x, x
#define CUOUT_DETAIL_X66(x) CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), \
                            CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x), CUOUT_DETAIL_X11(x)
#define CUOUT_DETAIL_APPLY(macro, ...) macro(__VA_ARGS__)
#define CUOUT_DETAIL_TYPES(...) CUOUT_DETAIL_APPLY(CUOUT_T65, __VA_ARGS__, CUOUT_DETAIL_X66((struct cuout_detail_end *)0))

#define CUOUT_DETAIL_CALL(flags, expression, handle, file, line, ...) \
    cuout_detail_print(handle, &(const cuout_site){0, 0, file, expression, line, \
        (flags) | (*CUOUT_DETAIL_SPELLING(CUOUT_DETAIL_FORMAT(__VA_ARGS__)) == '"' ? 0u : CUOUT_SITE_RUN_FORMAT), \
        {CUOUT_DETAIL_TYPES(__VA_ARGS__)}}, __func__, __VA_ARGS__)
/* clang-format on */

#define CUOUT_DETAIL_DEFAULT ((cuout_handle){0})
#define CUOUT_DETAIL_PRINT(flags, expression, handle, ...) \
    CUOUT_DETAIL_CALL(flags, expression, handle, __FILE__, __LINE__, __VA_ARGS__)
#define CUOUT_DETAIL_PRINT_AT(handle, file, line, ...) CUOUT_DETAIL_CALL(0, 0, handle, file, line, __VA_ARGS__)

#endif
