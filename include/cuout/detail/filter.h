/*
 * Tests a call against an output's filter, which is a cuout_rule (wire.h).
 *
 * A box is a range of indices in each of three dimensions, and one test covers all three. An index is packed into 32
 * bits, with a guard bit above each of its three fields.
 *   - The box's low word is its first corner. Subtracting that word borrows from a guard bit if a field is too low.
 *   - The box's high word is what each field of the last corner lacks of its maximum. Adding that word carries into a
 *     guard bit if a field is too high.
 */
#ifndef CUOUT_DETAIL_FILTER_H
#define CUOUT_DETAIL_FILTER_H

#include "../wire.h"

CUOUT_DETAIL_BEGIN

#define CUOUT_DETAIL_THREAD_GUARDS (1u << 10 | 1u << 21 | 1u << 28)
#define CUOUT_DETAIL_BLOCK_GUARDS (1u << 17 | 1u << 26 | 1u << 31)
enum { CUOUT_LEVEL_SHIFT = 29 }; /* the level's place in a rule's `threads`, above the last guard bit */

/*
 * A bit of a rule's `threads`, set if the rule has a box or a rate limit, and not only a level. No test of a box reads
 * this bit. The library of release 0.1, which leaves the device control block's `wires` zero, does not set it.
 */
#define CUOUT_DETAIL_NARROWED (1ull << 63)

/* Returns a thread's packed index. No block is wider or higher than 1,024 threads, or deeper than 64. */
CUOUT_DETAIL_PURE cuout_u32 cuout_pack_thread(cuout_u32 x, cuout_u32 y, cuout_u32 z)
{
    return x | y << 11 | z << 22;
}

/* Returns a block's packed index. Large indices are clamped, so only cuout_block_passes can tell them apart. */
CUOUT_DETAIL_PURE cuout_u32 cuout_pack_block(cuout_u32 x, cuout_u32 y, cuout_u32 z)
{
    return (x < 0x1ffff ? x : 0x1ffff) | (y < 0xff ? y : 0xff) << 18 | (z < 0xf ? z : 0xf) << 27;
}

CUOUT_DETAIL_PURE int cuout_in_box(cuout_u64 box, cuout_u32 index, cuout_u32 guards)
{
    return (((index | guards) - (cuout_u32)box) & ~(index + (cuout_u32)(box >> 32)) & guards) == guards;
}

/* Returns `level`, clamped to the range from CUOUT_TRACE to CUOUT_ERROR. */
CUOUT_DETAIL_PURE cuout_u32 cuout_nearest_level(int level)
{
    return (cuout_u32)(level < CUOUT_TRACE ? CUOUT_TRACE : level > CUOUT_ERROR ? CUOUT_ERROR : level);
}

/* Returns true if `level` is at least the level in a rule's `threads`. */
CUOUT_DETAIL_PURE int cuout_level_passes(cuout_u64 threads, cuout_u32 level)
{
    return level >= (cuout_u32)threads >> CUOUT_LEVEL_SHIFT;
}

/* Returns true if a block lies in a rule's exact ranges, `block_x` and `block_yz`. `yz` is the block's y | z << 16. */
CUOUT_DETAIL_PURE int cuout_block_passes(cuout_u64 block_x, cuout_u64 block_yz, cuout_u32 x, cuout_u32 yz)
{
    cuout_u32 first = (cuout_u32)block_yz, last = ~(cuout_u32)(block_yz >> 32);
    return x >= (cuout_u32)block_x && x <= ~(cuout_u32)(block_x >> 32) && (yz & 0xffff) >= (first & 0xffff) &&
           (yz & 0xffff) <= (last & 0xffff) && yz >> 16 >= first >> 16 && yz >> 16 <= last >> 16;
}

CUOUT_DETAIL_END

#endif
