/* Compares integers by value, pointers by whether they are NULL, and floating-point numbers within a tolerance. */
#include "numbers.h"

#include "render/field.h"

#include <math.h>

/* The numbers that a floating-point type has. */
struct grid {
    char type;
    int fraction_bits, least_exponent; /* the exponent is that of the smallest normal number */
};

static inline struct grid grid_of(char type)
{
    switch (type) {
    case CUOUT_DETAIL_TYPE_F32:
        return (struct grid){type, 23, -126};
    case CUOUT_DETAIL_TYPE_F16:
        return (struct grid){type, 10, -14};
    case CUOUT_DETAIL_TYPE_BF16:
        return (struct grid){type, 7, -126};
    case CUOUT_DETAIL_TYPE_E4M3:
        return (struct grid){type, 3, -6};
    case CUOUT_DETAIL_TYPE_E5M2:
        return (struct grid){type, 2, -14};
    default:
        return (struct grid){CUOUT_DETAIL_TYPE_F64, 52, -1022};
    }
}

/* Rounds a finite value to the nearest number of a grid that has no largest number. Returns its steps from zero. */
static int64_t steps_from_zero(double value, struct grid grid)
{
    uint64_t bits, hidden = UINT64_C(1) << 52;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> 52 & 0x7ff), above_least = (biased ? biased : 1) - 1023 - grid.least_exponent;
    uint64_t mantissa = (bits & (hidden - 1)) | (biased ? hidden : 0);
    int shift = 52 - grid.fraction_bits - (above_least < 0 ? above_least : 0);
    if (shift > 54)
        return 0;
    if (shift) /* ties go to the even number */
        mantissa = (mantissa + (UINT64_C(1) << (shift - 1)) - 1 + (mantissa >> shift & 1)) >> shift;
    int64_t steps = (int64_t)(mantissa + ((uint64_t)(above_least > 0 ? above_least : 0) << grid.fraction_bits));
    return signbit(value) ? -steps : steps;
}

static bool is_negative_integer(const struct number *number)
{
    return cuo_is_signed(number->type) && cuo_load_integer(number->type, number->bytes) >> 127;
}

static double as_double(const struct number *number)
{
    if (cuo_is_real(number->type))
        return cuo_load_double(number->type, number->bytes);
    cuo_u128 integer = cuo_load_integer(number->type, number->bytes);
    return is_negative_integer(number) ? -(double)-integer : (double)integer;
}

/* Returns true for two long doubles that differ, which they can do by less than a double shows. */
static bool are_unequal_long_doubles(const struct number *good, const struct number *bad)
{
    long double a, b;
    if (good->type != CUOUT_DETAIL_TYPE_LONG_DOUBLE || bad->type != good->type)
        return false;
    memcpy(&a, good->bytes, sizeof a);
    memcpy(&b, bad->bytes, sizeof b);
    return a != b;
}

static bool reals_agree(const struct number *good, const struct number *bad, const struct tolerance *tolerance,
                        struct distance *distance)
{
    double a = as_double(good), b = as_double(bad);
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b);
    if (isinf(a) || isinf(b))
        return a == b && !are_unequal_long_doubles(good, bad);
    struct grid grid = grid_of(good->type), other = grid_of(bad->type);
    grid = other.fraction_bits < grid.fraction_bits ? other : grid;
    int64_t from = steps_from_zero(a, grid), to = steps_from_zero(b, grid);
    uint64_t ulps = from < to ? (uint64_t)to - (uint64_t)from : (uint64_t)from - (uint64_t)to;
    double gap = a < b ? b - a : a - b, size = a < 0 ? -a : a;
    *distance = (struct distance){true, grid.type, ulps, gap, size > 0 ? gap / size : INFINITY};
    if (tolerance->is_given)
        return ulps <= tolerance->ulps || gap <= tolerance->absolute + tolerance->relative * size;
    return !ulps && !signbit(a) == !signbit(b) && !are_unequal_long_doubles(good, bad);
}

bool numbers_agree(const struct number *good, const struct number *bad, const struct tolerance *tolerance,
                   struct distance *distance)
{
    distance->is_measured = false;
    bool has_pointer = good->type == CUOUT_DETAIL_TYPE_POINTER || bad->type == CUOUT_DETAIL_TYPE_POINTER;
    if (cuo_is_real(good->type) || cuo_is_real(bad->type))
        return !has_pointer && reals_agree(good, bad, tolerance, distance);
    cuo_u128 a = cuo_load_integer(good->type, good->bytes), b = cuo_load_integer(bad->type, bad->bytes);
    return has_pointer && good->type == bad->type ? !a == !b
                                                  : a == b && is_negative_integer(good) == is_negative_integer(bad);
}

double relative_ulp(char type)
{
    return 1 / (double)(UINT64_C(1) << grid_of(type).fraction_bits);
}

/* Grows as `size` does up to 1, and then as its logarithm, so that one huge value cannot drown the others. */
static double squeeze(double size)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return size <= 1 ? size : (double)(bits - (UINT64_C(1023) << 52)) * 0x1p-52 + 1;
}

void add_to_sketch(struct sketch *sketch, const struct number *real, uint64_t place, const struct tolerance *tolerance)
{
    double value = as_double(real), weight = 1 + (double)(uint16_t)place * 0x1p-16;
    double size = isnan(value) ? INFINITY : value < 0 ? -value : value;
    sketch->sum += (value < 0 ? -weight : weight) * squeeze(size);
    if (!tolerance->is_given || isinf(size))
        return;
    double by_ulps = size * (double)tolerance->ulps * relative_ulp(real->type);
    double by_size = tolerance->absolute + tolerance->relative * size;
    sketch->slack += weight * (squeeze(size + (by_ulps > by_size ? by_ulps : by_size)) - squeeze(size));
}
