/* Levels, limits and the once form, from host code. */
#include "support.h"

static const char *each_level(cuout_output *out)
{
    OK(cuout_memory_clear(out));
    for (int level = CUOUT_TRACE; level <= CUOUT_ERROR; level++)
        cuout_flog(handle_of(out), level, "%d", level);
    cuout_fprintf(handle_of(out), "p");
    return text_of(out);
}

CASE(a_level_holds_for_its_output_and_can_change)
{
    cuout_output *all = open_memory(), *some = OPEN_WITH(.level = CUOUT_WARN);
    assert_string_equal(each_level(all), "1\n2\n3\n4\n5\np");
    assert_string_equal(each_level(some), "4\n5\n");
    assert_int_equal(cuout_fprintf(handle_of(some), "x"), CUOUT_FILTERED);
    assert_int_equal(stats_of(some).accepted, 2);
    OK(cuout_set_level(some, CUOUT_INFO));
    assert_string_equal(each_level(some), "3\n4\n5\np");
    OK(cuout_set_level(some, CUOUT_OFF));
    assert_string_equal(each_level(some), "");
    OK(cuout_set_filter(some, NULL));
    assert_string_equal(each_level(some), "1\n2\n3\n4\n5\np");
    FAILS(cuout_set_level(some, 9), CUOUT_ERR_INVALID, "the level is 9");
}

CASE(the_default_has_the_level_of_whichever_output_it_is)
{
    setenv("CUOUT_OUTPUT", scratch_path(), 1);
    setenv("CUOUT_LEVEL", " Warning\r", 1);
    cuout_output *own = open_memory();
    assert_int_equal(cuout_log(CUOUT_INFO, "filtered"), CUOUT_FILTERED);
    OK(cuout_set_default(own));
    OK(cuout_log(CUOUT_TRACE, "the variable does not reach this one"));
    OK(cuout_set_level(own, CUOUT_OFF));
    assert_int_equal(cuout_log(CUOUT_ERROR, "filtered"), CUOUT_FILTERED);
    cuout_check(!own, "a check is never filtered");
    CONTAINS(text_of(own), "never filtered");
    OK(cuout_close(own));
    assert_int_equal(cuout_log(CUOUT_INFO, "filtered"), CUOUT_FILTERED);
    OK(cuout_log(CUOUT_WARN, "shown"));
    OK(cuout_flush());
    assert_string_equal(read_file(scratch_path()), "shown\n");
}

static void warn(cuout_handle handle, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cuout_vflog_at(handle, "caller.c", 7, CUOUT_WARN, format, arguments);
    va_end(arguments);
}

CASE(a_log_call_is_one_line_at_a_level_in_range)
{
    cuout_output *out = OPEN_WITH(.prefix = "{level} ");
    cuout_handle handle = handle_of(out);
    cuout_flog(handle, -3, "ended\n");
    cuout_flog(handle, 99, "%s", "");
    cuout_flog_at(handle, "caller.c", 7, CUOUT_DEBUG, "%d", 1);
    warn(handle, "%d", 2);
    assert_string_equal(text_of(out), "TRACE ended\nERROR \nDEBUG 1\nWARN 2\n");
}

static int flood(cuout_output *out, int count)
{
    int filtered = 0;
    for (int i = 0; i < count; i++)
        filtered += cuout_flog(handle_of(out), CUOUT_INFO, "%d", i) == CUOUT_FILTERED;
    return filtered;
}

/* Returns the sum of the counts in the summary lines, and counts the lines in `*lines`. */
static long summed(const char *text, int *lines)
{
    long sum = 0;
    *lines = 0;
    for (const char *at = text; (at = strstr(at, ": flood: the limit held back ")); ++*lines)
        sum += strtol(at += strlen(": flood: the limit held back "), NULL, 10);
    return sum;
}

CASE(a_limit_shows_the_first_few_a_count_and_the_rare_message)
{
    int lines;
    cuout_output *out = OPEN_WITH(.limit = 3), *other = OPEN_WITH(.limit = 1);
    assert_int_equal(flood(out, 1000), 997);
    assert_int_equal(flood(other, 2), 1);
    OK(cuout_flog(handle_of(out), CUOUT_ERROR, "rare"));
    OK(cuout_sync(NULL));
    CONTAINS(text_of(out), "0\n1\n2\nrare\n" __FILE__);
    assert_int_equal(summed(text_of(out), &lines), 997);
    assert_int_equal(lines, 1);
    assert_int_equal(stats_of(out).held_back, 997);
    CONTAINS(text_of(other), "held back 1 more message\n");
    OK(cuout_close(out));
}

CASE(a_loop_that_syncs_gets_few_summaries_and_they_add_up)
{
    int lines;
    cuout_output *out = OPEN_WITH(.limit = 5);
    for (int i = 0; i < 100; i++) {
        flood(out, 10);
        OK(cuout_sync(NULL));
    }
    OK(cuout_finish(out, NULL));
    assert_int_equal(summed(text_of(out), &lines), 995);
    assert_in_range(lines, 2, 10);
}

CASE(a_limit_per_second_opens_again)
{
    cuout_output *out = OPEN_WITH(.limit = 2, .limit_per_second = 1);
    assert_int_equal(flood(out, 2), 0);
    EVENTUALLY(flood(out, 1) == 1);
    CONTAINS(text_of(out), "0\n1\n");
    OK(cuout_memory_clear(out));
    sleep_ms(1050);
    assert_int_equal(flood(out, 2), 0);
    CONTAINS(text_of(out), "0\n1\n");
}

CASE(a_new_limit_counts_afresh_and_a_new_level_does_not)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    cuout_output *out = OPEN_WITH(.limit = 2);
    assert_int_equal(flood(out, 5), 3);
    OK(cuout_set_level(out, CUOUT_DEBUG));
    assert_int_equal(flood(out, 5), 5);
    options.limit = 4;
    OK(cuout_set_filter(out, &options));
    assert_int_equal(flood(out, 5), 1);
    OK(cuout_flush());
    assert_int_equal(stats_of(out).held_back, 9);
    CONTAINS(text_of(out), "0\n1\n2\n3\n");
}

CASE(each_of_thousands_of_sites_has_its_own_limit)
{
    cuout_output *out = OPEN_WITH(.limit = 2);
    for (int call = 0; call < 3 * 5000; call++)
        cuout_fprintf_at(handle_of(out), "f", call % 5000, "x\n");
    OK(cuout_sync(NULL));
    assert_int_equal(stats_of(out).held_back, 5000);
    assert_int_equal(stats_of(out).delivered, 3 * 5000);
}

/* Opens more outputs than the producers have counters for: first all at once, and then in turn. */
CASE(limits_hold_for_thousands_of_outputs)
{
    static cuout_output *outs[6000];
    for (size_t i = 0; i < COUNT(outs); i++)
        flood(outs[i] = OPEN_WITH(.limit = 1), 3);
    OK(cuout_flush());
    for (size_t i = 0; i < COUNT(outs); i++)
        assert_true(stats_of(outs[i]).held_back == 2 && stats_of(outs[i]).delivered == 2);
    for (size_t i = 0; i < COUNT(outs); i++)
        OK(cuout_close(outs[i]));
    OK(cuout_flush());
    for (int i = 0; i < 100; i++)
        assert_int_equal(flood(OPEN_WITH(.limit = 1), 3), 2);
}

CHILD(flood_and_return)
{
    cuout_output *out;
    OK(cuout_get_default(&out));
    flood(out, 50);
}

CASE(the_summary_comes_at_exit_too)
{
    int lines;
    setenv("CUOUT_LIMIT", "2", 1);
    assert_int_equal(summed(run_child("flood_and_return").out, &lines), 48);
    assert_int_equal(lines, 1);
}

CASE(the_once_form_is_spent_only_by_a_call_that_passes)
{
    cuout_output *out = OPEN_WITH(.level = CUOUT_INFO);
    int statuses[4];
    for (int i = 0; i < 4; i++)
        statuses[i] = cuout_flog_once(handle_of(out), i ? CUOUT_WARN : CUOUT_DEBUG, "%d", i);
    assert_memory_equal(statuses, ((int[]){CUOUT_FILTERED, CUOUT_OK, CUOUT_FILTERED, CUOUT_FILTERED}), sizeof statuses);
    OK(cuout_sync(NULL));
    assert_string_equal(text_of(out), "1\n");
}

static int warn_about(cuout_output *once, cuout_output *limited, void *pointer)
{
    cuout_flog(handle_of(limited), CUOUT_WARN, "%p", pointer);
    return cuout_flog_once(handle_of(once), CUOUT_WARN, "%p", pointer);
}

CASE(a_pointer_that_is_only_sometimes_null_is_still_one_site)
{
    cuout_output *once = open_memory(), *limited = OPEN_WITH(.limit = 1);
    OK(warn_about(once, limited, (void *)32));
    assert_int_equal(warn_about(once, limited, NULL), CUOUT_FILTERED);
    assert_int_equal(warn_about(once, limited, (void *)32), CUOUT_FILTERED);
    OK(cuout_sync(NULL));
    assert_string_equal(text_of(once), "0x20\n");
    CONTAINS(text_of(limited), "0x20\n" __FILE__);
    CONTAINS(text_of(limited), "held back 2 more messages\n");
}

CASE(a_filter_that_cannot_be_is_refused)
{
    cuout_output *out;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.thread[2].first = 64;
    FAILS(cuout_open_memory(&out, &options), CUOUT_ERR_INVALID, "thread[2] starts at 64");
    options.thread[2].first = 0;
    options.limit_per_second = 5;
    FAILS(cuout_set_filter(open_memory(), &options), CUOUT_ERR_INVALID, "the number goes in limit");
}
