/* How cuout diff pairs the sites, launches and threads of two runs. */
#include "diff_runs.h"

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

/* Each run has so many warps that they share places among the recent pages, and so many calls that it has huge pages.
 */
CASE(many_lone_lanes_are_kept_apart_in_any_order)
{
    enum { WARPS = 4000, STEPS = 3, APART = 1 << 16 };
    const struct site *site = int_site(1, "%d");
    EACH_RUN (bad) {
        for (int i = 0; i < STEPS * WARPS; i++) {
            int step = i / WARPS, warp = bad ? WARPS - 1 - i % WARPS : i % WARPS;
            struct from from = {.block = (unsigned)(warp / 8 + warp % 2 * APART), .first_thread = warp / 2 % 4 * 32u};
            PUT(from, site, {warp * STEPS + step + (bad && step == 1 && warp == 1001)});
        }
    }
    static const char *const budgets[] = {"", "--memory 4M"}; /* the second is too small for huge pages */
    for (size_t i = 0; i < COUNT(budgets); i++) {
        const char *report = DIFFERENT(budgets[i]);
        CONTAINS(report, "value 1: 3004 became 3005");
        CONTAINS(report, "1 of 12000 messages differs");
    }
}

CASE(differences_at_one_time_on_two_devices_are_in_the_order_that_their_launches_began)
{
    EACH_RUN (bad) {
        PUT(FROM(.device = 1, .time = 1), int_site(1, "%d"), {0});
        PUT(FROM(.device = 0, .time = 2), int_site(1, "%d"), {0});
        PUT(FROM(.device = 0, .time = 5), int_site(1, "%d"), {bad});
        PUT(FROM(.device = 1, .time = 5), int_site(1, "%d"), {bad});
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "1. device 1, ");
    CONTAINS(report, "2. device 0, ");
}
