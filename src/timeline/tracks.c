/* Pairs events into spans. An event's position counts the events of its visit, with those that were lost. */
#include "timeline/tracks.h"

#include "timeline/rates.h"
#include "timeline/tables.h"

enum { NEIGHBOURS_COMPARED = 8 };

struct open_span {
    uint64_t position;
    uint32_t span; /* zero once it has ended */
};

struct track {
    uint32_t context, index;

    /* The track's latest visit. */
    bool has_visit, has_ended, has_gap;
    uint32_t number;
    uint64_t start_clock;
    uint32_t visit;     /* its number from 1 in the timeline, or zero if it is left out */
    uint32_t last_kept; /* the latest `visit` that was not zero */
    uint32_t cursor;    /* of its next event */
    uint32_t file_gaps; /* cuo_gaps_of when it was last in a block */
    uint64_t position;
    uint64_t gap_end;   /* a span that began before this position can have ended in a gap */
    struct buffer open; /* struct open_span, by position */
    size_t ended_count; /* of those in `open` */
};

static const struct hash_shape shape = {sizeof(struct track), 2 * sizeof(uint32_t)};

static struct open_span *open_spans(const struct track *track, size_t *count)
{
    *count = track->open.size / sizeof(struct open_span);
    return (void *)track->open.bytes;
}

/* `may_have_ended` says that the file can lack events from after the last that it has. */
static void leave_visit(struct timeline *timeline, struct track *track, bool may_have_ended)
{
    size_t count;
    const struct open_span *open = open_spans(track, &count);
    for (size_t i = 0; i < count; i++) {
        if (open[i].span && (may_have_ended || open[i].position < track->gap_end)) {
            cuo_span_at(timeline, open[i].span)->state = SPAN_LOST;
            timeline->losses.spans++;
        }
    }
    if (track->visit)
        cuo_visit_at(timeline, track->visit - 1)->is_running = !track->has_ended && !may_have_ended;
    track->open.size = track->ended_count = 0;
}

static int enter_visit(struct timeline *timeline, struct track *track, const struct stored_visit *stored,
                       const struct warp_place *place)
{
    leave_visit(timeline, track, !track->has_ended);
    *track = (struct track){track->context,
                            track->index,
                            .has_visit = true,
                            .number = stored->number,
                            .start_clock = stored->start_clock,
                            .last_kept = track->last_kept,
                            .cursor = stored->cursor,
                            .open = track->open};
    if (!cuo_timeline_passes(timeline, place))
        return CUOUT_OK;
    if (cuo_visit_count(timeline) == CUO_MAX_VISITS) {
        timeline->losses.beyond++;
        return CUOUT_OK;
    }
    struct visit visit = {*place, stored->track, .previous = track->last_kept, .start_clock = stored->start_clock,
                          .start_time = stored->start_time};
    if (!cuo_buffer_append(&timeline->visits, &visit, sizeof visit))
        return CUOUT_ERR_MEMORY;
    track->visit = track->last_kept = (uint32_t)cuo_visit_count(timeline);
    return CUOUT_OK;
}

static bool begin_span(struct timeline *timeline, struct track *track, struct visit *visit, uint16_t label,
                       uint32_t payload)
{
    struct timeline_span span = {visit->cycles, .payload = payload, .label = label};
    uint32_t number = (uint32_t)(timeline->spans.size / sizeof span) + 1;
    if (number > CUO_MAX_SPANS) {
        timeline->losses.beyond++;
        return true;
    }
    if (!cuo_buffer_append(&timeline->spans, &span, sizeof span))
        return false;
    *(visit->last_span ? &cuo_span_at(timeline, visit->last_span)->next : &visit->first_span) = number;
    visit->last_span = number;
    return cuo_buffer_append(&track->open, &(struct open_span){track->position, number}, sizeof(struct open_span));
}

/* Returns the index of the first open span whose position is at least `position`. */
static size_t find_open(const struct open_span *open, size_t count, uint64_t position)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (open[middle].position < position)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Takes the ended spans out of the list once they are half of it, which costs each of them a constant time. */
static void forget_ended(struct track *track)
{
    size_t count, kept = 0;
    struct open_span *open = open_spans(track, &count);
    if (2 * ++track->ended_count < count)
        return;
    for (size_t i = 0; i < count; i++)
        if (open[i].span)
            open[kept++] = open[i];
    track->open.size = kept * sizeof *open;
    track->ended_count = 0;
}

static void end_span(struct timeline *timeline, struct track *track, const struct visit *visit, uint32_t begin_cursor)
{
    uint32_t distance = track->cursor - begin_cursor;
    uint64_t position = track->position - distance / CUOUT_CURSOR_STEP;
    size_t count;
    struct open_span *open = open_spans(track, &count);
    size_t at = find_open(open, count, position);
    if (distance % CUOUT_CURSOR_STEP || at == count || open[at].position != position || !open[at].span) {
        if (timeline->spans.size / sizeof(struct timeline_span) < CUO_MAX_SPANS)
            ++*(track->has_gap ? &timeline->losses.spans : &timeline->losses.stray_ends);
        return;
    }
    struct timeline_span *span = cuo_span_at(timeline, open[at].span);
    span->end = visit->cycles;
    span->state = SPAN_FINISHED;
    for (size_t later = at + 1; span->label && later < count && later <= at + NEIGHBOURS_COMPARED; later++)
        if (open[later].span && cuo_span_at(timeline, open[later].span)->label == span->label)
            ((struct timeline_label *)cuo_label_at(timeline, span->label))->overlaps = true;
    open[at].span = 0;
    forget_ended(track);
}

static void mark_gap(struct track *track)
{
    track->has_gap = true;
    track->gap_end = track->position;
}

/* A visit's clock never runs backwards, whatever the file says. */
static void advance_clock(struct visit *visit, uint64_t clock)
{
    if (clock > visit->start_clock && clock - visit->start_clock > visit->cycles)
        visit->cycles = clock - visit->start_clock;
}

static bool add_events(struct timeline *timeline, struct track *track, struct span events, const uint16_t *labels)
{
    struct visit *visit = cuo_visit_at(timeline, track->visit - 1);
    cuout_event event;
    for (size_t at = 0; at < events.size; at += sizeof event, track->position++, track->cursor += CUOUT_CURSOR_STEP) {
        memcpy(&event, events.bytes + at, sizeof event);
        uint32_t site = event.tag >> CUOUT_EVENT_SITE_SHIFT;
        if (!event.clock || (event.tag ^ track->cursor) & CUOUT_EVENT_CURSOR_BITS) {
            timeline->losses.events++;
            mark_gap(track);
            continue;
        }
        advance_clock(visit, event.clock);
        if (site == CUOUT_SPAN_END) {
            end_span(timeline, track, visit, event.value);
            continue;
        }
        bool is_named = site && site <= CUOUT_SPAN_SITES;
        timeline->losses.unnamed += !is_named;
        if (!begin_span(timeline, track, visit, is_named ? labels[site] : 0, event.value))
            return false;
    }
    return true;
}

int cuo_tracks_add(struct timeline *timeline, uint32_t context, const struct stored_visit *stored, struct span events,
                   const uint16_t *labels)
{
    struct warp_place place = {context,        stored->block_x,        stored->block_yz,
                               stored->launch, stored->multiprocessor, stored->warp};
    void *entry;
    int status = cuo_timeline_entry(timeline, &timeline->tracks, shape, CUO_MAX_VISITS,
                                    (uint32_t[]){context, stored->track}, &entry);
    if (status)
        return status;
    struct track *track = entry;
    bool is_new = !track->has_visit || track->number != stored->number || track->start_clock != stored->start_clock;
    if (!is_new && track->has_ended)
        return CUOUT_OK;
    if ((is_new && (status = enter_visit(timeline, track, stored, &place))) ||
        (status = cuo_rates_add(timeline, &place, stored)))
        return status;
    track->has_ended = stored->end_clock || stored->end_time;
    track->file_gaps = cuo_gaps_of(timeline, cuo_context_at(timeline, context));
    if (!track->visit)
        return CUOUT_OK;

    struct visit *visit = cuo_visit_at(timeline, track->visit - 1);
    bool skips = stored->lost || stored->cursor != track->cursor || (is_new && track->file_gaps);
    track->position += (stored->cursor - track->cursor) / CUOUT_CURSOR_STEP;
    track->cursor = stored->cursor;
    if (skips)
        mark_gap(track);
    timeline->losses.events += stored->lost;
    if (cuo_context_at(timeline, context)->flags & CUO_EVENTS_CROSS_THE_LINK)
        visit->link_events += stored->lost + events.size / sizeof(cuout_event);
    if (!add_events(timeline, track, events, labels))
        return CUOUT_ERR_MEMORY;
    visit->has_ended = track->has_ended;
    advance_clock(visit, stored->end_clock);
    visit->duration = stored->end_time > stored->start_time ? stored->end_time - stored->start_time : 0;
    return CUOUT_OK;
}

void cuo_tracks_close(struct timeline *timeline)
{
    struct track *track;
    for (size_t i = 0; (track = cuo_hash_at(&timeline->tracks, shape, i)); i++) {
        bool follows_gap = track->file_gaps != cuo_gaps_of(timeline, cuo_context_at(timeline, track->context));
        leave_visit(timeline, track, !track->has_ended && follows_gap);
        cuo_buffer_free(&track->open);
    }
    cuo_hash_free(&timeline->tracks);
}
