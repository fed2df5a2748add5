/* Keeps rendered messages, and reads them back with where each came from. */
#include "render/rendered.h"

#include "decode/values.h"

size_t cuo_rendered_count_within(const struct rendered_buffer *rendered, size_t bytes)
{
    size_t within = 0, most = cuo_rendered_count(rendered);
    while (within < most) {
        size_t middle = most - (most - within) / 2;
        if (cuo_rendered_end(rendered, middle) > bytes)
            most = middle - 1;
        else
            within = middle;
    }
    return within;
}

size_t cuo_rendered_footprint(const struct rendered_buffer *rendered)
{
    return sizeof *rendered + rendered->text.capacity + rendered->ends.capacity + rendered->origins.capacity +
           rendered->arguments.capacity + rendered->values.capacity;
}

bool cuo_rendered_add_origin(struct rendered_buffer *rendered, struct origin origin, const struct span *file)
{
    origin.file_bytes = file ? (uint32_t)file->size + 1 : 0;
    return cuo_buffer_append(&rendered->origins, &origin, sizeof origin) &&
           (!file || (cuo_buffer_append(&rendered->origins, file->bytes, file->size) &&
                      cuo_buffer_append(&rendered->origins, "", 1)));
}

void cuo_rendered_truncate(struct rendered_buffer *rendered, struct rendered_size before)
{
    rendered->text.size = before.text;
    rendered->ends.size = before.ends;
    rendered->origins.size = before.origins;
    rendered->arguments.size = before.arguments;
    rendered->values.size = before.values;
}

static bool add_origin_of(struct rendered_buffer *rendered, const struct entry *entry)
{
    struct origin origin = *entry->origin;
    origin.lanes = 1u << entry->lane;
    origin.lacks_values = !entry->values.bytes;
    return cuo_rendered_add_origin(
        rendered, origin,
        entry->file == origin.site->wire.file ? NULL : &(struct span){entry->file, strlen(entry->file)});
}

bool cuo_rendered_close_entry(struct rendered_buffer *rendered, const struct entry *entry)
{
    if (rendered->separate &&
        (!cuo_buffer_append(&rendered->text, "", 1) || (entry->origin && !add_origin_of(rendered, entry))))
        return false;
    if (rendered->typed && !(cuo_buffer_append(&rendered->arguments, entry->arguments.bytes, entry->arguments.size) &&
                             cuo_buffer_append(&rendered->arguments, "", 1)))
        return false;
    if (rendered->keeps_values && !cuo_buffer_append(&rendered->values, entry->values.bytes, entry->values.size))
        return false;
    uint32_t end = (uint32_t)rendered->text.size;
    return end == rendered->text.size && cuo_buffer_append(&rendered->ends, &end, sizeof end);
}

bool cuo_rendered_copy(struct rendered_buffer *to, const struct rendered_buffer *from)
{
    *to = *from;
    to->text = to->ends = to->origins = to->arguments = to->values = (struct buffer){0};
    return cuo_buffer_append(&to->text, from->text.bytes, from->text.size) &&
           cuo_buffer_append(&to->ends, from->ends.bytes, from->ends.size) &&
           cuo_buffer_append(&to->origins, from->origins.bytes, from->origins.size) &&
           cuo_buffer_append(&to->arguments, from->arguments.bytes, from->arguments.size) &&
           cuo_buffer_append(&to->values, from->values.bytes, from->values.size);
}

void cuo_rendered_clear(struct rendered_buffer *rendered)
{
    cuo_rendered_truncate(rendered, (struct rendered_size){0});
    rendered->format_errors = rendered->damaged = 0;
    rendered->is_mid_line = rendered->cuts_line = false;
}

void cuo_rendered_free(struct rendered_buffer *rendered)
{
    cuo_buffer_free(&rendered->text);
    cuo_buffer_free(&rendered->ends);
    cuo_buffer_free(&rendered->origins);
    cuo_buffer_free(&rendered->arguments);
    cuo_buffer_free(&rendered->values);
    *rendered = (struct rendered_buffer){0};
}

struct entry cuo_entry_of_line(const char *line, const struct origin *origin)
{
    struct entry entry = {.origin = origin, .text = {line, strlen(line)}};
    if (origin) {
        entry.lane = (uint32_t)__builtin_ctz(origin->lanes);
        entry.file = origin->site->wire.file;
    }
    return entry;
}

bool cuo_rendered_next(const struct rendered_buffer *rendered, struct rendered_cursor *cursor, struct entry *entry)
{
    if (cursor->index == cuo_rendered_count(rendered))
        return false;
    struct origin *origin = &cursor->origin;
    origin->lanes &= origin->lanes - 1;
    if (!origin->lanes) {
        const char *record = rendered->origins.bytes + cursor->next_origin;
        memcpy(origin, record, sizeof *origin);
        cursor->file = origin->file_bytes ? record + sizeof *origin : origin->site->wire.file;
        cursor->next_origin += sizeof *origin + origin->file_bytes;
    }
    size_t start = cuo_rendered_end(rendered, cursor->index++);
    *entry =
        (struct entry){.origin = origin,
                       .lane = (uint32_t)__builtin_ctz(origin->lanes),
                       .file = cursor->file,
                       .text = {rendered->text.bytes + start, cuo_rendered_end(rendered, cursor->index) - start - 1},
                       .calls = 1};
    if (rendered->typed) {
        const char *arguments = rendered->arguments.bytes + cursor->next_arguments;
        entry->arguments = (struct span){arguments, strlen(arguments)};
        cursor->next_arguments += entry->arguments.size + 1;
    }
    if (rendered->keeps_values && !origin->lacks_values) {
        const char *values = rendered->values.bytes ? rendered->values.bytes + cursor->next_values : "";
        entry->values = (struct span){values, cuo_kept_size(origin->site, values)};
        cursor->next_values += entry->values.size;
    }
    return true;
}

cuout_message cuo_message_of(const struct entry *entry)
{
    const struct origin *origin = entry->origin;
    uint32_t flags = origin->site->wire.flags;
    cuout_message message = {.struct_size = sizeof message,
                             .file = entry->file,
                             .function = origin->site->function,
                             .line = origin->line,
                             .kind = origin->is_summary                 ? CUOUT_KIND_SUMMARY
                                     : flags & CUOUT_DETAIL_SITE_ASSERT ? CUOUT_KIND_ASSERT
                                     : flags & CUOUT_DETAIL_SITE_CHECK  ? CUOUT_KIND_CHECK
                                     : flags & CUOUT_DETAIL_SITE_RECORD ? CUOUT_KIND_RECORD
                                                                        : CUOUT_KIND_TEXT,
                             .device = origin->device,
                             .multiprocessor = origin->multiprocessor,
                             .launch = origin->launch,
                             .time_ns = origin->time,
                             .device_time_ns = origin->device_time,
                             .level = (int)origin->level,
                             .rank = origin->rank};
    memcpy(message.block, origin->block, sizeof message.block);
    for (int i = 0; i < 3 && cuo_has_unknown_thread(origin); i++)
        message.block[i] = message.thread[i] = CUOUT_UNKNOWN_INDEX;
    if (entry->values.bytes && !cuo_is_tapped(origin)) {
        message.site = (origin->site->family->hash ^ (uint64_t)origin->site->format.texts << 1) | 1;
        message.argument_count = origin->site->argument_count;
        message.detail[0] = origin->site;
    }
    cuo_message_move(&message, entry);
    return message;
}

void cuo_message_move(cuout_message *message, const struct entry *entry)
{
    const struct origin *origin = entry->origin;
    message->bytes = entry->text.bytes;
    message->size = entry->text.size;
    if (!cuo_has_unknown_thread(origin))
        cuo_thread_of(origin, entry->lane, message->thread);
    if (message->site && !cuo_is_record(origin->site)) {
        message->format = cuo_kept_format(origin->site, entry->values.bytes);
        message->detail[1] = entry->values.bytes;
    }
}
