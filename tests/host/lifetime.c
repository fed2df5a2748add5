/* Starting, stopping and starting again, also from many threads at once. */
#include "support.h"

CASE(init_is_counted_and_the_first_configuration_wins)
{
    static char text[SMALL_RING];
    memset(text, 'x', sizeof text - 1);
    start(SMALL_RING, 0, 0);
    OK(cuout_init(NULL));
    cuout_output *out = open_memory();
    OK(cuout_shutdown());
    FAILS(cuout_fprintf(handle_of(out), "%s", text), CUOUT_ERR_LIMIT, "(16 KiB)");
    FAILS(cuout_shutdown(), CUOUT_ERR_LOST, "refused");
    FAILS(cuout_close(out), CUOUT_ERR_HANDLE, "closed");
}

CASE(shutdown_without_init_is_harmless)
{
    OK(cuout_shutdown());
    cuout_output *out = open_memory();
    OK(cuout_shutdown());
    OK(cuout_shutdown());
    FAILS(cuout_close(out), CUOUT_ERR_HANDLE, "closed");
}

CASE(shutdown_delivers_and_frees_everything_each_time)
{
    OK(cuout_init(NULL)); /* a sanitizer starts a thread of its own along with the first */
    int running = count_threads(), descriptors = count_descriptors();
    OK(cuout_shutdown());
    for (int round = 0; round < 20; round++) {
        cuout_output *out;
        start((size_t)SMALL_RING << round % 3, 1 + round % 4, 0);
        assert_int_equal(totals().accepted, 0);
        OK(cuout_open_path(&out, scratch_path(), NULL));
        print_lines(handle_of(out), 0, 2000 + round);
        OK(cuout_shutdown());
        assert_int_equal(count_lines(read_file(scratch_path())), 2000 + round);
    }
    assert_int_equal(count_descriptors(), descriptors);
    EVENTUALLY(count_threads() <= running - 2);
}

CASE(a_handle_does_not_outlive_a_restart)
{
    cuout_handle old = handle_of(open_memory());
    OK(cuout_shutdown());
    start(0, 0, 0);
    cuout_output *out = open_memory();
    FAILS(cuout_fprintf(old, "stale"), CUOUT_ERR_HANDLE, "closed");
    assert_string_equal(text_of(out), "");
    assert_int_equal(totals().stale, 1);
}

CASE(a_restart_adds_to_the_default_file)
{
    setenv("CUOUT_OUTPUT", scratch_path(), 1);
    for (int i = 0; i < 3; i++) {
        OK(cuout_printf("%d", i));
        OK(cuout_shutdown());
    }
    assert_string_equal(read_file(scratch_path()), "012");
}

enum { THREADS = 8, ROUNDS = 100 };
static int successes;

static void in_threads(void *(*run)(void *), void *argument)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run, argument), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static bool use_an_output(int number)
{
    cuout_output *out;
    cuout_handle handle;
    const char *text;
    size_t size;
    if (cuout_open_memory(&out, NULL) || cuout_get_handle(out, &handle) || cuout_fprintf(handle, "%d", number))
        return false;
    print_lines(handle, 0, 50);
    bool right = !cuout_memory_view(out, &text, &size) && strtol(text, NULL, 10) == number &&
                 size == 5 + 50 * (size_t)LINE_BYTES;
    return !cuout_close(out) && right;
}

static void *open_print_and_close(void *unused)
{
    static int number = 10000;
    for (int i = 0; i < ROUNDS; i++)
        ADD(successes, use_an_output(ADD(number, 1)));
    return unused;
}

CASE(many_threads_open_print_and_close)
{
    setenv("CUOUT_RING_SIZE", "64K", 1); /* so that they also race to start cuout */
    in_threads(open_print_and_close, NULL);
    assert_int_equal(successes, THREADS * ROUNDS);
    assert_int_equal(totals().delivered, THREADS * ROUNDS * 51);
}

static void *init_use_and_shut_down(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        ADD(successes, !cuout_init(NULL) && use_an_output(10000 + i) && !cuout_shutdown());
    return unused;
}

CASE(one_threads_shutdown_spares_anothers_init)
{
    setenv("CUOUT_RING_SIZE", "64K", 1);
    in_threads(init_use_and_shut_down, NULL);
    assert_int_equal(successes, THREADS * ROUNDS);
}

static void *print_then_close(void *out)
{
    cuout_handle handle;
    if (cuout_get_handle(out, &handle))
        return NULL;
    for (int i = 0; i < 200; i++)
        cuout_fprintf(handle, "%d\n", i);
    ADD(successes, cuout_close(out) != CUOUT_ERR_HANDLE);
    return NULL;
}

CASE(of_racing_closes_exactly_one_wins)
{
    start(SMALL_RING, 0, 0);
    for (int round = 1; round <= 50; round++) {
        in_threads(print_then_close, open_memory());
        assert_int_equal(successes, round);
    }
    OK(cuout_flush());
    assert_int_equal(totals().pending, 0);
    assert_int_equal(totals().accepted % 200, 0);
}

CASE(a_librarys_init_and_shutdown_leave_the_programs_outputs_open)
{
    cuout_output *out = open_memory();
    OK(cuout_init(NULL));
    OK(cuout_fprintf(handle_of(out), "kept"));
    OK(cuout_shutdown());
    assert_int_equal(stats_of(out).delivered, 1);
    OK(cuout_shutdown());
    FAILS(cuout_close(out), CUOUT_ERR_HANDLE, "closed");
}

static void *shut_down(void *status)
{
    *(int *)status = cuout_shutdown();
    return NULL;
}

CASE(a_shutdown_that_waits_for_a_sink_defeats_no_timeout)
{
    static struct gate gate;
    pthread_t thread;
    int status = -1;
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 0);
    print_lines(handle_of(open_callback(pass_gate, &gate, &options)), 0, 1);
    assert_int_equal(pthread_create(&thread, NULL, shut_down, &status), 0);
    for (int round = 0; round < 25; round++) { /* nothing tells when the shutdown has begun */
        FAILS(cuout_flush_timeout(10), CUOUT_ERR_TIMEOUT, "1 message");
        FAILS(cuout_sync_timeout(NULL, 10), CUOUT_ERR_TIMEOUT, "1 message");
    }
    STORE(gate.open, 1);
    pthread_join(thread, NULL);
    assert_int_equal(status, CUOUT_OK);
}
