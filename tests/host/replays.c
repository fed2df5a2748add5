/* A profiler that runs a kernel several times, and restores the ring before each pass. */
#include "simulator.h"

#include "ring/replay.h"
#include "wrap.h"

static cuout_handle handle;
static cuout_device_control *control;
static cuout_detail_site site = SITE("%d ", "i");

/* The drain watches a replayed ring by this clock, which moves only when a test moves it. */
static uint64_t now;
static unsigned looks;

WRAPS(cuo_replay_watch);
void WRAPPER(cuo_replay_watch)(struct replay_watch *watch, struct ring *ring, uint64_t real_time)
{
    (void)real_time;
    REAL(cuo_replay_watch)(watch, ring, LOAD(now));
    ADD(looks, 1);
}

static void await_whole_look(void)
{
    unsigned before = LOAD(looks);
    EVENTUALLY(LOAD(looks) >= before + 2);
}

static void let_pass(int milliseconds)
{
    await_whole_look();
    ADD(now, milliseconds * CUO_MS);
    await_whole_look();
}

static void print_block(unsigned block, unsigned lane)
{
    (void)lane;
    lane_print(handle, &site, block);
}

static void say(unsigned block)
{
    run((struct warp){control, 1, print_block, .block = block});
}

static cuout_output *begin(void)
{
    setenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR", "somewhere", 1);
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_memory();
    handle = handle_of(out);
    control = open_ring(false);
    say(0);
    assert_string_equal(text_of(out), "0 ");
    return out;
}

static void restore(uint64_t head)
{
    for (uint64_t position = head; position < control->head; position++)
        STORE(control->commits[position % control->cells], 0);
    control->head = head;
}

CASE(the_last_pass_is_the_one_that_is_read)
{
    skip_if(UNDER_TSAN, "the build has TSan"); /* a profiler does race with the drain */
    cuout_output *out = begin();
    uint64_t head = control->head;
    for (unsigned pass = 1; pass <= 3; pass++) {
        restore(head);
        say(pass);
        let_pass(900);
    }
    assert_string_equal(text_of(out), "0 3 ");
}

CASE(a_pass_that_repeats_what_was_read_is_neither_reported_nor_printed)
{
    skip_if(UNDER_TSAN, "the build has TSan");
    cuout_output *out = begin();
    uint64_t head = control->head;
    say(1);
    let_pass(1000);
    EVENTUALLY(stats_of(out).delivered == 2); /* with no flush */
    EVENTUALLY(LOAD(control->host_control->room_end) == control->head + control->cells);
    restore(head);
    say(1);
    say(2);
    retire_ring(control);
    assert_string_equal(text_of(out), "0 1 2 ");
    OK(cuout_close(out));
    assert_int_equal(said(CUOUT_ERR_LOST, ""), 0);
}

CASE(a_full_ring_is_read_and_the_risk_is_named_once_a_pass_is_repeated)
{
    skip_if(UNDER_TSAN, "the build has TSan");
    cuout_output *out = begin();
    for (unsigned block = 0; block < 2 * control->cells; block++)
        say(block);
    OK(cuout_flush());
    assert_int_equal(stats_of(out).delivered, 1 + 2 * control->cells);
    assert_int_equal(said(CUOUT_ERR_LIMIT, ""), 0);
    uint64_t head = control->head;
    say(1);
    for (int pass = 0; pass < 2; pass++) {
        EVENTUALLY(LOAD(control->host_control->room_end) == control->head + control->cells);
        restore(head);
        say(1);
        OK(cuout_flush());
    }
    assert_int_equal(said(CUOUT_ERR_LIMIT, "--replay-mode application"), 1);
}
