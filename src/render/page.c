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
    return sizeof *page + page->text.capacity + page->ends.capacity + page->origins.capacity + page->arguments.capacity;
}

bool cuo_page_add_origin(struct page *page, struct origin origin, const struct span *file)
{
    origin.file_bytes = file ? (uint32_t)file->size + 1 : 0;
    return cuo_buffer_append(&page->origins, &origin, sizeof origin) &&
           (!file ||
            (cuo_buffer_append(&page->origins, file->bytes, file->size) && cuo_buffer_append(&page->origins, "", 1)));
}

void cuo_page_undo(struct page *page, struct page_mark mark)
{
    page->text.size = mark.text;
    page->ends.size = mark.ends;
    page->origins.size = mark.origins;
    page->arguments.size = mark.arguments;
}

static bool add_origin_of(struct page *page, const struct entry *entry)
{
    struct origin origin = *entry->origin;
    origin.header.lanes = 1u << entry->lane;
    return cuo_page_add_origin(
        page, origin, entry->file == origin.site->wire.file ? NULL : &(struct span){entry->file, strlen(entry->file)});
}

bool cuo_page_close_entry(struct page *page, const struct entry *entry)
{
    if (page->separate && (!cuo_buffer_append(&page->text, "", 1) || (entry->origin && !add_origin_of(page, entry))))
        return false;
    if (page->typed && !(cuo_buffer_append(&page->arguments, entry->arguments.bytes, entry->arguments.size) &&
                         cuo_buffer_append(&page->arguments, "", 1)))
        return false;
    uint32_t end = (uint32_t)page->text.size;
    return end == page->text.size && cuo_buffer_append(&page->ends, &end, sizeof end);
}

bool cuo_page_copy(struct page *to, const struct page *from)
{
    *to = *from;
    to->text = to->ends = to->origins = to->arguments = (struct buffer){0};
    return cuo_buffer_append(&to->text, from->text.bytes, from->text.size) &&
           cuo_buffer_append(&to->ends, from->ends.bytes, from->ends.size) &&
           cuo_buffer_append(&to->origins, from->origins.bytes, from->origins.size) &&
           cuo_buffer_append(&to->arguments, from->arguments.bytes, from->arguments.size);
}

void cuo_page_clear(struct page *page)
{
    cuo_page_undo(page, (struct page_mark){0});
    page->format_errors = page->damaged = 0;
}

void cuo_page_free(struct page *page)
{
    cuo_buffer_free(&page->text);
    cuo_buffer_free(&page->ends);
    cuo_buffer_free(&page->origins);
    cuo_buffer_free(&page->arguments);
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

bool cuo_page_next(const struct page *page, struct page_cursor *cursor, struct entry *entry)
{
    if (cursor->index == cuo_page_count(page))
        return false;
    struct origin *origin = &cursor->origin;
    origin->header.lanes &= origin->header.lanes - 1;
    if (!origin->header.lanes) {
        const char *record = page->origins.bytes + cursor->next_origin;
        memcpy(origin, record, sizeof *origin);
        cursor->file = origin->file_bytes ? record + sizeof *origin : origin->site->wire.file;
        cursor->next_origin += sizeof *origin + origin->file_bytes;
    }
    size_t start = cuo_page_end(page, cursor->index++);
    *entry = (struct entry){.origin = origin,
                            .lane = (uint32_t)__builtin_ctz(origin->header.lanes),
                            .file = cursor->file,
                            .text = {page->text.bytes + start, cuo_page_end(page, cursor->index) - start - 1},
                            .calls = 1};
    if (page->typed) {
        const char *arguments = page->arguments.bytes + cursor->next_arguments;
        entry->arguments = (struct span){arguments, strlen(arguments)};
        cursor->next_arguments += entry->arguments.size + 1;
    }
    return true;
}

cuout_message cuo_message_of(const struct entry *entry)
{
    const struct origin *origin = entry->origin;
    uint32_t flags = origin->site->wire.flags;
    cuout_message message = {.struct_size = sizeof message,
                             .bytes = entry->text.bytes,
                             .size = entry->text.size,
                             .file = entry->file,
                             .function = origin->site->function,
                             .line = origin->line,
                             .kind = origin->own                        ? CUOUT_KIND_SUMMARY
                                     : flags & CUOUT_DETAIL_SITE_ASSERT ? CUOUT_KIND_ASSERT
                                     : flags & CUOUT_DETAIL_SITE_CHECK  ? CUOUT_KIND_CHECK
                                     : flags & CUOUT_DETAIL_SITE_RECORD ? CUOUT_KIND_RECORD
                                                                        : CUOUT_KIND_TEXT,
                             .device = origin->device,
                             .multiprocessor = origin->header.multiprocessor,
                             .launch = origin->header.launch,
                             .time_ns = origin->time,
                             .device_time_ns = origin->header.time,
                             .level = (int)origin->header.level,
                             .rank = origin->rank};
    cuo_locate_lane(&origin->header, entry->lane, &message);
    return message;
}
