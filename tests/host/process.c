/* The process around cuout: its exit, its forks and its signals. */
#include "support.h"

#include <signal.h>

CHILD(print_and_return)
{
    print_lines((cuout_handle){0}, 0, 50000);
}

CASE(returning_from_main_loses_nothing)
{
    struct outcome child = run_child("print_and_return");
    assert_int_equal(child.status, 0);
    assert_int_equal(count_lines(child.out), 50000);
    assert_string_equal(child.err, "");
}

static void say_goodbye(void)
{
    cuout_printf(" goodbye");
}

CHILD(print_at_exit)
{
    atexit(say_goodbye);
    cuout_printf("hello");
}

CASE(an_exit_handler_can_print)
{
    assert_string_equal(run_child("print_at_exit").out, "hello goodbye");
}

CHILD(leave_a_sink_stuck)
{
    static struct gate gate;
    cuout_options options = options_of(CUOUT_WAIT, 100, 0);
    print_lines(handle_of(open_callback(pass_gate, &gate, &options)), 0, 10);
    cuout_printf("delivered");
}

CASE(exit_gives_up_on_a_stuck_callback_and_says_so)
{
    struct outcome child = run_child("leave_a_sink_stuck");
    assert_int_equal(child.status, 0);
    assert_string_equal(child.out, "delivered");
    CONTAINS(child.err, "cuout: at exit: timed out with 10 messages");
}

static int exit_when_open(void *gate, const cuout_message *message)
{
    exit(pass_gate(gate, message));
}

CHILD(exit_in_a_callback)
{
    static struct gate gate;
    print_lines(handle_of(open_callback(exit_when_open, &gate, NULL)), 0, 10);
    cuout_flush_timeout(0);
    STORE(gate.open, 1);
    sleep_ms(PATIENCE_MS);
}

CASE(a_callback_that_exits_is_told_what_that_loses)
{
    CONTAINS(run_child("exit_in_a_callback").err, "cuout: at exit: up to 9 messages are lost for a callback");
}

CHILD(overflow_a_memory_output)
{
    cuout_output *out;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.memory_bytes = LINE_BYTES;
    OK(cuout_open_memory(&out, &options));
    print_lines(handle_of(out), 0, 3);
}

CASE(loss_on_an_unclosed_output_is_said_on_stderr)
{
    struct outcome child = run_child("overflow_a_memory_output");
    CONTAINS(child.err, "cuout: dropping messages for a memory output");
    CONTAINS(child.err, "cuout: at exit: 2 of 3 messages");
    assert_string_equal(child.out, "");
}

#ifdef __linux__ /* signals and fork */
LINUX_CASE(no_signal_is_handled_or_blocked_for_the_program)
{
    static struct sigaction before[NSIG], after;
    sigset_t mask_before, mask_after;
    pthread_sigmask(SIG_SETMASK, NULL, &mask_before);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    cuout_output *out;
    OK(cuout_open_path(&out, scratch_path(), NULL));
    print_lines(handle_of(out), 0, 10);
    OK(cuout_flush());
    pthread_sigmask(SIG_SETMASK, NULL, &mask_after);
    for (int number = 1; number < NSIG; number++) {
        if (number > SIGSYS && number < SIGRTMIN) /* the C library's own */
            continue;
        assert_int_equal(sigaction(number, NULL, &after), 0);
        assert_true(after.sa_handler == before[number].sa_handler);
        assert_int_equal(sigismember(&mask_after, number), sigismember(&mask_before, number));
    }
}

LINUX_CASE(cuouts_threads_take_none_of_the_programs_signals)
{
    sigset_t set;
    OK(cuout_init(NULL));
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    OK(cuout_flush());
    assert_int_equal(sigtimedwait(&set, NULL, &(struct timespec){PATIENCE_MS / 1000, 0}), SIGTERM);
}

CHILD(fork_with_text_on_its_way)
{
    for (int round = 0; round < 20; round++) {
        print_lines((cuout_handle){0}, round * 1000, 1000);
        pid_t child = fork();
        if (!child)
            exit(round % 2 ? cuout_flush() : 0);
        assert_int_equal(wait_for(child), 0);
    }
}

LINUX_CASE(a_forked_child_neither_hangs_nor_repeats_its_parent)
{
    skip_if_sanitized();
    struct outcome parent = run_child("fork_with_text_on_its_way");
    assert_int_equal(parent.status, 0);
    assert_int_equal(count_lines(parent.out), 20000);
}

CHILD(print_on_both_sides_of_a_fork)
{
    cuout_output *out;
    OK(cuout_open_path(&out, scratch_path(), NULL));
    print_lines(handle_of(out), 0, 10);
    OK(cuout_flush());
    pid_t child = fork();
    if (!child) {
        print_lines(handle_of(out), 10, 10);
        return;
    }
    assert_int_equal(wait_for(child), 0);
    print_lines(handle_of(out), 20, 10);
}

LINUX_CASE(a_forked_child_keeps_the_outputs)
{
    skip_if_sanitized();
    assert_int_equal(run_child("print_on_both_sides_of_a_fork").status, 0);
    assert_int_equal(count_lines(read_file(scratch_path())), 30);
}
#endif
