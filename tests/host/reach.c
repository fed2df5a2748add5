/* How far a flush looks past unfinished frames, in a ring that is larger than that. */
#include "simulator.h"

#include "ring/ring.h"

enum { REACH = CUO_RING_REACH_BYTES / CUOUT_CELL_BYTES, LARGE = REACH + 100 };

static struct ring ring;

static void put(uint64_t position, uint32_t cells, unsigned char commit)
{
    cuout_header header = {.cells = cells, .lanes = 1, .kind = CUOUT_FRAME_RECORD, .level = 8};
    header.checksum = cuout_header_checksum((uint32_t)position, &header);
    memcpy(ring.data + position * CUOUT_CELL_CHUNKS, &header, sizeof header);
    ring.commits[position] = commit;
}

static uint64_t end_for(bool is_thorough)
{
    return cuo_ring_find_horizon(&ring, is_thorough).end;
}

CASE(only_a_thorough_look_crosses_more_than_the_reach_with_no_sign_of_a_frame)
{
    OK(cuo_ring_create(&ring, 8 * CUO_RING_REACH_BYTES, true));
    put(REACH, 2, CUOUT_COMMITTED);
    assert_int_equal(end_for(false), 0);
    assert_int_equal(end_for(true), REACH + 1);
    put(REACH - 1, 1, CUOUT_COMMITTED);
    put(2 * REACH + 1, 2, CUOUT_COMMITTED);
    assert_int_equal(end_for(false), 2 * REACH + 2);
    cuo_ring_destroy(&ring);
}

CASE(frames_larger_than_the_reach_are_crossed_by_their_headers)
{
    OK(cuo_ring_create(&ring, 8 * CUO_RING_REACH_BYTES, true));
    put(0, LARGE, 0);
    put(LARGE, LARGE, 0);
    put(2ULL * LARGE, LARGE, CUOUT_COMMITTED);
    put(3ULL * LARGE, LARGE, 0);
    put(4ULL * LARGE + 5, 2, CUOUT_COMMITTED);
    assert_int_equal(end_for(false), 4 * LARGE + 6);
    cuo_ring_destroy(&ring);
}

static cuout_handle handle;

static void print_block(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("%d ", "i");
    (void)lane;
    lane_print(handle, &site, block);
}

CASE(a_frame_out_of_reach_still_arrives_while_flushes_go_on)
{
    start(4 * CUO_RING_REACH_BYTES, 0, 0);
    cuout_output *out = open_memory();
    handle = handle_of(out);
    cuout_device_control *control = open_ring(false);
    ADD(control->head, 2ULL * REACH);
    run((struct warp){control, 1, print_block, .block = 7});
    EVENTUALLY(!strcmp(text_of(out), "7 "));
}
