/* Takes undecorated messages through the joiner and the sorter, within their budget, and writes them in buffers. */
#include "encode/reorder.h"

#include "util/list.h"

enum { BUFFER_TEXT = 128 << 10 };

static void write_rendered(struct reorder_stage *reorder)
{
    const uint64_t *calls = (const void *)reorder->calls.bytes;
    size_t count = cuo_rendered_count(&reorder->rendered),
           taken = count ? reorder->write(reorder->user, &reorder->rendered) : 0;
    for (size_t i = 0; i < count; i++)
        *(i < taken ? &reorder->delivered : &reorder->dropped) += calls[i];
    cuo_rendered_clear(&reorder->rendered);
    reorder->calls.size = 0;
}

static void take_sorted(struct outlet *outlet, const struct entry *entry)
{
    struct reorder_stage *reorder = CUO_OWNER(outlet, struct reorder_stage, sorted);
    reorder->rendered.separate = reorder->rendered.keeps_values = reorder->separate;
    if (cuo_buffer_reserve(&reorder->calls, sizeof entry->calls) &&
        reorder->style->encoder->add_entry(reorder->style, entry, &reorder->rendered))
        cuo_buffer_append(&reorder->calls, &entry->calls, sizeof entry->calls);
    else
        reorder->dropped += entry->calls;
    if (reorder->rendered.text.size >= BUFFER_TEXT || reorder->calls.size >= BUFFER_TEXT)
        write_rendered(reorder);
}

static void take_joined(struct outlet *outlet, const struct entry *entry)
{
    struct reorder_stage *reorder = CUO_OWNER(outlet, struct reorder_stage, joined);
    if (reorder->style->joins && !entry->text.size) {
        reorder->delivered += entry->calls; /* no text makes no line */
    } else if (!reorder->style->sorts) {
        take_sorted(&reorder->sorted, entry);
    } else if (!cuo_sorter_add(&reorder->sorter, entry)) {
        reorder->overflowed = REORDER_OUT_OF_MEMORY;
        cuo_sorter_flush(&reorder->sorter, &reorder->sorted);
        take_sorted(&reorder->sorted, entry);
    }
}

/* Cutting lines is the greater harm, so the sorter is emptied first, unless that would leave it only short runs. */
static void keep_to_budget(struct reorder_stage *reorder)
{
    size_t budget = reorder->style->budget;
    if (reorder->joiner.bytes + cuo_sorter_bytes(&reorder->sorter) <= budget)
        return;
    reorder->overflowed = REORDER_OVER_BUDGET;
    cuo_sorter_flush(&reorder->sorter, &reorder->sorted);
    if (reorder->joiner.bytes > budget - budget / 8)
        cuo_joiner_flush(&reorder->joiner, &reorder->joined);
}

void cuo_reorder_add(struct reorder_stage *reorder, const struct rendered_buffer *undecorated)
{
    struct rendered_cursor cursor = {0};
    reorder->joined.take = take_joined;
    reorder->sorted.take = take_sorted;
    for (struct entry entry; cuo_rendered_next(undecorated, &cursor, &entry); keep_to_budget(reorder)) {
        if (!reorder->style->joins)
            take_joined(&reorder->joined, &entry);
        else if (!cuo_joiner_add(&reorder->joiner, &entry, &reorder->joined))
            reorder->overflowed = REORDER_OUT_OF_MEMORY;
    }
    write_rendered(reorder);
}

void cuo_reorder_flush(struct reorder_stage *reorder, bool ends_lines)
{
    if (ends_lines)
        cuo_joiner_flush(&reorder->joiner, &reorder->joined);
    cuo_sorter_flush(&reorder->sorter, &reorder->sorted);
    write_rendered(reorder);
    cuo_rendered_free(&reorder->rendered);
    cuo_buffer_free(&reorder->calls);
}

static size_t take_nothing(void *user, const struct rendered_buffer *rendered)
{
    (void)user, (void)rendered;
    return 0;
}

void cuo_reorder_free(struct reorder_stage *reorder)
{
    reorder->write = take_nothing;
    cuo_reorder_flush(reorder, true);
}
