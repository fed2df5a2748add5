/* The part of add_groups that encoders share if they decorate each message. */
#include "encode/encoder.h"

static bool add_group(const struct encoding *encoding, const struct message_group *group)
{
    const struct encoder *encoder = encoding->style->encoder;
    struct rendered_buffer *undecorated = &encoding->renderer->undecorated, *rendered = encoding->rendered;
    struct rendered_cursor cursor = {0};
    cuo_rendered_clear(undecorated);
    undecorated->separate = true;
    undecorated->keeps_values = rendered->keeps_values;
    undecorated->typed = encoder->needs_arguments;
    bool fits = cuo_render(encoding->renderer, group, undecorated);
    for (struct entry entry; fits && cuo_rendered_next(undecorated, &cursor, &entry);)
        fits = encoder->add_entry(encoding->style, &entry, rendered);
    rendered->format_errors += undecorated->format_errors;
    rendered->damaged += undecorated->damaged;
    return fits;
}

void cuo_add_as_entries(const struct encoding *encoding, struct message_group run)
{
    do {
        struct rendered_size before = cuo_rendered_size(encoding->rendered);
        if (!add_group(encoding, &run))
            cuo_rendered_truncate(encoding->rendered, before);
    } while (cuo_group_advance(&run));
}
