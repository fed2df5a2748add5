/* Keeps rendered messages, and gives them back with where each came from. */
#include "render/page.h"

size_t cuo_page_count_within(const struct page *page, size_t bytes)
{
    size_t count = cuo_page_count(page);
    while (cuo_page_end(page, count) > bytes)
        count--;
    return count;
}

size_t cuo_page_footprint(const struct page *page)
{
    return sizeof *page + page->text.capacity + page->ends.capacity + page->origins.capacity;
}

bool cuo_page_add_origin(struct page *page, struct origin origin, const struct span *file)
{
    origin.file_bytes = file ? file->size + 1 : 0;
    return cuo_buffer_append(&page->origins, &origin, sizeof origin) &&
           (!file ||
            (cuo_buffer_append(&page->origins, file->bytes, file->size) && cuo_buffer_append(&page->origins, "", 1)));
}

bool cuo_page_add_line(struct page *page, const char *line, const struct origin *origin)
{
    if (!cuo_buffer_append(&page->text, line, strlen(line) + page->separate))
        return false;
    uint32_t end = (uint32_t)page->text.size;
    return (!page->separate || !origin || cuo_page_add_origin(page, *origin, NULL)) &&
           cuo_buffer_append(&page->ends, &end, sizeof end);
}

bool cuo_page_copy(struct page *to, const struct page *from)
{
    *to = *from;
    to->text = to->ends = to->origins = (struct buffer){0};
    return cuo_buffer_append(&to->text, from->text.bytes, from->text.size) &&
           cuo_buffer_append(&to->ends, from->ends.bytes, from->ends.size) &&
           cuo_buffer_append(&to->origins, from->origins.bytes, from->origins.size);
}

void cuo_page_clear(struct page *page)
{
    page->text.size = page->ends.size = page->origins.size = 0;
    page->format_errors = page->damaged = 0;
}

void cuo_page_free(struct page *page)
{
    cuo_buffer_free(&page->text);
    cuo_buffer_free(&page->ends);
    cuo_buffer_free(&page->origins);
    *page = (struct page){0};
}

void cuo_locate_lane(const cuout_header *header, uint32_t lane, cuout_message *message)
{
    uint32_t thread = header->thread + lane, width = header->shape & 0xffff, height = header->shape >> 16;
    bool shaped = width && height && thread >= width; /* host code has no shape, and most blocks are one row */
    message->block[0] = header->block_x;
    message->block[1] = header->block_yz & 0xffff;
    message->block[2] = header->block_yz >> 16;
    message->thread[0] = shaped ? thread % width : thread;
    message->thread[1] = shaped ? thread / width % height : 0;
    message->thread[2] = shaped ? thread / width / height : 0;
}

bool cuo_page_next(const struct page *page, struct page_cursor *cursor, cuout_message *message)
{
    if (cursor->index == cuo_page_count(page))
        return false;
    struct origin *origin = &cursor->origin;
    if (!origin->header.lanes) {
        const char *record = page->origins.bytes + cursor->next_origin;
        memcpy(origin, record, sizeof *origin);
        cursor->file = origin->file_bytes ? record + sizeof *origin : origin->site->wire.file;
        cursor->next_origin += sizeof *origin + origin->file_bytes;
    }
    size_t start = cuo_page_end(page, cursor->index++);
    uint32_t flags = origin->site->wire.flags;
    *message = (cuout_message){.struct_size = sizeof *message,
                               .bytes = page->text.bytes + start,
                               .size = cuo_page_end(page, cursor->index) - start - 1,
                               .file = cursor->file,
                               .function = origin->site->function,
                               .line = origin->line,
                               .kind = flags & CUOUT_SITE_ASSERT  ? CUOUT_KIND_ASSERT
                                       : flags & CUOUT_SITE_CHECK ? CUOUT_KIND_CHECK
                                                                  : CUOUT_KIND_TEXT,
                               .device = origin->device,
                               .multiprocessor = origin->header.multiprocessor,
                               .launch = origin->header.launch,
                               .time_ns = origin->header.time};
    cuo_locate_lane(&origin->header, (uint32_t)__builtin_ctz(origin->header.lanes), message);
    origin->header.lanes &= origin->header.lanes - 1;
    return true;
}
