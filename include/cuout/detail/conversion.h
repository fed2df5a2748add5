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
    CUOUT_FAMILY_MIXED,        /* of its value and its stars, some have a position and some do not */
    CUOUT_FAMILY_BAD_POSITION, /* a position is zero, or past CUOUT_MAX_ARGUMENTS */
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
    /* The numbers, from 1, of the arguments that %3$*1$.*2$f names. Each is zero if the conversion gives none. */
    unsigned char position, width_position, precision_position;
} cuout_conversion;

/* clang-format off */
#define CUOUT_DETAIL_NO_CONVERSION {0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
/* clang-format on */

/* How a format names its arguments. Its first conversion that takes an argument decides. */
enum cuout_order { CUOUT_ORDER_UNKNOWN, CUOUT_ORDER_IN_TURN, CUOUT_ORDER_BY_POSITION };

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
    if (letter == 'd' || letter == 'i' || letter == 'u' || letter == 'o' || small == 'x' || small == 'b')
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

/*
 * Reads a position such as 2$, and moves *at past it. Returns the position, CUOUT_MAX_ARGUMENTS + 1 for one that is out
 * of range, or zero if there is none.
 */
CUOUT_DETAIL_PURE unsigned char cuout_read_position(const char **at)
{
    const char *end = *at;
    int number = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        if (number <= CUOUT_MAX_ARGUMENTS)
            number = number * 10 + (*end - '0');
    if (end == *at || *end != '$')
        return 0;
    *at = end + 1;
    return (unsigned char)(number && number <= CUOUT_MAX_ARGUMENTS ? number : CUOUT_MAX_ARGUMENTS + 1);
}

/* Returns the family of a conversion that takes an argument, allowing for what is wrong with its positions. */
CUOUT_DETAIL_PURE int cuout_check_positions(const cuout_conversion *c)
{
    if (c->position > CUOUT_MAX_ARGUMENTS || c->width_position > CUOUT_MAX_ARGUMENTS ||
        c->precision_position > CUOUT_MAX_ARGUMENTS)
        return CUOUT_FAMILY_BAD_POSITION;
    if ((c->width == CUOUT_NUMBER_STAR && !c->width_position != !c->position) ||
        (c->precision == CUOUT_NUMBER_STAR && !c->precision_position != !c->position))
        return CUOUT_FAMILY_MIXED;
    return c->family;
}

/* Returns the conversion whose percent sign is just before `at`. */
CUOUT_DETAIL_PURE cuout_conversion cuout_read_conversion(const char *at)
{
    cuout_conversion c = {at, 0, CUOUT_NUMBER_NONE, 0, 0, 0, 0, 0, 0, 0};
    /* A space does nothing to %b, so "50% busy" is a stray percent sign, and must not take an argument. */
    int is_word = at[0] == ' ' && (at[1] | 0x20) == 'b' && at[2] >= 'a' && at[2] <= 'z';
    c.position = cuout_read_position(&at);
    for (; cuout_flag_of(*at) || *at == '\''; at++) /* POSIX's ' groups nothing in the C locale */
        c.flags |= cuout_flag_of(*at);
    c.width = cuout_read_number(&at, CUOUT_NUMBER_NONE);
    if (c.width == CUOUT_NUMBER_STAR)
        c.width_position = cuout_read_position(&at);
    if (*at == '.') {
        at++;
        c.precision = cuout_read_number(&at, 0);
        if (c.precision == CUOUT_NUMBER_STAR)
            c.precision_position = cuout_read_position(&at);
    }
    if (*at == 'h' || *at == 'l' || *at == 'j' || *at == 'z' || *at == 't' || *at == 'L') {
        c.length = *at++;
        if (*at == c.length && (*at == 'h' || *at == 'l'))
            c.length = *at++ == 'h' ? 'H' : 'q';
    }
    c.letter = *at;
    c.family = is_word ? (int)CUOUT_FAMILY_UNKNOWN : cuout_family_of(*at);
    if (c.family >= CUOUT_FAMILY_INTEGER)
        c.family = cuout_check_positions(&c);
    c.end = *at ? at + 1 : at;
    return c;
}

CUOUT_DETAIL_PURE int cuout_takes_argument(const cuout_conversion *c)
{
    return c->family >= CUOUT_FAMILY_INTEGER;
}

/* Returns the cuout_order of a conversion. One that differs from its format's takes no argument, and is an error. */
CUOUT_DETAIL_PURE int cuout_order_of(const cuout_conversion *c)
{
    return c->position ? CUOUT_ORDER_BY_POSITION : CUOUT_ORDER_IN_TURN;
}

/* Returns a bit for a position from 1 to CUOUT_MAX_ARGUMENTS, or none for zero. */
CUOUT_DETAIL_PURE cuout_u64 cuout_position_bit(unsigned position)
{
    return position ? 1ull << (position - 1) : 0;
}

/* Returns a bit for each position that a conversion names. */
CUOUT_DETAIL_PURE cuout_u64 cuout_positions_of(const cuout_conversion *c)
{
    return cuout_position_bit(c->position) | cuout_position_bit(c->width_position) |
           cuout_position_bit(c->precision_position);
}

/* Returns those of the positions `used` that come before the first that is left out. Only they can be found. */
CUOUT_DETAIL_PURE cuout_u64 cuout_before_gap(cuout_u64 used)
{
    return used & ~(used + 1);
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
