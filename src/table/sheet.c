/* Copies the arguments of one site's messages into rows. */
#include "table/sheet.h"

#include "capture/layout.h"
#include "os/huge_buffer.h"
#include "render/field.h"
#include "render/json.h"

static bool has_items(const struct sheet_column *column)
{
    return column->is_array || column->type->dtype == CUOUT_STRING;
}

static bool is_widened(const struct argument_type *type)
{
    return type->dtype == CUOUT_BFLOAT16 || type->dtype == CUOUT_FLOAT8_E4M3 || type->dtype == CUOUT_FLOAT8_E5M2;
}

static struct span copy_text(char **to, struct span text)
{
    struct span copy = {*to, text.size};
    if (text.size)
        memcpy(*to, text.bytes, text.size);
    *to += text.size + 1;
    return copy;
}

struct sheet *cuo_sheet_create(const struct heading *heading, size_t lead_bytes)
{
    const struct site *site = heading->site;
    size_t count = heading->is_summary ? 0 : site->argument_count, alignment = lead_bytes ? sizeof(int64_t) : 1;
    struct sheet *sheet =
        calloc(1, sizeof *sheet + count * sizeof *sheet->columns + heading->format.size + heading->file.size + 2);
    if (!sheet)
        return NULL;
    char *strings = (char *)(sheet->columns + count);
    sheet->heading = *heading;
    sheet->heading.format = copy_text(&strings, heading->format);
    sheet->heading.file = copy_text(&strings, heading->file);
    __uint128_t texts;
    if (!cuo_find_texts(site, sheet->heading.format.bytes, &texts)) {
        free(sheet);
        return NULL;
    }
    sheet->column_count = count;
    sheet->row_bytes = lead_bytes;
    for (size_t i = 0; i < count; i++) {
        struct sheet_column *column = &sheet->columns[i];
        char letter = cuo_arguments_of(site)[i].type;
        column->type = cuo_argument_type(letter, texts >> i & 1);
        column->is_array = cuout_is_array(letter);
        size_t bytes = has_items(column)          ? sizeof(int64_t)
                       : is_widened(column->type) ? sizeof(float)
                                                  : column->type->bytes;
        column->offset = (uint32_t)cuo_padded(sheet->row_bytes, bytes);
        sheet->row_bytes = column->offset + bytes;
        alignment = bytes > alignment ? bytes : alignment;
        sheet->has_items |= has_items(column);
    }
    sheet->row_bytes = cuo_padded(sheet->row_bytes, alignment);
    return sheet;
}

void cuo_column_forget(struct sheet_column *column)
{
    free(column->recent);
    column->recent = NULL;
}

void cuo_sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        cuo_buffer_free(&sheet->columns[i].items);
        cuo_buffer_free(&sheet->columns[i].item_ends);
        cuo_column_forget(&sheet->columns[i]);
    }
    cuo_buffer_free(&sheet->rows);
    free(sheet);
}

uint64_t cuo_hash_text(uint64_t hash, struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        hash = (hash + (unsigned char)text.bytes[i] + 1) * 0x9e3779b97f4a7c15u;
    return hash;
}

/* Writes the float32 with a narrower number's value. A bfloat16 keeps even a NaN's bits. */
static void widen(char *to, const struct argument_type *type, const char *from)
{
    uint32_t bits = 0;
    memcpy(&bits, from, type->bytes);
    if (type->dtype == CUOUT_BFLOAT16)
        memcpy(to, &(uint32_t){bits << 16}, sizeof(float));
    else
        memcpy(to, &(float){(float)cuo_load_double(type->letter, &bits)}, sizeof(float));
}

static bool append_elements(struct sheet_column *column, struct span bytes)
{
    size_t count = bytes.size / column->type->bytes;
    if (!is_widened(column->type))
        return cuo_buffer_append(&column->items, bytes.bytes, count * column->type->bytes);
    if (!cuo_buffer_reserve(&column->items, count * sizeof(float)))
        return false;
    for (size_t i = 0; i < count; i++, column->items.size += sizeof(float))
        widen(column->items.bytes + column->items.size, column->type, bytes.bytes + i * column->type->bytes);
    return true;
}

static bool item_is(const struct sheet_column *column, size_t number, struct span text)
{
    const uint64_t *ends = (const void *)column->item_ends.bytes;
    size_t start = number ? ends[number - 1] : 0;
    return ends[number] - start == text.size &&
           (!text.size || !memcmp(column->items.bytes + start, text.bytes, text.size));
}

/* Stores a string or an array, and sets `*number` to its item's. Returns false if there is no memory. */
static bool add_item(struct sheet_column *column, struct span bytes, int64_t *number)
{
    size_t unused = 0, *recent = &unused;
    if (!column->is_array) {
        if (!column->recent && !(column->recent = calloc(CUO_RECENT_STRINGS, sizeof *column->recent)))
            return false;
        recent = &column->recent[(cuo_hash_text(0, bytes) >> 32) % CUO_RECENT_STRINGS];
    }
    if (!*recent || !item_is(column, *recent - 1, bytes)) {
        if (!append_elements(column, bytes) ||
            !cuo_buffer_append(&column->item_ends, &(uint64_t){column->items.size}, sizeof(uint64_t)))
            return false;
        *recent = column->item_ends.size / sizeof(uint64_t);
    }
    *number = (int64_t)*recent - 1;
    return true;
}

/* Fills in one column of `count` rows, from `cell` on. Returns false if there is no memory. */
static bool add_items(struct sheet_column *column, char *cell, size_t row_bytes, struct row *row, struct column source,
                      size_t count)
{
    struct row each = *row;
    for (size_t i = 0; i < count; i++, cell += row_bytes, cuo_next_row(&each)) {
        struct span bytes;
        int64_t number = -1;
        if (cuout_is_string(source.type) && cuo_string_in(&each, source, &bytes) && bytes.bytes &&
            !add_item(column, bytes, &number))
            return false;
        memcpy(cell, &number, sizeof number);
    }
    row->string_bytes = each.string_bytes;
    return true;
}

static void add_scalars(const struct argument_type *type, char *cell, size_t row_bytes, const char *value, size_t count)
{
    for (size_t i = 0, bytes = type->bytes; i < count; i++, cell += row_bytes, value += CUOUT_CHUNK_BYTES) {
        if (bytes == sizeof(uint32_t)) /* a fixed size needs no call */
            memcpy(cell, value, sizeof(uint32_t));
        else if (bytes == sizeof(uint64_t))
            memcpy(cell, value, sizeof(uint64_t));
        else if (is_widened(type))
            widen(cell, type, value);
        else
            memcpy(cell, value, bytes);
    }
}

void cuo_sheet_fill(const struct sheet *sheet, char *first, const struct row *row, size_t count)
{
    const struct column *sources = cuo_arguments_of(row->group->site);
    memset(first, 0, count * sheet->row_bytes);
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        if (!has_items(column))
            add_scalars(column->type, first + column->offset, sheet->row_bytes, cuo_value_in(row, sources[i]), count);
    }
}

char *cuo_sheet_add(struct sheet *sheet, struct row *row, size_t count)
{
    size_t row_bytes = sheet->row_bytes;
    if (!cuo_buffer_reserve_huge(&sheet->rows, count * row_bytes, CUO_LARGE_SHEET_BYTES))
        return NULL;
    char *first = sheet->rows.bytes + sheet->rows.size;
    cuo_sheet_fill(sheet, first, row, count);
    const struct column *sources = cuo_arguments_of(row->group->site);
    for (size_t i = 0; sheet->has_items && i < sheet->column_count; i++) {
        struct sheet_column *column = &sheet->columns[i];
        if (has_items(column) && !add_items(column, first + column->offset, row_bytes, row, sources[i], count))
            return NULL;
    }
    sheet->rows.size += count * row_bytes;
    cuo_skip_rows(row, count);
    return first;
}

static bool put_text(struct buffer *to, const char *before, const char *text)
{
    return cuo_buffer_append_text(to, before) && cuo_json_string(to, (struct span){text, text ? strlen(text) : 0});
}

bool cuo_sheet_describe(const struct sheet *sheet, struct buffer *to)
{
    const struct heading *heading = &sheet->heading;
    const struct site *site = heading->site;
    const char *kind = heading->is_summary                           ? "summary"
                       : site->wire.flags & CUOUT_DETAIL_SITE_ASSERT ? "assert"
                       : site->wire.flags & CUOUT_DETAIL_SITE_CHECK  ? "check"
                       : cuo_is_record(site)                         ? "record"
                                                                     : "text";
    bool fits = put_text(to, "{\"kind\":", kind) && put_text(to, ",\"file\":", heading->file.bytes) &&
                cuo_json_number(to, heading->line < 0 ? ",\"line\":-" : ",\"line\":", (uint64_t)llabs(heading->line)) &&
                put_text(to, ",\"function\":", site->function) && put_text(to, ",\"format\":", heading->format.bytes) &&
                cuo_json_number(to, ",\"is_tapped\":", heading->is_tapped) &&
                cuo_json_number(to, ",\"row_bytes\":", sheet->row_bytes) &&
                cuo_buffer_append_text(to, ",\"columns\":[");
    for (size_t i = 0; fits && i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        fits = put_text(to, i ? ",{\"name\":" : "{\"name\":", cuo_value_name(site, i)) &&
               put_text(to, ",\"type\":", column->type->name) &&
               cuo_json_number(to, ",\"is_array\":", column->is_array) &&
               cuo_json_number(to, ",\"offset\":", column->offset) && cuo_buffer_append_text(to, "}");
    }
    return fits && cuo_buffer_append(to, "]}", sizeof "]}");
}
