/* Records from host code, in each kind of output but the queue. */
#include "support.h"

static unsigned char noise[4 * MIB + 16];

__attribute__((constructor)) static void fill_noise(void)
{
    for (uint32_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)(i * 2654435761u >> 24);
}

static void check_holds(cuout_output *out, const void *expected, size_t size)
{
    const char *bytes;
    size_t held;
    OK(cuout_memory_view(out, &bytes, &held));
    assert_int_equal(held, size);
    assert_memory_equal(bytes, expected, size);
    OK(cuout_memory_clear(out));
}

CASE(records_of_every_size_and_alignment_arrive_as_their_raw_bytes)
{
    cuout_output *out = open_memory();
    size_t at = 0;
    for (size_t size = 1; size < 300; at += size++)
        OK(cuout_write(handle_of(out), noise + at, size));
    OK(cuout_write(handle_of(out), noise + at, MIB));
    check_holds(out, noise, at + MIB);
    assert_int_equal(stats_of(out).delivered, 300);
}

CASE(a_record_is_whole_or_refused)
{
    start(0, 0, 0);
    cuout_output *out = open_memory();
    size_t most = (size_t)4 * MIB - 64;
    OK(cuout_write(handle_of(out), noise, most));
    FAILS(cuout_write(handle_of(out), noise, most + 1), CUOUT_ERR_LIMIT, "has 4194241 bytes, and the limit is 4194240");
    FAILS(cuout_write(handle_of(out), noise, (1ULL << 32) + 1), CUOUT_ERR_LIMIT, "its record has at least");
    FAILS(cuout_write(handle_of(out), noise, 0), CUOUT_ERR_INVALID, "its record has 0 bytes");
    FAILS(cuout_write(handle_of(out), NULL, 1), CUOUT_ERR_INVALID, "pointer is NULL");
    check_holds(out, noise, most);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "4 calls");
}

CASE(no_filter_limit_prefix_or_joining_touches_a_record)
{
    for (int joins = 0; joins < 2; joins++) {
        cuout_output *out = OPEN_WITH(.level = CUOUT_ERROR, .limit = 1, .prefix = "> ", .whole_lines = joins);
        for (int i = 0; i < 2; i++)
            OK(cuout_write(handle_of(out), "a\nb", 3));
        OK(cuout_flog(handle_of(out), CUOUT_ERROR, "text"));
        check_holds(out, "a\nba\nb> text\n", 13);
    }
}

CASE(a_record_in_json_is_hexadecimal)
{
    for (int sorts = 0; sorts < 2; sorts++) {
        cuout_output *out = OPEN_WITH(.format = CUOUT_JSONL, .sorted = sorts);
        OK(cuout_write(handle_of(out), "\0\xff\"", 3));
        OK(cuout_sync(NULL));
        CONTAINS(text_of(out), "\"level\":\"info\",\"kind\":\"record\"");
        CONTAINS(text_of(out), "\"data\":\"00ff22\",\"text\":\"\",\"args\":[]}\n");
    }
}

CASE(a_fixed_size_drops_and_counts_whatever_else_comes)
{
    start(0, 0, 0);
    cuout_output *out = OPEN_WITH(.record_bytes = 4);
    cuout_write(handle_of(out), "abcd", 4);
    cuout_write(handle_of(out), "efg", 3);
    cuout_fprintf(handle_of(out), "text");
    cuout_write(handle_of(out), "hijk", 4);
    check_holds(out, "abcdhijk", 8);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "2 of 4");
    assert_int_equal(said(CUOUT_ERR_LOST, "not records of its record_bytes, which is 4: the first has 3 bytes; send"),
                     1);
    FAILS(cuout_open_memory(&out, &(cuout_options){sizeof(cuout_options), .format = CUOUT_JSONL, .record_bytes = 4}),
          CUOUT_ERR_INVALID, "record_bytes");
}

static int keep(void *kept, const cuout_message *message)
{
    *(cuout_message *)kept = *message;
    return memcmp(message->bytes, "a\0b", 4);
}

CASE(a_callback_gets_a_record_with_its_place)
{
    cuout_message message;
    cuout_output *out = open_callback(keep, &message, NULL);
    OK(cuout_write(handle_of(out), "a\0b", 3));
    OK(cuout_close(out));
    assert_int_equal(message.line, __LINE__ - 2);
    assert_true(message.kind == CUOUT_KIND_RECORD && message.size == 3 && message.rank == -1);
}

struct batch_totals {
    size_t records, bytes, batches, wrong;
};

static int take_batch(void *user, const cuout_batch *batch)
{
    struct batch_totals *sum = user;
    for (size_t i = 0; i < batch->count; i++)
        sum->wrong += batch->ends[i] - (i ? batch->ends[i - 1] : 0) != 1 + sum->records++ % 40;
    sum->wrong += (uintptr_t)batch->bytes % 16 || batch->ends[batch->count - 1] != batch->size ||
                  memcmp(batch->bytes, noise + sum->bytes, batch->size) != 0;
    sum->bytes += batch->size;
    sum->batches++;
    sleep_ms(1);
    return 0;
}

static int refuse_batch(void *user, const cuout_batch *batch)
{
    return !user + (int)batch->count;
}

CASE(a_batch_callback_gets_many_records_end_to_end)
{
    struct batch_totals sum = {0};
    cuout_output *out;
    OK(cuout_open_batch_callback(&out, take_batch, &sum, NULL));
    cuout_handle handle = handle_of(out);
    for (size_t i = 0, at = 0; i < 100000; at += 1 + i++ % 40)
        OK(cuout_write(handle, noise + at, 1 + i % 40));
    OK(cuout_close(out));
    assert_true(sum.records == 100000 && !sum.wrong && sum.batches < sum.records / 2);

    FAILS(cuout_open_batch_callback(&out, NULL, NULL, NULL), CUOUT_ERR_INVALID, "NULL");
    OK(cuout_open_batch_callback(&out, refuse_batch, NULL, NULL));
    cuout_write(handle_of(out), "x", 1);
    FAILS(cuout_close(out), CUOUT_ERR_CALLBACK, "returned 2");
}
