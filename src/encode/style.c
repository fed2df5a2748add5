/* Puts messages on a page as an output shows them: bare, after a prefix, or as JSON. */
#include "encode/style.h"

#include "render/json.h"

void cuo_style_begin(const struct style *style, bool separate, struct rendered_buffer *rendered)
{
    rendered->separate = separate || cuo_style_reorders(style);
    rendered->typed = style->json && cuo_style_reorders(style);
}

static bool put_text(const struct style *style, const struct entry *entry, struct buffer *to)
{
    bool is_record = entry->origin && cuo_is_record(entry->origin->site);
    if (style->prefix.size && entry->text.size && (!is_record || style->hex) &&
        !cuo_prefix_put(&style->prefix, entry, to))
        return false;
    return is_record && style->hex ? cuo_put_hex(to, entry->text) && cuo_buffer_append(to, "\n", 1)
                                   : cuo_buffer_append(to, entry->text.bytes, entry->text.size);
}

bool cuo_style_decorate(const struct style *style, const struct entry *entry, struct rendered_buffer *rendered)
{
    struct rendered_size before = cuo_rendered_size(rendered);
    bool written = style->json ? cuo_json_line(&rendered->text, entry) : put_text(style, entry, &rendered->text);
    if (written && cuo_rendered_close_entry(rendered, entry))
        return true;
    cuo_rendered_truncate(rendered, before);
    return false;
}

bool cuo_style_add_group(const struct style *style, struct renderer *renderer, const struct message_group *group,
                         struct rendered_buffer *rendered)
{
    bool decorated = style->json || (cuo_is_record(group->site) ? style->hex : style->prefix.size);
    if (cuo_style_reorders(style) || !decorated)
        return cuo_render(renderer, group, rendered);
    struct rendered_buffer *undecorated = &renderer->undecorated;
    struct rendered_size before = cuo_rendered_size(rendered);
    struct rendered_cursor cursor = {0};
    cuo_rendered_clear(undecorated);
    undecorated->separate = true;
    undecorated->typed = style->json;
    bool fits = cuo_render(renderer, group, undecorated);
    for (struct entry entry; fits && cuo_rendered_next(undecorated, &cursor, &entry);)
        fits = cuo_style_decorate(style, &entry, rendered);
    rendered->format_errors += undecorated->format_errors;
    rendered->damaged += undecorated->damaged;
    if (!fits)
        cuo_rendered_truncate(rendered, before);
    return fits;
}

bool cuo_style_add_line(const struct style *style, const char *line, const struct origin *origin,
                        struct rendered_buffer *rendered)
{
    struct entry entry = {.origin = origin, .text = {line, strlen(line)}};
    if (origin) {
        entry.lane = (uint32_t)__builtin_ctz(origin->header.lanes);
        entry.file = origin->site->wire.file;
    }
    return cuo_style_decorate(cuo_style_reorders(style) ? &(struct style){0} : style, &entry, rendered);
}
