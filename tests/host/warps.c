/* The producer's protocol under warps of many lanes. */
#include "simulator.h"

static cuout_handle handles[3];
static int statuses[LANES];

static cuout_device_control *start_with_outputs(cuout_output **outs, size_t count)
{
    start(SMALL_RING, 2, 0);
    for (size_t i = 0; i < count; i++)
        handles[i] = handle_of(outs[i] = open_memory());
    return open_ring(false);
}

/* A fixed run of letters. `tail` returns the last `length` of them. */
static char letters[20001];
static const char *tail(unsigned length)
{
    return letters + sizeof letters - 1 - length;
}

__attribute__((constructor)) static void fill_letters(void)
{
    for (size_t i = 0; i < sizeof letters - 1; i++)
        letters[i] = (char)('a' + i % 23);
}

static cuout_detail_site numbered = SITE("%d %s\n", "is");

/* Checks that the text goes on with a line of `number` and tail(length), and moves past it. */
static void take_line(const char **text, unsigned number, unsigned length)
{
    static char line[sizeof letters + 16];
    int size = snprintf(line, sizeof line, "%u %s\n", number, tail(length));
    if (strncmp(*text, line, (size_t)size) != 0)
        fail_msg("expected \"%.100s\", got \"%.100s\"", line, *text);
    *text += size;
}

static void print_lane(unsigned block, unsigned lane)
{
    statuses[lane] = lane_print(handles[0], &numbered, lane, tail(lane * block));
}

CASE(partial_and_sparse_warps_send_one_frame_in_lane_order)
{
    const uint32_t masks[] = {ALL_LANES, 1,          0x80000000, 3,          7,         0xf,
                              0x1f,      0x80000001, 0xaaaaaaaa, 0xffff0000, 0x10204081};
    cuout_output *out;
    cuout_device_control *control = start_with_outputs(&out, 1);
    for (size_t i = 0; i < COUNT(masks); i++) {
        for (unsigned step = 0; step <= 3; step += 3) {
            cuout_u64 head = control->head;
            run((struct warp){control, masks[i], print_lane, .block = step});
            if (i && !step)
                assert_int_equal(control->head - head, 1 + (2 * __builtin_popcount(masks[i]) + 3) / 4);
            const char *text = text_of(out);
            for (unsigned lane = 0; lane < LANES; lane++)
                if (masks[i] >> lane & 1)
                    take_line(&text, lane, lane * step);
            assert_string_equal(text, "");
            OK(cuout_memory_clear(out));
        }
    }
    OK(cuout_close(out));
}

static int append_thread(void *seen, const cuout_message *m)
{
    snprintf((char *)seen + strlen(seen), 80, "%ld: %s %d (%u,%u,%u) (%u,%u,%u);", strtol(m->bytes, NULL, 10),
             m->function, m->device, m->block[0], m->block[1], m->block[2], m->thread[0], m->thread[1], m->thread[2]);
    return 0;
}

CASE(each_lanes_message_names_its_own_thread)
{
    static char seen[400];
    cuout_device_control *control = start_with_outputs(NULL, 0);
    handles[0] = handle_of(open_callback(append_thread, seen, NULL));
    run((struct warp){control, 1u << 2 | 1u << 9 | 1u << 31, print_lane, .block = 4});
    OK(cuout_flush());
    assert_string_equal(seen, "2: kernel 3 (4,5,6) (2,0,1);9: kernel 3 (4,5,6) (1,1,1);31: kernel 3 (4,5,6) (7,3,1);");
}

static cuout_device_control *other_ring;

static void print_by_lane(unsigned block, unsigned lane)
{
    (void)block;
    if (lane % 3 == 2)
        lane_use_ring(other_ring);
    static cuout_detail_site elsewhere = SITE("%d %s\n", "is"); /* a site belongs to one context, and so to one ring */
    for (unsigned round = 0; round < 20; round++)
        lane_print(handles[lane % 3], lane % 3 == 2 ? &elsewhere : &numbered, lane, tail(lane * round));
}

CASE(lanes_with_different_handles_rings_and_lengths)
{
    cuout_output *outs[3];
    cuout_device_control *control = start_with_outputs(outs, 3);
    other_ring = open_ring(false);
    run((struct warp){control, ALL_LANES, print_by_lane, .block = 0});
    for (unsigned i = 0; i < 3; i++) {
        const char *text = text_of(outs[i]);
        for (unsigned round = 0; round < 20; round++)
            for (unsigned lane = i; lane < LANES; lane += 3)
                take_line(&text, lane, lane * round);
        assert_string_equal(text, "");
    }
}

static void print_from_three_sites(unsigned block, unsigned lane)
{
    static cuout_detail_site no_arguments = SITE("-", ""), pair = SITE("%s%d", "si"),
                             chosen = {.flags = CUOUT_DETAIL_SITE_RUN_FORMAT, .types = "si"};
    static const char *const formats[] = {"<%d>", "<%#x>", "<%03o%%>"};
    (void)block;
    if (lane % 3 == 0)
        lane_print(handles[0], &no_arguments);
    else if (lane % 3 == 1)
        lane_print(handles[0], &pair, "p", lane);
    else
        lane_print(handles[0], &chosen, formats[lane / 3], lane);
}

CASE(lanes_from_different_sites_and_with_different_formats)
{
    cuout_output *out;
    cuout_device_control *control = start_with_outputs(&out, 1);
    for (int round = 0; round < 2; round++) { /* the first defines the sites */
        run((struct warp){control, 0x1ff, print_from_three_sites, .block = 0});
        assert_string_equal(text_of(out), "---p1p4p7<2><0x5><010%>");
        OK(cuout_memory_clear(out));
    }
}

CASE(a_frame_too_large_goes_lane_by_lane_and_only_long_lanes_are_refused)
{
    enum { STEP = 600, FITTING = 28 }; /* together, several times the ring */
    cuout_output *out;
    run((struct warp){start_with_outputs(&out, 1), ALL_LANES, print_lane, .block = STEP});
    const char *text = text_of(out);
    for (unsigned lane = 0; lane < LANES; lane++) {
        assert_int_equal(statuses[lane], lane < FITTING ? CUOUT_OK : CUOUT_ERR_LIMIT);
        if (lane < FITTING)
            take_line(&text, lane, lane * STEP);
    }
    assert_string_equal(text, "");
    assert_int_equal(stats_of(out).refused, LANES - FITTING);
}

enum { CELLS = SMALL_RING / CUOUT_CELL_BYTES };

static void print_a_lap_of_frames(unsigned length, unsigned lane)
{
    for (unsigned i = 0; i < CELLS; i++)
        lane_print(handles[0], &numbered, i * LANES + lane, tail(length));
}

/* The ring's number of cells is a power of two, so that many frames of an odd size start once in every cell. */
CASE(frames_wrap_around_at_every_offset)
{
    const unsigned lengths[] = {32, 8096}, cells[] = {3, 255};
    cuout_output *out;
    cuout_device_control *control = start_with_outputs(&out, 1);
    run((struct warp){control, 1, print_lane, .block = 0});
    for (size_t i = 0; i < COUNT(lengths); i++) {
        OK(cuout_memory_clear(out));
        cuout_u64 head = control->head;
        unsigned length = lengths[i];
        run((struct warp){control, 0x81, print_a_lap_of_frames, .block = length});
        assert_int_equal(control->head - head, cells[i] * CELLS);
        const char *text = text_of(out);
        for (unsigned frame = 0; frame < CELLS; frame++) {
            take_line(&text, frame * LANES, length);
            take_line(&text, frame * LANES + 7, length);
        }
        assert_string_equal(text, "");
    }
    OK(cuout_flush());
}

enum { WARPS = 6, ROUNDS = 200 };

static unsigned length_for(unsigned thread, unsigned round)
{
    return (thread * 37 + round * 101) % (round % 16 ? 90 : 6000);
}

static void print_rounds(unsigned block, unsigned lane)
{
    for (unsigned thread = block * LANES + lane, round = 0; round < ROUNDS; round++)
        lane_print(handles[0], &numbered, thread, tail(length_for(thread, round)));
}

CASE(racing_warps_fill_a_small_ring_and_keep_each_threads_order)
{
    struct warp warps[WARPS];
    unsigned rounds[WARPS * LANES] = {0};
    cuout_output *out;
    cuout_device_control *control = start_with_outputs(&out, 1);
    for (unsigned i = 0; i < WARPS; i++) {
        warps[i] = (struct warp){control, 0x01010107u << i, print_rounds, .block = i};
        launch(&warps[i]);
    }
    for (unsigned i = 0; i < WARPS; i++)
        join(&warps[i]);
    for (const char *text = text_of(out); *text;) {
        unsigned thread = 0;
        for (const char *digit = text; *digit > ' '; digit++)
            thread = thread * 10 + (unsigned)(*digit - '0');
        assert_in_range(thread, 0, COUNT(rounds) - 1);
        take_line(&text, thread, length_for(thread, rounds[thread]++));
    }
    for (unsigned thread = 0; thread < COUNT(rounds); thread++)
        assert_int_equal(rounds[thread], warps[thread / LANES].lanes >> thread % LANES & 1 ? ROUNDS : 0);
    OK(cuout_flush());
}

static void fail_a_check(unsigned block, unsigned lane)
{
    static cuout_detail_site site = {0, 0, "lane %d", "k.cu", "x < 0", 9, CUOUT_DETAIL_SITE_CHECK, "i"};
    (void)block;
    lane_print(handles[0], &site, lane);
}

CASE(a_warp_that_fails_a_check_shows_its_first_lanes)
{
    cuout_output *out;
    run((struct warp){start_with_outputs(&out, 1), 0xaaaaaaaa, fail_a_check, .block = 2});
    CONTAINS(text_of(out), "k.cu:9: kernel: block (2,5,6), thread (7,1,1): check `x < 0` failed: lane 15\n"
                           "k.cu:9: kernel: check `x < 0` failed 8 more times\n");
    assert_int_equal(stats_of(out).held_back, 8);
}

static void flood(unsigned block, unsigned lane)
{
    for (unsigned i = 0; i < block; i++)
        statuses[lane] = lane_print(handles[0], &numbered, 2 * i + lane, tail(100));
}

/* The sink would wait for ever, so only the watchdog's cap lets the warp end. */
static void flood_under_a_watchdog(struct gate *gate)
{
    enum { CALLS = 5000 };
    cuout_options options = options_of(CUOUT_WAIT, CUOUT_FOREVER, 4096);
    start(SMALL_RING, 0, 50);
    cuout_output *out = open_callback(pass_gate, gate, &options);
    handles[0] = handle_of(out);
    run((struct warp){open_ring(true), 3, flood, .block = CALLS});
    STORE(gate->delay_ms, 0);
    STORE(gate->open, 1);
    assert_int_equal(statuses[0], CUOUT_ERR_LOST);
    assert_int_equal(statuses[1], CUOUT_ERR_LOST);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "of 10000 messages");
    assert_int_equal(totals().dropped, 2 * CALLS - gate->passed);
    assert_int_equal(gate->disorder, 0);
    assert_int_equal(said(CUOUT_ERR_LOST, "watchdog"), 1);
}

CASE(a_display_watchdog_caps_the_wait_for_a_stuck_sink)
{
    static struct gate gate;
    flood_under_a_watchdog(&gate);
}

CASE(a_display_watchdog_caps_the_wait_for_a_slow_sink)
{
    static struct gate gate = {.open = 1, .delay_ms = 2};
    flood_under_a_watchdog(&gate);
}
