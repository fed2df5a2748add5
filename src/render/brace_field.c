/* Each value is written at the buffer's end with no padding, and then moved if its field is wider. */
#include "render/brace_field.h"

#include "render/field.h"
#include "render/shortest.h"
#include "util/escape.h"

#include <math.h>
#include <stdio.h>

enum { MAX_BINARY_BYTES = sizeof "-0b" + 128 };

/* Returns the columns that the character at the start of `text` takes, and moves past it. */
static size_t take_character(struct span *text)
{
    static const uint32_t wide[][2] = {{0x1100, 0x115f},   {0x2329, 0x232a},  {0x2e80, 0x303e},   {0x3040, 0xa4cf},
                                       {0xac00, 0xd7a3},   {0xf900, 0xfaff},  {0xfe10, 0xfe19},   {0xfe30, 0xfe6f},
                                       {0xff00, 0xff60},   {0xffe0, 0xffe6},  {0x1f300, 0x1f64f}, {0x1f900, 0x1f9ff},
                                       {0x20000, 0x2fffd}, {0x30000, 0x3fffd}};
    uint32_t code = 0;
    size_t length = *text->bytes & 0x80 ? cuo_decode_utf8(*text, &code) : 0, columns = 1;
    for (size_t i = 0; length && i < sizeof wide / sizeof *wide; i++)
        columns += code >= wide[i][0] && code <= wide[i][1];
    length += !length;
    *text = (struct span){text->bytes + length, text->size - length};
    return columns;
}

size_t cuo_columns_of(struct span text)
{
    size_t columns = 0;
    while (text.size)
        columns += take_character(&text);
    return columns;
}

/* Inserts `count` copies of `fill` at the offset `at`. */
static bool insert(struct buffer *to, size_t at, struct span fill, size_t count)
{
    size_t bytes = count * fill.size;
    if (!cuo_buffer_reserve(to, bytes))
        return false;
    memmove(to->bytes + at + bytes, to->bytes + at, to->size - at);
    for (size_t i = 0; i < bytes; i += fill.size)
        memcpy(to->bytes + at + i, fill.bytes, fill.size);
    to->size += bytes;
    return true;
}

/* Returns how many columns the text from `start` on is short of the field's width. */
static size_t gap_in(const struct buffer *to, size_t start, const cuout_brace *field)
{
    if (field->width <= 0)
        return 0;
    size_t columns = to->size > start ? cuo_columns_of((struct span){to->bytes + start, to->size - start}) : 0;
    return columns < (size_t)field->width ? (size_t)field->width - columns : 0;
}

bool cuo_brace_pad(struct buffer *to, size_t start, const cuout_brace *field, char align)
{
    size_t gap = gap_in(to, start, field);
    int side = field->align_flag ? field->align_flag : align;
    size_t before = side == '>' ? gap : side == '^' ? gap / 2 : 0;
    struct span fill = {field->fill_text, (size_t)field->fill_bytes};
    return !gap || (insert(to, start, fill, before) && insert(to, to->size, fill, gap - before));
}

static bool put_quoted(struct buffer *to, struct span text, char quote)
{
    bool fits = cuo_buffer_append(to, &quote, 1);
    for (size_t at = 0, length; fits && at < text.size; at += length + !length) {
        char copy[4], escape[sizeof "\\u{ffffffff}"]; /* read once: a kernel can change the text in its ring */
        size_t left = text.size - at < sizeof copy ? text.size - at : sizeof copy;
        uint32_t code = 0;
        length = cuo_decode_utf8((struct span){memcpy(copy, text.bytes + at, left), left}, &code);
        int size = 0;
        if (!length)
            size = snprintf(escape, sizeof escape, "\\x{%x}", (unsigned char)*copy);
        else if (*copy == quote || cuout_is_one_of(*copy, "\\\t\n\r"))
            size = snprintf(escape, sizeof escape, "\\%c",
                            *copy == '\t'   ? 't'
                            : *copy == '\n' ? 'n'
                            : *copy == '\r' ? 'r'
                                            : *copy);
        else if (cuo_is_control(code))
            size = snprintf(escape, sizeof escape, "\\u{%x}", (unsigned)code);
        fits = size ? cuo_buffer_append(to, escape, (size_t)size) : cuo_buffer_append(to, copy, length);
    }
    return fits && cuo_buffer_append(to, &quote, 1);
}

/* Returns the size of the longest start of `text` that takes at most `columns`. */
static size_t size_within(struct span text, size_t columns)
{
    size_t size = 0, used = 0;
    for (struct span rest = text; rest.size && (used += take_character(&rest)) <= columns;)
        size = text.size - rest.size;
    return size;
}

bool cuo_brace_text(struct buffer *to, const cuout_brace *field, struct span text, char quote)
{
    size_t start = to->size;
    if (field->precision >= 0)
        text.size = size_within(text, (size_t)field->precision);
    if (!(quote ? put_quoted(to, text, quote) : cuo_buffer_append(to, text.bytes, text.size)))
        return false;
    if (field->letter == '?' && field->precision >= 0) /* there the quotes and escapes count too */
        to->size = start + size_within((struct span){to->bytes + start, to->size - start}, (size_t)field->precision);
    return cuo_brace_pad(to, start, field, '<');
}

static char *put_sign(char *out, const cuout_brace *field, bool negative)
{
    *out = (char)(negative ? '-' : field->sign_flag);
    return out + (negative || (field->sign_flag && field->sign_flag != '-'));
}

/* Writes an integer or a pointer. Sets `*digits` to where zeros would go. */
static char *put_integer(char *out, const cuout_brace *field, char type, const void *value, char **digits)
{
    cuo_u128 magnitude = cuo_load_integer(type, value);
    bool negative = cuo_is_signed(type) && magnitude >> 127, is_pointer = type == CUOUT_DETAIL_TYPE_POINTER;
    int letter = is_pointer ? (field->letter == 'P' ? 'X' : 'x') : field->letter ? field->letter : 'd';
    magnitude = negative ? -magnitude : magnitude;
    out = put_sign(out, field, negative);
    if ((field->alternate || is_pointer) && letter != 'd' && (letter != 'o' || magnitude)) {
        out[0] = '0';
        out[1] = (char)letter;
        out += letter == 'o' ? 1 : 2;
    }
    *digits = out;
    if (letter == 'd' && magnitude <= UINT64_MAX)
        return cuo_put_unsigned(out, (uint64_t)magnitude);
    if (letter != 'b' && letter != 'B') {
        cuout_conversion c = {.width = CUOUT_NUMBER_NONE,
                              .precision = CUOUT_NUMBER_NONE,
                              .family = CUOUT_FAMILY_INTEGER,
                              .letter = (char)(letter == 'd' ? 'u' : letter)};
        return cuo_put_integer(out, &c, CUOUT_DETAIL_TYPE_U128, &magnitude);
    }
    int bits = 1;
    while (bits < 128 && magnitude >> bits)
        bits++;
    while (bits--)
        *out++ = (char)('0' + (int)(magnitude >> bits & 1));
    return out;
}

/* Returns the printf conversion that a field with a letter or a precision is defined by. */
static cuout_conversion conversion_of(const cuout_brace *field)
{
    return (cuout_conversion){.width = CUOUT_NUMBER_NONE,
                              .precision = field->precision,
                              .flags = field->alternate ? CUOUT_FLAG_ALT : 0,
                              .family = CUOUT_FAMILY_REAL,
                              .letter = (char)(field->letter ? field->letter : 'g')};
}

/* Writes a float. Sets `*digits` to where zeros would go, or to NULL for an infinity or a NaN, which get none. */
static char *put_real(char *out, const cuout_brace *field, char type, const void *value, char **digits)
{
    cuout_chunk kept; /* read once: a kernel can change the value in its ring */
    double real = cuo_load_double(type, memcpy(&kept, value, cuout_type_bytes(type)));
    char *start = put_sign(out, field, signbit(real)), *end;
    *digits = isfinite(real) ? start : NULL;
    if (!field->letter && field->precision < 0 && isfinite(real)) {
        end = cuo_put_shortest(start, type, real);
        if (!field->alternate || memchr(start, '.', (size_t)(end - start)))
            return end;
        char *point = memchr(start, 'e', (size_t)(end - start));
        point = point ? point : end;
        memmove(point + 1, point, (size_t)(end - point));
        *point = '.';
        return end + 1;
    }
    cuout_conversion c = conversion_of(field);
    end = cuo_put_real(start, &c, type, &kept);
    char *body = start + (end > start && *start == '-');
    body += end - body > 2 && (body[1] | 0x20) == 'x' ? 2 : 0; /* std::format has no 0x before a float */
    memmove(start, body, (size_t)(end - body));
    return start + (end - body);
}

bool cuo_brace_number(struct buffer *to, const cuout_brace *field, char type, const void *value)
{
    size_t start = to->size, bound = MAX_BINARY_BYTES;
    if (cuo_is_real(type)) {
        cuout_conversion c = conversion_of(field);
        bound += cuo_field_bound(&c, type);
    }
    if (!cuo_buffer_reserve(to, bound + 2 * (size_t)CUO_SLACK))
        return false;
    char *out = to->bytes + start, *digits = NULL;
    if (field->letter == 'c')
        *out++ = (char)cuo_load_integer(type, value);
    else
        out = (cuo_is_real(type) ? put_real : put_integer)(out, field, type, value, &digits);
    to->size = (size_t)(out - to->bytes);
    if (field->width <= 0)
        return true;
    if (field->zero_flag && !field->align_flag && digits)
        return insert(to, (size_t)(digits - to->bytes), (struct span){"0", 1}, gap_in(to, start, field));
    return cuo_brace_pad(to, start, field, '>');
}
