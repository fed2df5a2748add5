/* Sites that several kernels or callers share: none may use up a limit and so hide all of another's messages. */
#include "simulator.h"
#include "wrap.h"

#include "encode/rate_limiter.h"

static cuout_handle handle;
static cuout_device_control *ring;
static unsigned launches;
static int accepted; /* atomic: the calls that returned 0 */

static cuout_output *start_with(cuout_options options)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_memory_with(options);
    handle = handle_of(out);
    ring = open_ring(false);
    return out;
}
#define START(...) start_with((cuout_options){.struct_size = sizeof(cuout_options), __VA_ARGS__})

/* Launches one warp, whose block index is the `number` that it prints. */
static void launch_as(void (*kernel)(unsigned, unsigned), uint32_t lanes, unsigned number, unsigned copy, unsigned grid)
{
    run((struct warp){ring, lanes, kernel, .block = number, .launch = ++launches, .copy = copy, .grid = grid});
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *synced_text(cuout_output *out)
{
    OK(cuout_sync(NULL));
    return text_of(out);
}

static cuout_detail_site helper = SITE("value %d\n", "i");

static void call_helper(unsigned number, unsigned lane)
{
    (void)lane;
    ADD(accepted, lane_print(handle, &helper, number) == CUOUT_OK);
}

CASE(another_kernels_first_message_passes_a_used_up_limit)
{
    cuout_output *out = START(.limit = 2);
    for (int i = 0; i < 50; i++)
        launch_as(call_helper, 0xf, 1, 0, 1);
    assert_int_equal(accepted, 2);
    launch_as(call_helper, 0xf, 7, 1, 1);
    launch_as(call_helper, 0xf, 8, 0, 2);
    CONTAINS(synced_text(out), "value 1\nvalue 1\nvalue 7\nvalue 8\n" __FILE__);
    CONTAINS(text_of(out), ": kernel: the limit held back 204 more messages\n");
    run((struct warp){ring, 0xf, call_helper, .block = 9, .launch = ++launches, .grid = 2, .extra_width = 8});
    run((struct warp){ring, 0xf, call_helper, .block = 10, .launch = ++launches, .grid = 2, .extra_height = 4});
    CONTAINS(synced_text(out), "value 9\nvalue 10\n");
}

CASE(kernels_that_take_turns_stay_limited)
{
    cuout_output *out = START(.limit = 2);
    for (unsigned i = 0; i < 300; i++)
        launch_as(call_helper, 3, i % 3, i % 3, 1);
    CONTAINS(synced_text(out), "value 0\nvalue 0\nvalue 1\nvalue 2\n" __FILE__);
    assert_int_equal(stats_of(out).held_back, 596);
}

/* Runs one warp of an earlier launch, as when kernels overlap on several streams. It prints `launch`. */
static void resume(unsigned launch, unsigned copy, unsigned grid)
{
    run((struct warp){ring, 1, call_helper, .block = launch, .launch = launch, .copy = copy, .grid = grid});
}

CASE(overlapping_kernels_send_few_frames_and_hide_no_other)
{
    enum { KERNELS = 4, ROUNDS = 256, COUNT_FRAMES = 11, FRAME_CELLS = 2 };
    cuout_output *out = START(.limit = 1);
    resume(2, 0, 2);
    cuout_u64 head = ring->head;
    for (unsigned i = 0; i < KERNELS * ROUNDS; i++)
        resume(2 + i % KERNELS, 0, 2 + i % KERNELS);
    assert_int_equal(accepted, KERNELS);
    assert_in_range((ring->head - head) / FRAME_CELLS, KERNELS, KERNELS + COUNT_FRAMES);
    resume(1, 0, 1);
    resume(9, 0, 9);
    CONTAINS(synced_text(out), "value 2\nvalue 3\nvalue 4\nvalue 5\nvalue 1\nvalue 9\n" __FILE__);
    assert_int_equal(stats_of(out).held_back, KERNELS * ROUNDS - (KERNELS - 1));
}

CASE(overlapping_launches_with_ever_new_grids_hide_no_other_kernel)
{
    cuout_output *out = START(.limit = 1);
    for (unsigned launch = 65300; launch < 65700; launch += 2) {
        for (unsigned i = 0; i < 6; i++)
            resume(launch + i % 2, 0, launch + i % 2);
    }
    assert_int_equal(accepted, 400);
    resume(65000, 1, 1);
    CONTAINS(synced_text(out), "value 65000\n");
}

/* A graph's replay repeats its launches' numbers, and an unrolled site has a copy for each round. */
CASE(no_number_of_older_launches_hides_a_kernel)
{
    enum { NODES = 100, COPIES = 4, RARE_COPY = 50 };
    cuout_output *out = START(.limit = 1);
    for (unsigned replay = 0; replay < 2; replay++)
        for (unsigned launch = NODES + 1; launch > 1; launch--)
            for (unsigned copy = 0; copy < COPIES; copy++)
                resume(launch, copy, launch);
    assert_int_equal(accepted, NODES);
    resume(1, RARE_COPY, 2);
    resume(40000, RARE_COPY + 1, 2);
    resume(40000 + 65536, RARE_COPY + 2, 2);
    CONTAINS(synced_text(out), "value 1\nvalue 40000\nvalue 105536\n");
}

/* Moves the start of each count's second 2,000 milliseconds back, and lets the next one start in a new millisecond. */
static void end_the_second(void)
{
    sleep_ms(3);
    for (int i = 0; i < CUOUT_COUNTS; i++)
        if (ring->counts[i].key)
            ring->counts[i].second -= 2000ull << 32;
}

CASE(each_overlapping_kernel_prints_in_each_second)
{
    START(.limit = 1, .limit_per_second = 1);
    for (int second = 0; second < 3; second++) {
        for (unsigned launch = 1; launch <= 2; launch++) {
            accepted = 0;
            resume(launch, launch, 1);
            assert_int_equal(accepted, 1);
        }
        end_the_second();
    }
}

CASE(a_new_second_has_its_whole_limit_after_an_older_launch_has_passed)
{
    START(.limit = 3, .limit_per_second = 1);
    for (int second = 0; second < 3; second++) {
        accepted = 0;
        for (int i = 0; i < 3; i++)
            resume(2, 2, 1);
        resume(1, 1, 1);
        assert_int_equal(accepted, 4);
        end_the_second();
    }
}

CASE(grids_of_nearly_one_size_are_told_apart)
{
    START(.limit = 1);
    for (unsigned grid = 2; grid <= 1024; grid++) {
        launch_as(call_helper, 1, 0, 0, 1);
        launch_as(call_helper, 1, 0, 0, grid);
    }
    assert_int_equal(accepted, 2 * 1023);
}

CASE(a_kernel_with_ever_new_grids_stays_limited_and_hides_no_other)
{
    cuout_output *out = START(.limit = 1);
    for (unsigned grid = 1; grid <= 300; grid++)
        launch_as(call_helper, 1, 0, 0, grid);
    launch_as(call_helper, 1, 7, 1, 1);
    assert_int_equal(count_of(synced_text(out), "value 0\n"), 8);
    CONTAINS(text_of(out), "value 7\n");
}

static void call_unrolled(unsigned number, unsigned lane)
{
    for (unsigned copy = 0; copy < 4; copy++) {
        lane_use_copy(copy);
        call_helper(number, lane);
    }
}

CASE(the_copies_of_an_unrolled_site_share_its_limit)
{
    cuout_output *out = START(.limit = 2);
    for (int i = 0; i < 10; i++)
        launch_as(call_unrolled, 1, 0, 0, 1);
    assert_int_equal(count_of(synced_text(out), "value"), 2);
    assert_int_equal(accepted, 2);
}

/* Each number stands for a module, or an instance of a template, with its own definition of the same site. */
static void call_own_definition(unsigned number, unsigned lane)
{
    static cuout_detail_site sites[2] = {SITE("value %d\n", "i"), SITE("value %d\n", "i")};
    (void)lane;
    lane_print(handle, &sites[number], number);
}

CASE(kernels_in_two_modules_are_told_apart)
{
    cuout_output *out = START(.limit = 2);
    for (unsigned i = 0; i < 10; i++)
        launch_as(call_own_definition, 0xf, i / 5, 0, 1);
    CONTAINS(synced_text(out), "value 0\nvalue 0\nvalue 1\n" __FILE__);
}

static void tag_launch(unsigned number, unsigned lane)
{
    (void)lane;
    lane_put_launch_tag(0, (cuout_launch_tag){.first = launches + 1, .kernel = number});
}

static void fail_check(unsigned number, unsigned lane)
{
    static cuout_detail_site site = {
        .format = "value %d", .file = "f", .expression = "ok", .flags = CUOUT_DETAIL_SITE_CHECK, .types = "i"};
    (void)lane;
    lane_print(handle, &site, number);
}

CASE(a_flood_of_failed_checks_hides_no_other_kernels)
{
    cuout_u32 names[2];
    cuout_output *out = START(.limit = 0);
    OK(cuout_detail_name_kernel("flood", &names[0]));
    OK(cuout_detail_name_kernel("named", &names[1]));
    for (int round = 0; round < 2; round++) {
        launch_as(tag_launch, 1, names[0], 0, 1);
        launch_as(fail_check, ALL_LANES, 1, 0, 1);
        launch_as(fail_check, 3, 2, 0, 1); /* nothing tells this kernel from the first */
        for (int i = 0; i < 50; i++)
            launch_as(fail_check, 3, 3, 0, 1);
        launch_as(fail_check, 3, 4, 1, 1);
        launch_as(tag_launch, 1, names[1], 0, 1);
        launch_as(fail_check, 3, 5, 0, 1);
        const char *text = synced_text(out);
        assert_int_equal(count_of(text, "value 1\n"), 8);
        assert_int_equal(count_of(text, "value 2\n"), 1);
        assert_int_equal(count_of(text, "value 3\n"), 7);
        assert_int_equal(count_of(text, "value 4\n"), 1);
        assert_int_equal(count_of(text, "value 5\n"), 1);
        OK(cuout_memory_clear(out));
    }
}

static const char *formats[LANES];

static void call_wrapper(unsigned number, unsigned lane)
{
    static cuout_detail_site site = {.file = "lib.h", .line = 7, .flags = CUOUT_DETAIL_SITE_RUN_FORMAT, .types = "si"};
    ADD(accepted, lane_print(handle, &site, formats[lane], number) == CUOUT_OK);
}

CASE(each_format_through_a_wrapper_has_its_own_limit_and_count)
{
    cuout_output *out = START(.limit = 2);
    for (int lane = 0; lane < LANES; lane++)
        formats[lane] = lane < 30 ? "flood\t%d\033\n" : "rare %d\n";
    for (int i = 0; i < 8; i++)
        launch_as(call_wrapper, i < 7 ? 0x3fffffff : ALL_LANES, 7, 0, 1);
    assert_string_equal(synced_text(out),
                        "flood\t7\033\nflood\t7\033\nrare 7\nrare 7\n"
                        "lib.h:7: kernel: \"flood\\t%d?\\n\": the limit held back 238 more messages\n");
    assert_int_equal(accepted, 4);
}

CASE(ever_new_formats_stay_limited_and_hide_no_other_kernel)
{
    char format[32];
    cuout_output *out = START(.limit = 2);
    formats[0] = format;
    for (int i = 0; i < 300; i++) {
        snprintf(format, sizeof format, "made %d\n", i);
        launch_as(call_wrapper, 1, 0, 0, 1);
    }
    formats[0] = "rare\n";
    launch_as(call_wrapper, 1, 0, 1, 1);
    assert_int_equal(count_of(synced_text(out), "made"), 64 + 2);
    CONTAINS(text_of(out), "rare\nlib.h:7: kernel: the limit held back 234 more messages\n");
}

static void call_from_places(unsigned number, unsigned lane)
{
    static cuout_detail_site site = {
        .format = "%d\n", .file = "lib.h", .flags = CUOUT_DETAIL_SITE_LOCATED, .types = "sii"};
    (void)number;
    lane_print(handle, &site, lane == 30 ? "b.cu" : "a.cu", lane == 31 ? 6 : 5, lane);
}

CASE(each_place_through_a_wrapper_has_its_own_limit_and_count)
{
    cuout_output *out = START(.limit = 1, .prefix = "{file}:{line} ");
    launch_as(call_from_places, ALL_LANES, 0, 0, 1);
    assert_string_equal(synced_text(out), "a.cu:5 0\nb.cu:5 30\na.cu:6 31\n"
                                          "a.cu:5 a.cu:5: kernel: the limit held back 29 more messages\n");
}

static cuout_output *start_capture(unsigned limit)
{
    cuout_output *out;
    start(SMALL_RING, 0, 0);
    OK(cuout_open_path(&out, "all.cuout", &(cuout_options){.struct_size = sizeof(cuout_options), .limit = limit}));
    handle = handle_of(out);
    ring = open_ring(false);
    return out;
}

CASE(cat_tells_kernels_apart_by_their_tags)
{
    cuout_output *out = start_capture(1000);
    for (int i = 0; i < 10; i++)
        launch_as(call_helper, 3, 1, 0, 1);
    launch_as(call_helper, 3, 7, 1, 1);
    launch_as(call_helper, 3, 8, 0, 2);
    OK(cuout_close(out));
    PRINTS("cuout cat --limit 1 --prefix '{level} ' all.cuout | sed -n 1,3p",
           "INFO value 1\nINFO value 7\nINFO value 8\n");
    CONTAINS(succeed("cuout cat --limit 1 all.cuout"), "the limit held back 21 more messages\n");
}

CASE(cat_tells_modules_apart_in_a_capture_that_had_no_limit)
{
    cuout_output *out = start_capture(0);
    for (unsigned i = 0; i < 10; i++)
        launch_as(call_own_definition, 3, i / 5, 0, 1);
    OK(cuout_close(out));
    CONTAINS(succeed("cuout cat --limit 1 all.cuout"), "value 0\nvalue 1\n" __FILE__);
}

CASE(cat_limits_each_caller_in_a_frame)
{
    cuout_output *out = start_capture(0);
    launch_as(call_from_places, ALL_LANES, 0, 0, 1);
    OK(cuout_close(out));
    PRINTS("cuout cat --limit 1 all.cuout", "0\n30\n31\na.cu:5: kernel: the limit held back 29 more messages\n");
}

CASE(a_function_that_the_drop_in_renamed_keeps_its_name)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {"", "lib.h", "cuout_detail_printf", "", ""};
    assert_string_equal(cuo_site_define(strings, 1, 0)->function, "printf");
}

CASE(a_library_of_release_0_1_gets_no_kernel_tag_with_a_failure)
{
    cuout_output *out = START(.limit = 0);
    ring->wires = 0;
    launch_as(fail_check, ALL_LANES, 1, 0, 1);
    for (int i = 0; i < 8; i++) /* each of these launches shows its first failure */
        launch_as(fail_check, 1, 1, 0, 1);
    launch_as(fail_check, 1, 2, 1, 1);
    assert_int_equal(count_of(synced_text(out), "value 2"), 0);
}

CASE(a_library_of_release_0_1_needs_no_launch_table)
{
    cuout_output *out = START(.limit = 1);
    ring->wires = 0;
    launch_as(call_helper, 1, 1, 0, 1);
    launch_as(call_helper, 1, 2, 1, 1);
    CONTAINS(synced_text(out), "value 1\n" __FILE__);
    for (int i = 0; i < CUOUT_LAUNCH_SETS; i++)
        assert_int_equal(((cuout_u64 *)(ring + 1))[i], 0);
}

/* Returns how many sites a search passes on its way to the deepest one below `site`. */
static int depth_below(const struct site *site) /* NOLINT(misc-no-recursion) */
{
    int deepest = 0;
    for (int i = 0; site && i < CUO_SITE_CHILDREN; i++) {
        int depth = depth_below(site->children[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return site ? deepest + 1 : 0;
}

/* This counts steps, so that it needs no clock. */
static unsigned limiters_visited; /* atomic */

WRAPS(cuo_limiter_at);
struct rate_limiter *WRAPPER(cuo_limiter_at)(const struct rate_limiters *limiters, size_t number)
{
    ADD(limiters_visited, 1);
    return REAL(cuo_limiter_at)(limiters, number);
}

CASE(many_places_make_neither_a_search_nor_a_flush_long)
{
    enum { PLACES = 40000 };
    static const struct site *sites[PLACES];
    char file[32];
    cuout_output *out = START(.limit = 1);
    for (int i = 0; i < PLACES; i++) {
        snprintf(file, sizeof file, "%d.c", i);
        cuout_fprintf_at(handle, file, 1, "x\n");
        cuout_fprintf_at(handle, file, 1, "x\n");
        sites[i] = cuo_site_find(&(cuout_detail_site){.format = "x\n", .file = file, .line = 1}, __func__);
    }
    OK(cuout_sync(NULL));
    assert_int_equal(stats_of(out).held_back, PLACES);
    assert_int_equal(stats_of(out).delivered, 2 * PLACES);
    int deepest = 0;
    for (int i = 0; i < PLACES; i++)
        deepest = depth_below(sites[i]) > deepest ? depth_below(sites[i]) : deepest;
    assert_in_range(deepest, 2, 16);
    assert_true(LOAD(limiters_visited) >= PLACES);
    STORE(limiters_visited, 0);
    OK(cuout_flush());
    OK(cuout_sync(NULL));
    assert_int_equal(LOAD(limiters_visited), 0);
}
