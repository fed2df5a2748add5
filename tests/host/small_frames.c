/* A lone lane's small frames, whose stores can reach the host in any order. */
#include "simulator.h"

#include "ring/ring.h"
#include "wrap.h"

static cuout_output *out;
static cuout_handle handle;
static cuout_device_control *control;
static cuout_detail_site number = SITE("%d ", "i");

/* The least time for which the drain let the ring settle before it took a frame from behind a hole. */
static uint64_t found_at, least_wait = CUO_NEVER;

WRAPS(cuo_ring_find_horizon);
struct horizon WRAPPER(cuo_ring_find_horizon)(const struct ring *ring, bool is_thorough)
{
    struct horizon horizon = REAL(cuo_ring_find_horizon)(ring, is_thorough);
    found_at = cuo_now();
    return horizon;
}

WRAPS(cuo_ring_look_ahead);
void WRAPPER(cuo_ring_look_ahead)(struct ring *ring, struct horizon horizon, uint64_t now)
{
    uint64_t wait = cuo_now() - found_at;
    REAL(cuo_ring_look_ahead)(ring, horizon, now);
    if (ring->is_device && ring->ahead_end > ring->cursor && wait < LOAD(least_wait))
        STORE(least_wait, wait);
}

static void print_block(unsigned block, unsigned lane)
{
    (void)lane;
    lane_print(handle, &number, block);
}

static struct warp lane_for(unsigned block, enum fate fate)
{
    return (struct warp){control, 1, print_block, block, .launch = 1, .fate = fate};
}

/* The first call defines the site, so each later one is a small frame. */
static void begin(cuout_options options)
{
    options.struct_size = sizeof options;
    start(SMALL_RING, 0, 0);
    handle = handle_of(out = open_memory_with(options));
    control = open_ring(false);
    run(lane_for(0, RUNS));
    OK(cuout_flush());
    OK(cuout_memory_clear(out));
}

/* Runs a warp that makes one call, and returns the cells that it took. */
static uint64_t cells_of(struct warp warp)
{
    uint64_t before = control->head;
    run(warp);
    return control->head - before;
}

static void fail_check(unsigned block, unsigned lane)
{
    static cuout_detail_site check = SITE("%d", "i");
    (void)lane;
    check.flags = CUOUT_DETAIL_SITE_CHECK;
    lane_print(handle, &check, block);
}

CASE(only_a_lone_lanes_usual_call_to_a_library_with_wire_2_takes_one_cell)
{
    begin((cuout_options){0});
    assert_int_equal(cells_of(lane_for(1, RUNS)), 1);
    assert_int_equal(cells_of((struct warp){control, 1 | 4, print_block, .block = 2}), 2);
    control->wires = 1;
    assert_int_equal(cells_of(lane_for(3, RUNS)), 2);
    assert_string_equal(text_of(out), "1 2 2 3 ");
    control->wires = 3;
    run((struct warp){control, 1, fail_check, .block = 0});
    assert_int_equal(cells_of((struct warp){control, 1, fail_check, .block = 0}), 2);
}

#ifdef __linux__
static void print_at_level(unsigned block, unsigned lane)
{
    static cuout_detail_site sites[] = {SITE("none;", ""), SITE("%d %d %d %d;", "iiii"),
                                        SITE("%d %d %d %d %d;", "iiiii")};
    lane_use_level(CUOUT_TRACE + lane % 5);
    for (size_t i = 0; i < COUNT(sites); i++)
        lane_print(handle, &sites[i], -1, block, lane, 4, 5);
}

/* Returns all that the messages of lone lanes say as JSON Lines, except their times. */
static char *fields_with(cuout_u32 wires, int encoding)
{
    char script[400];
    const char *path = scratch_path();
    cuout_output *file;
    OK(cuout_open_path(&file, path, &(cuout_options){sizeof(cuout_options), .format = encoding}));
    OK(cuout_set_level(file, CUOUT_TRACE));
    handle = handle_of(file);
    control->wires = wires;
    for (unsigned lane = 0; lane < LANES; lane += 3)
        run((struct warp){control, 1u << lane, print_at_level, 0x7fffffff - lane, .launch = lane % 2 ? -1 : 1LL << 40,
                          .extra_width = lane == 3 ? 1016 : 0, .extra_height = lane == 6 ? 1020 : 0});
    OK(cuout_close(file));
    snprintf(script, sizeof script, "%s '%s' | sed -E 's/\"[a-z_]*time[a-z_]*\":[^,]*,//g'",
             encoding == CUOUT_CAPTURE ? "cuout cat --format jsonl" : "cat", path);
    return strdup(succeed(script));
}

LINUX_CASE(a_small_frame_says_all_that_a_usual_one_does_live_and_in_a_capture)
{
    begin((cuout_options){0});
    const int encodings[] = {CUOUT_JSONL, CUOUT_CAPTURE};
    for (size_t i = 0; i < COUNT(encodings); i++) {
        char *usual = fields_with(1, encodings[i]), *small = fields_with(3, encodings[i]);
        CONTAINS(usual, "-1 2147483617 30 4 5;");
        assert_string_equal(small, usual);
        free(usual);
        free(small);
    }
}
#endif

static void fill(unsigned char *record, size_t size)
{
    for (size_t i = 0; i < size; i++)
        record[i] = (unsigned char)(size + 7 * i);
}

enum { LARGEST_SMALL_RECORD = 496 };

static void write_each_size(unsigned block, unsigned lane)
{
    unsigned char record[LARGEST_SMALL_RECORD + 1];
    (void)block, (void)lane;
    for (size_t size = 1; size <= sizeof record; size++) {
        fill(record, size);
        lane_write(handle, record, size);
    }
}

CASE(records_of_every_size_come_back_from_a_capture)
{
    unsigned char record[LARGEST_SMALL_RECORD + 1];
    const char *path = scratch_path();
    const cuout_message *message;
    cuout_reader *reader;
    start(SMALL_RING, 0, 0);
    OK(cuout_open_path(&out, path, &(cuout_options){sizeof(cuout_options), .format = CUOUT_CAPTURE}));
    handle = handle_of(out);
    run((struct warp){open_ring(false), 1u << 9, write_each_size, .block = 0});
    OK(cuout_close(out));
    OK(cuout_reader_open(&reader, path));
    for (size_t size = 1; size <= sizeof record; size++) {
        OK(cuout_reader_next(reader, &message));
        fill(record, size);
        assert_int_equal(message->size, size);
        assert_memory_equal(message->bytes, record, size);
    }
    cuout_reader_close(reader);
}

/* The cases from here to the next comment read a ring by themselves, and so choose when each store arrives. */
static struct ring ring;

enum { ROW_CHUNKS = 3, CHUNKS = CUOUT_SMALL_HEADER_CHUNKS + ROW_CHUNKS, CELLS = 2 };

static uint32_t *put_small(uint64_t position)
{
    cuout_chunk *frame = ring.data + position % ring.cells * CUOUT_CELL_CHUNKS;
    cuout_small_header header = {.site = CUOUT_BARE, /* which must not make the frame count as a bare one */
                                 .call = CUOUT_SMALL_IS_RECORD | ROW_CHUNKS * 16 << CUOUT_SMALL_SIZE_SHIFT};
    memcpy(frame, &header, sizeof header);
    uint64_t checksum = position;
    for (cuout_u32 i = 0; i < CHUNKS; i++)
        checksum += cuout_small_checksum_term(i, frame[i]);
    memcpy(frame, &checksum, sizeof checksum);
    *cuo_ring_commit_at(&ring, position) = CUOUT_ANNOUNCED;
    return (uint32_t *)frame;
}

static uint64_t frames_read(void)
{
    struct frame frames[8];
    uint64_t total = 0;
    for (size_t count = cuo_ring_read(&ring, frames, COUNT(frames)); count--;)
        total += frames[count].run_length;
    return total;
}

/* Two sign bits are what a plain sum of the words' multiples would miss. */
CASE(a_frame_is_not_read_while_any_one_or_two_of_its_words_are_late)
{
    OK(cuo_ring_create(&ring, MIB, true));
    for (int first = 0; first < 4 * CHUNKS; first++) {
        for (int second = first; second < 4 * CHUNKS; second++) {
            for (uint32_t flip = 1; flip; flip <<= 31) {
                put_small(ring.cursor); /* so that the late frame would be the second of a run */
                uint32_t *words = put_small(ring.cursor + CELLS), right[] = {words[first], words[second]};
                words[first] = right[0] ^ flip;
                words[second] = right[1] ^ flip;
                assert_int_equal(frames_read(), 1);
                words[first] = right[0];
                words[second] = right[1];
                assert_int_equal(frames_read(), 1);
            }
        }
    }
    cuo_ring_destroy(&ring);
}

CASE(an_earlier_laps_frame_is_not_read_when_only_the_commit_byte_has_come)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_small(0);
    ring.freed = ring.cursor = ring.cells;
    assert_int_equal(frames_read(), 0);
    put_small(ring.cells);
    assert_int_equal(frames_read(), 1);
    cuo_ring_destroy(&ring);
}

CASE(a_frame_that_is_on_its_way_at_a_look_ahead_is_neither_damage_nor_held_up)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_small(4);
    struct horizon horizon = cuo_ring_find_horizon(&ring, true);
    assert_true(cuo_ring_is_settling(&ring, horizon));
    uint32_t *late[] = {put_small(0), put_small(2)};
    late[0][5] = late[1][5] = 1;
    cuo_ring_look_ahead(&ring, horizon, 0);
    assert_int_equal(frames_read(), 1);
    assert_false(cuo_ring_is_settling(&ring, horizon));
    late[0][5] = late[1][5] = 0;
    assert_int_equal(frames_read(), 2);
    assert_int_equal(ring.cursor, 6);
    assert_int_equal(ring.damaged, 0);
    cuo_ring_destroy(&ring);
}

CASE(a_frame_past_the_horizon_waits_for_the_next_look_ahead)
{
    OK(cuo_ring_create(&ring, MIB, true));
    put_small(2);
    struct horizon horizon = cuo_ring_find_horizon(&ring, true);
    put_small(6); /* a call that its thread made before it, at position 4, may still be on its way */
    cuo_ring_look_ahead(&ring, horizon, 0);
    assert_int_equal(frames_read(), 1);
    assert_true(cuo_ring_is_settling(&ring, cuo_ring_find_horizon(&ring, true)));
    cuo_ring_destroy(&ring);
}

/* These cases go through the drain again. */

CASE(the_drain_lets_the_ring_settle_before_it_passes_a_hole)
{
    begin((cuout_options){0});
    run(lane_for(1, DIES));
    run(lane_for(2, RUNS));
    assert_string_equal(text_of(out), "2 ");
    assert_in_range(LOAD(least_wait), CUO_RING_SETTLING_TIME(SMALL_RING), CUO_NEVER - 1);
    retire_ring(control);
    assert_int_equal(totals().unfinished, 1);
    assert_int_equal(totals().damaged, 0);
}

CASE(an_overwritten_value_is_reported_and_costs_only_its_frame)
{
    struct warp warp;
    begin((cuout_options){0});
    cuout_chunk *frame = control->data + control->head * CUOUT_CELL_CHUNKS;
    launch_and_await_stall(&warp, lane_for(1, STALLS));
    frame[CUOUT_SMALL_HEADER_CHUNKS].word[0]++;
    resume_and_join(&warp);
    run(lane_for(2, RUNS));
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
    assert_string_equal(text_of(out), "2 ");
    EVENTUALLY(LOAD(control->host_control->room_end) == control->head + control->cells);
}

static void tag_a_replay(unsigned block, unsigned lane)
{
    (void)block, (void)lane;
    lane_put_launch_tag(0, (cuout_launch_tag){.first = 1, .count = 1, .stream = 2});
}

/* The host writes the replay's launch number into the frame, which the cursor checks again as it passes. */
CASE(the_cursor_passes_a_replays_frames_that_were_read_behind_a_hole)
{
    struct warp warp;
    char wanted[99];
    long long launch = 1 + 2LL * CUOUT_LAUNCHES_PER_REPLAY;
    begin((cuout_options){.prefix = "{launch}:"});
    run((struct warp){control, 1, tag_a_replay, .block = 0});
    launch_and_await_stall(&warp, lane_for(1, STALLS));
    run(lane_for(2, RUNS));
    run(lane_for(3, RUNS));
    OK(cuout_flush());
    resume_and_join(&warp);
    snprintf(wanted, sizeof wanted, "%lld:2 %lld:3 %lld:1 ", launch, launch, launch);
    assert_string_equal(text_of(out), wanted);
    retire_ring(control);
    assert_int_equal(totals().damaged + totals().unfinished, 0);
}
