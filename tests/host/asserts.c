/* cuout_assert and cuout_check in host code. */
#ifndef NDEBUG
#define NDEBUG /* which they must ignore */
#endif
#include "support.h"

CHILD(fail_an_assert)
{
    int size = 3;
    cuout_printf("before\n");
    cuout_assert(size > 4, "size is %d", size);
    cuout_printf("after\n");
}

CASE(a_failed_assert_reports_and_then_aborts)
{
    struct outcome child = run_child("fail_an_assert");
    assert_int_equal(child.status, ABORTED);
    CONTAINS(child.out, "before\n" __FILE__ ":");
    CONTAINS(child.out, ": fail_an_assert: host thread 1: assertion `size > 4` failed: size is 3\n");
    assert_null(strstr(child.out, "after"));
}

CHILD(fail_an_assert_into_a_queue)
{
    cuout_output *queue;
    OK(cuout_open_queue(&queue, NULL));
    OK(cuout_set_default(queue));
    cuout_assert(!queue, "nobody reads this");
}

CASE(an_assert_that_its_output_would_hide_is_said_on_stderr)
{
    CONTAINS(run_child("fail_an_assert_into_a_queue").err, "failed: nobody reads this\n");
    if (!ON_WINDOWS)
        CONTAINS(run_shell("CUOUT_OUTPUT=/dev/full $SELF fail_an_assert").err, "failed: size is 3\n");
}

static cuout_output *default_in_memory(void)
{
    cuout_output *out = open_memory();
    OK(cuout_set_default(out));
    return out;
}

CHILD(fail_an_assert_into_memory)
{
    cuout_assert(!default_in_memory(), "nobody could view this");
}

CASE(an_abort_that_would_take_the_text_with_it_writes_to_stderr)
{
    CONTAINS(run_child("fail_an_assert_into_memory").err, "failed: nobody could view this\n");
}

CASE(a_condition_that_holds_is_evaluated_once_and_says_nothing)
{
    const cuout_message *failure;
    int conditions = 0, arguments = 0;
    cuout_output *out = default_in_memory();
    cuout_assert(++conditions, "%d", ++arguments);
    assert_int_equal(cuout_check(++conditions, "%d", ++arguments), 1);
    assert_int_equal(conditions, 2);
    assert_int_equal(arguments, 0);
    assert_string_equal(text_of(out), "");
    OK(cuout_get_failure(&failure));
    assert_null(failure);
}

CASE(a_failed_check_reports_and_the_first_is_kept)
{
    const cuout_message *failure;
    char expected[1024];
    cuout_output *out = default_in_memory();
    int n = 7, line = __LINE__ + 1;
    assert_int_equal(cuout_check(n % 2 == 0, "n is %d\n", n), 0);
    snprintf(expected, sizeof expected, "%s:%d: %s: host thread 1: check `n %% 2 == 0` failed: n is 7\n", __FILE__,
             line, __func__);
    assert_string_equal(text_of(out), expected);
    cuout_check(n < 0, "a later one");
    OK(cuout_close(out));
    OK(cuout_get_failure(&failure));
    assert_string_equal(failure->bytes, expected);
    assert_int_equal(failure->kind, CUOUT_KIND_CHECK);
    assert_int_equal(failure->line, line);

    OK(cuout_shutdown());
    OK(cuout_get_failure(&failure));
    assert_null(failure);
}

#define BOTH(a, b) (void)(a), (b)

CASE(a_check_with_a_handle_reports_there_whatever_the_filter)
{
    const cuout_message *failure;
    cuout_output *other = default_in_memory(), *out = OPEN_WITH(.level = CUOUT_OFF);
    int handles = 0;
    cuout_fassert((handles++, handle_of(out)), handles == 0, "none");
    assert_int_equal(cuout_fcheck((handles++, handle_of(out)), handles == 0, "none"), 1);
    assert_int_equal(cuout_fcheck(handle_of(out), BOTH(1, handles), "%d handles", handles), 0);
    CONTAINS(text_of(out), ": check `BOTH(1, handles)` failed: 0 handles\n");
    assert_string_equal(text_of(other), "");
    OK(cuout_get_failure(&failure));
    assert_string_equal(failure->bytes, text_of(out));
}

CHILD(fail_an_assert_into_a_file)
{
    cuout_output *out;
    OK(cuout_open_path(&out, "assert.txt", NULL));
    cuout_fassert(handle_of(out), !out, "to a %s", "file");
}

CASE(an_assert_with_a_handle_reports_there_and_then_aborts)
{
    struct outcome child = run_child("fail_an_assert_into_a_file");
    assert_int_equal(child.status, ABORTED);
    assert_string_equal(child.out, "");
    CONTAINS(read_file("assert.txt"), "assertion `!out` failed: to a file\n");
}

CHILD(fail_an_assert_into_a_closed_output)
{
    cuout_output *out = open_memory();
    cuout_handle handle = handle_of(out);
    OK(cuout_close(out));
    cuout_fassert(handle, !out, "too late");
}

CHILD(fail_an_assert_into_a_handles_memory)
{
    cuout_fassert(handle_of(open_memory()), false, "out of sight");
}

CASE(an_assert_that_its_handle_would_hide_is_said_on_stderr)
{
    CONTAINS(run_child("fail_an_assert_into_a_closed_output").err, "failed: too late\n");
    CONTAINS(run_child("fail_an_assert_into_a_handles_memory").err, "failed: out of sight\n");
}

CASE(a_flood_of_failures_shows_a_few_and_counts_the_rest)
{
    enum { FAILURES = 100000, SHOWN = 8 };
    cuout_output *out = default_in_memory();
    for (int i = 0; i < FAILURES; i++)
        cuout_check(i < 0, "i is %d", i);
    cuout_check(!out, "the rare one");
    const char *text = text_of(out);
    CONTAINS(text, "i is 0\n");
    CONTAINS(text, "i is 7\n");
    CONTAINS(text, "the rare one\n");
    assert_null(strstr(text, "i is 8\n"));
    long summed = 0; /* a slow machine sums up more than once */
    for (const char *at = text; (at = strstr(at, "`i < 0` failed "));)
        summed += strtol(at += strlen("`i < 0` failed "), NULL, 10);
    assert_int_equal(summed, FAILURES - SHOWN);
    assert_int_equal(stats_of(out).held_back, FAILURES - SHOWN);
    OK(cuout_close(out));
}

CASE(the_count_of_failures_comes_with_no_further_call)
{
    setenv("CUOUT_OUTPUT", scratch_path(), 1);
    for (int i = 0; i < 9; i++)
        cuout_check(i < 0, "i is %d", i);
    EVENTUALLY(strstr(read_file(scratch_path()), "check `i < 0` failed 1 more time\n"));
}
