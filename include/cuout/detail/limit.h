/*
 * The parts of a filter that a site does not test inline: the exact blocks, the once form, and rate limits. The host
 * applies the once form and rate limits again, since only the host sees every context and every copy of a site.
 * producer.h says what the including file must supply.
 */
#ifndef CUOUT_DETAIL_LIMIT_H
#define CUOUT_DETAIL_LIMIT_H

#include "call.h"
#include "filter.h"

CUOUT_DETAIL_BEGIN

/* Returns true if `rule` lets the calling block through. Host code always passes. */
CUOUT_DETAIL_INLINE int cuout_caller_passes(const cuout_rule *rule)
{
    cuout_u64 block_x = cuout_lane_peek(&rule->block_x), block_yz = cuout_lane_peek(&rule->block_yz);
    if (!(block_x | block_yz))
        return 1;
    cuout_header caller = cuout_caller();
    return !caller.shape || cuout_block_passes(block_x, block_yz, caller.block_x, caller.block_yz);
}

/* Returns true if this is the first call into this ring from a site that has CUOUT_DETAIL_SITE_ONCE. */
CUOUT_DETAIL_INLINE int cuout_is_first_call(const cuout_device_control *control, cuout_detail_site *site)
{
    cuout_u64 last = cuout_lane_load(&site->once_ring_id);
    return last != control->ring_id && cuout_lane_compare_and_swap(&site->once_ring_id, last, control->ring_id) == last;
}

/* Returns CUOUT_TRAIT_LIMITED if the rule has a rate limit, and otherwise zero. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_limit_trait(const cuout_rule *rule)
{
    return (cuout_u32)cuout_lane_peek(&rule->limit) ? CUOUT_TRAIT_LIMITED : 0;
}

/* The words of a count frame's row, which is built in call->own_row[0]. */
enum { CUOUT_COUNT_HELD_LOW, CUOUT_COUNT_HELD_HIGH, CUOUT_COUNT_INDEX, CUOUT_COUNT_GENERATION };

/* Returns the entry that cuout_find_count has chosen for the call. */
CUOUT_DETAIL_INLINE cuout_count *cuout_count_of(cuout_call *call)
{
    return &call->draft.control->counts[call->own_row[0].word[CUOUT_COUNT_INDEX]];
}

/*
 * Finds the site's cuout_count under the present limit. If the site has none, takes a free entry and sets call->status
 * to CUOUT_OK, so that the host is told. Returns false if other keys hold all the entries that this key may use.
 */
CUOUT_DETAIL_INLINE int cuout_find_count(cuout_call *call)
{
    volatile cuout_u32 *row = call->own_row[0].word;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < 2 * CUOUT_COUNT_PLACES; i++) { /* the first pass finds, and the second takes */
        cuout_u64 key = (cuout_u64)call->draft.header.fields.site << 32 | row[CUOUT_COUNT_GENERATION];
        cuout_u32 set = (cuout_u32)(key * 0x9e3779b97f4a7c15ull >> 40) % (CUOUT_COUNTS / CUOUT_COUNT_PLACES);
        row[CUOUT_COUNT_INDEX] = set * CUOUT_COUNT_PLACES + i % CUOUT_COUNT_PLACES;
        cuout_u64 *place = &cuout_count_of(call)->key;
        cuout_u64 found = i < CUOUT_COUNT_PLACES ? cuout_lane_load(place) : cuout_lane_compare_and_swap(place, 0, key);
        if (found == key || (i >= CUOUT_COUNT_PLACES && !found)) {
            call->status = found ? CUOUT_FILTERED : CUOUT_OK;
            return 1;
        }
    }
    return 0;
}

/* Starts a per-second count from zero if its second is over. */
CUOUT_DETAIL_INLINE void cuout_restart_count(cuout_count *count)
{
    cuout_u64 began = cuout_lane_load(&count->second), now = cuout_lane_time();
    if ((long long)(now - began) >= 1000000000 && cuout_lane_compare_and_swap(&count->second, began, now) == began &&
        began)
        cuout_lane_store(&count->calls, 0); /* in one step, or calls held meanwhile would use up the new second */
}

/*
 * Sets call->allowed to how many of the peers the rate limit lets through, and counts the other peers as held back. If
 * the host must be told of the count, sets call->status to CUOUT_OK. call->own_row and the header's `output` are then
 * those of a count frame.
 */
CUOUT_DETAIL_INLINE void cuout_apply_limit(cuout_call *call)
{
    volatile cuout_u32 *row = call->own_row[0].word;
    const cuout_rule *rule = cuout_rule_of(call->draft.control, call->output);
    cuout_u64 limit = cuout_lane_peek(&rule->limit), owner = cuout_lane_peek(&rule->owner);
    call->limit = limit;
    if (!(cuout_u32)limit)
        return;
    row[CUOUT_COUNT_GENERATION] = (cuout_u32)(owner >> 32);
    call->draft.header.fields.output = (cuout_u32)owner;
    if (!cuout_find_count(call))
        return;
    if (call->limit >> 32)
        cuout_restart_count(cuout_count_of(call));

    cuout_count *count = cuout_count_of(call);
    cuout_u32 calls = cuout_lanes_count(call->peers);
    cuout_u64 before = cuout_lane_add(&count->calls, calls);
    cuout_u32 max_calls = (cuout_u32)call->limit, left = before < max_calls ? max_calls - (cuout_u32)before : 0;
    cuout_u32 over = left < calls ? calls - left : 0;
    call->allowed = left;
    cuout_u64 earlier = over ? cuout_lane_add(&count->held, over) : 0, held = earlier + over;
    row[CUOUT_COUNT_HELD_LOW] = (cuout_u32)held;
    row[CUOUT_COUNT_HELD_HIGH] = (cuout_u32)(held >> 32);
    /* The host is told each time that `held` reaches a new power of two. */
    if ((held ^ earlier) > earlier)
        call->status = CUOUT_OK;
}

CUOUT_DETAIL_END

#endif
