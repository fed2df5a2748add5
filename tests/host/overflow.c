/* A sink that lags: waiting, dropping, timeouts, and the effect on other outputs. */
#include "support.h"

enum { LINES = 20000, BACKLOG = 16 * KIB }; /* the lines are far more than a ring and a backlog hold */

static struct gate gate;
static int printed;

static cuout_output *open_gate(struct gate *which, int overflow, int timeout_ms)
{
    cuout_options options = options_of(overflow, timeout_ms, BACKLOG);
    return open_callback(pass_gate, which, &options);
}

/*
 * Opens a gate, and polls until its output is empty. A flush would not wait: it gives up on a sink that has stood still
 * for its timeout, until the sink is seen to move.
 */
static void open_and_drain(struct gate *which, cuout_output *out, int accepted)
{
    STORE(which->open, 1);
    EVENTUALLY(stats_of(out).accepted == (unsigned)accepted && !stats_of(out).pending);
    assert_int_equal(stats_of(out).delivered, which->passed);
    assert_int_equal(which->disorder, 0);
}

static void *print_all(void *handle)
{
    for (int i = 0; i < LINES; i++, ADD(printed, 1))
        print_lines(*(cuout_handle *)handle, i, 1);
    return NULL;
}

CASE(waiting_holds_the_caller_and_loses_nothing)
{
    pthread_t thread;
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_gate(&gate, CUOUT_WAIT, CUOUT_FOREVER);
    cuout_handle handle = handle_of(out);
    assert_int_equal(pthread_create(&thread, NULL, print_all, &handle), 0);
    EVENTUALLY(LOAD(gate.entered));
    sleep_ms(300);
    assert_true(LOAD(printed) < LINES / 4);
    open_and_drain(&gate, out, LINES);
    pthread_join(thread, NULL);
    assert_int_equal(gate.passed, LINES);
    OK(cuout_close(out));
    assert_int_equal(said(CUOUT_ERR_LOST, ""), 0);
}

CASE(drops_are_counted_told_to_the_caller_and_said_once)
{
    char report[64];
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_gate(&gate, CUOUT_DROP, CUOUT_FOREVER);
    for (int i = 0; i < LINES; i += 100) {
        print_lines(handle_of(out), i, 100);
        assert_true(stats_of(out).accepted <= (unsigned)i + 100);
    }
    FAILS(cuout_fprintf(handle_of(out), "%d", LINES), CUOUT_ERR_LOST, "lost messages");
    open_and_drain(&gate, out, LINES + 1);
    assert_in_range(gate.passed, 1, LINES / 4);
    snprintf(report, sizeof report, "%d of %d messages", LINES + 1 - gate.passed, LINES + 1);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, report);
    assert_int_equal(totals().dropped, LINES + 1 - gate.passed);
    assert_int_equal(
        said(CUOUT_ERR_LOST, "of 16384 bytes is full, and its overflow is set to drop; raise backlog_bytes"), 1);
    assert_int_equal(said(CUOUT_ERR_LOST, ""), 1);
}

CASE(a_sink_that_timed_out_loses_nothing_once_it_moves_again)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_gate(&gate, CUOUT_WAIT, 1000);
    print_lines(handle_of(out), 0, LINES);
    FAILS(cuout_flush(), CUOUT_ERR_TIMEOUT, "stood still");
    open_and_drain(&gate, out, LINES);
    int passed = gate.passed;
    assert_in_range(passed, 1, LINES / 4);
    print_lines(handle_of(out), LINES, LINES);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "dropped");
    assert_int_equal(gate.passed, passed + LINES);
    assert_int_equal(said(CUOUT_ERR_LOST, "stood still"), 1);
}

/* The gates stay shut throughout, so this would never end if a stuck sink held the others past its timeout. */
static void flood_beside_stuck_sinks(int workers, int stuck, int overflow)
{
    static struct gate gates[6];
    cuout_output *outs[COUNT(gates)];
    start(SMALL_RING, workers, 0);
    cuout_output *healthy = open_memory();
    for (int i = 0; i < stuck; i++)
        outs[i] = open_gate(&gates[i], overflow, 100);
    for (int line = 0; line < LINES; line += 10) {
        print_lines(handle_of(healthy), line, 10);
        for (int i = 0; i < stuck; i++)
            print_lines(handle_of(outs[i]), line, 10);
    }
    assert_int_equal(count_lines(text_of(healthy)), LINES);
    OK(cuout_close(healthy));
    for (int i = 0; i < stuck; i++) {
        open_and_drain(&gates[i], outs[i], LINES);
        FAILS(cuout_close(outs[i]), CUOUT_ERR_LOST, "dropped");
    }
    assert_int_equal(said(CUOUT_ERR_LOST, "a callback"), stuck);
}

CASE(a_stuck_sink_loses_other_outputs_nothing)
{
    flood_beside_stuck_sinks(4, 1, CUOUT_WAIT);
}

CASE(several_stuck_sinks_do_not_use_up_the_only_worker)
{
    flood_beside_stuck_sinks(1, 6, CUOUT_WAIT);
}

CASE(several_dropping_sinks_do_not_use_up_the_only_worker)
{
    flood_beside_stuck_sinks(1, 6, CUOUT_DROP);
}

CASE(a_stuck_sink_with_room_in_its_backlog_holds_nobody)
{
    start(SMALL_RING, 1, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 0);
    cuout_output *stuck = open_callback(pass_gate, &gate, &options), *healthy = open_memory();
    print_lines(handle_of(stuck), 0, LINES);
    print_lines(handle_of(healthy), 0, LINES);
    assert_int_equal(count_lines(text_of(healthy)), LINES);
    open_and_drain(&gate, stuck, LINES);
    OK(cuout_close(stuck));
}

CASE(flush_and_close_time_out_and_can_be_tried_again)
{
    cuout_output *out = open_gate(&gate, CUOUT_WAIT, CUOUT_FOREVER);
    print_lines(handle_of(out), 0, 3);
    FAILS(cuout_flush_timeout(0), CUOUT_ERR_TIMEOUT, "3 messages still waiting for a callback");
    FAILS(cuout_flush_timeout(20), CUOUT_ERR_TIMEOUT, "3 messages");
    FAILS(cuout_close_timeout(out, 20), CUOUT_ERR_TIMEOUT, "3 messages");
    OK(cuout_fprintf(handle_of(out), "3"));
    STORE(gate.open, 1);
    OK(cuout_flush_timeout(PATIENCE_MS));
    OK(cuout_close_timeout(out, PATIENCE_MS));
    assert_int_equal(gate.passed, 4);
}

CASE(shutdown_gives_up_on_a_stuck_sink_and_can_be_tried_again)
{
    cuout_output *out = open_gate(&gate, CUOUT_WAIT, 100);
    print_lines(handle_of(out), 0, 3);
    FAILS(cuout_shutdown(), CUOUT_ERR_TIMEOUT, "stood still");
    open_and_drain(&gate, out, 3);
    OK(cuout_shutdown());
    assert_int_equal(gate.passed, 3);
}

#ifdef __linux__ /* signals */
static int stop_the_process(void *user, const cuout_message *message)
{
    if (!gate.passed) {
        raise(SIGSTOP);
        sleep_ms(50); /* so that everyone else wakes before the sink has moved */
    }
    return pass_gate(user, message);
}

CHILD(be_stopped_in_a_callback)
{
    start(SMALL_RING, 0, 0);
    gate.open = 1;
    cuout_options options = options_of(CUOUT_WAIT, 1000, BACKLOG);
    cuout_output *out = open_callback(stop_the_process, &gate, &options);
    print_lines(handle_of(out), 0, LINES);
    int status = cuout_close(out);
    printf("%d %d", status, gate.passed);
}

LINUX_CASE(time_in_a_debugger_or_after_ctrl_z_does_not_count_against_a_sink)
{
    struct outcome child = run_shell("\"$SELF\" be_stopped_in_a_callback & p=$!\n"
                                     "while grep -q '^State:.[^TZ]' /proc/$p/status; do sleep 0.01; done\n"
                                     "sleep 1.2; kill -CONT $p; wait $p");
    assert_int_equal(child.status, 0);
    assert_string_equal(child.out, "0 20000");
}
#endif
