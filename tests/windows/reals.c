/* Prints the same random reals, in the same random formats, with cuout on Windows and with glibc on Linux. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <cuout.h>
#define printf cuout_printf
#endif

static uint64_t bits(void)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static unsigned below(unsigned limit)
{
    return (unsigned)(bits() >> 32) % limit;
}

/* Few bits make ties. */
static uint64_t mantissa(void)
{
    uint64_t all = bits();
    return !below(8) ? 0 : !below(8) ? UINT64_MAX : all << (below(2) ? below(64) : 0);
}

/* Zero is for subnormals, and the maximum for infinity and NaN. */
static unsigned exponent(unsigned most)
{
    return !below(10) ? below(2) * most : below(4) ? most / 2 - 70 + below(140) : below(most);
}

static double any_double(void)
{
    uint64_t pattern = mantissa() >> 12;
    pattern |= (uint64_t)exponent(0x7ff) << 52;
    double value;
    memcpy(&value, &pattern, sizeof value);
    return below(2) ? value : -value;
}

static long double any_long_double(void)
{
    uint64_t words[2] = {mantissa() >> 1};
    words[1] = exponent(0x7fff);
    words[0] |= (uint64_t)(words[1] != 0) << 63;
    long double value;
    memcpy(&value, words, sizeof value);
    return below(2) ? value : -value;
}

int main(void)
{
    for (int round = 0; round < 50000; round++) {
        char format[32] = "%s %", *end = format + strlen(format);
        for (unsigned flags = below(3); flags; flags--)
            *end++ = "-+ #0"[below(5)];
        int width = (int)below(30), precision = (int)below(below(4) ? 20 : 70) - 3, is_long = !below(4);
        snprintf(end, 16, "*.*%s%c\n", is_long ? "L" : "", "fFeEgGaA"[below(8)]);
        if (is_long)
            printf(format, format, width, precision, any_long_double());
        else
            printf(format, format, width, precision, any_double());
    }
    return 0;
}
