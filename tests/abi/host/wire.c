/* The functions that a released site and the current library must compute alike. It is compiled with both headers. */
#include "check.h"
#include "wire_names.h"

#include <cuout/detail/filter.h>
#include <cuout/wire.h>

CASE(the_header_checksum_covers_the_released_fields)
{
    cuout_header header = {
        .cells = 3, .output = 0x4005, .site = 7, .lanes = 0xf00f, .kind = 5, .time = 0x0123456789abcdef, .level = 11};
    SAME(cuout_seal(0x80000001, &header), 0x57b41a5b);
    header.seal = header.thread = header.shape = header.block_x = header.block_yz = header.multiprocessor = 9;
    header.launch = 9;
    SAME(cuout_seal(0x80000001, &header), 0x57b41a5b);
}

CASE(an_outputs_status_gives_the_released_call_status)
{
    SAME(cuout_verdict(0, 0x8005), 0);           /* no status yet */
    SAME(cuout_verdict(0x8001, 0x8005), 0);      /* open */
    SAME(cuout_verdict(0x8003, 0x8005), -9);     /* has lost messages */
    SAME(cuout_verdict(0x8007, 0x8005), -2);     /* ended */
    SAME(cuout_verdict(0x4007, 0x8005), 0);      /* of the slot's earlier output */
    SAME(cuout_verdict(0xc001, 0x8005), -2);     /* of a later output */
    SAME(cuout_verdict(0x4001, 0xffffc005), -2); /* of a later output, after the ids have wrapped */
}

CASE(a_row_has_the_released_layout)
{
    const char types[] = "isdfKnhpelumoxyb";
    const unsigned offsets[] = {32, 0, 40, 48, 16, 64, 80, 88, 96, 112, 120, 128, 144, 160, 164, 168};
    cuout_layout layout = cuout_lay_out(types);
    SAME(layout.strings, 2);
    SAME(layout.chunks, 11);
    cuout_place place = cuout_first_place(2);
    for (size_t i = 0; types[i]; i++)
        SAME(cuout_next_place(&place, types[i]), offsets[i]);
    SAME(cuout_lay_out("").chunks, 0);
    SAME(cuout_array_of('k'), 'K');
    SAME(cuout_chunks_for(16), 1);
    SAME(cuout_chunks_for(17), 2);
    SAME(cuout_leading_values(1), 2);
    SAME(cuout_leading_values(2), 1);
    SAME(cuout_leading_values(127), 3);
}

CASE(a_string_and_an_array_have_the_released_chunk)
{
    const void *address = (const void *)0x1122334455667788;
    cuout_chunk string = cuout_string_chunk(address, 4), array = cuout_array_chunk(address, 3, 8);
    CHECK(!memcmp(string.word, (unsigned[]){0x55667788, 0x11223344, 0x7fffffff, 4}, 16));
    CHECK(!memcmp(array.word, (unsigned[]){0x55667788, 0x11223344, 24, 0}, 16));
    SAME(cuout_array_chunk(address, 1ULL << 40, 8).word[2], 0x7fffffff);
}

static int may_pass(cuout_u64 threads, cuout_u64 near_blocks, unsigned level, unsigned thread, unsigned block)
{
    return cuout_level_passes(threads, level) && cuout_in_box(threads, thread, CUOUT_THREAD_GUARDS) &&
           cuout_in_box(near_blocks, block, CUOUT_BLOCK_GUARDS);
}

CASE(a_filter_has_the_released_packing)
{
    SAME(cuout_pack_thread(1, 2, 3), 0xc01001);
    SAME(cuout_pack_thread(1023, 1023, 63), 0xfdffbff);
    SAME(cuout_pack_block(1, 2, 3), 0x18080001);
    SAME(cuout_pack_block(200000, 300, 20), 0x7bfdffff);
    SAME(cuout_nearest_level(-7), 1);
    SAME(cuout_nearest_level(6), 5);

    /* From level 4 up, threads (5, 2, 0) and (6, 2, 0), and block (1, 0, 0). */
    const unsigned long long threads = 0x0fdfebf980001005, blocks = 0x7bfdfffe00000001;
    for (unsigned x = 4; x <= 7; x++)
        SAME(may_pass(threads, blocks, 4, 0x1000 + x, 1), x == 5 || x == 6);
    CHECK(!may_pass(threads, blocks, 3, 0x1005, 1));
    CHECK(!may_pass(threads, blocks, 4, 0x1805, 1));
    CHECK(!may_pass(threads, blocks, 4, 0x1005, 0));
    CHECK(!may_pass(threads, blocks, 4, 0x1005, 2));
    CHECK(may_pass(0, 0, 1, 0xfdffbff, 0x7bfdffff));

    /* Blocks (0x30000, 2, 3) to (0x30001, 4, 5). */
    const unsigned long long block_x = 0xfffcfffe00030000, block_yz = 0xfffafffb00030002;
    for (unsigned step = 0; step < 7; step++) {
        SAME(cuout_block_passes(block_x, block_yz, 0x2ffff + step, 0x30002), step == 1 || step == 2);
        SAME(cuout_block_passes(block_x, block_yz, 0x30000, 0x30000 | step), step >= 2 && step <= 4);
        SAME(cuout_block_passes(block_x, block_yz, 0x30000, step << 16 | 2), step >= 3 && step <= 5);
    }
}

CASE(a_modules_binding_has_the_released_name)
{
    SAME_TEXT(CUOUT_BINDING_NAME, "cuout_binding_v1");
}
