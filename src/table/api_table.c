/* The calls by which Python reads a capture file, or a live capture's blocks, in bulk. */
#include "encode/encode.h"
#include "encode/text.h"
#include "os/os.h"
#include "table/sheets.h"
#include "util/error.h"

enum { MAX_TEXT_AT_ONCE = 4 << 20, MAX_RESERVED_BYTES = 64 << 20 };

struct cuout_detail_table {
    struct capture capture;
    int mode;
    size_t record_bytes;
    struct sheets sheets;
    struct renderer renderer;
    struct rendered_buffer rendered;
    struct buffer description;
    char strings[]; /* the file's name, and the prefix */
};

/* A small buffer is copied each time that it grows, and a large one is remapped. Unused room costs nothing. */
static void reserve_for_records(cuout_detail_table *table)
{
    uint64_t size;
    if (table->mode == CUOUT_DETAIL_TABLE_RECORDS && cuo_file_size(table->capture.blocks.fd, &size))
        cuo_buffer_reserve(&table->rendered.text, size < MAX_RESERVED_BYTES ? size : MAX_RESERVED_BYTES);
}

int cuout_detail_table_open(cuout_detail_table **table, const char *path, int mode, const char *prefix,
                            size_t record_bytes)
{
    const char *name = path ? path : "the capture";
    size_t name_bytes = strlen(name) + 1, prefix_bytes = prefix ? strlen(prefix) + 1 : 0;
    cuout_detail_table *fresh = *table = calloc(1, sizeof *fresh + name_bytes + prefix_bytes);
    if (!fresh)
        return cuo_out_of_memory();
    fresh->capture.blocks = (struct blocks){-1, memcpy(fresh->strings, name, name_bytes), .is_fed = !path};
    fresh->mode = mode;
    fresh->record_bytes = record_bytes;
    fresh->sheets.is_in_order = mode == CUOUT_DETAIL_TABLE_MESSAGES;
    fresh->sheets.prefix = prefix ? memcpy(fresh->strings + name_bytes, prefix, prefix_bytes) : NULL;
    fresh->rendered.separate = true;
    int error = path ? cuo_file_open(path, &fresh->capture.blocks.fd) : 0;
    if (!error) {
        reserve_for_records(fresh);
        return CUOUT_OK;
    }
    free(fresh);
    *table = NULL;
    return cuo_fail(CUOUT_ERR_IO, "cannot open %.700s: %s", path, cuo_strerror(error));
}

int cuout_detail_table_feed(cuout_detail_table *table, const char *bytes, size_t size)
{
    return cuo_blocks_feed(&table->capture.blocks, (struct span){bytes, size});
}

static int add_records(cuout_detail_table *table, const struct message_group *group)
{
    struct buffer *records = &table->rendered.text;
    size_t size = group->record_bytes;
    if (size != table->record_bytes)
        return cuo_fail(CUOUT_ERR_LOST, "%.700s has a record of %zu bytes", table->capture.blocks.name, size);
    if (!cuo_buffer_reserve(records, group->count * size + CUO_SLACK))
        return cuo_out_of_memory();
    struct row row = cuo_first_row(group, 1);
    char *to = records->bytes + records->size;
    cuo_buffer_prefetch(records, group->count * size);
    if (size == CUO_PACKED_RECORD_BYTES)
        memcpy(to, row.first_chunk, group->count * size);
    else
        for (size_t i = 0; i < group->count; i++, cuo_next_row(&row))
            cuo_copy_record(&row, to + i * size);
    records->size += group->count * size;
    return CUOUT_OK;
}

static bool add_text(cuout_detail_table *table, const struct event *event)
{
    table->rendered.origins.size = 0; /* they are never read */
    if (event->kind == EVENT_FRAME)
        return cuo_render(&table->renderer, &event->group, &table->rendered);
    struct origin origin = cuo_origin_of_summary(event);
    return cuo_encode_line(&cuo_plain_style, event->summary, &origin, &table->rendered);
}

static int add_event(cuout_detail_table *table, const struct event *event)
{
    bool is_record = event->kind == EVENT_FRAME && event->group.record_bytes, has_memory;
    if (table->mode == CUOUT_DETAIL_TABLE_RECORDS)
        return is_record ? add_records(table, &event->group) : CUOUT_OK;
    if (table->mode == CUOUT_DETAIL_TABLE_TEXT)
        has_memory = is_record || add_text(table, event);
    else
        has_memory = cuo_sheets_add(&table->sheets, event) && (!table->sheets.is_in_order || add_text(table, event));
    return has_memory ? CUOUT_OK : cuo_out_of_memory();
}

static int read_events(cuout_detail_table *table, size_t count)
{
    size_t max_text = table->mode == CUOUT_DETAIL_TABLE_RECORDS ? SIZE_MAX : MAX_TEXT_AT_ONCE;
    for (size_t done = 0; done < count && table->rendered.text.size < max_text;) {
        struct event event;
        int status = cuo_capture_next(&table->capture, &event);
        if (status == CUOUT_ERR_TIMEOUT) /* all that was fed has been read */
            return CUOUT_END;
        if (!status && event.kind != EVENT_SYNC) {
            status = add_event(table, &event);
            done += event.group.count;
        }
        if (status)
            return status;
    }
    return CUOUT_OK;
}

/* No thread outlives the call, so the caller can fork or take rows between two reads. */
int cuout_detail_table_read(cuout_detail_table *table, size_t count)
{
    int status = read_events(table, count);
    cuo_fillers_finish(&table->sheets.fillers);
    return status;
}

int cuout_detail_table_describe(cuout_detail_table *table, size_t site, const char **json)
{
    const struct sheet *sheet = cuo_sheet_at(&table->sheets, site);
    if (!sheet)
        return CUOUT_END;
    table->description.size = 0;
    if (!cuo_sheet_describe(sheet, &table->description))
        return cuo_out_of_memory();
    *json = table->description.bytes;
    return CUOUT_OK;
}

/* Returns NULL if there is no such buffer. */
static struct buffer *find_part(cuout_detail_table *table, int part, size_t site, size_t column)
{
    struct buffer *common[] = {[CUOUT_DETAIL_TABLE_BYTES] = &table->rendered.text,
                               [CUOUT_DETAIL_TABLE_ENDS] = &table->rendered.ends,
                               [CUOUT_DETAIL_TABLE_PLACES] = &table->sheets.places};
    if ((size_t)part < CUOUT_DETAIL_TABLE_ROWS)
        return common[part];
    struct sheet *sheet = cuo_sheet_at(&table->sheets, site);
    if (sheet && part == CUOUT_DETAIL_TABLE_ROWS)
        return &sheet->rows;
    if (!sheet || column >= sheet->column_count)
        return NULL;
    cuo_column_forget(&sheet->columns[column]);
    return part == CUOUT_DETAIL_TABLE_ITEMS ? &sheet->columns[column].items : &sheet->columns[column].item_ends;
}

int cuout_detail_table_take(cuout_detail_table *table, int part, size_t site, size_t column, void **bytes, size_t *size)
{
    struct buffer *buffer = find_part(table, part, site, column);
    if (!buffer)
        return cuo_fail(CUOUT_ERR_INVALID, "the table has no part %d of site %zu and column %zu", part, site, column);
    *bytes = buffer->bytes;
    *size = buffer->size;
    *buffer = (struct buffer){0};
    return CUOUT_OK;
}

void cuout_detail_table_free(void *bytes)
{
    free(bytes);
}

int cuout_detail_table_get_info(cuout_detail_table *table, const cuout_capture_info **info)
{
    *info = &table->capture.info;
    return CUOUT_OK;
}

int cuout_detail_table_close(cuout_detail_table *table)
{
    if (table->capture.blocks.fd >= 0)
        cuo_file_close(table->capture.blocks.fd);
    cuo_capture_free(&table->capture);
    cuo_sheets_free(&table->sheets);
    cuo_renderer_free(&table->renderer);
    cuo_rendered_free(&table->rendered);
    cuo_buffer_free(&table->description);
    free(table);
    return CUOUT_OK;
}
