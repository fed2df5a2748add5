/*
 * Reads a format as fields, in the order of its arguments. This file has the same prerequisites as
 * cuout/detail/producer.h.
 *
 * A format with positions has one field for each argument, which sums up every conversion that names the argument. The
 * hook has no room for a table of them, so it reads the whole format again for each. cuo_find_types gives the host the
 * same types.
 */
#ifndef CUO_BUILTIN_DEVICE_FIELDS_H
#define CUO_BUILTIN_DEVICE_FIELDS_H

#include <cuout/detail/builtin.h>
#include <cuout/detail/producer.h>

/* A field is one conversion as a word: these flags, the value's type letter, and a number. It is never zero. */
enum hook_field_bits {
    HOOK_FIELD_TYPE = 0xff,
    HOOK_FIELD_WIDTH_STAR = 1 << 8,
    HOOK_FIELD_PRECISION_STAR = 1 << 9,
    HOOK_FIELD_STARS = HOOK_FIELD_WIDTH_STAR | HOOK_FIELD_PRECISION_STAR,
    HOOK_FIELD_WIDE_STRING = 1 << 10,
    HOOK_FIELD_TOO_WIDE = 1 << 11, /* the number is the width, and not the precision */
    HOOK_FIELD_END = 1 << 12,      /* the format has no more conversions, and this field has no type */
    HOOK_FIELD_LAST = 1 << 13,     /* of a plan's fields */
    HOOK_FIELD_OFFSET_SHIFT = 16,  /* in a plan, 16 bits: where the field's arguments start, or padding before them */
    HOOK_FIELD_NUMBER_SHIFT = 32
};

/* A place among a format's fields. It is volatile to save registers, as a call's state is. */
typedef volatile struct hook_reader_state {
    const char *next;        /* in the format; with positions, always its start */
    cuout_u64 wide;          /* with positions: a bit for each that takes 8 bytes */
    unsigned char position;  /* of the next field, or zero if the format has no positions */
    unsigned char count;     /* of the positions that come before any gap */
    unsigned char has_stars; /* that have positions */
} hook_reader;

CUOUT_DETAIL_INLINE int hook_field_number(cuout_u64 field)
{
    return (int)(cuout_u32)(field >> HOOK_FIELD_NUMBER_SHIFT);
}

CUOUT_DETAIL_INLINE cuout_u64 hook_field_of(cuout_u32 bits, int number)
{
    return (cuout_u64)(cuout_u32)number << HOOK_FIELD_NUMBER_SHIFT | bits;
}

/* Returns true if an argument of `type` takes 8 bytes in vprintf's buffer. Any other takes 4. */
CUOUT_DETAIL_INLINE int hook_is_wide(char type)
{
    return type != CUOUT_DETAIL_TYPE_I32 && type != CUOUT_DETAIL_TYPE_U32;
}

/* Starts to read a format. If it has positions, finds how many arguments there are, and the size of each. */
CUOUT_DETAIL_INLINE void hook_begin_reading(hook_reader *reader, const char *format)
{
    cuout_u64 used = 0;
    reader->next = format;
    reader->wide = 0;
    reader->has_stars = 0;
    CUOUT_DETAIL_ROLLED
    for (cuout_conversion c = CUOUT_DETAIL_NO_CONVERSION; cuout_next_conversion(&format, &c) && (used || c.position);) {
        cuout_u64 stars = cuout_position_bit(c.width_position) | cuout_position_bit(c.precision_position);
        if (stars)
            reader->has_stars = 1;
        if (hook_is_wide(cuout_builtin_type(&c)))
            reader->wide = reader->wide | (cuout_position_bit(c.position) & ~(used | stars));
        used |= stars | cuout_position_bit(c.position);
    }
    reader->position = used != 0;
    used = cuout_before_gap(used);
    reader->count = (unsigned char)(cuout_lanes_count((cuout_u32)used) + cuout_lanes_count((cuout_u32)(used >> 32)));
}

/* Returns the width or precision that is the argument at `position`, or zero if that cannot be found. */
CUOUT_DETAIL_INLINE int hook_star_at(hook_reader *reader, const char *arguments, cuout_u32 position)
{
    if (!arguments || position > reader->count)
        return 0;
    cuout_u32 end = 0, size = 4;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < position; i++) {
        size = reader->wide >> i & 1 ? 8 : 4;
        end = ((end + size - 1) & ~(size - 1)) + size;
    }
    const cuout_u32 *words = (const cuout_u32 *)(const void *)(arguments + end - size);
    return size == 8 ? cuout_star_of(CUOUT_DETAIL_TYPE_I64, words[0], words[1]) : (int)words[0];
}

/*
 * Adds a conversion with a position to `field`, which is that of the reader's position so far, and returns the result.
 * A string's number is the largest precision of any %s that prints it. A conversion that is too wide replaces the field
 * with one that refuses the call.
 */
CUOUT_DETAIL_INLINE cuout_u64 hook_add_use(hook_reader *reader, const char *arguments, cuout_u64 field,
                                           const cuout_conversion *c)
{
    cuout_u32 position = reader->position;
    if (!field && (c->width_position == position || c->precision_position == position))
        field = CUOUT_DETAIL_TYPE_I32;
    if (c->position != position)
        return field;
    int width = c->width_position ? hook_star_at(reader, arguments, c->width_position) : c->width;
    int precision = c->precision_position ? hook_star_at(reader, arguments, c->precision_position) : c->precision;
    if (cuout_too_wide(CUOUT_FAMILY_STRING, width, 0))
        return hook_field_of(CUOUT_DETAIL_TYPE_I32 | HOOK_FIELD_TOO_WIDE, width);
    if (cuout_too_wide(c->family, 0, precision))
        return hook_field_of(CUOUT_DETAIL_TYPE_I32, precision);
    if (cuout_decides_type(c->family, (char)(field & HOOK_FIELD_TYPE)))
        field = (cuout_u32)(cuout_builtin_type(c) | (c->length == 'l' ? HOOK_FIELD_WIDE_STRING : 0));
    int bound = precision < 0 ? CUOUT_NUMBER_NONE : precision;
    if (c->family == CUOUT_FAMILY_STRING && (field & HOOK_FIELD_TYPE) == CUOUT_DETAIL_TYPE_STRING &&
        (cuout_u32)bound > (cuout_u32)hook_field_number(field))
        return hook_field_of((cuout_u32)field, bound);
    return field;
}

/* Returns the next field. `arguments` is for the stars that have positions, and can be NULL. */
CUOUT_DETAIL_INLINE cuout_u64 hook_read_field(hook_reader *reader, const char *arguments)
{
    const char *format = reader->next;
    cuout_u64 field = 0;
    if (reader->position > reader->count)
        return HOOK_FIELD_END;
    CUOUT_DETAIL_ROLLED
    for (cuout_conversion c = CUOUT_DETAIL_NO_CONVERSION; cuout_next_conversion(&format, &c);) {
        if (!c.position != !reader->position)
            continue;
        if (!c.position) {
            int too_wide = c.width > CUOUT_MAX_WIDTH;
            reader->next = format;
            return hook_field_of(
                (cuout_u32)(cuout_builtin_type(&c) | (c.width == CUOUT_NUMBER_STAR ? HOOK_FIELD_WIDTH_STAR : 0) |
                            (c.precision == CUOUT_NUMBER_STAR ? HOOK_FIELD_PRECISION_STAR : 0) |
                            (c.length == 'l' ? HOOK_FIELD_WIDE_STRING : 0) | (too_wide ? HOOK_FIELD_TOO_WIDE : 0)),
                too_wide ? c.width : c.precision);
        }
        field = hook_add_use(reader, arguments, field, &c);
        if ((field & HOOK_FIELD_TYPE) == CUOUT_DETAIL_TYPE_I32 && hook_field_number(field))
            break; /* the field refuses the call */
    }
    if (!field) /* with positions, only if another thread has changed the format */
        return HOOK_FIELD_END;
    reader->position = (unsigned char)(reader->position + 1);
    return field;
}

#endif
