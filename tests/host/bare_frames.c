/* A lone lane's bare frames, most of which set no commit byte. */
#include "simulator.h"

#include "drain/shared_check.h"
#include "wrap.h"

static cuout_output *out;
static cuout_handle handle;
static cuout_device_control *control;

static uint32_t next_number; /* what the next record holds */
static size_t record_size = sizeof next_number;

static void write_numbers(unsigned count, unsigned lane)
{
    (void)lane;
    for (; count; count--, next_number++) {
        uint32_t record[] = {next_number, 0x01020304, 0x05060708, 0x090a0b0c, 0x0d0e0f10};
        lane_write(handle, record, record_size);
    }
}

static void write_alone(unsigned count)
{
    run((struct warp){control, 1 << 7, write_numbers, .block = count});
}

/* Returns the `site` word of the frame in the ring's latest cell. */
static uint32_t last_site(void)
{
    return control->data[(control->head - 1) % control->cells * CUOUT_CELL_CHUNKS].word[3];
}

/* The first call defines the site, so each later one can be bare. They count as a flood, however slow they are. */
static void begin(size_t ring_bytes)
{
    start(ring_bytes, 0, 0);
    handle = handle_of(out = open_memory());
    control = open_ring(false);
    control->flood_until = CUO_NEVER;
    write_alone(1);
}

static void assert_has_all_numbers(void)
{
    const char *bytes;
    size_t size;
    OK(cuout_flush());
    OK(cuout_memory_view(out, &bytes, &size));
    assert_int_equal(size, next_number * sizeof next_number);
    for (uint32_t i = 0; i < next_number; i++)
        assert_memory_equal(bytes + i * sizeof i, &i, sizeof i);
}

static int take_message(void *user, const cuout_message *message)
{
    (void)user, (void)message;
    return 0;
}

static int take_batch(void *user, const cuout_batch *batch)
{
    (void)user, (void)batch;
    return 0;
}

static bool gets_bare_frames(cuout_output *output)
{
    handle = handle_of(output);
    write_alone(1);
    return last_site() & CUOUT_BARE;
}

CASE(only_an_output_that_shows_no_origins_gets_bare_frames)
{
    cuout_output *other;
    begin(SMALL_RING);
    assert_true(gets_bare_frames(out));
    OK(cuout_open_queue(&other, NULL));
    assert_true(gets_bare_frames(other));
    OK(cuout_read(other, &next_number, sizeof next_number, &record_size, CUOUT_FOREVER));
    OK(cuout_open_batch_callback(&other, take_batch, NULL, NULL));
    assert_true(gets_bare_frames(other));

    OK(cuout_open_callback(&other, take_message, NULL, NULL));
    assert_false(gets_bare_frames(other));
    OK(cuout_open_path(&other, scratch_path(), &(cuout_options){sizeof(cuout_options), .format = CUOUT_CAPTURE}));
    assert_false(gets_bare_frames(other));
    assert_false(gets_bare_frames(OPEN_WITH(.format = CUOUT_JSONL)));
    assert_false(gets_bare_frames(OPEN_WITH(.sorted = 1)));
    control->wires = 1;
    assert_false(gets_bare_frames(out));
}

LINUX_CASE(no_frame_is_bare_under_nsight_compute)
{
    setenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR", "/", 1);
    begin(SMALL_RING);
    assert_false(gets_bare_frames(out));
}

CASE(records_of_each_size_arrive_with_that_size)
{
    begin(SMALL_RING);
    for (record_size = 1; record_size <= CUOUT_CHUNK_BYTES + 1; record_size++) {
        uint32_t record[] = {next_number, 0x01020304, 0x05060708, 0x090a0b0c, 0x0d0e0f10};
        const char *bytes;
        size_t size;
        OK(cuout_flush());
        OK(cuout_memory_clear(out));
        write_alone(1);
        OK(cuout_flush());
        OK(cuout_memory_view(out, &bytes, &size));
        assert_int_equal(size, record_size);
        assert_memory_equal(bytes, record, size);
        assert_int_equal(last_site() >= CUOUT_BARE, size <= CUOUT_CHUNK_BYTES);
    }
}

CASE(a_frame_sets_its_commit_byte_unless_it_is_covered)
{
    begin(SMALL_RING);
    write_alone(CUOUT_COVER_PERIOD - control->head);
    assert_true(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    write_alone(1);
    assert_true(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    assert_int_equal(control->cover_end, CUOUT_COVER_PERIOD + CUOUT_COVER_CELLS);
    write_alone(CUOUT_COVER_PERIOD - 1);
    assert_false(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    write_alone(1);
    assert_true(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    write_alone(4 * control->cells);
    assert_has_all_numbers();
}

static uint64_t stopped_time; /* atomic: what the simulated GPU's clock shows, unless it is zero */

WRAPS(cuo_wall_time);
uint64_t WRAPPER(cuo_wall_time)(void)
{
    return LOAD(stopped_time) ? LOAD(stopped_time) : REAL(cuo_wall_time)();
}

/* Writes up to the frame that starts the next period, `nanoseconds` after the last. Returns true if that one covers. */
static bool covers_after(uint64_t nanoseconds)
{
    ADD(stopped_time, nanoseconds);
    write_alone(CUOUT_COVER_PERIOD - (control->head - 1) % CUOUT_COVER_PERIOD);
    assert_int_equal(control->last_period, control->head - 1);
    return last_site() & CUOUT_BARE_COVERS;
}

CASE(only_a_period_of_under_16_microseconds_is_a_flood)
{
    begin(SMALL_RING);
    control->flood_until = 0;
    assert_false(covers_after(cuo_wall_time()));
    assert_false(covers_after(16 * CUO_US));
    write_alone(1);
    assert_true(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    assert_true(covers_after(16 * CUO_US - 1));
    write_alone(1);
    assert_false(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    assert_has_all_numbers();
}

static void print_nothing(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("", "");
    (void)block, (void)lane;
    lane_print(handle, &site);
}

/* The frames after the hole have no commit byte, except the one that covers them if `before_hole` is small. */
static void write_past_a_hole(unsigned before_hole, unsigned after_hole)
{
    struct warp warp;
    begin(4 * MIB);
    write_alone(before_hole);
    OK(cuout_flush());
    launch_and_await_stall(&warp, (struct warp){control, ALL_LANES, print_nothing, .fate = STALLS});
    write_alone(after_hole);
    assert_false(last_site() & CUOUT_BARE_IS_ANNOUNCED);
    assert_has_all_numbers();
    write_alone(3);
    resume_and_join(&warp);
    assert_has_all_numbers();
    retire_ring(control);
    assert_int_equal(totals().damaged + totals().unfinished, 0);
}

CASE(a_flush_finds_frames_that_a_frame_before_the_hole_covers)
{
    write_past_a_hole(CUOUT_COVER_PERIOD + 5, 5);
}

CASE(a_flush_finds_frames_that_a_frame_behind_the_hole_covers)
{
    write_past_a_hole(5, CUOUT_COVER_PERIOD + 5);
}

CASE(a_closed_output_that_took_bare_frames_is_known_to_be_closed)
{
    begin(SMALL_RING);
    OK(cuout_close(out));
    FAILS(cuout_get_handle(out, &handle), CUOUT_ERR_HANDLE, "is closed");
}

/* The remaining cases read a ring by themselves, and so choose when each store arrives. */
static struct ring ring;

static bool is_flood = true;

static cuout_chunk *put_bare(uint64_t position, uint32_t output, bool is_announced)
{
    cuout_chunk *frame = ring.data + position % ring.cells * CUOUT_CELL_CHUNKS;
    bool covers = is_flood && is_announced && position % CUOUT_COVER_PERIOD == 0;
    uint32_t flags = (is_announced ? CUOUT_BARE_IS_ANNOUNCED : 0) | (covers ? CUOUT_BARE_COVERS : 0);
    frame[0] = (cuout_chunk){{0, 0, output, cuout_bare_stamp((uint32_t)position) | flags | 16}};
    frame[3] = (cuout_chunk){{1, 2, 3, 4}};
    uint64_t checksum = position + cuout_small_checksum_term(0, frame[0]) + cuout_small_checksum_term(3, frame[3]);
    memcpy(frame, &checksum, sizeof checksum);
    return frame;
}

static struct frame last_read;

static uint64_t frames_read(void)
{
    uint64_t before = ring.cursor;
    while (cuo_ring_read(&ring, &last_read, 1))
        continue;
    return ring.cursor - before;
}

CASE(a_frame_is_not_read_while_a_word_or_its_commit_byte_is_late)
{
    OK(cuo_ring_create(&ring, MIB, true));
    for (uint64_t in_front = 0; in_front < 2; in_front++) {
        for (int word = 0; word <= 8; word++) {
            uint64_t position = ring.cursor + in_front;
            put_bare(ring.cursor, 1, false);
            cuout_chunk *frame = put_bare(position, 1, word == 8);
            if (word < 8)
                frame[word / 4 * 3].word[word % 4] ^= 1;
            assert_int_equal(frames_read(), in_front);
            put_bare(position, 1, word == 8);
            *cuo_ring_commit_at(&ring, position) = word == 8 ? CUOUT_ANNOUNCED : 0;
            assert_int_equal(frames_read(), 1);
        }
    }
    cuo_ring_destroy(&ring);
}

CASE(an_earlier_laps_frame_is_not_read)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_bare(0, 1, false);
    for (uint64_t later = ring.cells; later <= 1ull << 32; later *= 2) {
        ring.freed = ring.cursor = later;
        assert_int_equal(frames_read(), 0);
        assert_false(cuo_ring_glance(&ring, later, true));
    }
    put_bare(ring.cursor, 1, false);
    assert_true(cuo_ring_glance(&ring, ring.cursor, false));
    assert_int_equal(frames_read(), 1);
    cuo_ring_destroy(&ring);
}

static void put_announced(uint64_t position, uint32_t output)
{
    put_bare(position, output, true);
    *cuo_ring_commit_at(&ring, position) = CUOUT_ANNOUNCED;
}

/* The covering frame `is_late` if it comes while the ring settles, after a later frame's commit byte. */
CASE(a_look_ahead_finds_every_frame_that_a_frame_behind_the_hole_covers)
{
    for (uint32_t is_late = 0; is_late < 2; is_late++) {
        OK(cuo_ring_create(&ring, MIB, true));
        ring.freed = ring.cursor = CUOUT_COVER_PERIOD - 1;
        put_bare(CUOUT_COVER_PERIOD + 1, 1, false);
        put_announced(CUOUT_COVER_PERIOD + 2 * is_late, 1);
        struct horizon horizon = cuo_ring_find_horizon(&ring, true);
        put_announced(CUOUT_COVER_PERIOD, 1);
        cuo_ring_look_ahead(&ring, horizon, 0);
        assert_int_equal(cuo_ring_read(&ring, &last_read, 1), 1);
        assert_int_equal(last_read.run_length, 2 + is_late);
        cuo_ring_destroy(&ring);
    }
}

/* The frame with no commit byte shows whether its cell was read. The frame before it is at the cursor, or past a hole.
 */
CASE(a_flush_reads_cells_only_after_a_flood)
{
    for (uint64_t i = 0; i < 4; i++) {
        is_flood = i % 2;
        OK(cuo_ring_create(&ring, MIB, true));
        ring.freed = ring.cursor = CUOUT_COVER_PERIOD - i / 2;
        put_announced(CUOUT_COVER_PERIOD, 1);
        put_bare(CUOUT_COVER_PERIOD + 9, 1, false);
        assert_int_equal(frames_read(), 1 - i / 2);
        assert_int_equal(cuo_ring_find_horizon(&ring, false).end, CUOUT_COVER_PERIOD + (is_flood ? 10 : 1));
        cuo_ring_destroy(&ring);
    }
}

CASE(an_overwritten_record_with_no_commit_byte_is_damage_and_costs_only_its_frame)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_announced(0, 1);
    put_bare(1, 1, false)[3].word[0]++;
    put_bare(2, 1, false);
    assert_int_equal(frames_read(), 1);
    for (uint64_t now = 0; now <= CUO_RING_HOLE_TIMEOUT; now += CUO_RING_HOLE_TIMEOUT) {
        cuo_ring_look_ahead(&ring, cuo_ring_find_horizon(&ring, true), now);
        frames_read();
    }
    assert_int_equal(ring.cursor, 3);
    assert_int_equal(ring.damaged, 1);
    cuo_ring_destroy(&ring);
}

CASE(an_overwritten_covering_frame_costs_only_itself)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_announced(0, 1);
    ring.data[CUOUT_SMALL_HEADER_CHUNKS].word[0]++;
    put_bare(1, 1, false);
    put_bare(2, 1, false);
    cuo_ring_look_ahead(&ring, cuo_ring_find_horizon(&ring, true), 0);
    assert_int_equal(cuo_ring_read(&ring, &last_read, 1), 1);
    assert_int_equal(last_read.run_length, 2);
    cuo_ring_look_ahead(&ring, cuo_ring_find_horizon(&ring, true), CUO_RING_HOLE_TIMEOUT);
    frames_read();
    assert_int_equal(ring.cursor, 3);

    put_bare(4, 1, false); /* behind a hole, where only the overwritten frame's cover leads a look-ahead */
    cuo_ring_look_ahead(&ring, cuo_ring_find_horizon(&ring, true), CUO_RING_HOLE_TIMEOUT);
    assert_int_equal(cuo_ring_read(&ring, &last_read, 1), 1);
    assert_int_equal(last_read.position, 4);
    cuo_ring_destroy(&ring);
}

CASE(an_overwritten_last_record_counts_as_unfinished)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_announced(0, 1);
    assert_int_equal(frames_read(), 1);
    assert_int_equal(cuo_ring_count_unfinished(&ring), 0);
    put_bare(1, 1, false)[3].word[0]++;
    assert_int_equal(frames_read(), 0);
    assert_int_equal(cuo_ring_count_unfinished(&ring), 1);
    cuo_ring_destroy(&ring);
}

static _Thread_local bool is_reader;
static unsigned parts_by_workers; /* atomic */

/* The reader does not finish its very first part until a worker has taken one. */
WRAPS(cuo_ring_pass_bare);
uint64_t WRAPPER(cuo_ring_pass_bare)(const struct ring *from, const struct frame *run, uint64_t position, uint64_t end)
{
    cuo_add(&parts_by_workers, !is_reader);
    EVENTUALLY(LOAD(parts_by_workers));
    return REAL(cuo_ring_pass_bare)(from, run, position, end);
}

/* Fills a ring with a flood, and checks it with workers' help. The frame at `odd` is late, or for another output. */
static void check_flood_with(uint64_t odd, bool is_late)
{
    enum { CELLS = 40 * CUOUT_COVER_PERIOD };
    OK(cuo_ring_create(&ring, 4 * MIB, true));
    for (uint64_t position = 0; position < CELLS; position++) {
        bool covers = position % CUOUT_COVER_PERIOD == 0;
        put_bare(position, position == odd && !is_late ? 2 : 1, covers)[3].word[0] += position == odd && is_late;
        *cuo_ring_commit_at(&ring, position) = covers ? CUOUT_ANNOUNCED : 0;
    }
    assert_int_equal(cuo_ring_read(&ring, &last_read, 1), 1);
    cuo_check_flood(&ring, &last_read);
    assert_int_equal(ring.checked_end, odd);
    while (ring.cursor < odd)
        assert_int_equal(cuo_ring_read(&ring, &last_read, 1), 1);
    assert_int_equal(ring.cursor, odd);
    assert_int_equal(frames_read(), is_late ? 0 : CELLS - odd);
    cuo_ring_destroy(&ring);
}

CASE(workers_help_to_check_a_flood_as_far_as_its_first_odd_frame)
{
    start(SMALL_RING, 12, 0);
    is_reader = true;
    const uint64_t period = CUOUT_COVER_PERIOD,
                   places[] = {period, period + 1, 9 * period - 1, 9 * period, 20 * period + 7};
    for (size_t i = 0; i < 2 * COUNT(places); i++)
        check_flood_with(places[i / 2], i % 2);
}
