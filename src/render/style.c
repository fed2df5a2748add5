/* Puts messages on a page as an output shows them: bare, after a prefix, or as JSON. */
#include "render/style.h"

#include "render/json.h"

void cuo_style_begin_page(const struct style *style, bool separate, struct page *page)
{
    page->separate = separate || cuo_style_needs_press(style);
    page->typed = style->json && cuo_style_needs_press(style);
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

bool cuo_style_dress(const struct style *style, const struct entry *entry, struct page *page)
{
    struct page_mark mark = cuo_page_mark(page);
    bool written = style->json ? cuo_json_line(&page->text, entry) : put_text(style, entry, &page->text);
    if (written && cuo_page_close_entry(page, entry))
        return true;
    cuo_page_undo(page, mark);
    return false;
}

bool cuo_style_add_item(const struct style *style, struct renderer *renderer, const struct item *item,
                        struct page *page)
{
    bool dressed = style->json || (cuo_is_record(item->site) ? style->hex : style->prefix.size);
    if (cuo_style_needs_press(style) || !dressed)
        return cuo_render(renderer, item, page);
    struct page *bare = &renderer->bare;
    struct page_mark mark = cuo_page_mark(page);
    struct page_cursor cursor = {0};
    cuo_page_clear(bare);
    bare->separate = true;
    bare->typed = style->json;
    bool fits = cuo_render(renderer, item, bare);
    for (struct entry entry; fits && cuo_page_next(bare, &cursor, &entry);)
        fits = cuo_style_dress(style, &entry, page);
    page->format_errors += bare->format_errors;
    page->damaged += bare->damaged;
    if (!fits)
        cuo_page_undo(page, mark);
    return fits;
}

bool cuo_style_add_line(const struct style *style, const char *line, const struct origin *origin, struct page *page)
{
    struct entry entry = {.origin = origin, .text = {line, strlen(line)}};
    if (origin) {
        entry.lane = (uint32_t)__builtin_ctz(origin->header.lanes);
        entry.file = origin->site->wire.file;
    }
    return cuo_style_dress(cuo_style_needs_press(style) ? &(struct style){0} : style, &entry, page);
}
