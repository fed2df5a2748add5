/*
 * The decimals that read back as a value lie between the midpoints to its two neighbours. This file scales that
 * interval, exactly, to integers of up to 19 digits, and drops digits for as long as an integer is left in it.
 */
#include "render/shortest.h"

#include "render/field.h"

enum { LIMBS = 40, FIVES_A_LIMB = 13, MOST_FIVES = 27 /* 5^13 fits 32 bits, and 5^27 fits 64 */ };

static const struct precision {
    char type;
    int bits, least_exponent; /* the least subnormal is 2^least_exponent */
} precisions[] = {{CUOUT_DETAIL_TYPE_F32, 24, -149}, {CUOUT_DETAIL_TYPE_F16, 11, -24},
                  {CUOUT_DETAIL_TYPE_BF16, 8, -133}, {CUOUT_DETAIL_TYPE_E4M3, 4, -9},
                  {CUOUT_DETAIL_TYPE_E5M2, 3, -16},  {CUOUT_DETAIL_TYPE_END, 53, -1074}};

struct scaled {
    uint64_t whole;
    bool is_exact;
};

static uint64_t power_of_five(int n)
{
    return n <= 19 ? cuo_powers_of_ten[n] >> n
                   : (cuo_powers_of_ten[19] >> 19) * (cuo_powers_of_ten[n - 19] >> (n - 19));
}

/* Does the work of `scale` in a long integer, whose limbs have 32 bits each, the lowest first. */
static struct scaled scale_far(uint64_t x, int twos, int fives)
{
    uint32_t limbs[LIMBS] = {0};
    int raised = twos > 0 ? twos : 0, lowered = raised - twos, used = raised / 32;
    for (cuo_u128 rest = (cuo_u128)x << raised % 32; rest; rest >>= 32)
        limbs[used++] = (uint32_t)rest;
    bool is_exact = true;
    for (int left = abs(fives); left > 0; left -= FIVES_A_LIMB) {
        uint64_t factor = power_of_five(left < FIVES_A_LIMB ? left : FIVES_A_LIMB), carry = 0;
        if (fives > 0) {
            for (int i = 0; i < used; i++, carry >>= 32)
                limbs[i] = (uint32_t)(carry += limbs[i] * factor);
            limbs[used++] = (uint32_t)carry;
        } else {
            for (int i = used; i--; carry %= factor)
                limbs[i] = (uint32_t)((carry = carry << 32 | limbs[i]) / factor);
            is_exact &= !carry;
        }
    }
    const uint32_t *kept = limbs + lowered / 32;
    for (const uint32_t *limb = limbs; limb < kept; limb++)
        is_exact &= !*limb;
    cuo_u128 top = (cuo_u128)kept[2] << 64 | (uint64_t)kept[1] << 32 | kept[0];
    return (struct scaled){(uint64_t)(top >> lowered % 32), is_exact && !(*kept & ((1u << lowered % 32) - 1))};
}

/* Returns x * 2^twos * 5^fives, rounded down, which the caller knows to fit 64 bits. */
static struct scaled scale(uint64_t x, int twos, int fives)
{
    if (fives < 0 || fives > MOST_FIVES || twos > 0)
        return scale_far(x, twos, fives);
    cuo_u128 product = (cuo_u128)x * power_of_five(fives);
    return (struct scaled){(uint64_t)(product >> -twos), product >> -twos << -twos == product};
}

/* Returns the fewest digits of a value that is not zero, and sets `*power` to the power of ten of the last. */
static uint64_t shortest_digits(char type, uint64_t bits, int *power)
{
    const struct precision *precision = precisions;
    while (precision->type && precision->type != type)
        precision++;
    int biased = (int)(bits >> 52), wide = (biased ? biased : 1) - 1075, exponent = wide + 53 - precision->bits;
    exponent = exponent < precision->least_exponent ? precision->least_exponent : exponent;
    uint64_t mantissa = ((bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(biased > 0) << 52) >> (exponent - wide);
    bool is_lopsided = mantissa == UINT64_C(1) << (precision->bits - 1) && exponent > precision->least_exponent;
    bool has_ends = mantissa % 2 == 0; /* a tie is read as the even neighbour */

    /* A quarter of the gap becomes 10 to 100, so that at least one digit is dropped, and shows how to round. */
    int tens = 1 - ((exponent - 2) * 78913 >> 18), twos = exponent - 2 + tens;
    struct scaled low = scale(4 * mantissa - (is_lopsided ? 1 : 2), twos, tens);
    struct scaled high = scale(4 * mantissa + 2, twos, tens), middle = scale(4 * mantissa, twos, tens);
    uint64_t least = low.whole + !(has_ends && low.is_exact), most = high.whole - (!has_ends && high.is_exact);
    uint64_t digits = middle.whole, dropped = 0;
    for (*power = -tens; (least + 9) / 10 <= most / 10; ++*power) {
        least = (least + 9) / 10;
        most /= 10;
        middle.is_exact &= !dropped;
        dropped = digits % 10;
        digits /= 10;
    }
    digits += dropped > 5 || (dropped == 5 && (!middle.is_exact || digits % 2));
    return digits < least ? least : digits > most ? most : digits;
}

char *cuo_put_shortest(char *out, char type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~(UINT64_C(1) << 63);
    memcpy(&value, &bits, sizeof bits);
    if (!bits)
        return cuo_put_unsigned(out, 0);
    int power;
    char digits[20 + CUO_SLACK];
    int count = (int)(cuo_put_unsigned(digits, shortest_digits(type, bits, &power)) - digits), before = count + power;
    int plain = power >= 0 ? before : before > 0 ? count + 1 : 2 - power;
    if (plain > count + (count > 1) + 4) { /* an exponent makes it shorter */
        *out++ = *digits;
        *out = '.';
        memcpy(out + 1, digits + 1, CUO_SLACK);
        out += count > 1 ? count : 0;
        *out++ = 'e';
        *out++ = before > 0 ? '+' : '-';
        return cuo_put_padded(out, (uint64_t)abs(before - 1), abs(before - 1) < 100 ? 2 : 3);
    }
    if (power >= 0) { /* an integer, whose own digits are as few as zeros would be */
        cuout_conversion whole = cuout_read_conversion("u");
        return cuo_put_integer(out, &whole, CUOUT_DETAIL_TYPE_U128, &(cuo_u128){(cuo_u128)value});
    }
    int point = before > 0 ? before : 1, zeros = before > 0 ? 0 : -before, taken = before > 0 ? before : 0;
    memcpy(out, digits, CUO_SLACK);
    if (before <= 0)
        memset(out, '0', 8);
    out[point] = '.';
    memcpy(out + point + 1 + zeros, digits + taken, CUO_SLACK);
    return out + plain;
}
