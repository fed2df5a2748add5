/* Renders a note as the message that its site's format and its values would make. */
#include "decode/label.h"
#include "decode/row.h"
#include "notes/snapshot.h"
#include "render/render.h"

/* The site is not kept with cuo_site_find, since a program that reads many files would keep their sites for ever. */
static bool render(struct label_strings strings, const uint32_t values[4], struct rendered_buffer *rendered)
{
    struct lone_row row;
    struct site site = {0};
    struct message_group group = cuo_group_of_row(&row, &site, values);
    struct renderer renderer = {0};
    cuo_find_columns(strings.types, site.columns);
    bool has_memory =
        cuo_format_parse(&site.format, strings.text, site.columns) && cuo_render(&renderer, &group, rendered);
    cuo_renderer_free(&renderer);
    cuo_format_free(&site.format);
    return has_memory;
}

bool cuo_note_text(const struct note *note, struct buffer *text)
{
    if (!note->label)
        return cuo_buffer_append_text(text, "[unknown site]");
    struct label_strings strings = cuo_label_strings(note->label);
    struct rendered_buffer rendered = {0};
    bool has_memory = note->has_values ? render(strings, note->values, &rendered)
                                       : cuo_buffer_append_text(&rendered.text, strings.text);
    while (rendered.text.size && rendered.text.bytes[rendered.text.size - 1] == '\n')
        rendered.text.size--;
    for (size_t i = 0; has_memory && i < rendered.text.size; i++) /* %c can make a NUL */
        has_memory = rendered.text.bytes[i] ? cuo_buffer_append(text, &rendered.text.bytes[i], 1)
                                            : cuo_buffer_append_text(text, "\\x00");
    cuo_rendered_free(&rendered);
    return has_memory && (note->has_values || cuo_buffer_append_text(text, " [values were changing]"));
}
