/* What a callback is given, and what it may do. */
#include "support.h"

enum { THREADS = 4, LINES = 10000 };

static struct {
    int inside, overlaps, disorder;
    int next[THREADS];
    unsigned numbers[THREADS];
} seen;

static int follow(void *user, const cuout_message *message)
{
    (void)user;
    char *rest;
    long who = strtol(message->bytes, &rest, 10);
    ADD(seen.overlaps, ADD(seen.inside, 1));
    seen.disorder += strtol(rest, NULL, 10) != seen.next[who]++;
    seen.numbers[who] = message->thread[0];
    ADD(seen.inside, -1);
    return 0;
}

static void *print_numbers(void *handle)
{
    static int threads;
    for (int who = ADD(threads, 1), i = 0; i < LINES; i++)
        cuout_fprintf(*(cuout_handle *)handle, "%d %d", who, i);
    return NULL;
}

CASE(calls_are_serial_and_in_each_threads_order)
{
    pthread_t threads[THREADS];
    start(SMALL_RING, 8, 0);
    cuout_output *out = open_callback(follow, NULL, NULL);
    cuout_handle handle = handle_of(out);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, print_numbers, &handle), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    OK(cuout_close(out));
    assert_int_equal(seen.overlaps, 0);
    assert_int_equal(seen.disorder, 0);
    unsigned numbers = 0;
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(seen.next[i], LINES);
        numbers |= 1u << seen.numbers[i];
    }
    assert_int_equal(numbers, (1u << (THREADS + 1)) - 2);
}

static struct {
    cuout_message message;
    char bytes[4], file[512], function[64];
    pthread_t thread;
} kept;

static int keep(void *user, const cuout_message *message)
{
    (void)user;
    kept.message = *message;
    kept.thread = pthread_self();
    memcpy(kept.bytes, message->bytes, message->size < 4 ? message->size + 1 : 4);
    snprintf(kept.file, sizeof kept.file, "%s", message->file);
    snprintf(kept.function, sizeof kept.function, "%s", message->function);
    return 0;
}

CASE(a_message_says_where_and_when_it_was_made)
{
    cuout_output *out = open_callback(keep, NULL, NULL);
    unsigned long long before = wall_time();
    int line = __LINE__ + 1;
    OK(cuout_fprintf(handle_of(out), "a%cb", 0));
    unsigned long long after = wall_time();
    OK(cuout_flush());
    assert_int_equal(kept.message.struct_size, sizeof(cuout_message));
    assert_int_equal(kept.message.size, 3);
    assert_memory_equal(kept.bytes, "a\0b", 4);
    assert_string_equal(kept.file, __FILE__);
    assert_string_equal(kept.function, __func__);
    assert_int_equal(kept.message.line, line);
    assert_int_equal(kept.message.kind, CUOUT_KIND_TEXT);
    assert_int_equal(kept.message.device, -1);
    assert_int_equal(kept.message.thread[0], 1);
    assert_in_range(kept.message.time_ns, before, after);
    assert_false(pthread_equal(kept.thread, pthread_self()));
    assert_int_equal(stats_of(out).bytes, 3);

    OK(cuout_fprintf(handle_of(out), "%s", ""));
    OK(cuout_close(out));
    assert_int_equal(kept.message.size, 0);
}

static int fail_on_the_fourth(void *calls, const cuout_message *message)
{
    (void)message;
    return ++*(int *)calls == 4 ? 42 : 0;
}

CASE(a_failure_sticks_and_ends_the_calls)
{
    static int calls;
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_callback(fail_on_the_fourth, &calls, NULL);
    print_lines(handle_of(out), 0, 5000);
    FAILS(cuout_flush(), CUOUT_ERR_CALLBACK, "returned 42");
    FAILS(cuout_fprintf(handle_of(out), "more"), CUOUT_ERR_LOST, "lost");
    FAILS(cuout_close(out), CUOUT_ERR_CALLBACK, "4998 of 5001");
    assert_int_equal(calls, 4);
    assert_int_equal(said(CUOUT_ERR_CALLBACK, "returned 42"), 1);
}

static cuout_output *self;

static bool refused(int status)
{
    return status == CUOUT_ERR_STATE && strstr(cuout_last_error(), "from a callback");
}

static int wait_for_self(void *refusals, const cuout_message *message)
{
    (void)message;
    cuout_stats stats = CUOUT_STATS_INIT;
    *(int *)refusals = refused(cuout_flush()) + refused(cuout_flush_timeout(1)) + refused(cuout_sync(NULL)) +
                       refused(cuout_close(self)) + refused(cuout_set_default(NULL)) + refused(cuout_shutdown());
    return cuout_get_stats(self, &stats);
}

CASE(calls_that_would_wait_for_the_callback_are_refused_in_it)
{
    static int refusals;
    self = open_callback(wait_for_self, &refusals, NULL);
    OK(cuout_fprintf(handle_of(self), "go"));
    OK(cuout_close(self));
    assert_int_equal(refusals, 6);
}

static int forward(void *handle, const cuout_message *message)
{
    return cuout_fprintf(*(cuout_handle *)handle, "%s", message->bytes);
}

CASE(a_callback_prints_while_the_ring_is_full)
{
    start(SMALL_RING, 1, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 1);
    cuout_output *memory = open_memory();
    cuout_handle onward = handle_of(memory);
    cuout_output *out = open_callback(forward, &onward, &options);
    print_lines(handle_of(out), 0, 20000);
    OK(cuout_close(out));
    assert_int_equal(count_lines(text_of(memory)), 20000);
}

static int count_down(void *calls, const cuout_message *message)
{
    cuout_handle handle;
    long left = strtol(message->bytes, NULL, 10);
    ++*(int *)calls;
    return left && (cuout_get_handle(self, &handle) || cuout_fprintf(handle, "%ld", left - 1));
}

CASE(shutdown_delivers_what_a_callback_prints_to_itself)
{
    static int calls;
    self = open_callback(count_down, &calls, NULL);
    OK(cuout_fprintf(handle_of(self), "50"));
    OK(cuout_shutdown());
    assert_int_equal(calls, 51);
}

static void relay(void *diagnostic, int status, const char *text)
{
    snprintf(diagnostic, 300, "%d %d %s", refused(cuout_flush()), status, text);
    cuout_printf("relayed");
}

CASE(the_error_callback_follows_the_same_rules)
{
    static char diagnostic[300];
    cuout_config config = CUOUT_CONFIG_INIT;
    config.on_error = relay;
    config.on_error_user = diagnostic;
    OK(cuout_init(&config));
    cuout_output *out = open_memory();
    OK(cuout_set_default(out));
    FAILS(cuout_printf("%*d", 5000, 1), CUOUT_ERR_LIMIT, "4096");
    OK(cuout_flush());
    CONTAINS(diagnostic, "1 -8 cuout: a call for a memory output was refused");
    assert_null(strchr(diagnostic, '\n'));
    assert_string_equal(text_of(out), "relayed");
}

CASE(a_chain_of_printing_callbacks_loses_nothing)
{
    static cuout_handle handles[3];
    cuout_output *outs[COUNT(handles)];
    start(SMALL_RING, 1, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 1);
    handles[0] = handle_of(outs[0] = open_memory());
    for (size_t i = 1; i < COUNT(handles); i++)
        handles[i] = handle_of(outs[i] = open_callback(forward, &handles[i - 1], &options));
    print_lines(handles[2], 0, 5000);
    OK(cuout_close(outs[2]));
    OK(cuout_close(outs[1]));
    assert_int_equal(count_lines(text_of(outs[0])), 5000);
}

static int callback_count;

static int echo_once(void *handle, const cuout_message *message)
{
    ADD(callback_count, 1);
    return *message->bytes != '!' && cuout_fprintf(*(cuout_handle *)handle, "!%s", message->bytes);
}

CASE(callbacks_that_print_to_each_other_do_not_deadlock)
{
    static cuout_handle handles[2];
    start(SMALL_RING, 1, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 1);
    for (int i = 0; i < 2; i++)
        handles[i] = handle_of(open_callback(echo_once, &handles[1 - i], &options));
    for (int i = 0; i < 3000; i++)
        print_lines(handles[i % 2], i, 1);
    OK(cuout_shutdown());
    assert_int_equal(callback_count, 6000);
}

static int forward_slowly(void *handle, const cuout_message *message)
{
    sleep_ms(20);
    return forward(handle, message);
}

CHILD(return_with_a_callback_at_work)
{
    static cuout_handle to_default;
    print_lines(handle_of(open_callback(forward_slowly, &to_default, NULL)), 0, 3);
}

CASE(exit_delivers_what_a_callback_prints)
{
    assert_int_equal(count_lines(run_child("return_with_a_callback_at_work").out), 3);
}
