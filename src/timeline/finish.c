/* Gives a timeline's visits and spans their times and depths, once all its files have been read. */
#include "timeline/rates.h"
#include "timeline/tables.h"
#include "timeline/tracks.h"

/* A burst of fewer events than this fits in the link's buffers. */
enum { LEAST_BURST = 10000 };

static void place_visit(struct timeline *timeline, struct visit *visit)
{
    const struct timeline_context *context = cuo_context_at(timeline, visit->place.context);
    bool is_nominal;
    visit->cycle_ns = cuo_cycle_ns(timeline, visit, &is_nominal);
    timeline->nominal_count += is_nominal && visit->first_span;
    visit->start = cuo_wall_time_of(context, visit->start_time);
    /* The start was rounded down to a step, but did not come before the end of the track's last visit. */
    uint64_t earliest = visit->previous ? cuo_visit_at(timeline, visit->previous - 1)->stop : 0;
    uint64_t latest = visit->start + cuo_clock_step(context);
    if (earliest > visit->start)
        visit->start = earliest < latest ? earliest : latest;
    visit->stop = cuo_time_in(visit, visit->cycles);
    cuo_widen(&timeline->recorded, visit->start);
    cuo_widen(&timeline->recorded, visit->stop);
}

static bool encloses(const struct timeline_span *outer, const struct timeline_span *inner)
{
    return outer->state == SPAN_UNFINISHED ||
           (inner->state == SPAN_FINISHED && inner->end <= outer->end && inner->begin < outer->end);
}

/* Takes a visit's lost spans out of its list, and gives the others their depths. `stack` is for scratch. */
static bool nest_spans(struct timeline *timeline, struct visit *visit, struct buffer *stack)
{
    size_t depth = 0;
    for (uint32_t *link = &visit->first_span; *link;) {
        struct timeline_span *span = cuo_span_at(timeline, *link);
        if (span->state == SPAN_LOST) {
            *link = span->next;
            continue;
        }
        const uint32_t *outer = (const void *)stack->bytes;
        while (depth && !encloses(cuo_span_at(timeline, outer[depth - 1]), span))
            depth--;
        stack->size = depth * sizeof *link;
        if (!cuo_buffer_append(stack, link, sizeof *link))
            return false;
        span->depth = (uint32_t)depth++;
        timeline->span_count++;
        timeline->unfinished_count += span->state == SPAN_UNFINISHED;
        link = &span->next;
    }
    return true;
}

static int by_launch_and_start(const void *left, const void *right)
{
    const struct visit *a = *(const struct visit *const *)left, *b = *(const struct visit *const *)right;
    return a->place.context != b->place.context ? (a->place.context > b->place.context ? 1 : -1)
           : a->place.launch != b->place.launch ? (a->place.launch > b->place.launch ? 1 : -1)
                                                : (a->start > b->start) - (a->start < b->start);
}

/* A graph's replays share a launch's number, so a launch is taken to end wherever none of its warps is running. */
static bool find_busiest_launch(struct timeline *timeline)
{
    size_t count = 0;
    const struct visit **visits = calloc(cuo_visit_count(timeline) + 1, sizeof(void *));
    if (!visits)
        return false;
    for (size_t i = 0; i < cuo_visit_count(timeline); i++)
        if (cuo_visit_at(timeline, i)->link_events)
            visits[count++] = cuo_visit_at(timeline, i);
    qsort(visits, count, sizeof(void *), by_launch_and_start);
    for (size_t next = 0; next < count;) {
        const struct visit *first = visits[next];
        uint64_t events = 0, stop = first->stop;
        for (; next < count && visits[next]->place.context == first->place.context &&
               visits[next]->place.launch == first->place.launch && visits[next]->start <= stop;
             next++) {
            events += visits[next]->link_events;
            stop = visits[next]->stop > stop ? visits[next]->stop : stop;
        }
        double rate = 1e9 * (double)events / (double)(stop - first->start + 1);
        if (events >= LEAST_BURST && rate > timeline->busiest.events_per_second)
            timeline->busiest = (struct busiest_launch){first->place, rate};
    }
    free(visits);
    return true;
}

/* A context's messages are placed by its one offset, which can move them a little from their own times. */
static void place_messages(struct timeline *timeline, const struct timeline_context *context)
{
    struct time_range range = context->messages;
    if (!range.last)
        return;
    if (context->has_fields)
        range = (struct time_range){cuo_wall_time_of(context, context->device_messages.first),
                                    cuo_wall_time_of(context, context->device_messages.last)};
    cuo_widen(&timeline->messages, range.first);
    cuo_widen(&timeline->messages, range.last);
}

bool cuo_timeline_finish(struct timeline *timeline)
{
    struct buffer stack = {0};
    bool has_memory = true;
    cuo_tracks_close(timeline);
    for (size_t i = 0; has_memory && i < cuo_visit_count(timeline); i++) {
        has_memory = nest_spans(timeline, cuo_visit_at(timeline, i), &stack);
        place_visit(timeline, cuo_visit_at(timeline, i));
    }
    cuo_buffer_free(&stack);
    cuo_hash_free(&timeline->launches);
    if (!has_memory || !find_busiest_launch(timeline))
        return false;
    uint64_t first_visit = timeline->recorded.first;
    for (size_t i = 0; i < timeline->notes.count; i++) {
        const struct timeline_note *note = cuo_note_at(timeline, i);
        uint64_t time = cuo_wall_time_of(cuo_context_at(timeline, note->place.context), note->device_time);
        cuo_widen(&timeline->recorded, time);
    }
    timeline->zero = first_visit ? first_visit : timeline->recorded.first;
    for (size_t i = 0; i < timeline->contexts.count; i++)
        place_messages(timeline, cuo_context_at(timeline, i));
    timeline->end =
        timeline->recorded.last > timeline->messages.last ? timeline->recorded.last : timeline->messages.last;
    for (size_t i = 0; i < cuo_visit_count(timeline); i++)
        if (cuo_visit_at(timeline, i)->is_running)
            cuo_visit_at(timeline, i)->stop = timeline->end;
    return true;
}

void cuo_timeline_free(struct timeline *timeline)
{
    cuo_tracks_close(timeline);
    cuo_hash_free(&timeline->launches);
    cuo_timeline_free_tables(timeline);
}
