/* Fills a rendered buffer as a style asks. */
#include "encode/encode.h"

#include "encode/text.h"

static const struct style *first_stage(const struct style *style)
{
    return cuo_style_reorders(style) ? &cuo_plain_style : style;
}

void cuo_encode_begin(const struct style *style, bool separate, struct rendered_buffer *rendered)
{
    rendered->separate = separate || cuo_style_reorders(style);
    rendered->keeps_values = separate;
    rendered->typed = style->encoder->needs_arguments && cuo_style_reorders(style);
}

size_t cuo_encode_groups(struct encoding encoding, const struct message_group *groups, size_t count)
{
    encoding.style = first_stage(encoding.style);
    return encoding.style->encoder->add_groups(&encoding, groups, count);
}

bool cuo_encode_group(const struct style *style, struct renderer *renderer, const struct message_group *group,
                      struct rendered_buffer *rendered)
{
    size_t before = cuo_rendered_count(rendered);
    cuo_encode_groups((struct encoding){style, renderer, rendered, SIZE_MAX}, group, 1);
    return cuo_rendered_count(rendered) - before == cuo_messages_in(group);
}

bool cuo_encode_line(const struct style *style, const char *line, const struct origin *origin,
                     struct rendered_buffer *rendered)
{
    struct entry entry = cuo_entry_of_line(line, origin);
    style = first_stage(style);
    return style->encoder->add_entry(style, &entry, rendered);
}
