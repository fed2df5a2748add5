/*
 * Sends a whole warp's records as a headerless frame (wire.h). producer.h says what the including file must supply.
 */
#ifndef CUOUT_DETAIL_HEADERLESS_H
#define CUOUT_DETAIL_HEADERLESS_H

#include "bare.h"

CUOUT_DETAIL_BEGIN

/* Returns true if a usual call, on which its lanes agree, can go in a headerless frame. */
CUOUT_DETAIL_INLINE int cuout_can_be_headerless(cuout_call *call)
{
    return cuout_serves_wire_2(call->draft.control) & (call->draft.header.fields.lanes == ~0u) &
           cuout_can_be_bare(call->output, call->traits);
}

/*
 * Sends the records of all 32 lanes, which all call this. Waits for room in the ring. Returns true if the call's status
 * is CUOUT_OK, and false if cuout_status_after must find out the status.
 */
CUOUT_DETAIL_INLINE int cuout_send_headerless(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    draft->header.fields.cells = CUOUT_HEADERLESS_CELLS;
    cuout_reservation taken = {0, ~0ull};
    if (!cuout_lane_index())
        taken = cuout_reserve(draft, CUOUT_HEADERLESS_CELLS);
    cuout_u32 position = cuout_lanes_share(~0u, cuout_wait_for_room(draft, taken), 0);
    cuout_lanes_sync(~0u); /* without it a lane could write before the first one has seen the room free */

    const cuout_device_control *control = draft->control;
    cuout_lane_store_chunk(cuout_frame_at(control->data, control->cells, position) + cuout_lane_index(),
                           cuout_lane_load_chunk(draft->from, draft->size));
    cuout_u64 cached_status = cuout_lane_peek(cuout_cached_status_of(call));
    int is_ok = cuout_cached_status_is_ok(cached_status, call->output, cuout_lane_time());
    unsigned char *commit = control->commits + ((position + cuout_lane_index()) & (control->cells - 1));
    cuout_u64 descriptor = cuout_descriptor_of(call->output, draft->size);
    cuout_lanes_sync(~0u); /* without it a release would not cover the other lanes' stores */
    if (cuout_lane_index() < CUOUT_HEADERLESS_CELLS)
        cuout_lane_commit(commit, cuout_headerless_commit(descriptor, cuout_lane_index()));
    cuout_lanes_sync(~0u); /* without it another lane could trap, or let a later call overtake this one */
    return !cuout_lanes_vote(~0u, !is_ok);
}

CUOUT_DETAIL_END

#endif
