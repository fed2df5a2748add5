/* Holes that a late store leaves in a ring. The cases run on the clock of simulated_clock.c. */
#include "simulator.h"

#include "os/os.h"
#include "ring/ring.h"

static cuout_handle handle;

static void print_block(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("%d ", "i");
    (void)lane;
    lane_print(handle, &site, block);
}

static cuout_device_control *late_ring;
static cuout_u32 *late_word;

/* A lone lane prints "0 1 2 ", and a word of the 1 has yet to reach the host. The drain runs only once this returns. */
static cuout_output *print_with_a_late_store(size_t ring_bytes)
{
    start(ring_bytes, 0, 0);
    cuout_output *out = open_memory();
    cuout_device_control *control = late_ring = open_ring(false);
    handle = handle_of(out);
    run((struct warp){control, 1, print_block, .block = 0});
    late_word = control->data[control->head * CUOUT_CELL_CHUNKS + CUOUT_SMALL_HEADER_CHUNKS].word;
    run((struct warp){control, 1, print_block, .block = 1});
    run((struct warp){control, 1, print_block, .block = 2});
    *late_word = 99;
    return out;
}

static void *let_the_store_arrive(void *milliseconds)
{
    cuo_sleep(*(const int *)milliseconds * CUO_MS);
    *late_word = 1;
    return NULL;
}

static void order_survives_a_late_store(size_t ring_bytes, int milliseconds, bool flushes_meanwhile)
{
    cuo_thread link;
    cuout_output *out = print_with_a_late_store(ring_bytes);
    assert_int_equal(cuo_thread_start(&link, "link", let_the_store_arrive, &milliseconds), 0);
    if (flushes_meanwhile)
        OK(cuout_flush());
    cuo_thread_join(link);
    assert_string_equal(text_of(out), "0 1 2 ");
    assert_int_equal(totals().damaged, 0);
}

CASE(a_store_that_is_150_ms_late_keeps_its_turn)
{
    order_survives_a_late_store(0, 150, false);
}

CASE(a_store_that_is_150_ms_late_keeps_its_turn_at_a_flush)
{
    order_survives_a_late_store(0, 150, true);
}

CASE(a_larger_ring_gives_a_store_longer)
{
    order_survives_a_late_store((size_t)64 * MIB, 350, true);
}

CASE(a_timed_call_does_not_outwait_a_late_store)
{
    int milliseconds = 150;
    cuo_thread link;
    cuout_output *out = print_with_a_late_store(0);
    OPEN_WITH(.limit = 1); /* so that a sync and a close read the counters too */
    assert_int_equal(cuo_thread_start(&link, "link", let_the_store_arrive, &milliseconds), 0);
    uint64_t began = cuo_now();
    FAILS(cuout_flush_timeout(10), CUOUT_ERR_TIMEOUT, "a warp to finish a call");
    FAILS(cuout_flush_output(out, 10), CUOUT_ERR_TIMEOUT, "a warp to finish a call");
    FAILS(cuout_sync_timeout(NULL, 10), CUOUT_ERR_TIMEOUT, "a warp to finish a call");
    FAILS(cuout_close_timeout(out, 10), CUOUT_ERR_TIMEOUT, "a warp to finish a call");
    assert_in_range((cuo_now() - began) / CUO_MS, 40, 45);
    cuo_thread_join(link);
    assert_string_equal(text_of(out), "0 1 2 ");
}

CASE(a_context_that_has_ended_is_not_waited_for)
{
    cuout_output *out = print_with_a_late_store(0);
    uint64_t began = cuo_now();
    retire_ring(late_ring);
    assert_in_range(cuo_now() - began, 0, 5 * CUO_MS);
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
    assert_string_equal(text_of(out), "0 2 ");
}

CASE(a_store_that_never_comes_holds_up_only_its_ring_and_for_300_ms)
{
    cuout_output *out = print_with_a_late_store(0), *other = open_memory();
    for (int line = 0; line < 30; line++) {
        print_lines(handle_of(other), line, 1);
        cuo_sleep(10 * CUO_MS);
        assert_int_equal(stats_of(other).delivered, line + 1);
    }
    assert_int_equal(stats_of(out).delivered, 2);
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
}

CASE(frames_far_behind_a_hole_arrive_between_frequent_flushes)
{
    start(2 * CUO_RING_REACH_BYTES, 0, 0);
    cuout_output *out = open_memory();
    cuout_device_control *control = open_ring(false);
    handle = handle_of(out);
    run((struct warp){control, 1, print_block, .block = 0});
    control->head += CUO_RING_REACH_BYTES / CUOUT_CELL_BYTES + 1000; /* calls that have written nothing yet */
    run((struct warp){control, 1, print_block, .block = 1});
    for (int i = 0; i < 4; i++) {
        cuo_sleep(130 * CUO_MS);
        OK(cuout_flush());
    }
    assert_int_equal(stats_of(out).delivered, 2);
}
