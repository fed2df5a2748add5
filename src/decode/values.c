/* Copies messages' values out of their frame, and names their types. */
#include "decode/values.h"

#include "decode/row.h"

/* Appends the strings of the row that has been copied to `start`. One that a kernel has overwritten becomes empty. */
static bool keep_strings(struct row *row, size_t start, struct buffer *to)
{
    for (uint8_t i = 0; i < row->group->site->layout.strings; i++) {
        struct span string;
        if (!cuo_string_in(row, (struct column){CUOUT_DETAIL_TYPE_STRING, i, 0}, &string))
            string = (struct span){0};
        size_t padded = (string.size / CUOUT_CHUNK_BYTES + 1) * CUOUT_CHUNK_BYTES;
        if (!cuo_buffer_reserve(to, padded))
            return false;
        cuout_chunk *chunk = (cuout_chunk *)(void *)(to->bytes + start) + i;
        chunk->word[CUOUT_STRING_LENGTH] = (uint32_t)string.size;
        chunk->word[CUOUT_STRING_START] = (uint32_t)((to->size - start) / CUOUT_CHUNK_BYTES);
        memset(to->bytes + to->size + padded - CUOUT_CHUNK_BYTES, 0, CUOUT_CHUNK_BYTES);
        if (string.size)
            memcpy(to->bytes + to->size, string.bytes, string.size);
        to->size += padded;
    }
    return true;
}

bool cuo_keep_values(const struct message_group *group, struct buffer *to)
{
    const cuout_layout layout = group->site->layout;
    size_t row_bytes = (size_t)layout.chunks * CUOUT_CHUNK_BYTES;
    struct row row = cuo_first_row(group, 1);
    if (layout.chunks <= 1 && !layout.strings && !group->skipped) /* such rows are end to end already */
        return cuo_buffer_append(to, row.first_chunk, group->count * row_bytes);
    for (uint32_t lanes = group->lanes, left = group->count; left; lanes &= lanes - 1, cuo_next_row(&row)) {
        if (group->skipped & lanes & -lanes)
            continue;
        if (!cuo_buffer_reserve(to, row_bytes))
            return false;
        char *copy = to->bytes + to->size;
        for (size_t i = 0; i < layout.chunks; i++)
            memcpy(copy + i * CUOUT_CHUNK_BYTES, row.first_chunk + i * row.stride, CUOUT_CHUNK_BYTES);
        to->size += row_bytes;
        if (layout.strings && !keep_strings(&row, to->size - row_bytes, to))
            return false;
        left--;
    }
    return true;
}

bool cuo_find_texts(const struct site *site, const char *format, __uint128_t *texts)
{
    *texts = site->format.texts;
    if (!(site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT))
        return true;
    struct format parsed = {0};
    bool has_memory = cuo_format_parse(&parsed, format, cuo_arguments_of(site));
    *texts = parsed.texts;
    cuo_format_free(&parsed);
    return has_memory;
}

const struct argument_type *cuo_argument_type(char letter, bool is_text)
{
    static const struct argument_type types[] = {
        {CUOUT_DETAIL_TYPE_I32, CUOUT_INT32, "int32", 4},
        {CUOUT_DETAIL_TYPE_U32, CUOUT_UINT32, "uint32", 4},
        {CUOUT_DETAIL_TYPE_F32, CUOUT_FLOAT32, "float32", 4},
        {CUOUT_DETAIL_TYPE_F64, CUOUT_FLOAT64, "float64", 8},
        {CUOUT_DETAIL_TYPE_I64, CUOUT_INT64, "int64", 8},
        {CUOUT_DETAIL_TYPE_U64, CUOUT_UINT64, "uint64", 8},
        {CUOUT_DETAIL_TYPE_STRING, CUOUT_STRING, "string", 1},
        {CUOUT_DETAIL_TYPE_I8, CUOUT_INT8, "int8", 1},
        {CUOUT_DETAIL_TYPE_U8, CUOUT_UINT8, "uint8", 1},
        {CUOUT_DETAIL_TYPE_I16, CUOUT_INT16, "int16", 2},
        {CUOUT_DETAIL_TYPE_U16, CUOUT_UINT16, "uint16", 2},
        {CUOUT_DETAIL_TYPE_I128, CUOUT_INT128, "int128", 16},
        {CUOUT_DETAIL_TYPE_U128, CUOUT_UINT128, "uint128", 16},
        {CUOUT_DETAIL_TYPE_E4M3, CUOUT_FLOAT8_E4M3, "float8_e4m3fn", 1},
        {CUOUT_DETAIL_TYPE_E5M2, CUOUT_FLOAT8_E5M2, "float8_e5m2", 1},
        {CUOUT_DETAIL_TYPE_F16, CUOUT_FLOAT16, "float16", 2},
        {CUOUT_DETAIL_TYPE_BF16, CUOUT_BFLOAT16, "bfloat16", 2},
        {CUOUT_DETAIL_TYPE_LONG_DOUBLE, CUOUT_LONG_DOUBLE, "longdouble", sizeof(long double)},
        {CUOUT_DETAIL_TYPE_POINTER, CUOUT_POINTER, "pointer", 8}};
    const struct argument_type *type = types;
    if (letter == CUOUT_DETAIL_TYPE_STRING && !is_text)
        letter = CUOUT_DETAIL_TYPE_POINTER;
    while (type->dtype != CUOUT_POINTER && type->letter != letter && cuout_array_of(type->letter) != letter)
        type++;
    return type;
}
