/* Text from lone lanes, and the runs that the drain makes of their frames. */
#include "simulator.h"

#include "output/table.h"
#include "ring/ring.h"

enum { CALLS = 200 };

static cuout_handle handle;
static cuout_detail_site *site;
static cuout_device_control *control;

static void print_numbers(unsigned block, unsigned lane)
{
    (void)lane;
    for (int i = 0; i < CALLS; i++)
        lane_print(handle, site, (int)block * CALLS + i);
}

static void begin(cuout_output *(*open)(void), unsigned flags)
{
    static cuout_detail_site numbers = SITE("%d\n", "i");
    numbers.flags = flags;
    site = &numbers;
    start(MIB, 2, 0);
    handle = handle_of(open());
    control = open_ring(false);
}

/* The drain waits for the lock, and so finds many frames at once. Each warp has its own lane and launch. */
static void print_ahead_of_the_drain(unsigned warps)
{
    cuo_lock_outputs();
    sleep_ms(20);
    for (unsigned i = 0; i < warps; i++)
        run((struct warp){control, 1u << i, print_numbers, .block = i, .launch = 1 + i});
    cuo_unlock_outputs();
}

static cuout_output *out;
static cuout_options options = CUOUT_OPTIONS_INIT;

static cuout_output *open_with_options(void)
{
    return out = open_memory_with(options);
}

static void check_numbers(const char *text, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        assert_int_equal(strtol(text, &end, 10), i);
        text = end + 1;
    }
    assert_string_equal(text, "");
}

CASE(lines_keep_their_order)
{
    begin(open_with_options, 0);
    print_ahead_of_the_drain(5);
    check_numbers(text_of(out), 5 * CALLS);
    assert_int_equal(stats_of(out).delivered, 5 * CALLS);
}

static cuout_output *open_capture(void)
{
    OK(cuout_open_path(&out, "run.cuout", NULL));
    return out;
}

CASE(a_capture_file_has_each_line)
{
    begin(open_capture, 0);
    print_ahead_of_the_drain(3);
    OK(cuout_close(out));
    check_numbers(succeed("cuout cat run.cuout"), 3 * CALLS);
}

static struct {
    int count, wrong;
    uint64_t time;
} seen;

static int check_origin(void *user, const cuout_message *message)
{
    unsigned warp = (unsigned)seen.count / CALLS;
    (void)user;
    seen.wrong += message->block[0] != warp || message->thread[0] + 8 * message->thread[1] != warp ||
                  message->launch != 1 + warp || message->time_ns < seen.time || message->time_ns > wall_time();
    seen.time = message->time_ns;
    seen.count++;
    return 0;
}

static cuout_output *open_checker(void)
{
    return out = open_callback(check_origin, NULL, NULL);
}

/* There are more frames than the drain reads at once. The first give a loose mapping of the clocks, which the rest
 * correct. */
CASE(each_line_has_its_own_origin_and_a_time_in_order)
{
    begin(open_checker, 0);
    print_ahead_of_the_drain(LANES);
    OK(cuout_flush());
    assert_int_equal(seen.count, LANES * CALLS);
    assert_int_equal(seen.wrong, 0);
}

CASE(a_limit_that_only_the_host_knows_counts_each_line)
{
    begin(open_with_options, 0);
    cuo_lock_outputs();
    run((struct warp){control, 1, print_numbers, .block = 0});
    cuo_output_of((uint32_t)(uintptr_t)out)->policy.rule.limit = 10;
    cuo_unlock_outputs();
    OK(cuout_flush());
    assert_int_equal(stats_of(out).held_back, CALLS - 10);
}

static void tag_a_replay(unsigned block, unsigned lane)
{
    (void)block, (void)lane;
    lane_put_launch_tag(0, (cuout_launch_tag){.first = 1, .count = 1, .stream = 2});
}

CASE(each_line_of_a_graphs_replay_has_that_replays_launch)
{
    options.prefix = "{launch} ";
    begin(open_with_options, 0);
    run((struct warp){control, 1, tag_a_replay, .block = 0});
    print_ahead_of_the_drain(2);
    const char *line = text_of(out);
    for (int i = 0; i < 2 * CALLS; i++, line = strchr(line, '\n') + 1)
        assert_int_equal(strtoll(line, NULL, 10), i < CALLS ? 1 + 2LL * CUOUT_LAUNCHES_PER_REPLAY : 2);
}

static void print_no_values(unsigned block, unsigned lane)
{
    static cuout_detail_site plain = SITE("text", "");
    (void)block, (void)lane;
    for (int i = 0; i < 3; i++)
        lane_print(handle, &plain);
}

/* Such a frame has one cell too, and yet 32 times the text. */
CASE(whole_warps_with_no_values_make_no_run)
{
    struct ring ring;
    struct frame frames[8];
    static cuout_device_control own;
    OK(cuo_ring_create(&ring, MIB, true));
    cuo_ring_describe(&ring, (uintptr_t)ring.mapping, &own);
    run((struct warp){&own, ALL_LANES, print_no_values, .block = 0});
    assert_int_equal(cuo_ring_read(&ring, frames, COUNT(frames)), 1 + 3);
    cuo_ring_destroy(&ring);
}

CASE(failures_are_capped)
{
    begin(open_with_options, CUOUT_DETAIL_SITE_CHECK);
    print_ahead_of_the_drain(1);
    OK(cuout_flush());
    assert_int_equal(stats_of(out).held_back, CALLS - 8);
}
