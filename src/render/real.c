/* Floating-point conversions: in 128-bit integers where those settle every digit, and else by snprintf. */
#include "render/field.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_FIXED = 19, MAX_SIGNIFICANT = 18, MAX_SCALE = 27 /* 5^27 fits 64 bits */, BODY_BYTES = 48 + CUO_SLACK };

/* A finite double's magnitude is mantissa * 2^exponent. */
struct binary {
    uint64_t mantissa;
    int exponent;
};

static struct binary split(double value)
{
    uint64_t bits, hidden = UINT64_C(1) << 52;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> 52 & 0x7ff);
    return (struct binary){(bits & (hidden - 1)) | (biased ? hidden : 0), (biased ? biased : 1) - 1075};
}

/* value / 2^shift, with a tie going to the result whose sum with `parity` is even. `value` is under 2^126. */
static inline cuo_u128 shift_rounding(cuo_u128 value, int shift, uint64_t parity)
{
    if (shift > 126)
        return 0;
    uint64_t odd = ((uint64_t)(value >> shift) + parity) & 1;
    return (value + ((cuo_u128)1 << (shift - 1)) - 1 + odd) >> shift;
}

static inline char *put_fixed_magnitude(char *out, struct binary x, int precision)
{
    if (x.exponent > 10 || precision > MAX_FIXED)
        return NULL;
    uint64_t whole = 0, fraction = 0, unit = cuo_powers_of_ten[precision];
    if (x.exponent >= 0) {
        whole = x.mantissa << x.exponent;
    } else {
        int shift = -x.exponent;
        whole = shift < 64 ? x.mantissa >> shift : 0;
        uint64_t rest = shift < 64 ? x.mantissa - (whole << shift) : x.mantissa;
        fraction = (uint64_t)shift_rounding((cuo_u128)rest * unit, shift, precision ? 0 : whole);
        if (fraction == unit) {
            fraction = 0;
            whole++;
        }
    }
    out = cuo_put_unsigned(out, whole);
    if (!precision)
        return out;
    *out = '.';
    return cuo_put_padded(out + 1, fraction, precision);
}

char *cuo_put_fixed(char *out, double value, int precision)
{
    *out = '-';
    return put_fixed_magnitude(out + (signbit(value) != 0), split(value), precision);
}

static uint64_t power_of_five(int n)
{
    return n <= 19 ? cuo_powers_of_ten[n] >> n
                   : (cuo_powers_of_ten[19] >> 19) * (cuo_powers_of_ten[n - 19] >> (n - 19));
}

/* The leading 128 bits of a number: bits * 2^exponent, with the top one set. */
struct leading {
    cuo_u128 bits;
    int exponent;
};

/* Multiplies or divides by 5^n, and drops less than a part in 2^124. */
static void scale_by_five(struct leading *x, int n, bool divides)
{
    int shift = __builtin_clzll(power_of_five(n));
    uint64_t factor = power_of_five(n) << shift;
    if (divides) {
        cuo_u128 half = x->bits >> 1, high = half / factor;
        x->bits = high << 64 | ((half - high * factor) << 64) / factor;
        x->exponent += 1 - 64 + shift;
    } else {
        x->bits = (x->bits >> 64) * factor + ((cuo_u128)(uint64_t)x->bits * factor >> 64);
        x->exponent += 64 - shift;
    }
    int spare = __builtin_clzll((uint64_t)(x->bits >> 64));
    x->bits <<= spare;
    x->exponent -= spare;
}

/* For any scale, in at most 13 steps. Returns false if what they have dropped could move the result past a half. */
static bool scale_closely(struct binary x, int scale, uint64_t *result)
{
    enum { MAX_DROPPED = 13 * 16 };
    struct leading y = {(cuo_u128)x.mantissa << 75, x.exponent - 75 + scale};
    for (int left = abs(scale); left > 0; left -= MAX_SCALE)
        scale_by_five(&y, left < MAX_SCALE ? left : MAX_SCALE, scale < 0);
    int shift = -y.exponent;
    if (shift < 64 || shift > 127)
        return false;
    cuo_u128 half = (cuo_u128)1 << (shift - 1), fraction = y.bits & (2 * half - 1);
    *result = (uint64_t)(y.bits >> shift) + (fraction > half);
    return fraction > half || fraction + MAX_DROPPED < half;
}

/* x * 10^scale, rounded to even, which the caller knows to be under 10^19. Returns false if 128 bits cannot tell. */
static bool scale_exactly(struct binary x, int scale, uint64_t *result)
{
    int twos = x.exponent + scale;
    if (abs(scale) > MAX_SCALE || (scale < 0 && (twos > 73 || twos < -62)))
        return scale_closely(x, scale, result);
    if (scale >= 0) {
        cuo_u128 product = (cuo_u128)x.mantissa * power_of_five(scale);
        *result = (uint64_t)(twos >= 0 ? product << twos : shift_rounding(product, -twos, 0));
        return true;
    }
    cuo_u128 top = (cuo_u128)x.mantissa << (twos > 0 ? twos : 0);
    cuo_u128 bottom = (cuo_u128)power_of_five(-scale) << (twos < 0 ? -twos : 0);
    uint64_t quotient = (uint64_t)(top / bottom);
    *result = quotient + (2 * (top - quotient * bottom) + (quotient & 1) > bottom);
    return true;
}

/* The first `count` significant digits of x, and the power of ten of the first. */
static bool round_to_digits(struct binary x, int count, uint64_t *digits, int *power)
{
    *digits = 0;
    *power = 0;
    if (count > MAX_SIGNIFICANT)
        return false;
    if (!(x.mantissa >> 52)) /* a subnormal is left to snprintf */
        return !x.mantissa;
    /* floor(log10(2^n)), which is the power or one under it. Rounding up can add one more. */
    for (*power = (x.exponent + 52) * 78913 >> 18;; ++*power) {
        if (!scale_exactly(x, count - 1 - *power, digits))
            return false;
        if (*digits < cuo_powers_of_ten[count])
            return true;
    }
}

enum answer cuo_digits_suffice(double value, int count, bool is_float)
{
    struct binary x = split(value);
    uint64_t digits;
    int power;
    if (!round_to_digits(x, count, &digits, &power) || power >= count || count - 1 - power > MAX_SCALE)
        return CUO_UNSURE;
    int scale = count - 1 - power, shift = -(x.exponent + scale);
    if (!digits || shift <= 0)
        return CUO_YES;

    /* In units of 2^exponent / 5^scale. Below a power of two, the next value is half as far away. */
    cuo_u128 exact = (cuo_u128)x.mantissa * power_of_five(scale), rounded = (cuo_u128)digits << shift;
    cuo_u128 step = (cuo_u128)power_of_five(scale) << (is_float ? DBL_MANT_DIG - FLT_MANT_DIG : 0);
    cuo_u128 twice_off =
        rounded >= exact ? 2 * (rounded - exact) : (x.mantissa & (x.mantissa - 1) ? 2 : 4) * (exact - rounded);
    return twice_off < step ? CUO_YES : twice_off > step ? CUO_NO : CUO_UNSURE;
}

/* `count` digits with a point after the first `before` of them, unless that is all. */
static char *put_pointed(char *out, uint64_t digits, int count, int before)
{
    if (before >= count)
        return cuo_put_padded(out, digits, count);
    uint64_t unit = cuo_powers_of_ten[count - before];
    out = cuo_put_padded(out, digits / unit, before);
    *out = '.';
    return cuo_put_padded(out + 1, digits % unit, count - before);
}

static char *put_significant(char *out, struct binary x, char letter, int precision)
{
    bool general = letter == 'g' || letter == 'G';
    int count = general ? (precision ? precision : 1) : precision + 1, power;
    uint64_t digits;
    if (!round_to_digits(x, count, &digits, &power))
        return NULL;
    bool plain = general && power >= -4 && power < count;
    int before = plain && power > 0 ? power + 1 : 1;
    for (; general && count - before >= 4 && digits % 10000 == 0; count -= 4)
        digits /= 10000;
    for (; general && count > before && digits % 10 == 0; count--)
        digits /= 10;
    if (plain && power < 0) {
        memset(out, '0', 5);
        out[1] = '.';
        return cuo_put_padded(out + 1 - power, digits, count);
    }
    out = put_pointed(out, digits, count, before);
    if (plain)
        return out;
    *out++ = letter == 'e' || letter == 'g' ? 'e' : 'E';
    *out++ = power < 0 ? '-' : '+';
    return cuo_put_padded(out, (uint64_t)abs(power), abs(power) < 100 ? 2 : 3);
}

/* A format with a sign bit, these many exponent bits and mantissa bits, and subnormals. E4M3 has no infinity. */
static double widen(uint32_t bits, int exponent_bits, int mantissa_bits, bool has_infinity)
{
    uint32_t mantissa_mask = (1u << mantissa_bits) - 1, top = (1u << exponent_bits) - 1;
    uint32_t mantissa = bits & mantissa_mask, biased = bits >> mantissa_bits & top;
    int exponent = (int)(biased ? biased : 1) - (int)(top / 2) - mantissa_bits;
    uint64_t scale_bits = (uint64_t)(exponent + 1023) << 52;
    double magnitude;
    memcpy(&magnitude, &scale_bits, sizeof magnitude);
    magnitude *= mantissa + (biased ? mantissa_mask + 1 : 0);
    if (biased == top && (has_infinity || mantissa == mantissa_mask))
        magnitude = mantissa ? NAN : INFINITY;
    return bits >> (exponent_bits + mantissa_bits) & 1 ? -magnitude : magnitude;
}

double cuo_load_double(char type, const void *value)
{
    uint32_t bits;
    double wide;
    long double widest;
    memcpy(&bits, value, sizeof bits);
    switch (type) {
    case CUOUT_DETAIL_TYPE_LONG_DOUBLE:
        memcpy(&widest, value, sizeof widest);
        return (double)widest;
    case CUOUT_DETAIL_TYPE_E4M3:
        return widen(bits, 4, 3, false);
    case CUOUT_DETAIL_TYPE_E5M2:
        return widen(bits, 5, 2, true);
    case CUOUT_DETAIL_TYPE_F16:
        return widen(bits, 5, 10, true);
    case CUOUT_DETAIL_TYPE_BF16:
        return widen(bits, 8, 7, true);
    case CUOUT_DETAIL_TYPE_F32:
        return widen(bits, 8, 23, true); /* not a cast, which gives zero for a subnormal under -ffast-math's mode */
    default:
        memcpy(&wide, value, sizeof wide);
        return wide;
    }
}

static long double load_long_double(char type, const void *value)
{
    long double wide;
    if (type == CUOUT_DETAIL_TYPE_LONG_DOUBLE) {
        memcpy(&wide, value, sizeof wide);
        return wide;
    }
    if (!cuo_is_integer(type))
        return cuo_load_double(type, value);
    cuo_u128 bits = cuo_load_integer(type, value);
    return cuo_is_signed(type) ? (long double)(__int128_t)bits : (long double)bits;
}

char *cuo_put_real(char *out, const cuout_conversion *c, char type, const void *value)
{
    if (type == CUOUT_DETAIL_TYPE_LONG_DOUBLE || c->length == 'L' || cuo_is_integer(type)) {
        long double wide = load_long_double(type, value);
        return cuo_put_any_real(out, c, type, &wide, 0);
    }
    double x = cuo_load_double(type, value);
    char body[BODY_BYTES], *end = NULL;
    int small = c->letter | 0x20, precision = c->precision < 0 ? 6 : c->precision;
    if (isfinite(x) && small != 'a' && !(c->flags & CUOUT_FLAG_ALT))
        end = small == 'f' ? put_fixed_magnitude(body, split(x), precision)
                           : put_significant(body, split(x), c->letter, precision);
    if (!end)
        return cuo_put_any_real(out, c, type, NULL, x);
    return cuo_put_short_field(out, c, cuo_sign(c, signbit(x)), 0, (struct span){body, (size_t)(end - body)},
                               c->flags & CUOUT_FLAG_ZERO);
}
