/* Parses the conversions of a printf format. The compile-time check, the device and the host all use this parser. */
#ifndef CUOUT_DETAIL_CONVERSION_H
#define CUOUT_DETAIL_CONVERSION_H

#include "../wire.h"

CUOUT_DETAIL_BEGIN

enum cuout_flag {
    CUOUT_FLAG_LEFT = 1,
    CUOUT_FLAG_PLUS = 2,
    CUOUT_FLAG_SPACE = 4,
    CUOUT_FLAG_ALT = 8,
    CUOUT_FLAG_ZERO = 16
};
enum { CUOUT_NUMBER_NONE = -1, CUOUT_NUMBER_STAR = -2 };

/* What a conversion prints. The families from CUOUT_FAMILY_INTEGER on take an argument. */
enum cuout_family {
    CUOUT_FAMILY_UNKNOWN, /* a letter that printf does not define */
    CUOUT_FAMILY_PERCENT,
    CUOUT_FAMILY_INTEGER,
    CUOUT_FAMILY_REAL,
    CUOUT_FAMILY_CHARACTER,
    CUOUT_FAMILY_STRING,
    CUOUT_FAMILY_POINTER,
    CUOUT_FAMILY_STORE /* %n */
};

typedef struct cuout_conversion {
    const char *end; /* just past the conversion in its format */
    int width;       /* a number, CUOUT_NUMBER_NONE or CUOUT_NUMBER_STAR */
    int precision;   /* a number, CUOUT_NUMBER_NONE or CUOUT_NUMBER_STAR */
    int flags;
    int family;
    char length; /* the length modifier, with H for hh and q for ll; zero if there is none */
    char letter;
} cuout_conversion;

CUOUT_DETAIL_PURE int cuout_flag_of(char c)
{
    return c == '-'   ? CUOUT_FLAG_LEFT
           : c == '+' ? CUOUT_FLAG_PLUS
           : c == ' ' ? CUOUT_FLAG_SPACE
           : c == '#' ? CUOUT_FLAG_ALT
           : c == '0' ? CUOUT_FLAG_ZERO
                      : 0;
}

CUOUT_DETAIL_PURE int cuout_family_of(char letter)
{
    int small = letter | 0x20;
    if (letter == 'd' || letter == 'i' || letter == 'u' || letter == 'o' || small == 'x')
        return CUOUT_FAMILY_INTEGER;
    if (small == 'a' || small == 'e' || small == 'f' || small == 'g')
        return CUOUT_FAMILY_REAL;
    if (letter == 's')
        return CUOUT_FAMILY_STRING;
    if (letter == 'c')
        return CUOUT_FAMILY_CHARACTER;
    if (letter == 'p')
        return CUOUT_FAMILY_POINTER;
    if (letter == 'n')
        return CUOUT_FAMILY_STORE;
    return letter == '%' ? CUOUT_FAMILY_PERCENT : CUOUT_FAMILY_UNKNOWN;
}

/*
 * Reads a width or precision, and moves *at past it. Returns the number, CUOUT_NUMBER_STAR for a star, or `absent` if
 * there is neither. A number stops growing near INT_MAX, which is past every bound that applies to it.
 */
CUOUT_DETAIL_PURE int cuout_read_number(const char **at, int absent)
{
    if (**at == '*') {
        ++*at;
        return CUOUT_NUMBER_STAR;
    }
    if (**at < '0' || **at > '9')
        return absent;
    int number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        if (number < 200000000)
            number = number * 10 + (**at - '0');
    return number;
}

/* Returns the conversion whose percent sign is just before `at`. */
CUOUT_DETAIL_PURE cuout_conversion cuout_read_conversion(const char *at)
{
    cuout_conversion c = {at, 0, CUOUT_NUMBER_NONE, 0, 0, 0, 0};
    for (; cuout_flag_of(*at) || *at == '\''; at++) /* POSIX's ' groups nothing in the C locale */
        c.flags |= cuout_flag_of(*at);
    c.width = cuout_read_number(&at, CUOUT_NUMBER_NONE);
    if (*at == '.') {
        at++;
        c.precision = cuout_read_number(&at, 0);
    }
    if (*at == 'h' || *at == 'l' || *at == 'j' || *at == 'z' || *at == 't' || *at == 'L') {
        c.length = *at++;
        if (*at == c.length && (*at == 'h' || *at == 'l'))
            c.length = *at++ == 'h' ? 'H' : 'q';
    }
    c.letter = *at;
    c.family = cuout_family_of(*at);
    c.end = *at ? at + 1 : at;
    return c;
}

CUOUT_DETAIL_PURE int cuout_takes_argument(const cuout_conversion *c)
{
    return c->family >= CUOUT_FAMILY_INTEGER;
}

/*
 * Reads the next conversion whose family is at least `min_family` into *c, sets *percent to its percent sign, and moves
 * *format past it. Returns false if there is none. Returning the pointer would change the device's code (measured).
 */
CUOUT_DETAIL_PURE int cuout_find_conversion(const char **format, int min_family, cuout_conversion *c,
                                            const char **percent)
{
    while (**format) {
        *percent = *format;
        if (*(*format)++ != '%')
            continue;
        *c = cuout_read_conversion(*format);
        *format = c->end;
        if (c->family >= min_family)
            return 1;
    }
    return 0;
}

/* Reads the next conversion of any family into *c, and moves *format past it. Returns its percent sign, or NULL. */
CUOUT_DETAIL_PURE const char *cuout_next_percent(const char **format, cuout_conversion *c)
{
    const char *percent = 0;
    return cuout_find_conversion(format, CUOUT_FAMILY_UNKNOWN, c, &percent) ? percent : 0;
}

/* Reads the next conversion that takes an argument into *c, and moves *format past it. Returns false if none does. */
CUOUT_DETAIL_PURE int cuout_next_conversion(const char **format, cuout_conversion *c)
{
    const char *percent = 0;
    return cuout_find_conversion(format, CUOUT_FAMILY_INTEGER, c, &percent);
}

/* Returns true if a width or a number's precision exceeds CUOUT_MAX_WIDTH. The caller has replaced any star. */
CUOUT_DETAIL_PURE int cuout_too_wide(int family, int width, int precision)
{
    return width > CUOUT_MAX_WIDTH || width < -CUOUT_MAX_WIDTH ||
           (precision > CUOUT_MAX_WIDTH && family != CUOUT_FAMILY_STRING);
}

/*
 * Returns the width or precision that a star takes from an argument with the words `low` and `high`, clamped to an int.
 * Returns zero unless the argument is an integer of 32 or 64 bits.
 */
CUOUT_DETAIL_PURE int cuout_star_of(char type, cuout_u32 low, cuout_u32 high)
{
    if (type == CUOUT_DETAIL_TYPE_I32 || type == CUOUT_DETAIL_TYPE_U32)
        return (int)low;
    if (type != CUOUT_DETAIL_TYPE_I64 && type != CUOUT_DETAIL_TYPE_U64)
        return 0;
    if (high == ((int)low < 0 ? ~0u : 0u))
        return (int)low;
    return (int)high < 0 ? -0x7fffffff : 0x7fffffff;
}

CUOUT_DETAIL_END

#endif
