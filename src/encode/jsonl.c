/* The encoder for JSON Lines. */
#include "encode/jsonl.h"

#include "render/json.h"
#include "render/level.h"

static bool put_text(struct buffer *to, const char *before, const char *text)
{
    return cuo_buffer_append_text(to, before) && cuo_json_string(to, (struct span){text, strlen(text)});
}

static bool put_signed(struct buffer *to, const char *before, int64_t number)
{
    return cuo_buffer_append_text(to, before) &&
           cuo_json_number(to, number < 0 ? "-" : "", number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static bool put_triple(struct buffer *to, const char *before, const unsigned *numbers)
{
    return cuo_json_number(to, before, numbers[0]) && cuo_json_number(to, ",", numbers[1]) &&
           cuo_json_number(to, ",", numbers[2]);
}

static bool put_place(struct buffer *to, const struct origin *origin, const cuout_message *m)
{
    bool is_tapped = cuo_is_tapped(origin);
    return (is_tapped
                ? cuo_buffer_append_text(to, ",\"device\":null,\"launch\":null")
                : put_signed(to, ",\"device\":", m->device) && put_signed(to, ",\"launch\":", (int64_t)m->launch)) &&
           (cuo_has_unknown_thread(origin)
                ? cuo_buffer_append_text(to, ",\"block\":null,\"thread\":null,\"multiprocessor\":")
                : put_triple(to, ",\"block\":[", m->block) && put_triple(to, "],\"thread\":[", m->thread) &&
                      cuo_buffer_append_text(to, "],\"multiprocessor\":")) &&
           (is_tapped ? cuo_buffer_append_text(to, "null,\"device_time_ns\":null")
                      : cuo_json_number(to, "", m->multiprocessor) &&
                            cuo_json_number(to, ",\"device_time_ns\":", m->device_time_ns));
}

static bool put_object(struct buffer *to, const struct entry *entry)
{
    static const char *const kinds[] = {"text", "assert", "check", "summary", "record"};
    cuout_message m = cuo_message_of(entry);
    bool is_record = m.kind == CUOUT_KIND_RECORD;
    return cuo_json_number(to, "{\"time_ns\":", m.time_ns) && put_text(to, ",\"level\":", cuo_levels[m.level].name) &&
           put_text(to, ",\"kind\":", kinds[m.kind]) && put_text(to, ",\"file\":", m.file) &&
           put_signed(to, ",\"line\":", m.line) && put_text(to, ",\"function\":", m.function) &&
           (m.rank < 0 || put_signed(to, ",\"rank\":", m.rank)) && put_place(to, entry->origin, &m) &&
           (!is_record || (cuo_buffer_append_text(to, ",\"data\":\"") && cuo_put_hex(to, entry->text) &&
                           cuo_buffer_append_text(to, "\""))) &&
           cuo_buffer_append_text(to, ",\"text\":") &&
           cuo_json_string(to, (struct span){m.size ? m.bytes : "", is_record ? 0 : m.size}) &&
           cuo_buffer_append_text(to, ",\"args\":[") &&
           cuo_buffer_append(to, entry->arguments.bytes, entry->arguments.size) && cuo_buffer_append_text(to, "]}\n");
}

static bool add_entry(const struct style *style, const struct entry *entry, struct rendered_buffer *rendered)
{
    (void)style;
    struct rendered_size before = cuo_rendered_size(rendered);
    if (put_object(&rendered->text, entry) && cuo_rendered_close_entry(rendered, entry))
        return true;
    cuo_rendered_truncate(rendered, before);
    return false;
}

static size_t add_groups(const struct encoding *encoding, const struct message_group *groups, size_t count)
{
    size_t done = 0;
    for (; cuo_encoding_goes_on(encoding, groups, done, count); done++)
        cuo_add_as_entries(encoding, groups[done]);
    return done;
}

const struct encoder cuo_jsonl_encoder = {
    .name = "JSON Lines", .add_groups = add_groups, .add_entry = add_entry, .needs_arguments = true};
