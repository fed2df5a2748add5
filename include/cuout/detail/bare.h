/*
 * Sends a lone lane's record as a bare frame (wire.h), which takes two stores. producer.h says what the including file
 * must supply.
 */
#ifndef CUOUT_DETAIL_BARE_H
#define CUOUT_DETAIL_BARE_H

#include "small.h"

CUOUT_DETAIL_BEGIN

/* Returns true if a call is a record of at most a chunk, for an output that shows no origins. */
CUOUT_DETAIL_INLINE int cuout_can_be_bare(cuout_u32 output, cuout_u32 traits)
{
    return ((output & CUOUT_OUTPUT_TAKES_BARE) != 0) & ((traits & CUOUT_TRAIT_RECORD) != 0) &
           (cuout_size_of(traits) <= CUOUT_CHUNK_BYTES);
}

/*
 * Sleeps if the link seems overloaded: the reservation took many `nanoseconds`, and lies far `ahead` of `last_period`.
 * Stores that wait for the link hold up other warps' reservations, so without the sleep the link carries a quarter
 * less. The numbers are from floods on an H200, where factors from 8 to 32 did equally well. `cover_end` is too late a
 * sign, since it waits for a release: by that one, a flood on an H100 was a tenth slower.
 */
CUOUT_DETAIL_INLINE void cuout_give_way(int ahead, cuout_u32 nanoseconds)
{
    if (CUOUT_DETAIL_RARELY((ahead > 2 * CUOUT_COVER_PERIOD) & (nanoseconds > 500)))
        cuout_lane_sleep(16 * (nanoseconds < 4000 ? nanoseconds : 4000));
}

/*
 * For a frame that starts a period: returns true if the last period took under 16 microseconds. Only such a flood gains
 * by a cover, and each flush pays for one by reading its cells. With commit bytes, the link carries a period in about 4
 * microseconds (measured on an H100).
 */
CUOUT_DETAIL_INLINE int cuout_is_flood(cuout_device_control *control)
{
    cuout_u64 now = cuout_lane_time(), flood_until = cuout_lane_load(&control->flood_until);
    cuout_lane_atomic_max(&control->flood_until, now + 16000);
    return now < flood_until;
}

/*
 * Sends a record. Waits for room in the ring. Returns true if the call's status is CUOUT_OK, and false if
 * cuout_status_after must find out the status. The cached status is loaded first, since a later load would queue behind
 * the frame's stores.
 */
CUOUT_DETAIL_INLINE int cuout_send_bare(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    draft->header.fields.cells = 1;
    cuout_u32 began = (cuout_u32)cuout_lane_time();
    cuout_u64 cover_end = cuout_lane_load(&draft->control->cover_end);
    cuout_u32 last_period = (cuout_u32)cuout_lane_load(&draft->control->last_period);
    cuout_u64 cached_status = cuout_lane_load(cuout_cached_status_of(call));
    cuout_reservation taken = cuout_reserve(draft, 1);
    cuout_set_own_chunk(call, CUOUT_SMALL_HEADER_CHUNKS, cuout_lane_load_chunk(draft->from, draft->size));
    int is_announced = (taken.start >= cover_end) | (taken.start % CUOUT_COVER_PERIOD == 0);
    draft->header.fields.site = (is_announced ? (cuout_u32)CUOUT_BARE_IS_ANNOUNCED : 0) | draft->size;
    call->position = taken.start;
    if (!is_announced)
        cuout_give_way((int)((cuout_u32)taken.start - last_period), (cuout_u32)cuout_lane_time() - began);
    else if (CUOUT_DETAIL_RARELY(taken.start % CUOUT_COVER_PERIOD == 0) && cuout_is_flood(draft->control))
        draft->header.fields.site = draft->header.fields.site | CUOUT_BARE_COVERS;

    cuout_u32 position = cuout_wait_for_room(draft, taken);
    const cuout_device_control *control = draft->control;
    cuout_chunk *frame = cuout_frame_at(control->data, control->cells, position);
    draft->frame = frame;
    cuout_chunk record = ((const struct cuout_call_state *)call)->own_row[CUOUT_SMALL_HEADER_CHUNKS];
    cuout_lane_send_chunk(frame + CUOUT_SMALL_HEADER_CHUNKS, record);
    cuout_u64 checksum = call->position + cuout_small_checksum_term(CUOUT_SMALL_HEADER_CHUNKS, record);
    cuout_chunk first = {{0, 0, call->output, cuout_bare_stamp(position) | draft->header.fields.site}};
    checksum += cuout_small_checksum_term(0, first);
    first.word[0] = (cuout_u32)checksum;
    first.word[1] = (cuout_u32)(checksum >> 32);
    cuout_lane_send_chunk(frame, first);
    if (first.word[3] & CUOUT_BARE_IS_ANNOUNCED) {
        cuout_lane_announce(cuout_commit_of(draft));
        if (position % CUOUT_COVER_PERIOD == 0)
            cuout_lane_atomic_max(&draft->control->last_period, call->position);
        if (first.word[3] & CUOUT_BARE_COVERS)
            cuout_lane_release_max(&draft->control->cover_end, call->position + CUOUT_COVER_CELLS);
    }
    return cuout_cached_status_is_ok(cached_status, call->output, cuout_lane_time());
}

CUOUT_DETAIL_END

#endif
