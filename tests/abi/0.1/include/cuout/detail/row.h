/* Holds a row against its format before it is sent: how much of each string may be read, and how wide it asks to be. */
#ifndef CUOUT_DETAIL_ROW_H
#define CUOUT_DETAIL_ROW_H

#include "conversion.h"

typedef struct cuout_row_cursor {
    const char *type;
    cuout_place place;
} cuout_row_cursor;

CUOUT_INLINE const void *cuout_string_address(const cuout_chunk *string)
{
    return (const void *)((cuout_u64)string->word[1] << 32 | string->word[0]);
}

/* The next value's first word, or NULL when the call has no more. */
CUOUT_INLINE cuout_u32 *cuout_take_value(cuout_row_cursor *cursor, cuout_chunk *row)
{
    if (!*cursor->type)
        return 0;
    cuout_u32 offset = cuout_next_place(&cursor->place, *cursor->type++);
    return &row[offset / CUOUT_CHUNK_BYTES].word[offset % CUOUT_CHUNK_BYTES / 4];
}

CUOUT_INLINE int cuout_take_star(cuout_row_cursor *cursor, cuout_chunk *row)
{
    char type = *cursor->type;
    const cuout_u32 *value = cuout_take_value(cursor, row);
    return value ? cuout_star_of(type, value[0], cuout_type_bytes(type) > 4 ? value[1] : 0) : 0;
}

/* A char pointer under %p need not point at a string, and one under %.4s need not end: neither is read further. */
CUOUT_INLINE int cuout_scan_row(const cuout_site *site, cuout_chunk *row, cuout_u32 strings)
{
    cuout_row_cursor cursor = {site->types, cuout_first_place(strings)};
    CUOUT_ROLLED
    for (cuout_u32 i = 0; i < cuout_leading_values(site->flags); i++)
        cuout_take_value(&cursor, row);
    cuout_u32 leading_strings = cursor.place.string / CUOUT_CHUNK_BYTES;
    const char *format = site->format;
    if (site->flags & CUOUT_SITE_RUN_FORMAT)
        format = (const char *)cuout_string_address(&row[leading_strings - 1]);
    if (!format)
        return CUOUT_ERR_INVALID;

    CUOUT_ROLLED
    for (cuout_u32 i = leading_strings; i < strings; i++)
        if (row[i].word[CUOUT_STRING_UNIT])
            row[i].word[CUOUT_STRING_LENGTH] = 0;
    cuout_conversion c = {0, 0, 0, 0, 0, 0, 0};
    while (cuout_next_conversion(&format, &c)) {
        int width = c.width == CUOUT_NUMBER_STAR ? cuout_take_star(&cursor, row) : c.width;
        int precision = c.precision == CUOUT_NUMBER_STAR ? cuout_take_star(&cursor, row) : c.precision;
        if (cuout_too_wide(c.family, width, precision))
            return CUOUT_ERR_LIMIT;
        int is_text = *cursor.type == CUOUT_TYPE_STRING && c.family == CUOUT_FAMILY_STRING;
        cuout_u32 *value = cuout_take_value(&cursor, row);
        if (is_text)
            value[CUOUT_STRING_LENGTH] = (cuout_u32)(precision < 0 ? CUOUT_STRING_WHOLE : precision);
    }
    return CUOUT_OK;
}

#endif
