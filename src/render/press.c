/* Takes bare messages through the joiner and the sorter, within their budget, and writes them in pages. */
#include "render/press.h"

enum { PAGE_TEXT = 128 << 10 };

static void write_page(struct press *press)
{
    const uint64_t *calls = (const void *)press->calls.bytes;
    size_t count = cuo_page_count(&press->page), taken = count ? press->write(press->user, &press->page) : 0;
    for (size_t i = 0; i < count; i++)
        *(i < taken ? &press->delivered : &press->dropped) += calls[i];
    cuo_page_clear(&press->page);
    press->calls.size = 0;
}

static void take_sorted(struct outlet *outlet, const struct entry *entry)
{
    struct press *press = CUO_OWNER(outlet, struct press, sorted);
    press->page.separate = press->separate;
    if (cuo_buffer_reserve(&press->calls, sizeof entry->calls) && cuo_style_dress(press->style, entry, &press->page))
        cuo_buffer_append(&press->calls, &entry->calls, sizeof entry->calls);
    else
        press->dropped += entry->calls;
    if (press->page.text.size >= PAGE_TEXT || press->calls.size >= PAGE_TEXT)
        write_page(press);
}

static void take_joined(struct outlet *outlet, const struct entry *entry)
{
    struct press *press = CUO_OWNER(outlet, struct press, joined);
    if (press->style->joins && !entry->text.size) {
        press->delivered += entry->calls; /* no text makes no line */
    } else if (!press->style->sorts) {
        take_sorted(&press->sorted, entry);
    } else if (!cuo_sorter_add(&press->sorter, entry)) {
        press->overflowed = true;
        cuo_sorter_release(&press->sorter, &press->sorted);
        take_sorted(&press->sorted, entry);
    }
}

/* Cutting lines is the greater harm, so the sorter goes first, unless that would leave it only short runs. */
static void keep_to_budget(struct press *press)
{
    size_t budget = press->style->budget;
    if (press->joiner.bytes + cuo_sorter_bytes(&press->sorter) <= budget)
        return;
    press->overflowed = true;
    cuo_sorter_release(&press->sorter, &press->sorted);
    if (press->joiner.bytes > budget - budget / 8)
        cuo_joiner_release(&press->joiner, &press->joined);
}

void cuo_press_add(struct press *press, const struct page *bare)
{
    struct page_cursor cursor = {0};
    press->joined.take = take_joined;
    press->sorted.take = take_sorted;
    for (struct entry entry; cuo_page_next(bare, &cursor, &entry); keep_to_budget(press)) {
        if (press->style->joins)
            press->overflowed |= !cuo_joiner_add(&press->joiner, &entry, &press->joined);
        else
            take_joined(&press->joined, &entry);
    }
    write_page(press);
}

void cuo_press_release(struct press *press, bool ends_lines)
{
    if (ends_lines)
        cuo_joiner_release(&press->joiner, &press->joined);
    cuo_sorter_release(&press->sorter, &press->sorted);
    write_page(press);
    cuo_page_free(&press->page);
    cuo_buffer_free(&press->calls);
}
