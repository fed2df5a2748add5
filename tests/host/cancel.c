/* A thread that is cancelled inside cuout leaves it working. */
#include "support.h"

#ifdef __linux__ /* on Windows nothing cancels a thread */
enum { LINES = 20000 };

static struct gate gate;
static cuout_output *out;
static int printed;

static void *read_queue(void *unused)
{
    char byte;
    cuout_read(out, &byte, 1, &(size_t){0}, CUOUT_FOREVER);
    return unused;
}

static void *flush(void *unused)
{
    cuout_flush();
    return unused;
}

static void *sync_one(void *unused)
{
    cuout_sync_output(out, NULL, CUOUT_FOREVER);
    return unused;
}

static void *print(void *unused)
{
    for (; printed < LINES; printed++)
        print_lines(handle_of(out), printed, 1);
    return unused;
}

static void *close_and_end(void *status)
{
    *(int *)status = cuout_close(out);
    pthread_testcancel();
    return NULL;
}

static pthread_t cancel_in(void *(*call)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, call, argument), 0);
    sleep_ms(100);
    assert_int_equal(pthread_cancel(thread), 0);
    return thread;
}

static void await_cancelled(pthread_t thread)
{
    void *result;
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_ptr_equal(result, PTHREAD_CANCELED);
}

static void open_gate(int lines)
{
    start(SMALL_RING, 0, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, (size_t)16 * KIB);
    out = open_callback(pass_gate, &gate, &options);
    print_lines(handle_of(out), 0, lines);
}

static void check_that_all_arrive(int lines)
{
    STORE(gate.open, 1);
    OK(cuout_close_timeout(out, PATIENCE_MS));
    assert_int_equal(gate.passed, lines);
    assert_int_equal(gate.disorder, 0);
    OK(cuout_shutdown());
}

LINUX_CASE(a_read_is_cancelled)
{
    char text[10];
    size_t size;
    OK(cuout_open_queue(&out, NULL));
    await_cancelled(cancel_in(read_queue, NULL));
    OK(cuout_fprintf(handle_of(out), "next"));
    OK(cuout_read(out, text, sizeof text, &size, PATIENCE_MS));
    assert_int_equal(size, 4);
    OK(cuout_close_timeout(out, PATIENCE_MS));
    OK(cuout_shutdown());
}

LINUX_CASE(a_flush_and_a_sync_are_cancelled)
{
    open_gate(3);
    await_cancelled(cancel_in(flush, NULL));
    await_cancelled(cancel_in(sync_one, NULL));
    check_that_all_arrive(3);
}

LINUX_CASE(a_print_that_waits_is_cancelled_and_leaves_no_hole)
{
    open_gate(0);
    await_cancelled(cancel_in(print, NULL));
    assert_true(printed < LINES);
    STORE(gate.open, 1);
    print(NULL);
    check_that_all_arrive(LINES);
}

LINUX_CASE(a_close_finishes_before_the_thread_is_cancelled)
{
    int status = -1;
    open_gate(3);
    pthread_t thread = cancel_in(close_and_end, &status);
    sleep_ms(50);
    STORE(gate.open, 1);
    await_cancelled(thread);
    assert_int_equal(status, CUOUT_OK);
    assert_int_equal(gate.passed, 3);
    OK(cuout_shutdown());
}
#endif
