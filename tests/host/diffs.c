/* cuout diff, on files from simulated warps, from host code, and made frame by frame. */
#include "frame_file.h"
#include "simulator.h"

#include <float.h>
#include <math.h>

static const char *const paths[] = {"good.cuout", "bad.cuout"};

/* Runs the statement twice, to write each file. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define EACH_RUN(bad) for (int bad = 0; bad < 2 && (begin_job(paths[bad], -1), true); bad++, end_job())

static struct outcome diff_with(const char *options)
{
    char script[256];
    snprintf(script, sizeof script, "cuout diff %s good.cuout bad.cuout", options);
    return run_shell(script);
}

/* Returns the report, after checking the exit status and that there was no complaint. */
static const char *report_of(const char *options, int status)
{
    struct outcome outcome = diff_with(options);
    if (outcome.status != status || *outcome.err)
        fail_msg("cuout diff %s exited with %d, not %d:\n%s%s", options, outcome.status, status, outcome.out,
                 outcome.err);
    return outcome.out;
}

#define SAME(options) report_of(options, 0)
#define DIFFERENT(options) report_of(options, 1)

static cuout_output *open_run(int bad, cuout_options options)
{
    cuout_output *out;
    options.struct_size = sizeof options;
    OK(cuout_open_path(&out, paths[bad], &options));
    return out;
}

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

static const struct site *int_site(int line, const char *format)
{
    return site_at("k.cu", line, format, "i", 0);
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

static void one_value(const char *good_type, union cell good, const char *bad_type, union cell bad_value)
{
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", bad ? bad_type : good_type, 0), bad ? bad_value : good);
}

#define ONE(good_type, good, bad_type, bad) one_value(good_type, (union cell){good}, bad_type, (union cell){bad})

CASE(tolerances_are_in_ulps_or_relative_and_absolute)
{
    ONE("d", .d = 100, "d", .d = 101);
    SAME("--rtol 0.01");
    DIFFERENT("--rtol 0.00995"); /* relative to the good value */
    SAME("--atol ' 1E0 '");
    DIFFERENT("--atol 0.99");
    SAME("--atol 0.5 --rtol 0.005");
    ONE("f", .f = -FLT_TRUE_MIN, "f", .f = 2 * FLT_TRUE_MIN);
    SAME("--ulps 3");
    CONTAINS(DIFFERENT("--ulps 2"), "(3 float ulps");
    ONE("d", .d = -DBL_MAX, "d", .d = DBL_MAX);
    CONTAINS(DIFFERENT(""), "(18437736874454810622 double ulps");
    ONE("h", .i = 0x3bff, "h", .i = 0x3c01); /* either side of 1 */
    CONTAINS(DIFFERENT(""), "(2 half ulps");
    ONE("b", .i = 0x3f80, "b", .i = 0x3f83);
    CONTAINS(DIFFERENT(""), "(3 bfloat16 ulps");
    ONE("i", .i = 7, "i", .i = 8);
    CONTAINS(DIFFERENT("--atol 5 --ulps 5"), "value 1: 7 became 8\n");
}

CASE(nans_zeros_infinities_and_changed_types_follow_the_rules)
{
    ONE("f", .i = 0x7fc00000, "f", .i = -1);
    SAME("");
    ONE("f", .f = 1, "f", .f = NAN);
    CONTAINS(DIFFERENT("--rtol 1e30"), "1.0 became nan\n");
    ONE("f", .f = FLT_MAX, "f", .f = INFINITY);
    CONTAINS(DIFFERENT("--ulps 9"), " became inf\n");
    ONE("f", .f = 0, "f", .f = -0.0F);
    CONTAINS(DIFFERENT(""), "0.0 became -0.0\n");
    SAME("--ulps 0");
    ONE("d", .d = 0.1, "f", .f = 0.1F);
    SAME("");
    ONE("f", .f = 0.1F, "h", .i = 0x2e66);
    SAME("");
    ONE("f", .f = 0.1F, "h", .i = 0x2e67);
    CONTAINS(DIFFERENT(""), "0.1 (float) became 0.10003662 (half), off by 3.66e-05 (1 half ulp,");
    ONE("i", .i = -3, "l", .m = (uint64_t)-3);
    SAME("");
    ONE("i", .i = -1, "m", .m = UINT64_MAX);
    CONTAINS(DIFFERENT(""), "-1 (int32) became 18446744073709551615 (uint64)");
    ONE("i", .i = -3, "d", .d = -3);
    SAME("");
}

CASE(host_code_compares_strings_and_records_and_only_the_nullness_of_pointers)
{
    static char places[2][4] = {"ab", "cd"};
    static const char *const wanted[] = {"value 1: 0x", "value 3: \"one\" became \"o\\u001bne\"\n",
                                         "1 of the record's 40 bytes differs, from offset 37\n",
                                         "a record of 40 bytes became one of 39\n", "No difference in 2 messages."};
    for (size_t fault = 0; fault < COUNT(wanted); fault++) {
        for (int bad = 0; bad < 2; bad++) {
            cuout_output *out = open_run(bad, (cuout_options){0});
            char record[40] = {[37] = (char)(bad && fault == 2)};
            void *own = places[bad], *pointer = bad && fault == 0 ? NULL : own;
            cuout_fprintf(handle_of(out), "%p %p %s\n", pointer, own, bad && fault == 1 ? "o\033ne" : "one");
            cuout_write(handle_of(out), record, sizeof record - (bad && fault == 3));
            OK(cuout_close(out));
        }
        const char *report = report_of("", fault < 4);
        CONTAINS(report, wanted[fault]);
        assert_null(strchr(report, '\033'));
    }
}

CASE(a_value_is_shown_by_its_name)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = "i, x[i] * 2",
                                                 [CUOUT_DEFINE_FILE] = "k.cu",
                                                 [CUOUT_DEFINE_EXPRESSION] = "vv@",
                                                 [CUOUT_DEFINE_TYPES] = "if"};
    EACH_RUN (bad)
        PUT(FROM(0), cuo_site_define(strings, 4 + bad, CUOUT_DETAIL_SITE_BRACES), {3}, {.f = bad ? 0.75F : 0.5F});
    const char *report = DIFFERENT("");
    CONTAINS(report, "\n   x[i] * 2: 0.5 became 0.75, ");
    CONTAINS(report, "i = 3, x[i] * 2 = 0.75\n");
}

CASE(an_array_shows_its_first_and_its_worst_element)
{
    float elements[2][100] = {{0}, {[70] = 1, [80] = -5, [90] = NAN}};
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%d %g", "iF", 0), {3}, BYTES(elements[bad]));
    const char *report = DIFFERENT("");
    CONTAINS(report, "   value 2[70]: 0.0 became 1.0, ");
    CONTAINS(report, "   3 of 100 elements differ, 1 with a NaN or an infinity; the largest error is 5 (");
    CONTAINS(report, "), at [80]\n");
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", "F", 0), {.bytes = {(const char *)elements[0], bad ? 8 : 12}});
    CONTAINS(DIFFERENT(""), "value 1: 3 elements became 2\n");
}

CASE(sites_match_across_moved_lines_and_folders_and_stay_apart)
{
    /* The first site moves onto the second's line, and the bad run has a new site before both. */
    for (int swaps = 0; swaps < 2; swaps++) {
        EACH_RUN (bad) {
            const char *file = bad ? "/new/k.cu" : "C:\\old\\k.cu";
            if (bad)
                PUT(FROM(0), site_at(file, 1, "added %d", "i", 0), {7});
            PUT(FROM(0), site_at(file, 10 + 10 * bad, "%d", "i", 0), {bad && swaps ? 2 : 1});
            PUT(FROM(0), site_at(file, 20 + 10 * bad, "%d", "i", 0), {bad && swaps ? 1 : 2});
        }
        const char *report = DIFFERENT("");
        CONTAINS(report, swaps ? "1. device 0, launch 0, block 0,0,0, thread 0,0,0, call 1 of /new/k.cu:20 k (line 10 "
                                 "in the good run)\n   value 1: 1 became 2\n"
                               : "No difference in 2 messages; only the bad run has 1 more.");
        CONTAINS(report, "1 only in the bad run: /new/k.cu:1 k\n");
        CONTAINS(report, swaps ? "first, before difference 1, at " : "thread 0,0,0: added 7\n");
    }

    /* A new site has the format, and the old line, of one that has moved. */
    EACH_RUN (bad) {
        if (bad)
            PUT(FROM(0), int_site(10, "%d"), {9});
        PUT(FROM(0), int_site(10 + bad, "%d"), {1});
    }
    CONTAINS(DIFFERENT(""), "1 only in the bad run: k.cu:10 k\n");

    /* A renamed file, and a format with another precision. */
    EACH_RUN (bad) {
        PUT(FROM(0), site_at(bad ? "fast.cu" : "slow.cu", 1, "n %d", "i", 0), {1});
        PUT(FROM(0), site_at("k.cu", 5, bad ? "x=%.9g\n" : "x=%f\n", "f", 0), {.f = 1});
    }
    SAME("");

    /* So it is with braces, where other words make another site. */
    for (int rewords = 0; rewords < 2; rewords++) {
        EACH_RUN (bad)
            PUT(FROM(0),
                site_at("k.cu", 5,
                        !bad      ? "x={}"
                        : rewords ? "y={}"
                                  : "x={:>8}",
                        "i", CUOUT_DETAIL_SITE_BRACES),
                {1});
        report_of("", rewords);
    }

    /* In a file that has not changed, two branches that print the same are not one site. */
    EACH_RUN (bad) {
        PUT(FROM(0), int_site(1, "begin %d"), {1});
        PUT(FROM(0), int_site(3 + bad, "%d"), {1});
        PUT(FROM(0), int_site(9, "end %d"), {1});
    }
    CONTAINS(DIFFERENT(""), "only the good run has 1 more; only the bad run has 1 more.");
}

CASE(a_wrappers_callers_are_sites_of_their_own)
{
    const struct site *wrapper =
        site_at("log.h", 1, NULL, "sisi", CUOUT_DETAIL_SITE_LOCATED | CUOUT_DETAIL_SITE_RUN_FORMAT);
    EACH_RUN (bad) {
        if (bad)
            PUT(FROM(0), wrapper, TEXT("a.cu"), {2}, TEXT("new %d"), {0});
        PUT(FROM(.lanes = 3), wrapper, TEXT("a.cu"), {5 + bad}, TEXT("x %d"), {1}, TEXT("b.cu"), {8}, TEXT("y %d"),
            {bad});
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "thread 1,0,0, call 1 of b.cu:8 k\n   value 1: 0 became 1\n   good: y 0\n   bad:  y 1\n");
    CONTAINS(report, "1 of 2 messages differs; only the bad run has 1 more.");
}

static void put_iteration(long long launch, int number, float value)
{
    PUT(FROM(.launch = launch), site_at("k.cu", 1, "%d %f", "if", 0), {number}, {.f = value});
}

CASE(launches_match_whatever_their_numbers_and_timing)
{
    /* Streams: the bad run's launches have other numbers, and run last to first among another kernel's. */
    EACH_RUN (bad) {
        for (int i = 0; i < 4; i++) {
            int n = bad ? 3 - i : i;
            put_iteration(bad ? 10 + 3 * n : 2 * n, 0, (float)(n + (bad && n == 2)));
            PUT(FROM(.launch = bad ? i - 100 : 2 * i + 1), int_site(7, "other %d"), {0});
        }
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "1. device 0, launch 16 (4 in the good run),");
    CONTAINS(report, "1 of 8 messages differs.\n");

    /* Two host threads race to launch one kernel. */
    EACH_RUN (bad)
        for (int i = 0; i < 2; i++)
            put_iteration(i, i ^ bad, (float)(1 + (i ^ bad)) + (float)bad * 0x1p-22F);
    CONTAINS(SAME("--ulps 2 --any-order"), "2 launches came in another order");

    /* A counter skips a step: later launches look like earlier ones, and must not be paired with them. */
    EACH_RUN (bad)
        for (int i = 0; i < 4; i++)
            put_iteration(i, i + (bad && i), 0);
    CONTAINS(DIFFERENT("--any-order"),
             "1. device 0, launch 1, block 0,0,0, thread 0,0,0, call 1 of k.cu:1 k\n   value 1: 1 b");

    /* One launch is silent in the good run only. */
    EACH_RUN (bad)
        for (int i = 0; i < 4; i++)
            if (bad || i != 1)
                put_iteration(i + 20 * bad, i, (float)(bad && i == 3));
    report = DIFFERENT("");
    CONTAINS(report, "1. device 0, launch 21, block 0,0,0, thread 0,0,0, call 1 of k.cu:1 k\n   only the bad run has "
                     "messages from this launch\n");
    CONTAINS(report, "2. device 0, launch 23 (3 in the good run),");
}

enum carrier { LAUNCHES, ONE_THREAD };

/* Each list ends with a negative number. */
static void put_series(enum carrier carrier, const float *good_values, const float *bad_values)
{
    EACH_RUN (bad) {
        const float *values = bad ? bad_values : good_values;
        for (int i = 0; values[i] >= 0; i++)
            put_iteration(carrier == LAUNCHES ? i + 1 : 1, 0, values[i]);
    }
}

#define SERIES(...) ((const float[]){__VA_ARGS__, -1})

CASE(launches_in_another_order_differ_unless_asked)
{
    put_series(LAUNCHES, SERIES(1, 2, 3), SERIES(3, 1, 2));
    const char *report = DIFFERENT("--top 1");
    CONTAINS(report, "value 2: 1.0 became 3.0");
    CONTAINS(report, "3 of 3 messages differ.\nThe runs have the same launches in another order.");
    SAME("--any-order");

    /* The option would not help here, so it is not suggested. */
    EACH_RUN (bad)
        for (int i = 0; i < 4; i++)
            put_iteration(i, (i + bad) % 2, (float)i);
    report = DIFFERENT("--top 1");
    CONTAINS(report, "value 1: 0 became 1\n");
    CONTAINS(report, "and 3 more differences");
    assert_null(strstr(report, "order"));

    static const char elements[2][16] = {{1}, {2}};
    EACH_RUN (bad)
        for (int i = 0; i < 2; i++)
            put_dump(i, "x", "uint8", (struct span){elements[i ^ bad], 16}, (int64_t[]){4, 4}, true);
    CONTAINS(DIFFERENT(""), "use --any-order");
    SAME("--any-order");
}

CASE(an_extra_launch_is_found_by_the_nearest_values)
{
    put_series(LAUNCHES, SERIES(1, 2, 3, 4), SERIES(9, 1.0000001F, 2.0000002F, 3.0000002F, 4.0000005F));
    CONTAINS(DIFFERENT("--ulps 4"), "No difference past the tolerance in 4 messages; only the bad run has 1 more.");
    CONTAINS(DIFFERENT(""), "value 2: 1.0 became 1.0000001,");
    put_series(LAUNCHES, SERIES(10, 12, 14), SERIES(9, 10.4F, 12.4F, 14.4F));
    CONTAINS(DIFFERENT("--rtol 0.05"), "No difference past the tolerance in 3 messages");
    put_series(LAUNCHES, SERIES(1, 2, 3), SERIES(1, 9, 2.0000002F, 3.0000002F));
    CONTAINS(DIFFERENT("--ulps 4"), "No difference past the tolerance in 3 messages");
}

CASE(a_run_that_goes_wrong_and_ends_early_shows_its_first_wrong_value)
{
    for (enum carrier carrier = LAUNCHES; carrier <= ONE_THREAD; carrier++) {
        put_series(carrier, SERIES(5, 4, 3, 0, 0), SERIES(5, 0, 0));
        CONTAINS(DIFFERENT("--top 1"), "value 2: 4.0 became 0.0");
        put_series(carrier, SERIES(5, 4, 3, 0), SERIES(5, 0));
        CONTAINS(DIFFERENT("--top 1"), "value 2: 4.0 became 0.0");
        put_series(carrier, SERIES(5, 4, 3, 2, 1), SERIES(3, 4, 3));
        CONTAINS(DIFFERENT("--top 1"), "value 2: 5.0 became 3.0");
    }
}

CASE(text_between_doubled_braces_is_part_of_a_site)
{
    static const char *const formats[] = {"{{\"status\": \"ok\", \"n\": {}}}", "{{\"status\": \"ok\", \"n\": {:4}}}",
                                          "{{\"status\": \"FAILED\", \"n\": {}}}"};
    for (int other = 1; other < 3; other++) {
        EACH_RUN (bad)
            PUT(FROM(0), site_at("k.cu", 5, formats[bad ? other : 0], "i", CUOUT_DETAIL_SITE_BRACES), {1});
        report_of("", other == 2);
    }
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

CASE(a_pointer_is_not_any_integer)
{
    ONE("p", .m = 0x1000, "m", .m = 7);
    CONTAINS(DIFFERENT(""), "0x1000 (pointer) became 7 (uint64)");
}

CASE(a_null_array_is_not_an_empty_one)
{
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", "F", 0), {.bytes = {bad ? NULL : "", 0}});
    CONTAINS(DIFFERENT(""), "value 1: 0 elements became NULL\n");
}

static const struct site *dbg_site(const char *expression, const char *description, const char *types)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = expression,
                                                 [CUOUT_DEFINE_FILE] = "k.cu",
                                                 [CUOUT_DEFINE_EXPRESSION] = description,
                                                 [CUOUT_DEFINE_TYPES] = types};
    return cuo_site_define(strings, 4, CUOUT_DETAIL_SITE_BRACES);
}

CASE(a_matrix_shows_its_row_and_column)
{
    float elements[2][6] = {{0}, {[4] = 1, [5] = 2}};
    EACH_RUN (bad)
        PUT(FROM(0), dbg_site("t", "mv@", "Fuu"), BYTES(elements[bad]), {2}, {3});
    const char *report = DIFFERENT("");
    CONTAINS(report, "   t[1, 1]: 0.0 became 1.0");
    CONTAINS(report, "), at [1, 2]\n");
}

CASE(bools_and_enums_are_shown_by_name)
{
    EACH_RUN (bad) {
        PUT(FROM(0), dbg_site("done", "b@", "i"), {bad});
        PUT(FROM(0), dbg_site("color", "eColor;red;0;blue;1;;@", "i"), {1 + bad});
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "   done: false became true\n");
    CONTAINS(report, "   color: blue became 2\n");
}

CASE(a_graphs_replays_match_replays_or_plain_launches)
{
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        EACH_RUN (bad)
            for (int i = 0; i < 6; i++)
                put_iteration(!bad && is_plain ? i : 7 + i % 2, 0, (float)(i + (bad && i == 3)));
        const char *report = DIFFERENT("");
        CONTAINS(report, "value 2: 3.0 became 4.0");
        CONTAINS(report, "1 of 6 messages differs.\n");
    }
}

CASE(ranks_devices_and_host_threads_are_kept_apart)
{
    for (int bad = 0; bad < 2; bad++) {
        for (int i = 0; i < 2; i++) {
            begin_job(i ? "second" : "first", i ^ bad);
            for (int device = 0; device < 2; device++) /* rank 1 swaps its devices' values */
                PUT(FROM(.device = device), int_site(1, "%d"), {10 * job.rank + (device ^ (bad && job.rank))});
            end_job();
        }
        succeed(bad ? "cat first second >bad.cuout" : "cat first second >good.cuout");
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "1. rank 1, device 0,");
    CONTAINS(report, "2 of 4 messages differ.\n");
    SAME("--rank 0");

    /* Host threads start in another order. With one device in each run, its number does not matter. */
    EACH_RUN (bad) {
        PUT(FROM(.device = bad), int_site(2, "gpu %d"), {0});
        for (int thread = 0; thread < 3; thread++)
            for (int i = 0, worker = bad ? 2 - thread : thread; i < 2; i++)
                PUT(FROM(.device = -1, .first_thread = thread), int_site(1, "%d"),
                    {10 * worker + i + (bad && i && worker != 1)});
    }
    report = DIFFERENT("");
    CONTAINS(report, "1. host thread 0 (2 in the good run), call 2 of k.cu:1 k\n   value 1: 21 became 22\n");
    CONTAINS(report, "2 of 7 messages differ.\n");
}

CASE(the_drivers_lines_match_in_any_order)
{
    EACH_RUN (bad)
        for (int i = 0; i < 2; i++)
            PUT(FROM(.device = -1, .is_tapped = true), site_at("", 0, "%s", "s", 0), TEXT(i ^ bad ? "a\n" : "b\n"));
    SAME("");
    EACH_RUN (bad)
        PUT(FROM(.device = -1, .is_tapped = true), site_at("", 0, "%s", "s", 0), TEXT(bad ? "a\n" : "b\n"));
    CONTAINS(DIFFERENT(""), "unknown device, call 1 of k\n   only the bad run has this message\n   bad:  a\n");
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

static void dump_both(const char *dtype, const void *elements, size_t bytes, bool bad_has_pieces)
{
    static const int64_t shape[] = {2, 4};
    EACH_RUN (bad)
        for (int replay = 0; replay < 2; replay++)
            put_dump(3, "x", dtype, (struct span){(const char *)elements + bytes * (bad && replay), bytes}, shape,
                     !bad || bad_has_pieces);
}

CASE(a_tensor_shows_its_first_index_and_largest_error_or_its_hash)
{
    float elements[2][8] = {{1, 1, 1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1.5F, 1, 3}};
    dump_both("float32", elements, sizeof *elements, true);
    const char *report = DIFFERENT("");
    CONTAINS(report, "1. device 0, launch 3, dump 2 of tensor x\n   x[1, 1]: 1.0 became 1.5, ");
    CONTAINS(report, "   2 of 8 elements differ; the largest error is 2 (12582912 ulps), at [1, 3]\n");
    CONTAINS(report, "1 of 2 messages differs.\n");
    SAME("--atol 2");
    dump_both("float32", elements, sizeof *elements, false);
    report = DIFFERENT("--atol 2");
    CONTAINS(report, "dump 2 of tensor x\n   the hashes or the types differ");
    CONTAINS(report, "1 of 2 messages differs.\n");

    float pairs[2][16] = {{0}, {[5] = 1}};
    dump_both("complex64", pairs, sizeof *pairs, true);
    CONTAINS(DIFFERENT(""), "x[0, 2].imag: 0.0 became 1.0");

    uint16_t ones[8] = {0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80};
    for (int transposes = 0; transposes < 2; transposes++) {
        EACH_RUN (bad)
            put_dump(1, "x", bad ? "bfloat16" : "float32",
                     bad ? (struct span){(char *)ones, sizeof ones} : (struct span){(char *)elements, sizeof *elements},
                     bad && transposes ? (int64_t[]){4, 2} : (int64_t[]){2, 4}, true);
        CONTAINS(report_of("", transposes), transposes ? "the shapes differ" : "No difference in 1 message.");
    }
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
