/* How an output shows its messages, and the steps that put them on a page in that way. */
#ifndef CUO_ENCODE_STYLE_H
#define CUO_ENCODE_STYLE_H

#include "encode/prefix.h"
#include "render/render.h"

/* Zeroed, it is the bare text in the order that it came. */
struct style {
    struct prefix prefix;
    bool json;
    bool hex; /* a record is a line of digits, for a person to read */
    bool joins, sorts;
    size_t budget; /* for what those two hold */
};

/* Must its pages go through a press? Until then they stay bare. */
static inline bool cuo_style_reorders(const struct style *style)
{
    return style->joins || style->sorts;
}

/* Sets the switches of an empty page that is to be filled for a sink whose pages are, or are not, `separate`. */
void cuo_style_begin(const struct style *style, bool separate, struct rendered_buffer *rendered);

/* These add all or, where there is no memory, nothing. */
bool cuo_style_add_group(const struct style *style, struct renderer *renderer, const struct message_group *group,
                         struct rendered_buffer *rendered);
bool cuo_style_add_line(const struct style *style, const char *line, const struct origin *origin,
                        struct rendered_buffer *rendered);
bool cuo_style_decorate(const struct style *style, const struct entry *entry,
                        struct rendered_buffer *rendered); /* in its final form */

#endif
