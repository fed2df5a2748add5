/* Puts a row's spans on sheets. */
#include "slices.h"

#include "complain.h"
#include "table.h"

static int by_start(const void *left, const void *right)
{
    const struct slice *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start)
           : a->stop != b->stop ? ORDER(b->stop, a->stop)
                                : ORDER((uintptr_t)a->span, (uintptr_t)b->span);
}

static void add(struct slices *slices, struct window window, struct slice slice)
{
    if (is_in_window(window, slice.start, slice.stop))
        need_memory(cuo_buffer_append(&slices->list, &slice, sizeof slice));
}

/* A stack has the stops of a sheet's slices that enclose the present time. Returns false if `slice` crosses one. */
static bool nest(struct buffer *stack, struct slice *slice)
{
    const uint64_t *stops = (const void *)stack->bytes;
    size_t depth = stack->size / sizeof *stops;
    while (depth && stops[depth - 1] <= slice->start &&
           !(stops[depth - 1] == slice->stop && slice->span && slice->span->state == SPAN_UNFINISHED))
        depth--;
    stack->size = depth * sizeof *stops;
    if (depth && stops[depth - 1] < slice->stop)
        return false;
    slice->depth = (uint32_t)depth;
    need_memory(cuo_buffer_append(stack, &slice->stop, sizeof slice->stop));
    return true;
}

void lay_out_row(struct slices *slices, const struct rows *rows, const struct row *row, struct window window,
                 bool has_visits)
{
    slices->list.size = 0;
    for (size_t i = 0; i < row->count; i++) {
        const struct visit *visit = rows->by_row[row->first + i]->visit;
        if (!visit || !is_in_window(window, visit->start, visit->stop))
            continue;
        if (has_visits)
            add(slices, window, (struct slice){visit->start, visit->stop, .visit = visit});
        CUO_EACH_SPAN (span, rows->timeline, visit)
            add(slices, window,
                (struct slice){cuo_span_start(visit, span), cuo_span_stop(visit, span), visit, .span = span});
    }
    slices->all = (void *)slices->list.bytes;
    slices->count = slices->list.size / sizeof *slices->all;
    size_t sorted = 1;
    while (sorted < slices->count && by_start(&slices->all[sorted - 1], &slices->all[sorted]) <= 0)
        sorted++;
    if (sorted < slices->count)
        qsort(slices->all, slices->count, sizeof *slices->all, by_start);
    for (size_t i = 0; i < MAX_SHEETS; i++)
        slices->stacks[i].size = 0;
    for (size_t i = 0; i < slices->count; i++) {
        struct slice *slice = &slices->all[i];
        /* A site whose spans overlap each other leaves the first sheet to the scopes. */
        slice->sheet = slice->span && cuo_label_at(rows->timeline, slice->span->label)->overlaps;
        while (slice->sheet < MAX_SHEETS && !nest(&slices->stacks[slice->sheet], slice))
            slice->sheet++;
    }
}

void free_slices(struct slices *slices)
{
    cuo_buffer_free(&slices->list);
    for (size_t i = 0; i < MAX_SHEETS; i++)
        cuo_buffer_free(&slices->stacks[i]);
}
