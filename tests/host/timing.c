/* The promises that have a time in them. They run on the clock of simulated_clock.c. */
#include "simulator.h"
#include "wrap.h"

#include "os/os.h"

/* A sink takes LINE_TIME for each line, so it needs several timeouts for one batch, and its backlog is always full. */
enum { LINES = 2000, BACKLOG = 16 * KIB, TIMEOUT_MS = 50 };
#define LINE_TIME (CUO_MS / 2)

static int taken; /* lines; atomic */

static cuout_options start_slow_sink(void)
{
    start(0, 0, 0);
    cuout_options options = options_of(CUOUT_WAIT, TIMEOUT_MS, BACKLOG);
    options.memory_bytes = (size_t)8 * LINE_BYTES;
    return options;
}

static void flood_loses_nothing(cuout_output *out)
{
    uint64_t began = cuo_now();
    print_lines(handle_of(out), 0, LINES);
    OK(cuout_flush());
    EVENTUALLY((cuo_sleep(CUO_MS), LOAD(taken) == LINES));
    assert_true(cuo_now() - began >= LINES * LINE_TIME);
    assert_int_equal(stats_of(out).delivered, LINES);
    assert_int_equal(said(CUOUT_ERR_LOST, ""), 0);
}

static int take_slowly(void *unused, const cuout_message *message)
{
    (void)unused, (void)message;
    cuo_sleep(LINE_TIME);
    ADD(taken, 1);
    return 0;
}

CASE(a_slow_sink_that_keeps_moving_never_times_out)
{
    cuout_options options = start_slow_sink();
    flood_loses_nothing(open_callback(take_slowly, NULL, &options));
}

static void *read_slowly(void *queue)
{
    char line[LINE_BYTES];
    for (size_t size; LOAD(taken) < LINES && !cuout_read(queue, line, sizeof line, &size, CUOUT_FOREVER);)
        take_slowly(NULL, NULL);
    return NULL;
}

CASE(a_queue_that_is_read_slowly_never_times_out)
{
    cuout_output *out;
    cuo_thread reader;
    cuout_options options = start_slow_sink();
    OK(cuout_open_queue(&out, &options));
    assert_int_equal(cuo_thread_start(&reader, "reader", read_slowly, out), 0);
    cuo_thread_detach(reader);
    flood_loses_nothing(out);
}

static int take_a_batch_just_in_time(void *unused, const cuout_batch *batch)
{
    (void)unused;
    cuo_sleep((TIMEOUT_MS - 1) * CUO_MS);
    ADD(taken, (int)batch->count);
    return 0;
}

CASE(a_batch_callback_has_its_whole_timeout_for_each_batch)
{
    cuout_output *out;
    cuout_options options = start_slow_sink();
    OK(cuout_open_batch_callback(&out, take_a_batch_just_in_time, NULL, &options));
    print_lines(handle_of(out), 0, 10 * LINES);
    OK(cuout_close(out));
    assert_int_equal(taken, 10 * LINES);
}

static uint64_t readers_line_time; /* or 0 for a real write */
static int slow_writes;            /* that have ended; atomic */

/* As a write to a full pipe does, returns once the reader has taken all of the bytes. */
WRAPS(cuo_file_write_some);
int WRAPPER(cuo_file_write_some)(int fd, const char *bytes, size_t size, size_t *written)
{
    if (!readers_line_time)
        return REAL(cuo_file_write_some)(fd, bytes, size, written);
    cuo_sleep(size * readers_line_time / LINE_BYTES);
    for (*written = 0; *written < size; ++*written)
        ADD(taken, bytes[*written] == '\n');
    ADD(slow_writes, 1);
    return 0;
}

static cuout_output *open_slow_pipe(uint64_t line_time, const cuout_options *options)
{
    int ends[2];
    cuout_output *out;
    readers_line_time = line_time;
    assert_int_equal(pipe(ends), 0);
    OK(cuout_open_fd(&out, ends[1], options));
    return out;
}

CASE(a_pipe_that_is_read_slowly_never_times_out)
{
    cuout_options options = start_slow_sink();
    flood_loses_nothing(open_slow_pipe(LINE_TIME, &options));
}

/* Without its start, a capture file would not show a process that is killed just after the open. */
CASE(an_open_waits_until_a_capture_file_has_its_start)
{
    readers_line_time = 10 * CUO_MS;
    setenv("CUOUT_OUTPUT", "initial.cuout", 1);
    OK(cuout_init(NULL));
    assert_int_equal(LOAD(slow_writes), 1);
    OK(cuout_open_path(&(cuout_output *){0}, "other.cuout", NULL));
    assert_int_equal(LOAD(slow_writes), 2);
}

static uint64_t ending_began;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the only signal is from a call of abort */
static void print_seconds_since_the_ending_began(void)
{
    printf("%d", (int)((cuo_now() - ending_began) / (1000 * CUO_MS)));
    fflush(stdout);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

static void note_diagnostic(void *unused, int status, const char *text)
{
    (void)unused, (void)status;
    if (strstr(text, "at exit: timed out"))
        print_seconds_since_the_ending_began();
}

static void exit_beside_a_stuck_reader(bool is_initial)
{
    OK(cuout_init(&(cuout_config){sizeof(cuout_config), .on_error = note_diagnostic}));
    cuout_output *pipe_out = open_slow_pipe(3600000 * CUO_MS, NULL);
    print_lines(is_initial ? (cuout_handle){0} : handle_of(pipe_out), 0, 1);
    ending_began = cuo_now();
}

CHILD(exits_beside_a_stuck_pipe)
{
    exit_beside_a_stuck_reader(false);
}

CHILD(exits_beside_a_stuck_initial_output)
{
    setenv("CUOUT_OUTPUT", scratch_path(), 1);
    exit_beside_a_stuck_reader(true);
}

CHILD(exits_beside_a_stuck_standard_stream)
{
    cuout_output *out;
    OK(cuout_init(&(cuout_config){sizeof(cuout_config), .on_error = note_diagnostic}));
    readers_line_time = 3600000 * CUO_MS;
    OK(cuout_open_fd(&out, getenv("TO_STDERR") ? STDERR_FILENO : STDOUT_FILENO, NULL));
    print_lines(handle_of(out), 0, 1);
    ending_began = cuo_now();
}

CASE(an_exit_waits_10_s_for_a_pipe_and_10_minutes_for_the_initial_output)
{
    assert_string_equal(run_child("exits_beside_a_stuck_pipe").out, "10");
    assert_string_equal(run_child("exits_beside_a_stuck_initial_output").out, "600");
    assert_string_equal(run_child("exits_beside_a_stuck_standard_stream").out, "600");
    setenv("TO_STDERR", "1", 1);
    assert_string_equal(run_child("exits_beside_a_stuck_standard_stream").out, "600");
}

static int take_a_second(void *unused, const cuout_message *message)
{
    (void)unused, (void)message;
    cuo_sleep(1000 * CUO_MS);
    return 0;
}

static void note_abort(int number)
{
    (void)number;
    print_seconds_since_the_ending_began();
}

/* The sink never stands still for long and drops nothing, so only the abort's own deadline ends the wait. */
CHILD(asserts_behind_100_s_of_text)
{
    signal(SIGABRT, note_abort);
    OK(cuout_set_default(open_callback(take_a_second, NULL, NULL)));
    print_lines((cuout_handle){0}, 0, 100);
    ending_began = cuo_now();
    cuout_assert(!ending_began, "behind the text");
}

CASE(an_assert_waits_20_s_for_a_sink_that_keeps_moving_and_then_uses_stderr)
{
    struct outcome child = run_child("asserts_behind_100_s_of_text");
    assert_int_equal(child.status, ABORTED);
    assert_string_equal(child.out, "20");
    CONTAINS(child.err, "failed: behind the text");
}

static int stand_still(void *unused, const cuout_message *message)
{
    (void)unused, (void)message;
    cuo_sleep(3600000 * CUO_MS);
    return 0;
}

/* Floods an output whose sink takes nothing, and checks when it starts to drop. */
static void times_out_after_ten_seconds(cuout_output *out)
{
    print_lines(handle_of(out), 0, LINES);
    cuo_sleep(9900 * CUO_MS);
    assert_int_equal(stats_of(out).dropped, 0);
    cuo_sleep(200 * CUO_MS);
    assert_true(stats_of(out).dropped > 0);
    assert_int_equal(said(CUOUT_ERR_LOST, "timeout of 10000 ms, with a full backlog; unblock it, or raise timeout_ms"),
                     1);
    FAILS(cuout_flush(), CUOUT_ERR_TIMEOUT, "stood still");
}

CASE(a_callback_times_out_after_10_s_by_default)
{
    cuout_options options = start_slow_sink();
    options.timeout_ms = 0;
    times_out_after_ten_seconds(open_callback(stand_still, NULL, &options));
}

CASE(a_queue_times_out_after_10_s_by_default)
{
    cuout_output *out;
    cuout_options options = start_slow_sink();
    options.timeout_ms = 0;
    OK(cuout_open_queue(&out, &options));
    times_out_after_ten_seconds(out);
}

static cuout_handle watched;

static void flood_from_a_kernel(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("%99d\n", "i");
    (void)block, (void)lane;
    for (int i = 0; i < 2 * LINES; i++)
        lane_print(watched, &site, i);
}

/* The warp has one lane, which takes the main thread's turns on the clock while that thread waits for it. */
CASE(a_display_watchdog_lets_a_kernel_wait_500_ms_for_a_slow_sink)
{
    start(SMALL_RING, 0, 0);
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, BACKLOG);
    cuout_output *out = open_callback(take_slowly, NULL, &options);
    watched = handle_of(out);
    uint64_t began = cuo_now();
    run((struct warp){open_ring(true), 1, flood_from_a_kernel, .block = 0});
    assert_in_range((cuo_now() - began) / CUO_MS, 500, 520);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "of 4000 messages");
    assert_int_equal(said(CUOUT_ERR_LOST, "waited longer than 500 ms; raise backlog_bytes"), 1);
}

static cuout_handle healthy;

static void flood_two_outputs(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("%99d\n", "i");
    (void)block, (void)lane;
    for (int i = 0; i < LINES; i++) {
        lane_print(watched, &site, i);
        lane_print(healthy, &site, i);
    }
}

/* A kernel's frames are never copied out of its ring as host code's are, so only the drops let the kernel go on. */
CASE(a_kernel_and_its_other_output_go_on_once_a_stuck_sink_times_out)
{
    start(SMALL_RING, 0, 0);
    cuout_options options = options_of(CUOUT_WAIT, TIMEOUT_MS, BACKLOG);
    cuout_output *other = open_memory();
    watched = handle_of(open_callback(stand_still, NULL, &options));
    healthy = handle_of(other);
    uint64_t began = cuo_now();
    run((struct warp){open_ring(false), 1, flood_two_outputs, .block = 0});
    assert_in_range((cuo_now() - began) / CUO_MS, TIMEOUT_MS, 1000);
    OK(cuout_flush_output(other, CUOUT_FOREVER));
    assert_int_equal(stats_of(other).delivered, LINES);
}

/* The drain sleeps longer the longer it has been idle, so the lines come after pauses from 1 ms to 16 s. */
CHILD(print_after_pauses_and_be_killed)
{
    cuout_output *out;
    OK(cuout_open_path(&out, scratch_path(), NULL));
    for (int line = 0; line < 15; line++) {
        cuo_sleep(CUO_MS << line);
        print_lines(handle_of(out), line, 1);
        cuo_sleep(100 * CUO_MS);
        if (count_lines(read_file(scratch_path())) <= line)
            break;
    }
    be_killed();
}

CASE(a_killed_job_has_written_what_it_printed_100_ms_before)
{
    assert_int_equal(run_child("print_after_pauses_and_be_killed").status, KILLED);
    assert_int_equal(count_lines(read_file(scratch_path())), 15);
}
