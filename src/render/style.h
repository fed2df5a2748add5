/* How an output shows its messages, and the steps that put them on a page in that way. */
#ifndef CUO_STYLE_H
#define CUO_STYLE_H

#include "render/prefix.h"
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
static inline bool cuo_style_needs_press(const struct style *style)
{
    return style->joins || style->sorts;
}

/* Sets the switches of an empty page that is to be filled for a sink whose pages are, or are not, `separate`. */
void cuo_style_begin_page(const struct style *style, bool separate, struct page *page);

/* These add all or, where there is no memory, nothing. */
bool cuo_style_add_item(const struct style *style, struct renderer *renderer, const struct item *item,
                        struct page *page);
bool cuo_style_add_line(const struct style *style, const char *line, const struct origin *origin, struct page *page);
bool cuo_style_dress(const struct style *style, const struct entry *entry, struct page *page); /* in its final form */

#endif
