/* JSON, as RFC 8259 has it: for strings, and for a call's arguments. */
#include "render/json.h"

#include "os/os.h"
#include "render/field.h"
#include "util/escape.h"

#include <float.h>
#include <math.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static char *put_escape(char *out, uint32_t c)
{
    *out++ = '\\';
    if (c == '"' || c == '\\' || c == '\n' || c == '\t' || c == '\r') {
        *out = (char)(c == '\n' ? 'n' : c == '\t' ? 't' : c == '\r' ? 'r' : c);
        return out + 1;
    }
    return out + snprintf(out, sizeof "ufffd", "u%04x", (uint16_t)c);
}

/*
 * Returns how many of eight bytes, from the lowest, are ASCII that needs no escape. A subtraction sets the top bit of a
 * byte that is less, and adding one sets that of DEL. A borrow or a carry spoils only the bytes after such a byte.
 */
static size_t count_plain(uint64_t bytes)
{
    const uint64_t ones = 0x0101010101010101u;
    uint64_t others = (bytes | (bytes + ones) | (bytes - ones * ' ') | ((bytes ^ ones * '"') - ones) |
                       ((bytes ^ ones * '\\') - ones)) &
                      ones << 7;
    return others ? (size_t)__builtin_ctzll(others) / 8 : 8;
}

/* Returns the next eight bytes of a text, with zeros for those past its end. */
static uint64_t next_eight(struct span text, size_t left)
{
    uint64_t eight = 0;
    if (text.size < 8) {
        for (size_t i = 0; i < left; i++)
            eight |= (uint64_t)(unsigned char)text.bytes[text.size - left + i] << 8 * i;
        return eight;
    }
    memcpy(&eight, text.bytes + text.size - (left < 8 ? 8 : left), 8);
    return left < 8 ? eight >> 8 * (8 - left) : eight;
}

bool cuo_json_string(struct buffer *to, struct span text)
{
    if (!text.bytes)
        return cuo_buffer_append_text(to, "null");
    if (!cuo_buffer_reserve(to, 6 * text.size + 3 + sizeof(uint64_t)))
        return false;
    char *out = to->bytes + to->size;
    *out++ = '"';
    for (const unsigned char *at = (const void *)text.bytes, *end = at + text.size; at < end;) {
        uint64_t eight = next_eight(text, (size_t)(end - at));
        size_t plain = count_plain(eight);
        memcpy(out, &eight, sizeof eight);
        if (plain == sizeof eight) { /* a branch, so that the next load need not wait for this count */
            out += sizeof eight;
            at += sizeof eight;
            continue;
        }
        out += plain;
        if ((at += plain) == end)
            break;
        uint32_t code = *at; /* read once: an argument is still in its ring, where a kernel can change it */
        char copy[4] = {(char)code};
        size_t length = 1, left = end - at < 4 ? (size_t)(end - at) : 4;
        if (code >= 0x80) {
            memcpy(copy + 1, at + 1, left - 1);
            length = cuo_decode_utf8((struct span){copy, left}, &code);
        }
        memcpy(out, copy, sizeof copy);
        bool is_kept = length && !cuo_is_control(code) && code != '"' && code != '\\';
        out = is_kept ? out + length : put_escape(out, length ? code : REPLACEMENT_CHARACTER);
        at += length ? length : 1;
    }
    *out++ = '"';
    to->size = (size_t)(out - to->bytes);
    return true;
}

bool cuo_json_number(struct buffer *to, const char *before, uint64_t number)
{
    if (!cuo_buffer_append_text(to, before) || !cuo_buffer_reserve(to, 20 + CUO_SLACK))
        return false;
    to->size = (size_t)(cuo_put_unsigned(to->bytes + to->size, number) - to->bytes);
    return true;
}

bool cuo_put_hex(struct buffer *to, struct span bytes)
{
    if (!cuo_buffer_reserve(to, 2 * bytes.size))
        return false;
    for (size_t i = 0; i < 2 * bytes.size; i++)
        to->bytes[to->size + i] = "0123456789abcdef"[(unsigned char)bytes.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    to->size += 2 * bytes.size;
    return true;
}

/* Compares bits, since in a program that is linked with -ffast-math all subnormals are equal. */
static bool reads_back(const char *number, double value, bool is_float)
{
    double read = cuo_read_in_c_locale(number, is_float);
    uint64_t read_bits, bits;
    memcpy(&read_bits, &read, sizeof read);
    memcpy(&bits, &value, sizeof value);
    return read_bits == bits;
}

/* Writes the fewest digits that read back as the same value, with a point so that they are not read as an integer. */
static char *put_real(char *out, double value, bool is_float)
{
    cuout_conversion c = cuout_read_conversion("g");
    char *end;
    for (c.precision = is_float ? FLT_DIG : DBL_DIG;; c.precision++) {
        bool always = c.precision == (is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG);
        enum answer suffice = always ? CUO_YES : cuo_digits_suffice(value, c.precision, is_float);
        if (suffice == CUO_NO)
            continue;
        *(end = cuo_put_real(out, &c, CUOUT_DETAIL_TYPE_F64, &value)) = 0;
        if (suffice == CUO_YES || reads_back(out, value, is_float))
            break;
    }
    const char *after_whole = out + (*out == '-');
    while (*after_whole >= '0' && *after_whole <= '9')
        after_whole++;
    return after_whole == end ? (char *)memcpy(end, ".0", sizeof ".0") + 2 : end;
}

bool cuo_json_scalar(struct buffer *to, char type, const void *value)
{
    if (!cuo_buffer_reserve(to, DBL_MAX_10_EXP + 100 + CUO_SLACK)) /* see cuo_field_bound */
        return false;
    char *out = to->bytes + to->size;
    if (cuo_is_integer(type) && cuout_type_bytes(type) <= sizeof(uint64_t)) {
        uint64_t bits = (uint64_t)cuo_load_integer(type, value);
        out = cuo_is_signed(type) ? cuo_put_signed(out, (int64_t)bits) : cuo_put_unsigned(out, bits);
    } else if (cuo_is_integer(type)) {
        cuout_conversion c = cuout_read_conversion(cuo_is_signed(type) ? "d" : "u");
        out = cuo_put_integer(out, &c, type, value);
    } else if (cuo_is_address(type)) {
        unsigned long long address = (unsigned long long)cuo_load_integer(type, value);
        out += address ? snprintf(out, 32, "\"0x%llx\"", address) : snprintf(out, 32, "null");
    } else {
        double real = cuo_load_double(type, value);
        if (!isfinite(real))
            return cuo_buffer_append_text(to, isnan(real) ? "\"nan\"" : real < 0 ? "\"-inf\"" : "\"inf\"");
        out = put_real(out, real, cuout_type_bytes(type) == sizeof(float));
    }
    to->size = (size_t)(out - to->bytes);
    return true;
}

bool cuo_json_array(struct buffer *to, char type, struct span bytes)
{
    if (!bytes.bytes)
        return cuo_buffer_append_text(to, "null");
    bool fits = cuo_buffer_append_text(to, "[");
    for (size_t i = 0, count = cuo_element_count(type, bytes); fits && i < count; i++) {
        cuout_chunk element = cuo_load_element(type, bytes, i);
        fits = cuo_buffer_append(to, ",", i > 0) && cuo_json_scalar(to, cuo_element_type(type), &element);
    }
    return fits && cuo_buffer_append_text(to, "]");
}
