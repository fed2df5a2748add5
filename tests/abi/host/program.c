/* A host program that makes the calls of 0.1's <cuout.h> that the sites' cases do not. */
#include "check.h"

/*
 * Calls `use` with a struct that has bytes of all ones after it. A library that has grown the struct, and forgets
 * its struct_size, would take those for settings or would overwrite them.
 */
#define WITH_FENCE(Type, initial, use)                      \
    do {                                                    \
        struct {                                            \
            Type inner;                                     \
            unsigned char fence[1024];                      \
        } fenced = {initial, {0}};                          \
        memset(fenced.fence, 0xff, sizeof fenced.fence);    \
        use(&fenced.inner);                                 \
        for (size_t at = 0; at < sizeof fenced.fence; at++) \
            SAME(fenced.fence[at], 0xff);                   \
    } while (0)

static struct memory memory;

static void start_with(cuout_config *config)
{
    OK(cuout_init(config));
}

static void open_with(cuout_options *options)
{
    options->prefix = "> ";
    memory = new_memory(options);
    options->level = CUOUT_WARN;
    OK(cuout_set_filter(memory.out, options));
}

static void count_into(cuout_stats *stats)
{
    OK(cuout_get_stats(memory.out, stats));
    SAME(stats->delivered, 1);
    OK(cuout_get_totals(stats));
    SAME(stats->bytes, 7);
    SAME(stats->struct_size, sizeof *stats);
}

CASE(the_library_keeps_within_a_structs_size)
{
    WITH_FENCE(cuout_config, CUOUT_CONFIG_INIT, start_with);
    WITH_FENCE(cuout_options, CUOUT_OPTIONS_INIT, open_with);
    SAME(cuout_flog(memory.handle, CUOUT_INFO, "hidden"), CUOUT_FILTERED);
    OK(cuout_flog(memory.handle, CUOUT_WARN, "seen"));
    SAME_TEXT(take_text(memory), "> seen\n");
    WITH_FENCE(cuout_stats, CUOUT_STATS_INIT, count_into);
    OK(cuout_shutdown());
}

static void say_from_wrapper(cuout_handle handle, bool logs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OK(logs ? cuout_vflog_at(handle, "wrapped.c", 7, CUOUT_WARN, format, arguments)
            : cuout_vfprintf_at(handle, "wrapped.c", 7, format, arguments));
    va_end(arguments);
}

static void say_and_close(cuout_output *out, bool logs)
{
    cuout_handle handle;
    OK(cuout_get_handle(out, &handle));
    say_from_wrapper(handle, logs, "%s %d", "text", 1);
    OK(cuout_close_timeout(out, 30000));
}

static int check_message(void *calls, const cuout_message *message)
{
    SAME_TEXT(message->bytes, "text 1\n");
    SAME_TEXT(message->file, "wrapped.c");
    CHECK(message->struct_size >= sizeof *message && message->size == 7 && message->line == 7);
    CHECK(message->kind == CUOUT_KIND_TEXT && message->device == -1 && message->level == CUOUT_WARN);
    CHECK(message->time_ns && message->rank == -1);
    ++*(int *)calls;
    return 0;
}

static int check_batch(void *calls, const cuout_batch *batch)
{
    CHECK(batch->size == 6 && batch->count == 1 && batch->ends[0] == 6 && !memcmp(batch->bytes, "text 1", 6));
    ++*(int *)calls;
    return 0;
}

CASE(callbacks_and_capture_files_give_the_released_structs)
{
    int calls = 0;
    cuout_output *out;
    cuout_reader *reader;
    const cuout_message *message;
    const cuout_capture_info *info;
    OK(cuout_open_callback(&out, check_message, &calls, NULL));
    say_and_close(out, true);
    OK(cuout_open_batch_callback(&out, check_batch, &calls, NULL));
    say_and_close(out, false);
    OK(cuout_open_path(&out, "run.cuout", NULL));
    say_and_close(out, true);
    OK(cuout_reader_open(&reader, "run.cuout"));
    OK(cuout_reader_next(reader, &message));
    check_message(&calls, message);
    SAME(cuout_reader_next(reader, &message), CUOUT_END);
    OK(cuout_reader_get_info(reader, &info));
    CHECK(*info->program && info->process && info->rank == -1 && info->start_ns && !info->damaged);
    OK(cuout_reader_close(reader));
    SAME(calls, 3);
}

CASE(files_descriptors_and_queues_take_text)
{
    char text[32] = {0};
    size_t size;
    int fd;
    cuout_output *out, *found;
    FILE *file = fopen("borrowed.txt", "w+b");
    OK(cuout_open_stdio(&out, file, NULL));
    say_and_close(out, false);
    OK(cuout_open_fd(&out, fileno(file), NULL));
    say_and_close(out, false);
    rewind(file);
    SAME(fread(text, 1, sizeof text - 1, file), 12);
    SAME_TEXT(text, "text 1text 1");
    fclose(file);

    OK(cuout_open_queue(&out, NULL));
    OK(cuout_set_default(out));
    OK(cuout_get_default(&found));
    CHECK(found == out);
    OK(cuout_get_poll_fd(out, &fd));
    OK(cuout_log(CUOUT_INFO, "queued"));
    OK(cuout_flush());
    OK(cuout_flush_timeout(30000));
    OK(cuout_sync_timeout(NULL, CUOUT_FOREVER));
    OK(cuout_finish(out, NULL));
    OK(cuout_read(out, text, sizeof text, &size, 30000));
    CHECK(size == 7 && !memcmp(text, "queued\n", size));
    SAME(cuout_read(out, text, sizeof text, &size, 30000), CUOUT_END);
}
