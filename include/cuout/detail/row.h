/*
 * Checks a row against its format before it is sent: how much of each string may be read, and how wide each field is.
 * producer.h says what the including file must supply.
 */
#ifndef CUOUT_DETAIL_ROW_H
#define CUOUT_DETAIL_ROW_H

#include "conversion.h"
#include "site_layout.h"

CUOUT_DETAIL_BEGIN

CUOUT_DETAIL_INLINE const char *cuout_string_address(const cuout_chunk *string)
{
    return (const char *)((cuout_u64)string->word[1] << 32 | string->word[0]);
}

/* Notes the cause for a conversion that is cuout_too_wide. */
CUOUT_DETAIL_INLINE void cuout_note_too_wide(cuout_chunk *row, int width, int precision)
{
    int is_width = cuout_too_wide(CUOUT_FAMILY_STRING, width, 0);
    cuout_note_cause(row, is_width ? CUOUT_CAUSE_WIDTH : CUOUT_CAUSE_PRECISION, is_width ? width : precision);
}

/* The arguments that one conversion can take, in order. */
enum { CUOUT_TAKES_WIDTH, CUOUT_TAKES_PRECISION, CUOUT_TAKES_VALUE };

/* The state of cuout_scan_row. producer.h says why it is volatile. */
typedef volatile struct cuout_scan_state {
    cuout_chunk *row;
    const char *format;
    const char *type;              /* the type letter of the next value */
    cuout_u32 string_at, value_at; /* the next value's cuout_place */
    int number[CUOUT_TAKES_VALUE]; /* the width and precision of the conversion that has just been read */
    int family, numbering;
    cuout_u32 positions; /* of the conversion's width, precision and value, in a byte each from the lowest */
    cuout_u32 taken;     /* how many values lie before the next */
    const char *first_type;
    cuout_u32 first_string_at, first_value_at;
} cuout_scan;

/* Makes the format's first argument the next value. */
CUOUT_DETAIL_INLINE void cuout_rewind_scan(cuout_scan *scan)
{
    scan->type = scan->first_type;
    scan->string_at = scan->first_string_at;
    scan->value_at = scan->first_value_at;
    scan->taken = 0;
}

/*
 * Consumes the value at its position, or else the row's next, as the conversion's width, precision or value, as `takes`
 * says. A string's bound is the largest precision of any %s that prints it. If the row has no such value, a width or
 * precision is zero.
 */
CUOUT_DETAIL_INLINE void cuout_take_value(cuout_scan *scan, int takes)
{
    char type;
    cuout_u32 offset;
    if (takes != CUOUT_TAKES_VALUE)
        scan->number[takes] = 0;
    if (scan->positions)
        cuout_rewind_scan(scan);
    CUOUT_DETAIL_ROLLED
    do {
        const char *types = scan->type;
        if (!(type = *types))
            return;
        scan->type = types + 1;
        scan->taken = scan->taken + 1;
        cuout_place place = {scan->string_at, scan->value_at};
        offset = cuout_next_place(&place, type);
        scan->string_at = place.string;
        scan->value_at = place.value;
    } while (scan->taken < (scan->positions >> 8 * takes & 0xff));
    cuout_u32 *value = (cuout_u32 *)(void *)((char *)scan->row + offset);
    int precision = scan->number[CUOUT_TAKES_PRECISION];
    cuout_u32 bound = (cuout_u32)(precision < 0 ? CUOUT_STRING_WHOLE : precision);
    if (takes != CUOUT_TAKES_VALUE)
        scan->number[takes] = cuout_star_of(type, value[0], cuout_type_bytes(type) > 4 ? value[1] : 0);
    else if (type == CUOUT_DETAIL_TYPE_STRING && scan->family == CUOUT_FAMILY_STRING &&
             bound > value[CUOUT_STRING_LENGTH])
        value[CUOUT_STRING_LENGTH] = bound;
}

/*
 * Sets how much of each string in `row` may be read: a char pointer under %p need not point at a string, and one under
 * %.4s need not end. Returns CUOUT_OK, CUOUT_ERR_INVALID if the format is NULL, or CUOUT_ERR_LIMIT if a field is too
 * wide. A refusal leaves its cause in the row.
 */
CUOUT_DETAIL_INLINE int cuout_scan_row(const cuout_detail_site *site, cuout_chunk *row, cuout_u32 strings)
{
    cuout_scan scan;
    cuout_u32 flags = site->flags, has_place = flags & CUOUT_DETAIL_SITE_LOCATED ? 1 : 0;
    cuout_u32 leading_strings = cuout_leading_values(flags) - has_place; /* the leading values, except the line */
    scan.row = row;
    scan.first_type = site->types + cuout_leading_values(flags);
    scan.first_string_at = leading_strings * CUOUT_CHUNK_BYTES;
    scan.first_value_at = strings * CUOUT_CHUNK_BYTES + has_place * cuout_type_bytes(CUOUT_DETAIL_TYPE_I32);
    cuout_rewind_scan(&scan);
    scan.numbering = CUOUT_ORDER_UNKNOWN;
    scan.format = flags & CUOUT_DETAIL_SITE_RUN_FORMAT ? cuout_string_address(&row[leading_strings - 1]) : site->format;
    if (!scan.format) {
        cuout_note_cause(row, CUOUT_CAUSE_NULL_FORMAT, 0);
        return CUOUT_ERR_INVALID;
    }

    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = leading_strings; i < strings; i++)
        if (row[i].word[CUOUT_STRING_UNIT])
            row[i].word[CUOUT_STRING_LENGTH] = 0;
    CUOUT_DETAIL_ROLLED
    for (;;) {
        cuout_conversion c = CUOUT_DETAIL_NO_CONVERSION;
        const char *format = scan.format;
        if (!cuout_next_conversion(&format, &c))
            return CUOUT_OK;
        scan.format = format;
        if (scan.numbering && scan.numbering != cuout_order_of(&c))
            continue;
        scan.numbering = cuout_order_of(&c);
        scan.positions = (cuout_u32)(c.width_position | c.precision_position << 8 | c.position << 16);
        scan.number[CUOUT_TAKES_WIDTH] = c.width;
        scan.number[CUOUT_TAKES_PRECISION] = c.precision;
        scan.family = c.family;
        CUOUT_DETAIL_ROLLED
        for (int takes = CUOUT_TAKES_WIDTH; takes <= CUOUT_TAKES_VALUE; takes++)
            if (takes == CUOUT_TAKES_VALUE || scan.number[takes] == CUOUT_NUMBER_STAR)
                cuout_take_value(&scan, takes);
        if (cuout_too_wide(scan.family, scan.number[CUOUT_TAKES_WIDTH], scan.number[CUOUT_TAKES_PRECISION])) {
            cuout_note_too_wide(scan.row, scan.number[CUOUT_TAKES_WIDTH], scan.number[CUOUT_TAKES_PRECISION]);
            return CUOUT_ERR_LIMIT;
        }
    }
}

CUOUT_DETAIL_END

#endif
