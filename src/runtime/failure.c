/* Failed asserts: shows the first few of each site, counts the rest, and keeps the first of all. */
#include "runtime/failure.h"

#include "runtime/backlog.h"

enum { SHOWN_PER_SITE = 8, MOST_BUSY_SCANS = 20 /* a site that never goes quiet is summed up each second */ };

/* One site's failures since the last flush. */
struct tally {
    struct origin last;
    uint32_t output;
    uint32_t shown;
    uint64_t held, held_at_last_scan;
    int busy_scans;
};

struct first {
    struct page page;
    cuout_message message;
};

static struct buffer tallies;
static struct first first_assert, first_check;

static struct tally *tally_at(size_t index)
{
    return index < tallies.size / sizeof(struct tally) ? (struct tally *)(void *)tallies.bytes + index : NULL;
}

static struct tally *tally_for(const struct site *site, uint32_t output)
{
    size_t index = 0;
    while (tally_at(index) && (tally_at(index)->last.site != site || tally_at(index)->output != output))
        index++;
    if (!tally_at(index))
        cuo_buffer_append(&tallies, &(struct tally){.last.site = site}, sizeof(struct tally));
    return tally_at(index);
}

/* Rendered here and now, so that it is there whatever becomes of the output. */
static void keep_if_first(struct item item)
{
    struct first *first = item.site->wire.flags & CUOUT_SITE_ASSERT ? &first_assert : &first_check;
    if (first->message.bytes)
        return;
    struct renderer renderer = {0};
    item.count = 1;
    first->page.separate = true;
    if (cuo_render(&renderer, &item, &first->page))
        cuo_page_next(&first->page, &(struct page_cursor){0}, &first->message);
    cuo_renderer_free(&renderer);
}

void cuo_failures_admit(struct output *out, struct item *item)
{
    keep_if_first(*item);
    struct tally *tally = tally_for(item->site, out->id);
    if (!tally)
        return;
    uint32_t room = SHOWN_PER_SITE - tally->shown, shown = item->count < room ? item->count : room;
    tally->last = cuo_origin_of(item);
    tally->last.header.lanes = 0x80000000u >> __builtin_clz(item->lanes);
    tally->output = out->id;
    tally->shown += shown;
    tally->held += item->count - shown;
    out->stats.held_back += item->count - shown;
    item->count = shown;
}

static void sum_up(struct tally *tally)
{
    const struct site *site = tally->last.site;
    bool traps = site->wire.flags & CUOUT_SITE_ASSERT;
    char line[CUO_ERROR_BYTES];
    snprintf(line, sizeof line, "%.400s:%d: %.100s: %s `%.400s` failed %s%llu more time%s\n", site->wire.file,
             site->wire.line, site->function, traps ? "assertion" : "check", site->wire.expression,
             traps ? "at least " : "", (unsigned long long)tally->held, tally->held == 1 ? "" : "s");
    struct output *out = cuo_output_of(tally->output);
    if (out && out->life != OUTPUT_ENDED)
        cuo_backlog_add_line(out, line, &tally->last);
    tally->held = 0;
    tally->busy_scans = 0;
}

void cuo_failures_sum_up(bool flushing)
{
    struct tally *tally;
    for (size_t i = 0; (tally = tally_at(i)); i++) {
        if (tally->held &&
            (flushing || tally->held == tally->held_at_last_scan || ++tally->busy_scans == MOST_BUSY_SCANS))
            sum_up(tally);
        tally->held_at_last_scan = tally->held;
    }
    if (flushing)
        tallies.size = 0;
}

const cuout_message *cuo_failures_first(void)
{
    return first_assert.message.bytes ? &first_assert.message : first_check.message.bytes ? &first_check.message : NULL;
}

void cuo_failures_forget(void)
{
    cuo_buffer_free(&tallies);
    cuo_page_free(&first_assert.page);
    cuo_page_free(&first_check.page);
    first_assert = first_check = (struct first){0};
}
