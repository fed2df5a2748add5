/* Reading a timeline's tracks while they are written, overwritten, or only partly there. */
#include "support.h"
#include "track_writer.h"

#include "capture/fields.h"
#include "recorder/tracks.h"

enum { TRACKS = 2, CAPACITY = 16, WORK = 1, LATE = 2, TAG_EVENTS = (CUOUT_EVENT_CURSOR_BITS + 1) / CUOUT_CURSOR_STEP };

static cuout_label labels[CUOUT_SPAN_SITES + 2];
static cuout_event events[TRACKS][CAPACITY + CUOUT_TRACK_GAP];
static cuout_visit visits[CUOUT_VISITS][TRACKS];
static struct track_position positions[TRACKS];
static struct tracks tracks = {labels, *events, *visits, positions, TRACKS, CAPACITY, .context.device = -1};
static struct track_writer writer = {events[1], &visits[0][1], TRACKS, CAPACITY, .clock = 1};

static struct {
    uint64_t events, lost_events, visits, lost_visits, trackless, misplaced, last_visit;
} seen;

static void see_visit(struct span value, struct buffer *text)
{
    struct stored_visit visit;
    char words[100];
    memcpy(&visit, value.bytes, sizeof visit);
    snprintf(words, sizeof words, visit.lost ? "block %u, %u lost:" : "block %u:", visit.block_x, visit.lost);
    cuo_buffer_append_text(text, words);
    for (size_t at = sizeof visit; at < value.size; at += sizeof(cuout_event), visit.cursor += CUOUT_CURSOR_STEP) {
        cuout_event event;
        memcpy(&event, value.bytes + at, sizeof event);
        snprintf(words, sizeof words, " %u", event.value);
        cuo_buffer_append_text(text, event.tag >> CUOUT_EVENT_SITE_SHIFT == CUOUT_SPAN_END ? " /" : words);
        seen.events++;
        seen.misplaced += event.value != visit.block_x || (event.tag ^ visit.cursor) & CUOUT_EVENT_CURSOR_BITS;
    }
    cuo_buffer_append_text(text, visit.end_clock ? " end; " : "; ");
    seen.lost_events += visit.lost;
    seen.visits += visit.number != seen.last_visit;
    seen.last_visit = visit.number;
}

/* Reads every track once, and returns what it found in words. */
static const char *read_all(void)
{
    static struct buffer fields, text;
    uint32_t left = TRACKS;
    text.size = 0;
    cuo_tracks_read(&tracks, &left, SIZE_MAX, &fields);
    struct span rest = cuo_span_of(&fields);
    for (struct field field; cuo_field_next(&rest, &field);) {
        struct stored_losses losses;
        char words[100];
        if (field.tag == FIELD_VISIT)
            see_visit(field.value, &text);
        if (field.tag != FIELD_TIMELINE_LOSSES)
            continue;
        memcpy(&losses, field.value.bytes, sizeof losses);
        snprintf(words, sizeof words, "lost %u visits with %u events; ", (unsigned)losses.visits,
                 (unsigned)losses.events);
        cuo_buffer_append_text(&text, words);
        seen.lost_events += losses.events;
        seen.lost_visits += losses.visits;
        seen.trackless += losses.trackless;
    }
    cuo_buffer_append(&text, "", 1);
    return text.bytes;
}

static void add_events(uint32_t first, uint32_t count)
{
    define_span(labels, WORK, "work");
    for (uint32_t i = 0; i < count; i++)
        add_event(&writer, WORK, first + i);
}

CASE(each_event_is_read_once_as_it_comes)
{
    assert_string_equal(read_all(), "");
    begin_visit(&writer, 7);
    assert_string_equal(read_all(), "block 7:; ");
    add_events(1, 3);
    assert_string_equal(read_all(), "block 7: 1 2 3; ");
    assert_string_equal(read_all(), "");
    add_events(4, CAPACITY);
    end_visit(&writer);
    assert_string_equal(read_all(), "block 7: 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 end; ");
    assert_string_equal(read_all(), "");
}

CASE(an_overrun_keeps_the_newest_and_counts_the_rest)
{
    begin_visit(&writer, 7);
    add_events(0, 100);
    CONTAINS(read_all(), " 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99; ");
    assert_int_equal(seen.lost_events, 84);
    assert_int_equal(seen.events, CAPACITY);
}

CASE(a_later_visit_that_overwrites_an_earlier_one_keeps_its_own_events)
{
    begin_visit(&writer, 1);
    add_events(0, 4);
    end_visit(&writer);
    begin_visit(&writer, 2);
    add_events(100, CAPACITY - 2);
    const char *text = read_all();
    CONTAINS(text, "lost: 2 3 end; block 2: 100 101 ");
    assert_int_equal(seen.lost_events, 2);
    assert_int_equal(seen.events, CAPACITY);
}

CASE(overwritten_visits_are_counted_with_their_events)
{
    for (uint32_t block = 0; block < CUOUT_VISITS + 10; block++) {
        begin_visit(&writer, block);
        add_events(block, 1);
        end_visit(&writer);
    }
    CONTAINS(read_all(), "block 73: 73 end; lost 10 visits with 10 events; ");
    assert_int_equal(seen.visits, CUOUT_VISITS);
    assert_int_equal(seen.events + seen.lost_events, CUOUT_VISITS + 10);
}

CASE(a_visit_whose_end_is_late_gets_none_of_the_next_ones_events)
{
    begin_visit(&writer, 1);
    add_events(10, 1);
    cuout_visit *first = present_visit(&writer);
    cuout_moment end = next_moment(&writer);
    begin_visit(&writer, 2);
    add_events(20, 1);
    assert_string_equal(read_all(), "block 1: 10; ");
    first->end = end;
    assert_string_equal(read_all(), "block 1: end; block 2: 20; ");
}

CASE(an_event_that_comes_after_its_visits_end_is_waited_for)
{
    begin_visit(&writer, 1);
    add_events(0, CAPACITY);
    read_all();
    cuout_event *place = next_event(&writer), last_lap = *place;
    add_events(50, 1);
    cuout_event late = *place;
    *place = last_lap;
    end_visit(&writer);
    assert_string_equal(read_all(), "");
    *place = late;
    assert_string_equal(read_all(), "block 1: 50 end; ");
}

CASE(an_event_waits_for_its_label)
{
    begin_visit(&writer, 1);
    add_event(&writer, LATE, 5);
    assert_string_equal(read_all(), "block 1:; ");
    define_span(labels, LATE, "late");
    assert_string_equal(read_all(), "block 1: 5; ");
}

CASE(more_laps_than_a_tag_can_show_are_counted_exactly)
{
    define_span(labels, WORK, "work");
    begin_visit(&writer, 1);
    for (uint32_t i = 0; i < TAG_EVENTS + 20; i++)
        add_event(&writer, CUOUT_SPAN_END, add_event(&writer, WORK, i));
    read_all();
    assert_int_equal(seen.events + seen.lost_events, 2 * (TAG_EVENTS + 20));
    end_visit(&writer);
    assert_string_equal(read_all(), "block 1: end; ");
}

CASE(timelines_with_no_track_are_reported_once)
{
    ((cuout_recorder_status *)(void *)labels)->trackless = 3;
    read_all();
    read_all();
    assert_int_equal(seen.trackless, 3);
}

enum { RACING_VISITS = 200000 };
static uint64_t written;
static bool is_written;

static void *write_visits(void *unused)
{
    uint32_t random = 1;
    for (uint32_t block = 1; block <= RACING_VISITS; block++) {
        random = random * 1664525 + 1013904223;
        begin_visit(&writer, block);
        for (uint32_t i = (random >> 16) % 3 * (random >> 28); i; i--, written++)
            add_event(&writer, WORK, block);
        end_visit(&writer);
        if (block % 50 == 0)
            sched_yield();
    }
    STORE(is_written, true);
    return unused;
}

CASE(a_racing_writer_is_accounted_for_and_never_misread)
{
    pthread_t thread;
    define_span(labels, WORK, "work");
    assert_int_equal(pthread_create(&thread, NULL, write_visits, NULL), 0);
    while (!LOAD(is_written))
        read_all();
    pthread_join(thread, NULL);
    while (*read_all())
        continue;
    assert_int_equal(seen.misplaced, 0);
    assert_int_equal(seen.visits + seen.lost_visits, RACING_VISITS);
    assert_int_equal(seen.events + seen.lost_events, written);
}
