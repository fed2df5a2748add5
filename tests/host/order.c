/* Whole lines and sorted text, from host threads. */
#include "support.h"

enum { THREADS = 8, LINES = 500 };
static cuout_handle handle;
static pthread_barrier_t barrier;

/* The barrier makes sure that the pieces of different threads come mixed. */
static void *build_lines(void *unused)
{
    static int threads;
    int who = ADD(threads, 1) % THREADS;
    for (int i = 0; i < LINES; i++) {
        cuout_fprintf(handle, "%d", who);
        pthread_barrier_wait(&barrier);
        cuout_fprintf(handle, " %d", i);
        cuout_fprintf(handle, " %d\n", who);
    }
    return unused;
}

static void run_threads(cuout_output *out)
{
    pthread_t threads[THREADS];
    handle = handle_of(out);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, build_lines, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
}

/* Checks that every line is whole and in its thread's order. Returns the number of runs of one thread's lines. */
static int count_runs(const char *text)
{
    int next[THREADS] = {0}, runs = 0, last = -1;
    for (char line[40]; *text; text += strlen(line)) {
        int who = (*text - '0') & (THREADS - 1);
        snprintf(line, sizeof line, "%d %d %d\n", who, next[who]++, who);
        assert_int_equal(strncmp(text, line, strlen(line)), 0);
        runs += who != last;
        last = who;
    }
    for (int who = 0; who < THREADS; who++)
        assert_int_equal(next[who], LINES);
    return runs;
}

CASE(pieces_are_joined_into_whole_lines_with_no_sync)
{
    cuout_output *out = OPEN_WITH(.whole_lines = 1);
    run_threads(out);
    assert_true(count_runs(text_of(out)) > LINES);
    assert_int_equal(stats_of(out).delivered, 3 * THREADS * LINES);
}

CASE(each_line_gets_one_prefix_and_an_unfinished_one_outlasts_a_sync)
{
    cuout_output *out = OPEN_WITH(.whole_lines = 1, .prefix = "{file}:{line} ");
    handle = handle_of(out);
    cuout_fprintf(handle, "%s", "");
    cuout_fprintf_at(handle, "f", 1, "a");
    cuout_flog_at(handle, "g", 2, CUOUT_INFO, "apart");
    cuout_fprintf_at(handle, "h", 3, "b\n\nc\nd");
    assert_string_equal(text_of(out), "g:2 apart\nf:1 ab\nh:3 \nh:3 c\n");
    assert_int_equal(stats_of(out).pending, 1);
    OK(cuout_memory_clear(out));
    OK(cuout_sync(NULL));
    cuout_fprintf(handle, "e");
    assert_string_equal(text_of(out), "");
    OK(cuout_finish(out, NULL));
    assert_string_equal(text_of(out), "h:3 de\n");
    assert_int_equal(stats_of(out).delivered, 5);
}

CASE(a_joined_json_line_has_all_its_arguments_and_characters)
{
    cuout_output *out = OPEN_WITH(.whole_lines = 1, .sorted = 1, .format = CUOUT_JSONL);
    cuout_fprintf(handle_of(out), "%c", 0xc3);
    cuout_fprintf(handle_of(out), "%c", 0xa9);
    cuout_fprintf(handle_of(out), "!\n");
    OK(cuout_sync(NULL));
    assert_string_equal(strstr(text_of(out), "\"text\":"), "\"text\":\"é!\\n\",\"args\":[195,169]}\n");
}

CASE(sorted_text_is_written_at_each_sync)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = OPEN_WITH(.sorted = 1);
    for (int round = 0; round < 2; round++) {
        run_threads(out);
        assert_string_equal(text_of(out), "");
        assert_int_equal(stats_of(out).pending, 3 * THREADS * LINES);
        OK(cuout_sync(NULL));
        assert_int_equal(count_runs(text_of(out)), THREADS);
        OK(cuout_memory_clear(out));
    }
    assert_int_equal(said(CUOUT_ERR_LIMIT, ""), 0);
}

CASE(past_its_budget_text_comes_in_sorted_runs_with_one_warning)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = OPEN_WITH(.sorted = 1, .whole_lines = 1, .sort_bytes = (size_t)100 * KIB);
    run_threads(out);
    assert_true(*text_of(out));
    OK(cuout_finish(out, NULL));
    assert_in_range(count_runs(text_of(out)), 2 * THREADS, 20 * THREADS);
    assert_int_equal(said(CUOUT_ERR_LIMIT, "100 KiB for sorting and joining, so it is written in sorted runs"), 1);
    OK(cuout_close(out));
}

CASE(a_line_that_never_ends_is_cut_at_the_budget)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = OPEN_WITH(.whole_lines = 1, .sort_bytes = (size_t)10 * KIB);
    for (int i = 0; i < 1000; i++)
        cuout_fprintf(handle_of(out), "%100d", i);
    assert_in_range(strlen(text_of(out)), 90000, 100100);
    assert_int_equal(said(CUOUT_ERR_LIMIT, "some lines are cut"), 1);
    OK(cuout_close(out));
    assert_int_equal(totals().delivered, 1000);
}

CASE(a_sink_that_fails_under_a_sort_counts_every_call)
{
    cuout_output *out;
    start(SMALL_RING, 0, 0);
    OK(cuout_open_path(&out, "/dev/full", &(cuout_options){sizeof(cuout_options), .sorted = 1, .whole_lines = 1}));
    run_threads(out);
    FAILS(cuout_close(out), CUOUT_ERR_IO, "12000 of 12000 messages were lost");
    assert_int_equal(totals().pending, 0);
}

static const char *summaries_after(const char *first, const char *second)
{
    cuout_output *out = OPEN_WITH(.sorted = 1, .limit = 1);
    for (int i = 0; i < 4; i++)
        cuout_fprintf_at(handle_of(out), i < 2 ? first : second, 7, "x\n");
    OK(cuout_sync(NULL));
    return text_of(out);
}

CASE(summaries_for_one_line_number_do_not_go_by_arrival)
{
    const char *one_way = summaries_after("a.c", "b.c");
    CONTAINS(one_way, "b.c:7: summaries_after: the limit held back 1 more");
    assert_string_equal(summaries_after("b.c", "a.c"), one_way);
}

CHILD(sort_and_return)
{
    cuout_output *out;
    OK(cuout_get_default(&out));
    run_threads(out);
}

CASE(sorted_text_is_written_at_exit)
{
    setenv("CUOUT_SORT", "ON", 1);
    setenv("CUOUT_SORT_MEMORY", "64MiB", 1);
    assert_int_equal(count_runs(run_child("sort_and_return").out), THREADS);
}
