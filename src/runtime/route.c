/* Sends each frame to its output's backlog, or accounts for why it goes nowhere. */
#include "runtime/route.h"

#include "runtime/backlog.h"
#include "runtime/counts.h"
#include "runtime/failure.h"
#include "runtime/source.h"
#include "runtime/tally.h"
#include "runtime/workers.h"

static void count_stale(uint32_t messages)
{
    if (!cuo.totals.stale)
        cuo_notify(CUOUT_ERR_HANDLE,
                   "dropping messages for a handle whose output is closed, or that was made for another context; "
                   "get a handle with cuout_get_handle in each context, and close its output after its kernels");
    cuo.totals.accepted += messages;
    cuo.totals.dropped += messages;
    cuo.totals.stale += messages;
}

static void count_refusal(struct output *out, int status, uint32_t calls)
{
    if (!out->stats.refused && status == CUOUT_ERR_LIMIT)
        cuo_notify(status,
                   "a call for %.700s was refused: it had more than 64 arguments, a width or precision over 4096, or "
                   "more than "
                   "%zu KiB of strings (a quarter of the ring)",
                   out->sink->name, cuo.settings.ring_bytes / 4 >> 10);
    else if (!out->stats.refused)
        cuo_notify(CUOUT_ERR_INVALID,
                   "a call for %.700s was refused: its format was NULL, or an argument had a type that C11 does not",
                   out->sink->name);
    out->stats.refused += calls;
}

static bool is_past_the_end(const struct output *out, const struct source *source, uint64_t position)
{
    return out->life == OUTPUT_ENDED || (out->finish_source == source && position >= cuo_load(cuo_finish_mark(out)));
}

static void route_frame(struct source *source, const struct frame *frame, struct item item, uint64_t now)
{
    struct output *out = cuo_output_of(frame->output);
    bool refusal = frame->kind == CUOUT_FRAME_REFUSAL;
    if (frame->kind == CUOUT_FRAME_COUNT) {
        if (item.site)
            cuo_counts_hear(source, out, &item);
    } else if (!out || (refusal && (int)frame->site == CUOUT_ERR_HANDLE)) {
        count_stale(item.count);
    } else if (refusal) {
        count_refusal(out, (int)frame->site, item.count);
    } else if (!item.site) {
        source->ring.damaged++;
        cuo_backlog_turn_away(out, item.count, "the ring was overwritten");
    } else {
        if (item.site->wire.flags & CUOUT_SITE_FAILURE)
            cuo_failures_keep_if_first(item);
        if (is_past_the_end(out, source, frame->position)) {
            cuo_backlog_turn_away(out, item.count, "they came after its cuout_finish");
            return;
        }
        cuo_tallies_admit(out, &item);
        if (item.count)
            cuo_backlog_add(out, source, &item, frame->position, now);
    }
}

void cuo_route(struct source *source, const struct frame *frames, size_t count, uint64_t now)
{
    struct item items[CUO_FRAMES_AT_ONCE];
    uint64_t times[CUO_FRAMES_AT_ONCE];
    bool on_host = source->device < 0;
    if (!on_host)
        cuo_clock_map(&source->clock, frames, count, times);
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &frames[i];
        if (frame->kind == CUOUT_FRAME_DEFINITION)
            source->ring.damaged += !cuo_site_ids_define(&source->ids, frame);
        bool has_site = frame->kind == CUOUT_FRAME_MESSAGE || frame->kind == CUOUT_FRAME_COUNT;
        items[i] = (struct item){.chunks = frame->chunks,
                                 .site = has_site ? cuo_site_ids_find(&source->ids, frame) : NULL,
                                 .time = on_host ? frame->time : times[i],
                                 .cells = frame->cells,
                                 .lanes = frame->lanes,
                                 .count = cuo_lane_count(frame->lanes),
                                 .level = frame->level,
                                 .ring = source->ring.tag,
                                 .device = source->device};
    }
    cuo_lock(&cuo.lock);
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind != CUOUT_FRAME_DEFINITION)
            route_frame(source, &frames[i], items[i], now);
    cuo_workers_wake(now);
    cuo_unlock(&cuo.lock);
}

void cuo_route_report_damage(struct source *source)
{
    if (source->ring.damaged && !source->damage_told)
        cuo_report_incident(cuo_fail(
            CUOUT_ERR_DAMAGED,
            "the ring of %s was overwritten, so messages may be missing or wrong; look for a write out of bounds",
            source->device < 0 ? "host code" : "a device"));
    cuo.totals.damaged += source->ring.damaged - source->damage_told;
    source->damage_told = source->ring.damaged;
}

void cuo_route_end(struct output *out)
{
    out->life = OUTPUT_ENDED;
    out->finish_source = NULL;
    cuo_list_remove(&out->finishing);
    cuo_post_news(out);
}
