/* Records from warps of many lanes, and the runs that the drain makes of their frames. */
#include "simulator.h"

#include "output/lock.h"
#include "ring/ring.h"

static cuout_handle handle;
static unsigned rounds;

static size_t size_for(unsigned block, unsigned lane)
{
    return block % 100 ? block % 100 : 1 + lane % 3 * 999;
}

static void make_record(unsigned char *record, size_t size, unsigned lane, unsigned round)
{
    for (size_t i = 0; i < size; i++)
        record[i] = (unsigned char)(lane + 37 * round + 7 * i);
}

/* The block says the size: 0 is a different one in each third lane. */
static void write_records(unsigned block, unsigned lane)
{
    unsigned char record[2000];
    for (unsigned round = 0; round < rounds; round++) {
        make_record(record, size_for(block, lane), lane, round);
        lane_write(handle, record, size_for(block, lane));
    }
}

struct seen {
    unsigned rounds[LANES], wrong;
};

static int check_record(void *user, const cuout_message *message)
{
    struct seen *seen = user;
    unsigned char record[2000];
    unsigned lane = message->thread[0] + 8 * message->thread[1];
    make_record(record, size_for(message->block[0], lane), lane, seen->rounds[lane]++ % rounds);
    seen->wrong += message->size != size_for(message->block[0], lane) ||
                   memcmp(message->bytes, record, message->size) != 0 || message->time_ns < message->device_time_ns;
    return 0;
}

/* The drain waits for the lock, and so finds many frames at once. */
static void run_ahead_of_the_drain(cuout_device_control *control, const uint32_t *masks, size_t count, unsigned block)
{
    cuo_lock_outputs();
    for (size_t i = 0; i < count; i++)
        run((struct warp){control, masks[i], write_records, .block = block});
    cuo_unlock_outputs();
}

CASE(each_lanes_record_is_its_own_at_any_size)
{
    const uint32_t masks[] = {ALL_LANES, 1, 0x80000000, 0x0f0f, 0xf0f0};
    const unsigned sizes[] = {1, 8, 15, 16, 17, 32, 99, 0};
    struct seen seen = {0};
    start(MIB, 2, 0);
    handle = handle_of(open_callback(check_record, &seen, NULL));
    cuout_device_control *control = open_ring(false);
    rounds = 5;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        run_ahead_of_the_drain(control, masks, COUNT(masks), sizes[i]);
        OK(cuout_flush());
    }
    assert_int_equal(seen.wrong, 0);
    assert_int_equal(totals().delivered, COUNT(sizes) * rounds * (32 + 1 + 1 + 8 + 8));
}

CASE(a_flood_of_chunk_sized_records_wraps_a_small_ring_in_order)
{
    const char *bytes;
    size_t size;
    start(SMALL_RING, 2, 0);
    cuout_output *out = open_memory();
    handle = handle_of(out);
    cuout_device_control *control = open_ring(false);
    rounds = 50;
    for (int i = 0; i < 5; i++, cuout_flush())
        run_ahead_of_the_drain(control, &(uint32_t){ALL_LANES}, 1, 16);
    OK(cuout_memory_view(out, &bytes, &size));
    assert_int_equal(size, 5 * 50 * LANES * 16);
    for (unsigned i = 0; i < size / 16; i++) {
        unsigned char record[16];
        make_record(record, 16, i % LANES, i / LANES % rounds);
        assert_memory_equal(bytes + (size_t)16 * i, record, 16);
    }
}

CASE(records_that_are_too_large_for_one_frame_go_lane_by_lane)
{
    struct seen seen = {0};
    start(SMALL_RING, 2, 0);
    handle = handle_of(open_callback(check_record, &seen, NULL));
    cuout_device_control *control = open_ring(false);
    rounds = 3;
    run((struct warp){control, ALL_LANES, write_records, .block = 0});
    OK(cuout_flush());
    assert_true(!seen.wrong && totals().delivered == 3ULL * LANES);
}

CASE(a_run_that_is_dropped_is_counted_in_full)
{
    start(MIB, 2, 0);
    cuout_output *out = OPEN_WITH(.record_bytes = 4);
    handle = handle_of(out);
    cuout_device_control *control = open_ring(false);
    rounds = 20;
    run_ahead_of_the_drain(control, &(uint32_t){0xff}, 1, 8);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "160 of 160");
    run_ahead_of_the_drain(control, &(uint32_t){0xff}, 1, 8);
    OK(cuout_flush());
    assert_int_equal(totals().stale, 160);
}

static void write_block(unsigned block, unsigned lane)
{
    (void)lane;
    lane_write(handle, &(char){(char)block}, 1);
}

static void write_each(cuout_device_control *control, const char *letters)
{
    for (; *letters; letters++)
        run((struct warp){control, 1, write_block, .block = (unsigned)*letters});
}

CASE(a_run_ends_at_a_hole_and_at_another_outputs_frame)
{
    start(MIB, 2, 0);
    cuout_output *out = open_memory(), *other = open_memory();
    cuout_handle handles[] = {handle_of(out), handle_of(other)};
    cuout_device_control *control = open_ring(false);
    struct warp stalled = {control, 1, write_block, .block = 'h', .fate = STALLS};
    handle = handles[0];
    cuo_lock_outputs();
    write_each(control, "abc");
    launch(&stalled);
    EVENTUALLY(LOAD(stalled.stalled));
    write_each(control, "def");
    handle = handles[1];
    write_each(control, "xy");
    handle = handles[0];
    write_each(control, "g");
    cuo_unlock_outputs();
    assert_string_equal(text_of(out), "abcdefg");
    STORE(stalled.fate, RUNS);
    join(&stalled);
    write_each(control, "ij");
    assert_string_equal(text_of(out), "abcdefghij");
    assert_string_equal(text_of(other), "xy");
}

/* This ring is read by the test alone. */
CASE(a_run_has_only_checked_frames_and_a_read_says_whether_there_are_more)
{
    enum { FRAMES = 5000, UNSEALED = 4321 };
    struct ring ring;
    struct frame frames[64];
    OK(cuo_ring_create(&ring, MIB, true));
    for (size_t i = 0; i < FRAMES; i++) {
        cuout_header header = {.cells = 2, .lanes = 1u << i % LANES, .kind = CUOUT_FRAME_RECORD, .time = i, .level = 8};
        header.checksum = cuout_header_checksum((uint32_t)(2 * i), &header) + (i == UNSEALED);
        memcpy(ring.data + 2 * i * CUOUT_CELL_CHUNKS, &header, sizeof header);
        ring.commits[2 * i] = CUOUT_COMMITTED;
    }
    size_t runs = 0, total = 0, reads = 0;
    for (; !ring.caught_up; reads++)
        for (size_t count = cuo_ring_read(&ring, frames, COUNT(frames)), i = 0; i < count; i++, runs++) {
            assert_int_equal(frames[i].position, 2 * total);
            total += frames[i].run_length;
        }
    assert_int_equal(total, UNSEALED);
    assert_true(reads > 1 && runs < 20);
    cuo_ring_destroy(&ring);
}
