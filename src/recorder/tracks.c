/* <cuout/detail/recorder.h> says how tracks are written. Any store can arrive late, and any entry can be overwritten.
 */
#include "recorder/tracks.h"

#include "capture/timeline_fields.h"
#include "decode/label.h"
#include "notes/chunk.h"
#include "os/os.h"

enum { PARITY = CUOUT_CURSOR_STEP - 1, TAG_PERIOD = CUOUT_EVENT_CURSOR_BITS + 1 };

#define LOOK_AGAIN UINT32_MAX

/* One block that is being made. */
struct reading {
    struct tracks *tracks;
    struct buffer *fields;
    struct buffer piece; /* a stored_visit and its events */
    struct stored_losses losses;
    bool has_label[CUOUT_SPAN_END + 1];
};

/* Returns the number of events from one cursor to a later one. */
static uint32_t events_between(uint32_t from, uint32_t to)
{
    return ((to & ~(uint32_t)PARITY) - (from & ~(uint32_t)PARITY)) / CUOUT_CURSOR_STEP;
}

static const cuout_visit *entry_of(const struct tracks *tracks, uint32_t track, uint32_t number)
{
    return &tracks->visits[(size_t)(number % CUOUT_VISITS) * tracks->count + track];
}

static bool is_moment_of(const cuout_moment *moment, uint32_t number)
{
    return moment->visit == number && moment->visit_again == number;
}

static bool has_ended_by_now(const struct tracks *tracks, uint32_t track, uint32_t number)
{
    cuout_moment end;
    cuo_load_chunks(&end, &entry_of(tracks, track, number)->end, sizeof end);
    return (int32_t)(end.visit - number) >= 0 || (int32_t)(end.visit_again - number) >= 0;
}

/* Returns false if the label has not arrived. An id past the limit has none. */
static bool add_label(struct reading *reading, uint32_t id)
{
    cuout_label shared, label;
    if (!id || id > CUOUT_SPAN_SITES)
        return reading->has_label[id] = true;
    cuo_load_chunks(&shared, &reading->tracks->labels[id], sizeof shared);
    if (!cuo_label_copy(&label, &shared, sizeof shared))
        return false;
    return cuo_buffer_reserve(reading->fields, 2 * sizeof label + reading->piece.capacity) &&
           (reading->has_label[id] = cuo_field_add_label(reading->fields, id, &label));
}

/*
 * Appends a visit's events from `*cursor` on, as far as they are there, and at most `most`. Returns how many events at
 * the cursor where it stopped have been overwritten, at least.
 */
static uint32_t read_events(struct reading *reading, uint32_t track, const cuout_moment *end, uint32_t *cursor,
                            uint32_t most)
{
    uint32_t capacity = reading->tracks->capacity;
    const cuout_event *events = reading->tracks->events + cuout_events_before(track, capacity);
    for (; most; most--, *cursor += CUOUT_CURSOR_STEP) {
        cuout_event event;
        cuo_load_chunks(&event, &events[*cursor / CUOUT_CURSOR_STEP & (capacity - 1)], sizeof event);
        uint32_t id = event.tag >> CUOUT_EVENT_SITE_SHIFT;
        uint32_t ahead = events_between(*cursor, event.tag) % (TAG_PERIOD / CUOUT_CURSOR_STEP);
        bool is_from_later_visit = end && event.clock > end->clock;
        if (!event.clock || (ahead == TAG_PERIOD / CUOUT_CURSOR_STEP - capacity && !is_from_later_visit))
            return 0; /* the last lap's */
        if (ahead)
            return ahead >= capacity ? ahead - capacity + 1 : 1;
        if ((event.tag ^ *cursor) & PARITY)
            return end != NULL;
        /* A tag hides whole periods of overwritten events. An end shows them, since it has its begin's whole cursor. */
        if (!end && id == CUOUT_SPAN_END && (int32_t)(event.value - *cursor) >= 0)
            return ((event.value - *cursor) / TAG_PERIOD + 1) * (TAG_PERIOD / CUOUT_CURSOR_STEP);
        if (!reading->has_label[id] && !add_label(reading, id))
            return 0;
        cuo_buffer_append(&reading->piece, &event, sizeof event);
    }
    return 0;
}

static struct stored_visit describe(uint32_t track, const cuout_visit *visit)
{
    return (struct stored_visit){track,
                                 visit->visit,
                                 visit->block_x,
                                 visit->block_yz,
                                 (int32_t)visit->launch,
                                 (uint16_t)(visit->start.place >> 16),
                                 (uint16_t)visit->start.place,
                                 visit->start.clock,
                                 .start_time = visit->start.time};
}

/* A time that has just been read bounds the offset between the clocks, as a frame's does. */
static void learn_clock(struct tracks *tracks, uint64_t time)
{
    if (tracks->context.device < 0 || (tracks->clock.set_at && time <= tracks->clock.latest))
        return;
    cuo_clock_map(&tracks->clock, &time, 1);
    tracks->context.clock_offset = tracks->clock.offset;
}

static bool reserve_piece(struct reading *reading, uint32_t events)
{
    reading->piece.size = 0;
    if (!cuo_buffer_reserve(&reading->piece, sizeof(struct stored_visit) + events * sizeof(cuout_event)))
        return false;
    reading->piece.size = sizeof(struct stored_visit);
    return cuo_buffer_reserve(reading->fields, reading->piece.capacity + sizeof(cuout_label)); /* and the losses */
}

/*
 * Reads what is new of a visit whose start is whole, after `lost` overwritten events. Returns how many events after
 * those that it read have been overwritten, or LOOK_AGAIN if the visit has ended meanwhile.
 */
static uint32_t read_piece(struct reading *reading, uint32_t track, const cuout_visit *visit, uint32_t lost)
{
    struct tracks *tracks = reading->tracks;
    struct track_position *position = &tracks->positions[track];
    const cuout_moment *end = is_moment_of(&visit->end, visit->visit) ? &visit->end : NULL;
    if (!reserve_piece(reading, tracks->capacity))
        return 0;
    bool is_new = !position->is_inside;
    if (is_new) {
        reading->losses.events += events_between(position->cursor, visit->start.cursor);
        *position = (struct track_position){position->visits, visit->start.cursor, true};
    }
    uint32_t most = tracks->capacity;
    if (end) {
        uint32_t unread = events_between(position->cursor, end->cursor);
        lost = unread > most && unread - most > lost ? unread - most : lost < unread ? lost : unread;
        most = unread - lost;
    }
    struct stored_visit stored = describe(track, visit);
    stored.lost = lost;
    stored.cursor = position->cursor += lost * CUOUT_CURSOR_STEP;
    learn_clock(tracks, end ? end->time : visit->start.time);
    uint32_t overwritten = read_events(reading, track, end, &position->cursor, most);
    if (!end && has_ended_by_now(tracks, track, visit->visit)) { /* those events can have been a later visit's */
        position->cursor = stored.cursor;
        reading->piece.size = sizeof stored;
        overwritten = LOOK_AGAIN;
    } else if (end && position->cursor == end->cursor) {
        stored.end_clock = end->clock;
        stored.end_time = end->time;
        *position = (struct track_position){visit->visit, end->cursor, false};
    }
    memcpy(reading->piece.bytes, &stored, sizeof stored);
    if (is_new || lost || !position->is_inside || position->cursor != stored.cursor)
        cuo_field_add(reading->fields, FIELD_VISIT, cuo_span_of(&reading->piece));
    return overwritten;
}

/* The number of steps is bounded, since a warp can write as fast as this reads. */
static void read_track(struct reading *reading, uint32_t track)
{
    struct track_position *position = &reading->tracks->positions[track];
    uint32_t lost = 0;
    for (int step = 0; step < 4 * CUOUT_VISITS; step++) {
        uint32_t number = position->visits + 1;
        const cuout_visit *entry = entry_of(reading->tracks, track, number);
        cuout_visit visit;
        cuo_load_chunks(&visit, entry, offsetof(cuout_visit, start));
        int32_t ahead = (int32_t)(visit.visit - number);
        if (ahead > 0) {
            uint32_t overwritten = ahead >= CUOUT_VISITS ? (uint32_t)ahead - CUOUT_VISITS + 1 : 1;
            reading->losses.visits += overwritten - position->is_inside; /* that one is in the file, with no end */
            *position = (struct track_position){position->visits + overwritten, position->cursor, false};
            lost = 0;
            continue;
        }
        if (ahead < 0)
            return;
        cuo_load_chunks(&visit.start, &entry->start, sizeof visit - offsetof(cuout_visit, start));
        bool was_just_overwritten =
            (int32_t)(visit.end.visit - number) > 0 || (int32_t)(visit.end.visit_again - number) > 0;
        if (!is_moment_of(&visit.start, number) || was_just_overwritten)
            return;
        lost = read_piece(reading, track, &visit, lost);
        if (!lost && position->visits != number)
            return;
        lost = lost == LOOK_AGAIN ? 0 : lost;
    }
}

void cuo_tracks_read(struct tracks *tracks, uint32_t *left, size_t enough, struct buffer *fields)
{
    struct reading reading = {tracks, fields, .has_label[CUOUT_SPAN_END] = true};
    struct span context = {(const char *)&tracks->context, sizeof tracks->context};
    fields->size = 0;
    if (!cuo_buffer_reserve(fields, sizeof(cuout_label))) {
        *left = 0;
        return;
    }
    cuo_field_add(fields, FIELD_CONTEXT, context);
    size_t empty = fields->size;
    for (; *left && fields->size < enough; --*left, tracks->next = (tracks->next + 1) % tracks->count)
        read_track(&reading, tracks->next);
    cuo_buffer_free(&reading.piece);

    cuout_recorder_status status[1];
    cuo_load_chunks(status, tracks->labels, sizeof status);
    if (status->trackless > tracks->trackless)
        reading.losses.trackless = status->trackless - tracks->trackless;
    tracks->trackless += (uint32_t)reading.losses.trackless;
    if (reading.losses.visits || reading.losses.events || reading.losses.trackless)
        cuo_field_add(fields, FIELD_TIMELINE_LOSSES, (struct span){(char *)&reading.losses, sizeof reading.losses});
    memcpy(fields->bytes + sizeof(struct field_header), context.bytes, context.size);
    fields->size = fields->size == empty ? 0 : fields->size;
}
