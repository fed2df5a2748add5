/* Rings with something wrong in them: frames that are never finished, and bytes that cuout did not write. */
#include "simulator.h"

static cuout_output *out;
static cuout_handle handle;
static cuout_device_control *control;
static cuout_detail_site site = SITE("%d%s ", "is");

static void print_block(unsigned block, unsigned lane)
{
    lane_print(handle, &site, block, lane ? "b" : "a");
}

static struct warp warp_for(unsigned block, enum fate fate)
{
    return (struct warp){control, 3, print_block, block, .fate = fate};
}

static void say(unsigned block)
{
    run(warp_for(block, RUNS));
}

/* The first frame defines the site, so each later call is one frame. */
static void begin(void)
{
    start(SMALL_RING, 0, 0);
    handle = handle_of(out = open_memory());
    control = open_ring(false);
    say(0);
    assert_string_equal(text_of(out), "0a 0b ");
    OK(cuout_memory_clear(out));
}

CASE(a_flush_reaches_past_stalled_warps_and_nothing_comes_twice)
{
    struct warp first, second;
    begin();
    launch_and_await_stall(&first, warp_for(1, STALLS));
    say(2);
    launch_and_await_stall(&second, warp_for(3, STALLS));
    say(4);
    say(5);
    assert_string_equal(text_of(out), "2a 2b 4a 4b 5a 5b ");
    resume_and_join(&second);
    assert_string_equal(text_of(out), "2a 2b 4a 4b 5a 5b 3a 3b ");
    resume_and_join(&first);
    say(6);
    retire_ring(control);
    assert_string_equal(text_of(out), "2a 2b 4a 4b 5a 5b 3a 3b 1a 1b 6a 6b ");
    assert_int_equal(totals().unfinished + totals().damaged, 0);
}

CASE(frames_behind_a_dead_warp_arrive_with_no_call)
{
    begin();
    run(warp_for(1, DIES));
    say(2);
    say(3);
    EVENTUALLY(stats_of(out).delivered == 6);
    assert_string_equal(text_of(out), "2a 2b 3a 3b ");
}

enum { LINES = 3000 };
static int printed;

static void flood(unsigned block, unsigned lane)
{
    static cuout_detail_site lines = SITE("%99d\n", "i");
    (void)block, (void)lane;
    for (int i = 0; i < LINES; i++, ADD(printed, 1))
        lane_print(handle, &lines, i);
}

static void carries_a_flood(void)
{
    OK(cuout_memory_clear(out));
    run((struct warp){control, 1, flood, .block = 0});
    assert_int_equal(count_lines(text_of(out)), LINES);
}

CASE(a_stalled_warps_cells_are_not_handed_out_again)
{
    struct warp stalled, flooding;
    begin();
    cuout_u64 hole = control->head;
    launch_and_await_stall(&stalled, warp_for(1, STALLS));
    flooding = (struct warp){control, 1, flood, .block = 0};
    launch(&flooding);
    EVENTUALLY(LOAD(control->head) > hole + control->cells);
    OK(cuout_flush());
    sleep_ms(150);
    assert_int_equal(LOAD(control->host_control->room_end), hole + control->cells);
    int before = count_lines(text_of(out));
    assert_int_equal(before, LOAD(printed));
    assert_in_range(before, 1, control->cells);

    resume_and_join(&stalled);
    join(&flooding);
    assert_memory_equal(text_of(out) + (size_t)before * LINE_BYTES, "1a 1b ", 6);
    assert_int_equal(stats_of(out).delivered, 4 + LINES);
    OK(cuout_flush());
}

CASE(unfinished_frames_are_reported_when_the_ring_is_retired)
{
    begin();
    run(warp_for(1, DIES));
    say(2);
    ADD(control->head, 5); /* a warp that died before it wrote anything */
    say(3);
    run(warp_for(4, DIES));
    retire_ring(control);
    assert_string_equal(text_of(out), "2a 2b 3a 3b ");
    assert_int_equal(totals().unfinished, 3);
    assert_int_equal(totals().damaged, 0);
    assert_int_equal(said(CUOUT_ERR_LOST, "3 or more warps on device 3"), 1);
}

/* Lets `scribble` change a whole frame just before the drain can see it. */
static void say_scribbled(unsigned block, void (*scribble)(cuout_chunk *frame))
{
    struct warp warp;
    size_t cell = control->head % control->cells;
    launch_and_await_stall(&warp, warp_for(block, STALLS));
    scribble(control->data + cell * CUOUT_CELL_CHUNKS);
    resume_and_join(&warp);
}

static void is_reported_once(void)
{
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
    assert_true(totals().damaged > 0);
    assert_int_equal(said(CUOUT_ERR_DAMAGED, "out of bounds"), 1);
}

static void overwrite_header(cuout_chunk *frame)
{
    memset(frame, 0xa5, CUOUT_CELL_BYTES);
}

CASE(an_overwritten_header_costs_only_its_frame)
{
    begin();
    say_scribbled(1, overwrite_header);
    say(2);
    is_reported_once();
    assert_string_equal(text_of(out), "2a 2b ");
    carries_a_flood();
}

static void overwrite_string(cuout_chunk *frame)
{
    frame[CUOUT_HEADER_CHUNKS].word[CUOUT_STRING_LENGTH] = 0xffffffff;
}

CASE(an_overwritten_string_is_not_followed)
{
    begin();
    say_scribbled(1, overwrite_string);
    is_reported_once();
    assert_string_equal(text_of(out), "1[damaged] 1b ");
    carries_a_flood();
}

static void print_a_lap(unsigned block, unsigned lane)
{
    for (size_t cell = 0; cell < control->cells; cell++)
        print_block(block, lane);
}

/* Under a false commit the drain may read a frame while a warp writes it, so the ring is sound only a lap later. */
static void recovers_in_a_lap(void)
{
    is_reported_once();
    assert_string_equal(text_of(out), "");
    run((struct warp){control, 1, print_a_lap, .block = 0});
    int status = cuout_flush();
    assert_true(status == CUOUT_OK || status == CUOUT_ERR_DAMAGED);
    CONTAINS(text_of(out), "0a 0a ");
    carries_a_flood();
}

CASE(stray_commit_bytes_are_reported_and_invent_nothing)
{
    skip_if(UNDER_TSAN, "the build has TSan");
    begin();
    for (cuout_u64 cell = control->head; cell < control->head + 300; cell += 3)
        STORE(control->commits[cell], (unsigned char)(cell * 29 | 1));
    recovers_in_a_lap();
}

CASE(a_ring_full_of_noise_is_reported_and_goes_on)
{
    skip_if(UNDER_TSAN, "the build has TSan");
    begin();
    uint32_t noise = 1;
    unsigned char *bytes = (unsigned char *)control->data;
    for (size_t i = 0; i < SMALL_RING; i++)
        bytes[i] = (unsigned char)((noise = noise * 1664525 + 1013904223) >> 24);
    for (size_t cell = 0; cell < control->cells; cell++)
        STORE(control->commits[cell], bytes[cell]);
    recovers_in_a_lap();
}

/* Starts a flood, and returns when it has filled the ring behind a stalled warp. */
static void fill_behind(struct warp *stalled, struct warp *flooding)
{
    cuout_u64 hole = control->head;
    launch_and_await_stall(stalled, warp_for(1, STALLS));
    *flooding = (struct warp){control, 1, flood, .block = 0};
    launch(flooding);
    EVENTUALLY(LOAD(control->host_control->waiting) > hole);
}

CASE(a_ring_that_one_call_blocks_for_seconds_is_reported)
{
    struct warp stalled, flooding;
    begin();
    fill_behind(&stalled, &flooding);
    EVENTUALLY(said(CUOUT_ERR_TIMEOUT, "waited 3 s for one call") == 1);
    resume_and_join(&stalled);
    join(&flooding);
    OK(cuout_close(out));
}

/* This stands for a kernel's stray writes, which race with the drain and which TSan would not see. */
__attribute__((no_sanitize("thread"), noinline)) static void overwrite_ring(void)
{
    for (size_t i = 0; i < SMALL_RING; i++)
        ((volatile unsigned char *)control->data)[i] = 0xa5;
}

CASE(a_full_ring_with_no_good_frame_left_goes_on)
{
    struct warp stalled, flooding;
    begin();
    fill_behind(&stalled, &flooding);
    OK(cuout_flush());
    overwrite_ring();
    resume_and_join(&stalled);
    join(&flooding);
    is_reported_once();
    assert_int_equal(stats_of(out).delivered, 2 + LINES);
    FAILS(cuout_close(out), CUOUT_ERR_DAMAGED, "overwritten");
}
