/* Keeps the first failed assert and check, rendered at once, so that each is there whatever becomes of its output. */
#include "runtime/failure.h"

static struct first {
    struct page page;
    cuout_message message;
} first_assert, first_check;

void cuo_failures_keep_if_first(struct item item)
{
    struct first *first = item.site->wire.flags & CUOUT_DETAIL_SITE_ASSERT ? &first_assert : &first_check;
    if (first->message.bytes)
        return;
    struct renderer renderer = {0};
    struct page_cursor cursor = {0};
    struct entry entry;
    item.count = 1;
    first->page.separate = true;
    if (cuo_render(&renderer, &item, &first->page) && cuo_page_next(&first->page, &cursor, &entry))
        first->message = cuo_message_of(&entry);
    cuo_renderer_free(&renderer);
}

const cuout_message *cuo_failures_first(void)
{
    return first_assert.message.bytes ? &first_assert.message : first_check.message.bytes ? &first_check.message : NULL;
}

void cuo_failures_forget(void)
{
    cuo_page_free(&first_assert.page);
    cuo_page_free(&first_check.page);
    first_assert = first_check = (struct first){0};
}
