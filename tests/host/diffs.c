/* The order and the counts in the report of cuout diff, and when it says that there is trouble. */
#include "diff_runs.h"
#include "simulator.h"

#include <math.h>

enum { STEPS = 5 };
static cuout_handle handle;
static float smoothed[STEPS][LANES];
static int step;

static void print_step(unsigned block, unsigned lane)
{
    static cuout_detail_site site = {.format = "step %d a %f\n", .file = "k.cu", .line = 9, .types = "if"};
    union cell value = {.f = block == 1 ? smoothed[step][lane] : 1};
    lane_print(handle, &site, step, value.i);
}

/* Each lane averages with its right neighbour, so an error spreads to lower lanes, which a sorted text shows first. */
static void smooth(bool is_bad, float error)
{
    for (int i = 0; i < STEPS; i++) {
        for (int lane = 0; lane < LANES; lane++)
            smoothed[i][lane] = i ? (smoothed[i - 1][lane] + smoothed[i - 1][(lane + 1) % LANES]) / 2 : (float)lane;
        if (is_bad && i == 2)
            smoothed[i][20] += error;
    }
}

/* The bad run has other launch numbers, runs its blocks backwards, and splits its warps in two. */
static void simulate(float error)
{
    static cuout_device_control *control;
    for (int bad = 0; bad < 2; bad++) {
        cuout_output *out = open_run(bad, (cuout_options){0});
        control = control ? control : open_ring(false);
        handle = handle_of(out);
        smooth(bad, error);
        for (step = 0; step < STEPS; step++) {
            for (unsigned block = 0; block < 2; block++) {
                run((struct warp){control, bad ? 0xaaaaaaaa : ALL_LANES, print_step, .block = block ^ bad,
                                  .launch = 1 + 4 * bad});
                if (bad)
                    run((struct warp){control, 0x55555555, print_step, .block = block ^ bad, .launch = 5});
            }
        }
        OK(cuout_close(out));
    }
}

CASE(the_cause_comes_before_its_effects)
{
    simulate(0);
    assert_string_equal(SAME(""), "No difference in 320 messages.\n");
    simulate(1);
    assert_string_equal(
        DIFFERENT("--top 1"),
        "1. device 3, launch 5 (1 in the good run), block 1,5,6, thread 4,2,1, call 3 of k.cu:9 kernel\n"
        "   value 2: 21.0 became 22.0, off by 1 (524288 float ulps, 0.0476 relative)\n"
        "   good: step 2 a 21.000000\n"
        "   bad:  step 2 a 22.000000\n\n"
        "and 5 more differences (--top shows more)\n\n"
        "By site\n"
        "    differ   compared  most ulps  only good   only bad\n"
        "         6        320     524288          0          0  k.cu:9 kernel \"step %d a %f\\n\"\n\n"
        "6 of 320 messages differ.\n");
    CONTAINS(DIFFERENT("--top all"), "\n6. device 3");
    CONTAINS(DIFFERENT("--thread 3,2,1"), "call 4 of");
    CONTAINS(DIFFERENT("--kernel 'ker*' --site k.cu:9"), "6 of 320 messages differ.");
    CONTAINS(diff_with("--site k.cu:8").err, "--site matches nothing");
    assert_string_equal(SAME("--block 0,5,6"), "No difference in 160 messages.\n");
    simulate(0x1p-19F);
    CONTAINS(DIFFERENT("--top 1"), "call 3 of k.cu:9 kernel\n   value 2: 21.0 became 21.000002, off by 1.91e-06 (1 "
                                   "float ulp, 9.08e-08 relative)\n");
    assert_string_equal(SAME("--ulps 1"), "No difference past the tolerance in 320 messages.\n");
}

CASE(neither_a_coarse_clock_nor_a_count_of_calls_decides_the_order)
{
    /* Block 9's third call causes block 0's first, within one tick. The good run had them the other way round. */
    EACH_RUN (bad) {
        if (!bad)
            PUT(FROM(.block = 0), int_site(1, "%d"), {0});
        for (int i = 0; i < 3; i++)
            PUT(FROM(.block = 9), int_site(1, "%d"), {bad && i == 2});
        if (bad)
            PUT(FROM(.block = 0), int_site(1, "%d"), {1});
    }
    CONTAINS(DIFFERENT(""), "1. device 0, launch 0, block 9,0,0, thread 0,0,0, call 3 ");

    /* Across devices only the time can tell, since the drain reads their rings in turn. */
    EACH_RUN (bad) {
        PUT(FROM(.device = 0, .time = 900), int_site(1, "%d"), {bad});
        PUT(FROM(.device = 1, .time = 100), int_site(1, "%d"), {bad});
    }
    CONTAINS(DIFFERENT(""), "1. device 1,");

    /* Within a ring the order of the file wins over times that the host mapped unevenly. */
    EACH_RUN (bad) {
        PUT(FROM(.block = 4, .time = 900), int_site(1, "%d"), {bad});
        PUT(FROM(.block = 2, .time = 100), int_site(1, "%d"), {bad});
    }
    CONTAINS(DIFFERENT(""), "1. device 0, launch 0, block 4,");
}

CASE(filters_that_match_nothing_are_trouble)
{
    static const char *const filters[] = {"--kernel none", "--launch 8", "--block 9",     "--thread 9",
                                          "--site k.cu:8", "--rank 3",   "--level error", "--nan"};
    for (size_t i = 0; i < COUNT(filters); i++) {
        EACH_RUN (bad) {
            put_iteration(1, bad, 0);
            if (i < 4) /* the tap's text passes these */
                PUT(FROM(.device = -1, .is_tapped = true), site_at("", 0, "%s", "s", 0), TEXT("a\n"));
        }
        struct outcome outcome = diff_with(filters[i]);
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.err, "no message in either file matches the filters");
    }
    EACH_RUN (bad)
        put_iteration(1, 0, bad ? NAN : 0);
    CONTAINS(DIFFERENT("--nan"), "only the bad run has 1 more");
}

CASE(a_missing_message_shifts_no_others_and_takes_its_place_in_the_order)
{
    for (int wrong_step = 1; wrong_step < 6; wrong_step += 4) {
        EACH_RUN (bad) {
            for (int i = 0; i < 6; i++) {
                if (!bad || i != 3)
                    PUT(FROM(.block = 1), int_site(1, "step %d"), {i});
                PUT(FROM(.block = 2), int_site(1, "step %d"), {i + (bad && i == wrong_step)});
            }
        }
        const char *report = DIFFERENT("");
        CONTAINS(report, wrong_step < 3 ? "2. device 0, launch 0, block 1," : "1. device 0, launch 0, block 1,");
        CONTAINS(report, "call 4 of k.cu:1 k\n   only the good run has this message\n   good: step 3\n");
        CONTAINS(report, "1 of 11 messages differs; only the good run has 1 more.");
    }
}

/* The blocks are far apart, so that each of diff's parts gets some. The bad run has them in another order. */
CASE(the_parts_of_a_large_comparison_add_up)
{
    enum { BLOCKS = 41, APART = 64 };
    const struct site *both = site_at("k.cu", 1, "%f", "f", 0), *only_bad = int_site(2, "extra %d");
    for (unsigned first = 0; first < 4; first++) {
        EACH_RUN (bad) {
            for (unsigned i = 0; i < BLOCKS; i++) {
                unsigned block = bad ? (first + 7 * i) % BLOCKS : i;
                PUT(FROM(.block = block * APART), both, {.f = 1 + (float)(bad * (BLOCKS - i)) * 0x1p-23F});
            }
            for (unsigned i = 0; i < (bad ? 5U : 6U); i++)
                PUT(FROM(.block = (BLOCKS + 2 * i + bad) * APART), both, {.f = 1});
            for (unsigned i = 0; bad && i < 4; i++)
                PUT(FROM(.block = (first + i) * APART), only_bad, {(int)i});
        }
        char wanted[100];
        const char *report = DIFFERENT("");
        for (unsigned i = 0; i < 3; i++) {
            snprintf(wanted, sizeof wanted, "%u. device 0, launch 0, block %u,", i + 1, (first + 7 * i) * APART);
            CONTAINS(report, wanted);
        }
        CONTAINS(report, "and 49 more differences");
        CONTAINS(report, "        41         41         41          6          5  k.cu:1");
        snprintf(wanted, sizeof wanted, "first at device 0, launch 0, block %u,", first * APART);
        CONTAINS(report, wanted);
    }
}

CASE(a_difference_that_is_not_shown_still_keeps_a_later_missing_message_back)
{
    /* Block 0 is first in the good run and last in the bad one. Block 1 is missing there, perhaps because of it. */
    EACH_RUN (bad) {
        for (unsigned i = 0; i < 2 && !bad; i++)
            PUT(FROM(.block = i), int_site(1, "%d"), {0});
        for (unsigned block = 2; block < 8; block++)
            PUT(FROM(.block = block), int_site(1, "%d"), {bad});
        if (bad)
            PUT(FROM(.block = 0), int_site(1, "%d"), {1});
    }
    CONTAINS(DIFFERENT("--top 1"), "1. device 0, launch 0, block 2,");
}

CASE(a_tensor_past_the_budget_is_refused_at_its_first_piece)
{
    EACH_RUN (bad)
        PUT(FROM(0), site_at("", 0, "", CUO_PIECE_TYPES, CUOUT_DETAIL_SITE_TENSOR_PIECE), TEXT("0123456789abcdef"),
            {.m = 0}, {.m = UINT64_C(3) << 30});
    fail_with("cuout diff good.cuout bad.cuout", 2, "more than its memory budget of 4G");
}

static void check_incomplete(const char *reason)
{
    struct outcome outcome = diff_with("");
    assert_int_equal(outcome.status, 2);
    CONTAINS(outcome.err, reason);
    CONTAINS(outcome.out, "The comparison is incomplete: the bad run's file");
}

CASE(a_file_that_lacks_messages_is_trouble)
{
    for (int bad = 0; bad < 2; bad++) {
        cuout_output *out = open_run(bad, (cuout_options){.limit = bad});
        for (int i = 0; i < 3; i++)
            cuout_fprintf(handle_of(out), "%d\n", i);
        OK(cuout_close(out));
    }
    check_incomplete("held back 2 messages");
    succeed("head -c -8 good.cuout >bad.cuout");
    check_incomplete("bad.cuout");
    CONTAINS(diff_with("").out, "No difference in 3 messages.\n");

    EACH_RUN (bad) {
        job.loses_block = bad;
        put_dump(1, "x", "uint8", (struct span){"0123456789abcdef", 16}, (int64_t[]){4, 4}, true);
    }
    check_incomplete("lacks some elements of the tensor x");
}

CASE(bad_input_exits_with_2_and_names_the_cause)
{
    simulate(1);
    static const char *const cases[][2] = {
        {"cuout diff good.cuout", "diff needs two capture files"},
        {"cuout diff good.cuout bad.cuout bad.cuout", "was given 3"},
        {"cuout diff good.cuout none.cuout", "cannot open none.cuout"},
        {"echo some text that is long enough for a header >text; cuout diff text bad.cuout", "text"},
        {"cuout diff - - <good.cuout", "- can be given once"},
        {"cuout diff --ulps 1.5 good.cuout bad.cuout", "it takes a whole number"},
        {"cuout diff --rtol -1 good.cuout bad.cuout", "not negative"},
        {"cuout diff --atol nan good.cuout bad.cuout", "--atol is \"nan\""},
        {"cuout diff --memory lots good.cuout bad.cuout", "--memory"},
        {"cuout diff --memory 4K good.cuout bad.cuout", "memory budget of 4K; raise that with --memory, or compare"},
        {"cuout diff -o none/report good.cuout bad.cuout", "cannot open none/report"},
        {"cuout cat --ulps 1 good.cuout", "it is for diff"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(fail_with(cases[i][0], 2, cases[i][1]), "");
    PRINTS("cat bad.cuout | cuout diff -o report good.cuout -; echo $?; tail -1 report",
           "1\n6 of 320 messages differ.\n");
    EACH_RUN (bad)
        continue;
    assert_string_equal(SAME(""), "Neither run has a message to compare.\n");
}
