/*
 * The lane primitives that are the same for a CPU thread that is alone and for one in a simulated warp.
 * cuout/detail/lane.cuh says what each is for. Unlike a GPU's, these loads acquire, since a CPU does speculate.
 */
#ifndef CUO_API_HOST_LANE_H
#define CUO_API_HOST_LANE_H

#include "os/os.h"

#include <cuout/wire.h>
#include <string.h>

#define CUOUT_DETAIL_INLINE static inline
#define CUOUT_DETAIL_ROLLED
#define CUOUT_DETAIL_FAST_WIRE 1 /* a CPU's release is cheaper than a small frame's checksum */

static inline cuout_u32 cuout_lanes_count(cuout_u32 lanes)
{
    return (cuout_u32)__builtin_popcount(lanes);
}

static inline cuout_u32 cuout_lanes_first(cuout_u32 lanes)
{
    return (cuout_u32)__builtin_ctz(lanes);
}

#define cuout_lane_load(word) cuo_load(word)
#define cuout_lane_store(word, value) cuo_store(word, value)
#define cuout_lane_peek(word) cuo_load(word)
#define cuout_lane_load_room_end(host_control) cuo_load(&(host_control)->room_end)
#define cuout_lane_store_waiting(host_control, position) cuo_store(&(host_control)->waiting, position)
#define cuout_lane_load_status(output_status) cuo_load(output_status)
#define cuout_lane_add(word, amount) cuo_add(word, amount)
#define cuout_lane_store_chunk(to, chunk) (*(to) = (chunk))
#define cuout_lane_commit(commit, value) cuo_store(commit, (unsigned char)(value))
#define cuout_lane_send_chunk cuout_lane_store_chunk
#define cuout_lane_announce(commit) cuo_store(commit, CUOUT_ANNOUNCED)
#define cuout_lane_release_max cuout_lane_atomic_max
#define cuout_lane_can_load(from, size) 1
#define cuout_lanes_below() ((1u << cuout_lane_index()) - 1)
#define cuout_lane_address_of(object) (object)
#define cuout_lane_sleep(nanoseconds) cuo_sleep(nanoseconds)
#define cuout_lane_time() cuo_wall_time()

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it */
static inline cuout_u64 cuout_lane_compare_and_swap(cuout_u64 *word, cuout_u64 expected, cuout_u64 value)
{
    cuo_compare_and_swap(word, &expected, value);
    return expected;
}

static inline cuout_chunk cuout_lane_load_chunk(const char *from, cuout_u32 size)
{
    cuout_chunk chunk = {{0}};
    memcpy(&chunk, from, size < sizeof chunk ? size : sizeof chunk);
    return chunk;
}

static inline void cuout_lane_atomic_max(cuout_u64 *word, cuout_u64 value)
{
    for (cuout_u64 old = 0; old < value;)
        old = cuout_lane_compare_and_swap(word, old, value);
}

#endif
