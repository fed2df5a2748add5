/* How far a flush looks past unfinished frames, in a ring that is larger than that. */
#include "simulator.h"

#include "ring/ring.h"
#include "ring/small_frame.h"

#ifdef __linux__
#include <signal.h>
#include <sys/mman.h>
#endif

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

static void put_small(uint64_t position)
{
    cuout_chunk *chunks = ring.data + position * CUOUT_CELL_CHUNKS;
    cuout_small_header header = {0};
    header.checksum = cuo_small_checksum(chunks, position, &header, 0);
    memcpy(chunks, &header, sizeof header);
    ring.commits[position] = CUOUT_ANNOUNCED;
}

CASE(a_large_frame_is_crossed_after_a_small_one_too)
{
    OK(cuo_ring_create(&ring, 8 * CUO_RING_REACH_BYTES, true));
    put_small(5);
    put(6, LARGE, 0);
    put_small(6 + LARGE);
    assert_int_equal(end_for(false), 7 + LARGE);
    cuo_ring_destroy(&ring);
}

#ifdef __linux__
enum { PAGE = 4096 };

/* Runs when the look reads the header of a frame that it has found, and publishes a frame in a page after that one. */
static void print_meanwhile(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    size_t page = (size_t)((char *)fault->si_addr - (char *)ring.data) / PAGE;
    mprotect((char *)ring.data + page * PAGE, PAGE, PROT_READ);
    ring.commits[(page + 1) * PAGE / CUOUT_CELL_BYTES] = CUOUT_COMMITTED;
}

LINUX_CASE(a_look_is_not_drawn_on_by_a_producer_that_keeps_printing)
{
    skip_if_sanitized();
    skip_if(sysconf(_SC_PAGESIZE) != PAGE, "pages are not of 4 KiB");
    OK(cuo_ring_create(&ring, 2 * CUO_RING_REACH_BYTES, true));
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = print_meanwhile, .sa_flags = SA_SIGINFO}, NULL));
    OK(mprotect(ring.data, CUO_RING_REACH_BYTES / 2, PROT_NONE));
    assert_int_equal(end_for(false), PAGE / CUOUT_CELL_BYTES + 1);
}
#endif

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
