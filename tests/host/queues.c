/* Pulling records from a queue. */
#include "support.h"

static cuout_output *queue;
static cuout_handle handle;

static void open_queue(cuout_options options)
{
    options.struct_size = sizeof options;
    OK(cuout_open_queue(&queue, &options));
    handle = handle_of(queue);
}

static const char *next(size_t capacity)
{
    static char text[100];
    size_t size;
    OK(cuout_read(queue, text, capacity, &size, PATIENCE_MS));
    text[size] = 0;
    return text;
}

static int read_status(int timeout_ms)
{
    return cuout_read(queue, (char[8]){0}, 8, &(size_t){0}, timeout_ms);
}

CASE(a_read_gives_one_whole_record_then_a_timeout_then_the_end)
{
    size_t size;
    open_queue((cuout_options){0});
    cuout_write(handle, "abc", 3);
    cuout_fprintf(handle, "text %d", 1);
    cuout_write(handle, "de", 2);
    assert_string_equal(next(99), "abc");
    FAILS(cuout_read(queue, NULL, 0, &size, PATIENCE_MS), CUOUT_ERR_LIMIT, "has 6 bytes");
    assert_string_equal(next(size), "text 1");
    assert_string_equal(next(99), "de");
    FAILS(read_status(0), CUOUT_ERR_TIMEOUT, "in 0 ms");
    FAILS(read_status(25), CUOUT_ERR_TIMEOUT, "in 25 ms");
    cuout_write(handle, "last", 4);
    OK(cuout_finish(queue, NULL));
    assert_string_equal(next(99), "last");
    for (int again = 0; again < 2; again++)
        FAILS(read_status(CUOUT_FOREVER), CUOUT_END, "finished");
    OK(cuout_close(queue));
}

CASE(with_a_fixed_size_a_read_gives_as_many_as_fit)
{
    open_queue((cuout_options){.record_bytes = 2});
    for (const char *at = "aabbcc"; *at; at += 2)
        cuout_write(handle, at, 2);
    OK(cuout_flush());
    assert_string_equal(next(5), "aabb");
    cuout_write(handle, "dd", 2);
    OK(cuout_flush());
    FAILS(cuout_read(queue, &(char){0}, 1, &(size_t){0}, 0), CUOUT_ERR_LIMIT, "has 2 bytes");
    assert_string_equal(next(99), "ccdd");
}

CASE(a_sorted_queue_ends_after_what_it_held)
{
    open_queue((cuout_options){.sorted = 1});
    cuout_write(handle, "held", 4);
    OK(cuout_finish(queue, NULL));
    assert_string_equal(next(99), "held");
    assert_int_equal(read_status(PATIENCE_MS), CUOUT_END);
}

CASE(the_descriptor_is_readable_while_a_read_would_not_wait)
{
    int fd;
    open_queue((cuout_options){0});
    cuout_write(handle, "a", 1);
    cuout_write(handle, "b", 1);
    OK(cuout_flush());
    OK(cuout_get_poll_fd(queue, &fd));
    for (int left = 2; left; left--, next(1))
        assert_true(is_readable(fd, 0));
    assert_false(is_readable(fd, 0));
    cuout_write(handle, "c", 1);
    assert_true(is_readable(fd, PATIENCE_MS));
    assert_string_equal(next(1), "c");
    OK(cuout_finish(queue, NULL));
    assert_true(is_readable(fd, PATIENCE_MS));
    assert_int_equal(read_status(0), CUOUT_END);
}

enum { MANY = 100000 };
static int written;

static void *write_many(void *finishes)
{
    for (uint64_t i = 0; i < MANY; i++, ADD(written, 1))
        cuout_write(handle, &i, sizeof i);
    if (finishes)
        cuout_finish(queue, NULL);
    return NULL;
}

CASE(a_full_queue_holds_the_writer_and_loses_nothing)
{
    pthread_t writer;
    uint64_t numbers[100], count = 0;
    start(SMALL_RING, 0, 0);
    open_queue(
        (cuout_options){.memory_bytes = 800, .backlog_bytes = 1, .record_bytes = 8, .timeout_ms = CUOUT_FOREVER});
    pthread_create(&writer, NULL, write_many, &count);
    EVENTUALLY(stats_of(queue).accepted > 100);
    sleep_ms(200);
    assert_true(LOAD(written) < MANY / 10);
    assert_true(stats_of(queue).delivered <= 800 / 8);
    size_t size;
    int status;
    while (!(status = cuout_read(queue, numbers, sizeof numbers, &size, PATIENCE_MS)))
        for (size_t i = 0; i < size / 8; i++)
            assert_int_equal(numbers[i], count++);
    assert_true(status == CUOUT_END && count == MANY);
    pthread_join(writer, NULL);
    OK(cuout_close(queue));
}

CASE(a_queue_that_nobody_reads_drops_after_its_timeout)
{
    start(SMALL_RING, 0, 0);
    open_queue((cuout_options){.memory_bytes = 1000, .backlog_bytes = 1, .timeout_ms = 500});
    write_many(NULL);
    FAILS(cuout_close(queue), CUOUT_ERR_LOST, "of 100000 messages for a queue were dropped");
    assert_in_range(totals().delivered, 1, 1000 / 8);
}

CASE(closing_with_records_unread_says_so)
{
    open_queue((cuout_options){.memory_bytes = 1});
    cuout_write(handle, "larger than the queue", 21);
    FAILS(cuout_close(queue), CUOUT_ERR_LOST, "with 1 record unread");

    open_queue((cuout_options){.memory_bytes = 1, .timeout_ms = CUOUT_FOREVER});
    for (int i = 0; i < 3; i++)
        cuout_write(handle, "x", 1);
    FAILS(cuout_shutdown(), CUOUT_ERR_LOST, "2 of 3");
}

#ifdef __linux__ /* fork */
CHILD(leaves_a_record_and_forks)
{
    int fd;
    open_queue((cuout_options){0});
    cuout_write(handle, "x", 1);
    cuout_flush();
    cuout_get_poll_fd(queue, &fd);
    pid_t child = fork();
    if (!child)
        exit(read_status(0) != CUOUT_ERR_TIMEOUT);
    exit(wait_for(child) || !is_readable(fd, 0));
}

LINUX_CASE(unread_records_are_the_parents_alone_and_are_named_at_exit)
{
    skip_if_sanitized();
    struct outcome child = run_child("leaves_a_record_and_forks");
    assert_int_equal(child.status, 0);
    assert_string_equal(
        child.err,
        "cuout: at exit: a queue was left with 1 record unread; call cuout_finish, and read until CUOUT_END\n");
}
#endif

static void *read_for_ever(void *status)
{
    *(int *)status = read_status(CUOUT_FOREVER);
    return NULL;
}

CASE(waiting_readers_hold_up_no_close_or_shutdown)
{
    for (int closes = 0; closes < 2; closes++) {
        pthread_t readers[32]; /* so many that one is always inside a read */
        int statuses[COUNT(readers)];
        open_queue((cuout_options){0});
        for (size_t i = 0; i < COUNT(readers); i++, sleep_ms(1))
            pthread_create(&readers[i], NULL, read_for_ever, &statuses[i]);
        sleep_ms(30);
        OK(closes ? cuout_close(queue) : cuout_shutdown());
        for (size_t i = 0; i < COUNT(readers); i++) {
            pthread_join(readers[i], NULL);
            assert_true(statuses[i] == CUOUT_END || statuses[i] == CUOUT_ERR_HANDLE);
        }
    }
}

CASE(a_queue_whose_shutdown_timed_out_waits_for_its_reader_again)
{
    static struct gate gate;
    cuout_options options = options_of(CUOUT_WAIT, 50, 0);
    open_queue((cuout_options){.memory_bytes = 1});
    cuout_fprintf(handle_of(open_callback(pass_gate, &gate, &options)), "0");
    FAILS(cuout_shutdown(), CUOUT_ERR_TIMEOUT, "stood still");
    STORE(gate.open, 1);
    cuout_write(handle, "a", 1);
    cuout_write(handle, "b", 1);
    FAILS(cuout_flush_timeout(100), CUOUT_ERR_TIMEOUT, "");
    assert_string_equal(next(1), "a");
    assert_string_equal(next(1), "b");
}

CASE(a_queue_whose_close_timed_out_waits_for_its_reader_again)
{
    int status;
    do { /* until the close is over before its sorted text is written */
        open_queue((cuout_options){.memory_bytes = 1, .sorted = 1});
        cuout_fprintf(handle, "a\n");
    } while ((status = cuout_close_timeout(queue, 0)) == CUOUT_ERR_LOST);
    assert_int_equal(status, CUOUT_ERR_TIMEOUT);
    cuout_fprintf(handle, "b\n");
    FAILS(cuout_sync_timeout(NULL, 100), CUOUT_ERR_TIMEOUT, "a queue");
    assert_string_equal(next(2), "a\n");
    assert_string_equal(next(2), "b\n");
}

CASE(only_a_queue_can_be_read)
{
    queue = open_memory();
    FAILS(read_status(0), CUOUT_ERR_INVALID, "only one from cuout_open_queue");
    FAILS(cuout_get_poll_fd(queue, &(int){0}), CUOUT_ERR_INVALID, "cuout_open_queue");
    FAILS(cuout_get_poll_fd(queue, NULL), CUOUT_ERR_INVALID, "NULL");
    FAILS(cuout_read(queue, NULL, 1, &(size_t){0}, 0), CUOUT_ERR_INVALID, "buffer is NULL");
    FAILS(cuout_read(queue, &(char){0}, 1, NULL, 0), CUOUT_ERR_INVALID, "size is NULL");
}
