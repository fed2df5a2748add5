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

/* Sets call->caller_hash from the call's row. The file or format to hash is the row's first string. */
CUOUT_DETAIL_INLINE void cuout_hash_caller(cuout_call *call)
{
    call->caller_hash = 0;
    if ((call->traits & (CUOUT_TRAIT_LIMITED | CUOUT_TRAIT_REFUSAL)) != CUOUT_TRAIT_LIMITED)
        return;
    cuout_u32 flags = call->site->flags;
    if (!cuout_leading_values(flags))
        return;
    const cuout_chunk *row = (const cuout_chunk *)(const void *)call->draft.from;
    cuout_u32 line = flags & CUOUT_DETAIL_SITE_LOCATED ? row[call->traits & CUOUT_TRAIT_STRINGS].word[0] : 0;
    cuout_u64 hash = cuout_caller_hash_seed(line);
    CUOUT_DETAIL_ROLLED
    for (const char *at = cuout_string_address(row); at && *at; at++)
        hash = cuout_caller_hash_add(hash, *at);
    call->caller_hash = hash;
}

/* Returns the entry that cuout_find_count has chosen for the call. */
CUOUT_DETAIL_INLINE cuout_count *cuout_count_of(cuout_call *call)
{
    return &call->draft.control->counts[call->own_row[0].word[CUOUT_COUNT_INDEX]];
}

/*
 * Finds the call's cuout_count under the present limit. If the call has none, takes a free entry and sets call->status
 * to CUOUT_OK, so that the host is told. Returns false if other keys hold all the entries that this key may use.
 */
CUOUT_DETAIL_INLINE int cuout_find_count(cuout_call *call)
{
    volatile cuout_u32 *row = call->own_row[0].word;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < 2 * CUOUT_COUNT_PLACES; i++) { /* the first pass finds, and the second takes */
        cuout_u64 hash = call->caller_hash;
        cuout_u64 key = (call->draft.header.fields.site ^ hash) << 32 | row[CUOUT_COUNT_GENERATION];
        cuout_u32 set =
            (cuout_u32)((key ^ hash >> 32) * 0x9e3779b97f4a7c15ull >> 40) % (CUOUT_COUNTS / CUOUT_COUNT_PLACES);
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

/*
 * A cuout_count's `second` has two fields:
 *   - bits 32 to 63: under a limit per second, the cuout_millisecond in which `calls` last started from zero;
 *   - bits 0 to 31: a hash of the block shape and the kernel tag of the latest call that was its launch's first.
 */
enum { CUOUT_MILLISECONDS_IN_SECOND = 955 /* with the one that has begun, at least 10^9 nanoseconds */ };

/* Starts a per-second count from zero, and forgets its kernel, if its second is over. */
CUOUT_DETAIL_INLINE void cuout_restart_count(cuout_count *count)
{
    cuout_u64 old = cuout_lane_load(&count->second);
    cuout_u32 began = (cuout_u32)(old >> 32), now = cuout_millisecond(cuout_lane_time());
    /* Another multiprocessor's clock can be a little ahead, so a start in the next second is not one in the past. */
    if (began && now - began + CUOUT_MILLISECONDS_IN_SECOND < 2 * CUOUT_MILLISECONDS_IN_SECOND)
        return;
    if (cuout_lane_compare_and_swap(&count->second, old, (cuout_u64)now << 32) == old && began)
        cuout_lane_store(&count->calls, 0); /* in one step, or calls held meanwhile would use up the new second */
}

/*
 * Returns true if the launch table lacks this launch at this count in this second, and adds it. The table
 * is a two-way cache of 32-bit hashes. A launch that it has forgotten only seems new again, so a full table hides
 * nothing. Consecutive launches have consecutive sets, so those that overlap at one count do not push each other out.
 * The hash covers the shapes, since an update of a graph can give a launch's number to another kernel.
 */
CUOUT_DETAIL_INLINE int cuout_is_new_launch(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_count *count = cuout_count_of(call);
    cuout_u64 key = cuout_lane_load(&count->key) ^ cuout_lane_load(&count->second) >> 32 << 16;
    cuout_u32 place = (cuout_u32)(key * 0x9e3779b97f4a7c15ull >> 32) + (cuout_u32)header->launch;
    cuout_u32 grid_hash = call->kernel_tag % (1u << CUOUT_KERNEL_TAG_COPY_SHIFT);
    cuout_u32 own = place + (grid_hash * 0x85ebca6bu + header->shape) * 0x9e3779b1u;
    CUOUT_DETAIL_ROLLED
    for (;;) {
        cuout_u64 *set = (cuout_u64 *)(call->draft.control + 1) + place % CUOUT_LAUNCH_SETS, old = cuout_lane_load(set);
        if ((cuout_u32)old == own || old >> 32 == own)
            return 0;
        if (cuout_lane_compare_and_swap(set, old, old << 32 | own) == old)
            return 1;
    }
}

/*
 * Returns true for a launch's first call, unless the last launch to come had the same kernel tag and block shape. Such
 * a call goes to the host even past the limit, so that one kernel cannot hide all of another's messages.
 */
CUOUT_DETAIL_INLINE int cuout_is_other_kernel(cuout_call *call)
{
    if (!call->draft.control->wires || !cuout_is_new_launch(call))
        return 0;
    cuout_u32 kernel_key = call->kernel_tag + call->draft.header.fields.shape * 0x9e3779b1u;
    cuout_u64 *word = &cuout_count_of(call)->second, old = cuout_lane_load(word);
    if ((cuout_u32)old == kernel_key)
        return 0;
    cuout_lane_compare_and_swap(word, old, old >> 32 << 32 | kernel_key); /* a lost race only lets one more call pass */
    return 1;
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

    call->own_row[1].word[0] = (cuout_u32)call->caller_hash;
    call->own_row[1].word[1] = (cuout_u32)(call->caller_hash >> 32);
    call->allowed = (cuout_u32)cuout_is_other_kernel(call);

    cuout_count *count = cuout_count_of(call);
    cuout_u32 calls = cuout_lanes_count(call->peers);
    cuout_u64 before = cuout_lane_add(&count->calls, calls);
    cuout_u32 max_calls = (cuout_u32)call->limit,
              left = before < max_calls ? max_calls - (cuout_u32)before : call->allowed;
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
