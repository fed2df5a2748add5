/* Keeps the first failed assert and check, rendered at once, so that each is there whatever becomes of its output. */
#include "drain/first_failure.h"

#include "render/render.h"

static struct first {
    struct rendered_buffer rendered;
    cuout_message message;
    uint32_t output;
} first_assert, first_check;

void cuo_first_failure_keep(struct message_group group, uint32_t output)
{
    struct first *first = group.site->wire.flags & CUOUT_DETAIL_SITE_ASSERT ? &first_assert : &first_check;
    if (first->message.bytes)
        return;
    struct renderer renderer = {0};
    struct rendered_cursor cursor = {0};
    struct entry entry;
    group.count = 1;
    first->output = output;
    first->rendered.separate = first->rendered.keeps_values = true;
    if (cuo_render(&renderer, &group, &first->rendered) && cuo_rendered_next(&first->rendered, &cursor, &entry))
        first->message = cuo_message_of(&entry);
    cuo_renderer_free(&renderer);
}

const cuout_message *cuo_first_failure(void)
{
    return first_assert.message.bytes ? &first_assert.message : first_check.message.bytes ? &first_check.message : NULL;
}

uint32_t cuo_first_failures_output(void)
{
    return first_assert.message.bytes ? first_assert.output : first_check.output;
}

void cuo_first_failure_reset(void)
{
    cuo_rendered_free(&first_assert.rendered);
    cuo_rendered_free(&first_check.rendered);
    first_assert = first_check = (struct first){0};
}
