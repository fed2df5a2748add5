/* Padding, strings, and the conversions of integers, characters and pointers. */
#include "render/field.h"

const uint64_t cuo_powers_of_ten[20] = {1u,
                                        10u,
                                        100u,
                                        1000u,
                                        10000u,
                                        100000u,
                                        1000000u,
                                        10000000u,
                                        100000000u,
                                        1000000000u,
                                        10000000000u,
                                        100000000000u,
                                        1000000000000u,
                                        10000000000000u,
                                        100000000000000u,
                                        1000000000000000u,
                                        10000000000000000u,
                                        100000000000000000u,
                                        1000000000000000000u,
                                        10000000000000000000u};

static size_t width_of(const cuout_conversion *c)
{
    return c->width < 0 ? 0 : (size_t)c->width;
}

static char *repeat(char *out, char c, size_t count)
{
    if (count)
        memset(out, c, count);
    return out + count;
}

static char *copy(char *out, struct span text)
{
    if (text.size)
        memcpy(out, text.bytes, text.size);
    return out + text.size;
}

char *cuo_put_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body, bool fill)
{
    size_t size = prefix.size + zeros + body.size, gap = width_of(c) > size ? width_of(c) - size : 0;
    bool left = c->flags & CUOUT_FLAG_LEFT;
    out = repeat(out, ' ', left || fill ? 0 : gap);
    out = copy(out, prefix);
    out = repeat(out, '0', zeros + (fill && !left ? gap : 0));
    out = copy(out, body);
    return repeat(out, ' ', left ? gap : 0);
}

/* Copies of a fixed size need no call, and no branch on a length that differs from one value to the next. */
char *cuo_put_short_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body,
                          bool fill)
{
    size_t size = prefix.size + zeros + body.size, width = width_of(c), gap = (width > size ? width : size) - size;
    if (size + gap > CUO_SLACK)
        return cuo_put_field(out, c, prefix, zeros, body, fill);
    bool left = c->flags & CUOUT_FLAG_LEFT;
    memset(out, ' ', CUO_SLACK);
    out += left || fill ? 0 : gap;
    memcpy(out, prefix.bytes, 4);
    memset(out += prefix.size, '0', CUO_SLACK);
    out += zeros + (fill && !left ? gap : 0);
    memcpy(out, body.bytes, CUO_SLACK);
    memset(out += body.size, ' ', CUO_SLACK);
    return out + (left ? gap : 0);
}

static char *put_text(char *out, const cuout_conversion *c, struct span text)
{
    return cuo_put_field(out, c, (struct span){0}, 0, text, false);
}

char *cuo_put_string(char *out, const cuout_conversion *c, struct span string)
{
    bool cut = c->precision >= 0;
    if (!string.bytes)
        string = (struct span){"(null)", cut && c->precision < 6 ? 0 : 6};
    if (cut && string.size > (size_t)c->precision)
        string.size = (size_t)c->precision;
    return put_text(out, c, string);
}

static cuo_u128 extend(cuo_u128 bits, unsigned width, bool is_signed)
{
    unsigned spare = 128 - width;
    return is_signed ? (cuo_u128)((__int128_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static unsigned bits_of_type(char type)
{
    return cuo_is_address(type) ? 64 : cuout_type_bytes(type) * 8;
}

cuo_u128 cuo_load_integer(char type, const void *value)
{
    uint32_t narrow;
    uint64_t wide;
    cuo_u128 widest;
    switch (bits_of_type(type)) {
    case 32:
        memcpy(&narrow, value, sizeof narrow);
        return extend(narrow, 32, cuo_is_signed(type));
    case 64:
        memcpy(&wide, value, sizeof wide);
        return extend(wide, 64, cuo_is_signed(type));
    default:
        memcpy(&widest, value, sizeof widest);
        return widest;
    }
}

/* Where a long has 32 bits, one with 64 is from a capture file that Linux wrote. */
static unsigned bits_of_length(char length, unsigned given)
{
    bool narrow = !length || (length == 'l' && sizeof(long) == 4 && given == 32);
    return length == 'H' ? 8 : length == 'h' ? 16 : narrow ? 32 : 64;
}

/* Zero has no digits here: the precision supplies its 0. */
static struct span spell(char digits[CUO_MAX_BINARY_DIGITS + CUO_SLACK], cuo_u128 value, char letter)
{
    char *end = digits + CUO_MAX_BINARY_DIGITS, *start = end;
    unsigned step = letter == 'o' ? 3 : letter == 'b' || letter == 'B' ? 1 : 4; /* bits in a digit, unless decimal */
    if (letter == 'd' || letter == 'i' || letter == 'u') {
        if (value && value <= UINT64_MAX)
            return (struct span){digits, (size_t)(cuo_put_unsigned(digits, (uint64_t)value) - digits)};
        for (; value; value /= 10)
            *--start = (char)('0' + (int)(value % 10));
    } else if (step == 4 && value && value <= UINT64_MAX) {
        cuo_put_hexadecimal(digits, (uint64_t)value, letter == 'X');
        size_t zeros = (size_t)__builtin_clzll((uint64_t)value) / 4;
        return (struct span){digits + zeros, 16 - zeros};
    } else {
        const char *figures = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        for (; value; value >>= step)
            *--start = figures[(unsigned)value & ((1u << step) - 1)];
    }
    return (struct span){start, (size_t)(end - start)};
}

static char *put_number(char *out, const cuout_conversion *c, cuo_u128 magnitude, bool negative)
{
    char digits[CUO_MAX_BINARY_DIGITS + CUO_SLACK], prefix[8];
    struct span body = spell(digits, magnitude, c->letter);
    size_t least = c->precision < 0 ? 1 : (size_t)c->precision, zeros = least > body.size ? least - body.size : 0;
    bool pointer = c->letter == 'p', alternative = c->flags & CUOUT_FLAG_ALT;
    struct span sign = cuo_sign(c, negative);
    *prefix = *sign.bytes;
    char *end = prefix + (c->letter == 'd' || c->letter == 'i' || pointer ? sign.size : 0);
    if (pointer || (alternative && magnitude && ((c->letter | 0x20) == 'x' || (c->letter | 0x20) == 'b'))) {
        *end++ = '0';
        *end++ = (char)(pointer ? 'x' : c->letter);
    }
    if (alternative && c->letter == 'o' && !zeros)
        zeros = 1;
    return cuo_put_short_field(out, c, (struct span){prefix, (size_t)(end - prefix)}, zeros, body,
                               c->flags & CUOUT_FLAG_ZERO && c->precision < 0);
}

char *cuo_put_integer(char *out, const cuout_conversion *c, char type, const void *value)
{
    cuo_u128 bits = cuo_load_integer(type, value);
    if (c->family == CUOUT_FAMILY_CHARACTER) {
        char character = (char)(c->length == 'l' && bits >= 0x80 ? '?' : bits);
        return put_text(out, c, (struct span){&character, 1});
    }
    if (c->family == CUOUT_FAMILY_POINTER)
        return (uint64_t)bits ? put_number(out, c, (uint64_t)bits, false) : put_text(out, c, (struct span){"(nil)", 5});

    /* A value no wider than its conversion takes is cut and signed as C does. A wider one prints whole. */
    unsigned given = bits_of_type(type), asked = bits_of_length(c->length, given);
    bool wider = given > 32 && given > asked;
    bool is_signed = (c->letter == 'd' || c->letter == 'i') && (!wider || cuo_is_signed(type));
    bits = extend(bits, wider ? given : asked, is_signed);
    bool negative = is_signed && bits >> 127;
    return put_number(out, c, negative ? -bits : bits, negative);
}
