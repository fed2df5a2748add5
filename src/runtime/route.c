/* Sends each frame to its output's backlog, or accounts for why it goes nowhere. */
#include "runtime/route.h"

#include "decode/filter.h"
#include "runtime/backlog.h"
#include "runtime/counts.h"
#include "runtime/failure.h"
#include "runtime/newer.h"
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
                   "%zu KiB of strings or record (a quarter of the ring)",
                   out->sink->name, cuo.settings.ring_bytes / 4 >> 10);
    else if (!out->stats.refused)
        cuo_notify(CUOUT_ERR_INVALID,
                   "a call for %.700s was refused: its format or record was NULL, its record was empty, or an argument "
                   "had a type that C11 does not",
                   out->sink->name);
    out->stats.refused += calls;
}

static void route_refusal(struct source *source, struct output *out, const struct frame *frame, uint32_t calls)
{
    int status = (int)frame->site;
    if (status == CUOUT_ERR_HANDLE)
        count_stale(calls);
    else if (status == CUOUT_ERR_LIMIT || status == CUOUT_ERR_INVALID)
        count_refusal(out, status, calls);
    else if (status == CUOUT_ERR_VERSION)
        cuo_newer_refuse(source, out, calls, frame->level);
    else
        cuo_newer_skip(out, calls);
}

static bool is_past_the_end(const struct output *out, const struct source *source, uint64_t position)
{
    return out->life == OUTPUT_ENDED ||
           (out->finish_source == source && position >= cuo_load(cuo_finish_position(out)));
}

/* Applies the frame's mark, which can change `*out` and the item's site. False where its text is not wanted. */
static bool follow_mark(struct source *source, const struct frame *frame, struct message_group *group,
                        struct output **out)
{
    const struct mark *mark = cuo_marks_find(&source->marks, frame);
    bool builtin = frame->kind == CUOUT_FRAME_BUILTIN;
    if (builtin) {
        group->site = cuo_builtin_site(&source->builtin, frame, mark ? mark->kernel : CUOUT_UNKNOWN_KERNEL);
        group->level = CUOUT_INFO;
        *out = *out ? *out : cuo.current; /* these calls never had a handle that could go stale */
    }
    if (!mark || !group->site || (*out && (*out)->unmarked) || !(builtin || mark->wire.flags & CUOUT_LAUNCH_TAG_SITES))
        return true;
    struct output *other = mark->output ? cuo_output_of(mark->output) : NULL;
    *out = other ? other : *out;
    if (mark->wire.flags > CUOUT_DETAIL_LAUNCH_TAG_FLAGS)
        group->site = &cuo_newer_site;
    return !(mark->wire.flags & CUOUT_LAUNCH_TAG_DISCARD) &&
           (!other || group->site == &cuo_newer_site || cuo_filter_group(&other->policy.rule, group));
}

static void route_frame(struct source *source, const struct frame *frame, struct message_group *group, uint64_t now)
{
    struct output *out = cuo_output_of(frame->output);
    if ((frame->kind == CUOUT_FRAME_BUILTIN || (frame->kind == CUOUT_FRAME_MESSAGE && !frame->output)) &&
        !follow_mark(source, frame, group, &out))
        return;
    if (frame->kind == CUOUT_FRAME_COUNT) {
        if (group->site && group->site != &cuo_newer_site)
            cuo_counts_hear(source, out, group);
    } else if (!out) {
        count_stale(group->count);
    } else if (frame->kind == CUOUT_FRAME_REFUSAL) {
        route_refusal(source, out, frame, group->count);
    } else if (group->site == &cuo_newer_site) {
        cuo_newer_skip(out, group->count ? group->count : 1); /* a frame with no calls must not vanish either */
    } else if (!group->site) {
        source->ring.damaged++;
        cuo_backlog_turn_away(out, group->count, "the ring was overwritten");
    } else {
        if (group->site->wire.flags & CUOUT_DETAIL_SITE_FAILURE)
            cuo_failures_keep_if_first(*group);
        if (is_past_the_end(out, source, frame->position)) {
            cuo_backlog_turn_away(out, group->count, "they came after its cuout_finish");
            return;
        }
        if (out->policy.record_bytes && (!cuo_is_record(group->site) || group->level != out->policy.record_bytes)) {
            cuo_backlog_turn_away(out, group->count, "they are not records of its record_bytes");
            return;
        }
        if (!cuo_is_record(group->site))
            cuo_tallies_admit(out, group);
        if (group->count)
            cuo_backlog_add(out, source, group, frame->position, now);
    }
}

/* A run that is not simply taken in goes frame by frame. */
static void route_run(struct source *source, struct frame frame, struct message_group run, uint64_t now)
{
    struct output *out = cuo_output_of(frame.output);
    if (out && run.site && run.site != &cuo_newer_site &&
        !is_past_the_end(out, source, frame.position + (uint64_t)run.followers * run.cells) &&
        (!out->policy.record_bytes || out->policy.record_bytes == run.level)) {
        cuo_backlog_add(out, source, &run, frame.position, now);
        return;
    }
    for (;; cuo_group_advance(&run), frame.position += frame.cells) {
        struct message_group group = run;
        group.followers = 0;
        route_frame(source, &frame, &group, now);
        if (!run.followers)
            return;
    }
}

static const struct site *site_of(const struct source *source, const struct frame *frame)
{
    if (frame->kind == CUOUT_FRAME_MESSAGE || frame->kind == CUOUT_FRAME_RECORD || frame->kind == CUOUT_FRAME_COUNT)
        return cuo_site_ids_find(&source->ids, frame);
    return cuo_frame_is_newer(frame) ? &cuo_newer_site : NULL;
}

void cuo_route(struct source *source, const struct frame *frames, size_t count, uint64_t now)
{
    struct message_group groups[CUO_FRAMES_AT_ONCE];
    uint64_t times[CUO_FRAMES_AT_ONCE];
    bool on_host = source->device < 0;
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &frames[i];
        times[i] = frame->time;
        if (frame->kind == CUOUT_FRAME_DEFINITION)
            source->ring.damaged += !cuo_site_ids_define(&source->ids, frame);
        groups[i] = (struct message_group){.chunks = frame->chunks,
                                           .site = site_of(source, frame),
                                           .cells = frame->cells,
                                           .lanes = frame->lanes,
                                           .count = cuo_lane_count(frame->lanes),
                                           .level = frame->level,
                                           .ring = on_host ? 0 : source->ring.ring_id,
                                           .device = source->device,
                                           .rank = cuo.settings.rank,
                                           .followers = frame->followers};
    }
    if (!on_host)
        cuo_clock_map(&source->clock, times, count);
    cuo_lock(&cuo.lock);
    for (size_t i = 0; i < count; i++) {
        groups[i].time = times[i];
        if (frames[i].kind == CUOUT_FRAME_LAUNCH_TAG)
            source->ring.damaged += !cuo_marks_add(&source->marks, &frames[i]);
        else if (frames[i].followers)
            route_run(source, frames[i], groups[i], now);
        else if (frames[i].kind != CUOUT_FRAME_DEFINITION)
            route_frame(source, &frames[i], &groups[i], now);
    }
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
