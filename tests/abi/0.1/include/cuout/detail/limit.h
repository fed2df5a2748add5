/*
 * The parts of a filter that a site does not test itself: the exact blocks, the once form, and limits. It needs what
 * producer.h does. The host applies the last two again, since it alone sees every context and every copy of a site.
 */
#ifndef CUOUT_DETAIL_LIMIT_H
#define CUOUT_DETAIL_LIMIT_H

#include "filter.h"
#include "put.h"

CUOUT_INLINE int cuout_is_filtered(const cuout_call *call)
{
    return !call->status && !(call->site->flags & CUOUT_SITE_FAILURE);
}

CUOUT_INLINE const cuout_rule *cuout_rule_of(const cuout_call *call)
{
    return &call->port->rules[call->share.label.output % CUOUT_OUTPUT_SLOTS];
}

CUOUT_INLINE int cuout_passes(const cuout_call *call)
{
    const cuout_rule *rule = cuout_rule_of(call);
    cuout_site *site = call->site;
    cuout_u64 block_x = cuout_lane_peek(&rule->block_x), block_yz = cuout_lane_peek(&rule->block_yz);
    if (block_x | block_yz) {
        cuout_header here = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
        cuout_lane_locate(&here);
        if (here.shape && !cuout_block_passes(block_x, block_yz, here.block_x, here.block_yz))
            return 0;
    }
    if (!(site->flags & CUOUT_SITE_ONCE))
        return 1;
    cuout_u64 spent = cuout_lane_load(&site->spent);
    return spent != call->port->tag && cuout_lane_swap_if(&site->spent, spent, call->port->tag) == spent;
}

/* The count that has `key`, or that has just been taken for it. NULL where all its places are in use. */
CUOUT_INLINE cuout_count *cuout_find_count(cuout_port *port, cuout_u64 key, int *taken)
{
    cuout_u32 first = (cuout_u32)(key * 0x9e3779b97f4a7c15ull >> 40) % (CUOUT_COUNTS / CUOUT_COUNT_PLACES);
    cuout_count *places = port->counts + first * CUOUT_COUNT_PLACES;
    CUOUT_ROLLED
    for (cuout_u32 i = 0; i < 2 * CUOUT_COUNT_PLACES; i++) { /* all are looked at before one is taken */
        cuout_count *count = &places[i % CUOUT_COUNT_PLACES];
        cuout_u64 found =
            i < CUOUT_COUNT_PLACES ? cuout_lane_load(&count->key) : cuout_lane_swap_if(&count->key, 0, key);
        *taken = i >= CUOUT_COUNT_PLACES && !found;
        if (found == key || *taken)
            return count;
    }
    return 0;
}

/* How many of `calls` the limit lets through. The rest are counted. */
CUOUT_INLINE cuout_u32 cuout_take_allowance(const cuout_call *call, cuout_u64 limit, cuout_u32 calls)
{
    int taken = 0;
    cuout_port *port = call->port;
    cuout_u32 id = call->share.label.site;
    cuout_u64 owner = cuout_lane_peek(&cuout_rule_of(call)->owner);
    cuout_count *count = cuout_find_count(port, (cuout_u64)id << 32 | owner >> 32, &taken);
    if (!count)
        return calls;
    if (limit >> 32) {
        cuout_u64 began = cuout_lane_load(&count->second), now = cuout_lane_time();
        if ((long long)(now - began) >= 1000000000 && cuout_lane_swap_if(&count->second, began, now) == began && began)
            cuout_lane_store(&count->calls, 0); /* in one step, or calls held meanwhile would use up the new second */
    }
    cuout_u64 before = cuout_lane_add(&count->calls, calls),
              left = before < (cuout_u32)limit ? (cuout_u32)limit - before : 0;
    cuout_u32 allowed = left < calls ? (cuout_u32)left : calls;
    cuout_u64 earlier = allowed < calls ? cuout_lane_add(&count->held, calls - allowed) : 0,
              held = earlier + (calls - allowed);
    if (taken || (held ^ earlier) > earlier) {
        cuout_chunk row = {
            {(cuout_u32)held, (cuout_u32)(held >> 32), (cuout_u32)(count - port->counts), (cuout_u32)(owner >> 32)}};
        cuout_label label = {CUOUT_FRAME_COUNT, (cuout_u32)owner, id, call->share.label.level};
        cuout_layout layout = {1, 0, 0};
        cuout_put_alone(port, label, &row, layout, 0);
    }
    return allowed;
}

/* The lanes of `warp` that are within their limits. All of `warp` call this. */
CUOUT_INLINE cuout_u32 cuout_apply_limits(const cuout_call *call, cuout_u32 warp)
{
    const cuout_rule *rule = cuout_rule_of(call);
    cuout_u32 id = call->share.label.site;
    cuout_u64 limit = id && cuout_is_filtered(call) ? cuout_lane_peek(&rule->limit) : 0;
    cuout_u32 rest = cuout_lanes_vote(warp, limit != 0), self = cuout_lane_index(), allowed = 32;
    if (!rest)
        return warp;
    cuout_u32 peers = cuout_lanes_match(warp, (cuout_u64)rule) & cuout_lanes_match(warp, id) & rest;
    CUOUT_ROLLED
    while (rest) {
        cuout_u32 first = cuout_lanes_first(rest), turn = cuout_lanes_share(warp, peers, first), theirs = 0;
        if (self == first)
            theirs = cuout_take_allowance(call, limit, cuout_lanes_count(turn));
        theirs = cuout_lanes_share(warp, theirs, first);
        allowed = turn >> self & 1 ? theirs : allowed;
        rest &= ~turn;
    }
    return cuout_lanes_vote(warp, cuout_rank_in(peers) < allowed);
}

#endif
