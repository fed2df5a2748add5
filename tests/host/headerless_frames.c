/* A whole warp's headerless frames, whose commit bytes say what their records are. */
#include "simulator.h"

#include "ring/ring.h"

enum { CELLS = CUOUT_HEADERLESS_CELLS, OUTPUT = 5 | CUOUT_OUTPUT_TAKES_BARE };

static cuout_output *out;
static cuout_handle handle;
static cuout_device_control *control;
static size_t record_size = 4;

static char byte_of(unsigned round, unsigned lane, size_t at)
{
    return (char)(round * 7 + lane * 16 + at);
}

static void write_rounds(unsigned rounds, unsigned lane)
{
    for (unsigned round = 0; round < rounds; round++) {
        char record[CUOUT_CHUNK_BYTES + 1];
        for (size_t at = 0; at < sizeof record; at++)
            record[at] = byte_of(round, lane, at);
        lane_write(handle, record, record_size);
    }
}

/* Returns the cells that the calls took. */
static uint64_t write_with(uint32_t lanes, unsigned rounds)
{
    uint64_t before = control->head;
    run((struct warp){control, lanes, write_rounds, .block = rounds});
    return control->head - before;
}

static void forget_records(void)
{
    OK(cuout_flush());
    OK(cuout_memory_clear(out));
}

/* The first call defines the site, so each later one is a usual call. */
static void begin(void)
{
    start(SMALL_RING, 0, 0);
    handle = handle_of(out = open_memory());
    control = open_ring(false);
    write_with(1, 1);
    forget_records();
}

static void assert_has_rounds(unsigned rounds)
{
    const char *bytes;
    size_t size;
    OK(cuout_flush());
    OK(cuout_memory_view(out, &bytes, &size));
    assert_int_equal(size, record_size * rounds * LANES);
    for (size_t i = 0; i < size; i++)
        assert_int_equal(bytes[i], byte_of(i / record_size / LANES, i / record_size % LANES, i % record_size));
    forget_records();
    assert_int_equal(totals().damaged, 0);
}

CASE(records_of_each_size_arrive_with_that_size)
{
    begin();
    for (record_size = 1; record_size <= CUOUT_CHUNK_BYTES + 1; record_size++) {
        assert_int_equal(write_with(ALL_LANES, 3) / 3 == CELLS, record_size <= CUOUT_CHUNK_BYTES);
        assert_has_rounds(3);
    }
}

CASE(a_frame_can_start_in_each_of_the_rings_last_cells)
{
    begin();
    for (unsigned left = 1; left <= CELLS; left++) {
        write_with(1, (unsigned)((0 - control->head - left - CELLS) % control->cells));
        forget_records();
        assert_int_equal(write_with(ALL_LANES, 3), 3 * CELLS);
        assert_has_rounds(3);
    }
}

CASE(a_frame_has_a_header_without_all_lanes_or_wire_2_or_where_origins_show)
{
    begin();
    assert_int_equal(write_with(ALL_LANES - 1, 1), CELLS + 1);
    control->wires = 1;
    assert_int_equal(write_with(ALL_LANES, 1), CELLS + 1);
    control->wires = 3;
    handle = handle_of(OPEN_WITH(.format = CUOUT_JSONL));
    assert_int_equal(write_with(ALL_LANES, 1), CELLS + 1);
}

/* A replay repeats frames a lap late, and only a header has the position that tells those from new ones. */
LINUX_CASE(a_frame_has_a_header_under_nsight_compute)
{
    setenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR", "/", 1);
    begin();
    assert_int_equal(write_with(ALL_LANES, 1), CELLS + 1);
}

CASE(a_flush_finds_frames_behind_a_stalled_one)
{
    struct warp stalled;
    begin();
    launch_and_await_stall(&stalled, (struct warp){control, ALL_LANES, write_rounds, .block = 1, .fate = STALLS});
    write_with(ALL_LANES, 5);
    assert_has_rounds(5);
    resume_and_join(&stalled);
    assert_has_rounds(1);
}

/* The remaining cases read a ring by themselves, and so choose when each commit byte arrives. */
static struct ring ring;

/* Sets those commit bytes of a frame that have a bit in `arrived`. */
static void put(uint64_t position, uint32_t output, unsigned arrived)
{
    for (uint32_t i = 0; i < CELLS; i++)
        if (arrived >> i & 1)
            *cuo_ring_commit_at(&ring, position + i) =
                (unsigned char)cuout_headerless_commit(cuout_descriptor_of(output, 16), i);
}

static uint32_t frames_read(void)
{
    uint32_t count = 0;
    for (struct frame run; cuo_ring_read(&ring, &run, 1);)
        count += run.run_length;
    return count;
}

static uint32_t frames_after_look_ahead(uint64_t now)
{
    cuo_ring_look_ahead(&ring, cuo_ring_find_horizon(&ring, true), now);
    return frames_read();
}

CASE(a_frame_behind_a_hole_waits_for_all_its_commit_bytes_and_is_no_damage_meanwhile)
{
    OK(cuo_ring_create(&ring, MIB, true));
    for (unsigned arrived = 0; arrived < 0xff; arrived++) {
        uint64_t hole = ring.cursor;
        put(hole + CELLS, OUTPUT, arrived);
        put(hole + CELLS + CELLS, OUTPUT, 0xff);
        assert_int_equal(frames_after_look_ahead(0), 1);
        put(hole + CELLS, OUTPUT, ~arrived);
        put(hole, OUTPUT, 0xff);
        assert_int_equal(frames_read(), 2);
    }
    assert_int_equal(ring.damaged, 0);
    cuo_ring_destroy(&ring);
}

CASE(a_digit_is_not_taken_for_an_overwritten_cover)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put(CUOUT_COVER_PERIOD - 3, OUTPUT, 0xff);
    assert_int_equal(frames_after_look_ahead(0), 1);
    assert_int_equal(ring.cover_end, 0);
    cuo_ring_destroy(&ring);
}

CASE(a_run_ends_at_a_late_digit_and_at_another_output)
{
    struct frame run;
    OK(cuo_ring_create(&ring, MIB, true));
    for (uint64_t i = 0; i < 4; i++)
        put(i * CELLS, OUTPUT + (i >= 2), i == 3 ? 0x7f : 0xff);
    assert_int_equal(cuo_ring_read(&ring, &run, 1), 1);
    assert_int_equal(run.run_length, 2);
    assert_int_equal(run.output, OUTPUT);
    assert_int_equal(frames_read(), 1);
    cuo_ring_destroy(&ring);
}

CASE(a_commit_byte_that_is_overwritten_with_a_digit_is_damage_and_costs_only_its_frame)
{
    for (int hit = 0; hit < CELLS; hit++) {
        OK(cuo_ring_create(&ring, MIB, true));
        put(0, OUTPUT, 0xff);
        put(CELLS, OUTPUT, 0xff);
        ring.commits[hit] = CUOUT_ZERO_DIGIT + (ring.commits[hit] + 1) % CUOUT_ZERO_DIGIT;
        uint32_t found = 0;
        for (uint64_t scan = 0; scan < 3; scan++)
            found += frames_after_look_ahead(scan * CUO_RING_HOLE_TIMEOUT);
        assert_int_equal(found, 1);
        assert_int_equal(ring.cursor, 2 * CELLS);
        assert_int_not_equal(ring.damaged, 0);
        cuo_ring_destroy(&ring);
    }
}

CASE(a_stray_digit_on_the_commit_byte_of_a_frame_with_a_header_loses_nothing)
{
    for (uint32_t position = 0; position < 2; position++) { /* at the cursor, and behind a hole */
        OK(cuo_ring_create(&ring, MIB, true));
        cuout_header header = {.cells = 2, .output = OUTPUT, .lanes = 1, .kind = CUOUT_FRAME_RECORD, .level = 16};
        header.checksum = cuout_header_checksum(position, &header);
        memcpy(ring.data + (size_t)position * CUOUT_CELL_CHUNKS, &header, sizeof header);
        ring.commits[position] = CUOUT_ZERO_DIGIT;
        put(position + header.cells, OUTPUT, 0xff);
        assert_int_equal(frames_after_look_ahead(0), 2);
        assert_int_equal(ring.damaged, 1);
        cuo_ring_destroy(&ring);
    }
}

CASE(commit_bytes_that_are_filled_with_one_value_are_damage_and_no_frame)
{
    for (int value = CUOUT_ZERO_DIGIT; value < 2 * CUOUT_ZERO_DIGIT; value++) {
        struct frame frame;
        OK(cuo_ring_create(&ring, SMALL_RING, true));
        memset(ring.commits + 100, value, 100);
        assert_false(cuo_ring_peek(&ring, 100, &frame));
        assert_int_equal(frames_after_look_ahead(0), 0);
        assert_int_equal(ring.damaged, 1);
        cuo_ring_destroy(&ring);
    }
}
