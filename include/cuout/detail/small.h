/*
 * Sends a usual call (usual.h) from a lone lane as a small frame (wire.h). The frame's first cell is put together in
 * call->own_row, mostly while the reservation is on its way. producer.h says what the including file must supply.
 */
#ifndef CUOUT_DETAIL_SMALL_H
#define CUOUT_DETAIL_SMALL_H

#include "usual.h"

CUOUT_DETAIL_BEGIN

/* Returns 1 if both this code and the ring's library have wire 2. */
CUOUT_DETAIL_INLINE int cuout_serves_wire_2(const cuout_device_control *control)
{
    return (CUOUT_DETAIL_FAST_WIRE >= CUOUT_SMALL_WIRE) & (int)(control->wires >> (CUOUT_SMALL_WIRE - 1));
}

/* Returns 1 if a usual call can go in a small frame, which has no room for a failure's kernel tag. */
CUOUT_DETAIL_INLINE int cuout_can_be_small(const cuout_device_control *control, cuout_u32 lanes, cuout_u32 traits)
{
    return cuout_lane_is_alone(lanes) & !cuout_is_failure(traits) & cuout_serves_wire_2(control);
}

/* Returns chunk 1 of a small header. A call's traits have its size and level where the header has them. */
CUOUT_DETAIL_INLINE cuout_chunk cuout_place_chunk(cuout_u32 traits)
{
    cuout_header caller = cuout_caller();
    cuout_u32 thread = (caller.thread + cuout_lane_index()) | (caller.shape & 0xffff) << CUOUT_SMALL_WIDTH_SHIFT |
                       caller.shape >> 16 << CUOUT_SMALL_HEIGHT_SHIFT;
    cuout_chunk chunk = {
        {caller.block_x, caller.block_yz, thread, caller.multiprocessor | (traits & ~(CUOUT_SMALL_IS_RECORD - 1u))}};
    return chunk;
}

/* Returns chunk 2 of a small header. */
CUOUT_DETAIL_INLINE cuout_chunk cuout_time_chunk(void)
{
    cuout_u64 time = cuout_lane_time(), launch = cuout_caller().launch;
    cuout_chunk chunk = {{(cuout_u32)time, (cuout_u32)(time >> 32), (cuout_u32)launch, (cuout_u32)(launch >> 32)}};
    return chunk;
}

/* Keeps a chunk of the frame's first cell, and returns its term of the checksum. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_keep_chunk(cuout_call *call, int index, cuout_chunk chunk)
{
    cuout_set_own_chunk(call, index, chunk);
    return cuout_small_checksum_term((cuout_u32)index, chunk);
}

CUOUT_DETAIL_INLINE void cuout_send_kept_chunk(cuout_call *call, cuout_chunk *frame, int index)
{
    cuout_lane_send_chunk(frame + index, ((const struct cuout_call_state *)call)->own_row[index]);
}

CUOUT_DETAIL_INLINE volatile cuout_small_header *cuout_kept_header(cuout_call *call)
{
    return (volatile cuout_small_header *)call->own_row;
}

/*
 * Sends what the first cell does not hold of the row or record, and adds it to the checksum. Each word is read once,
 * since another thread can be changing a record.
 */
CUOUT_DETAIL_INLINE void cuout_send_small_rest(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    volatile cuout_small_header *header = cuout_kept_header(call);
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 at = CUOUT_CHUNK_BYTES; CUOUT_DETAIL_RARELY(at < draft->size); at += CUOUT_CHUNK_BYTES) {
        cuout_u32 index = CUOUT_SMALL_HEADER_CHUNKS + at / CUOUT_CHUNK_BYTES;
        cuout_chunk chunk = cuout_lane_load_chunk(draft->from + at, draft->size - at);
        cuout_lane_send_chunk(draft->frame + index, chunk);
        cuout_u64 value = cuout_small_checksum_term(index, chunk);
        header->checksum = header->checksum + value;
    }
}

/*
 * Sends the call of the site with `id`. Waits for room in the ring. Returns true if the call's status is CUOUT_OK, and
 * false if cuout_status_after must find out the status.
 *
 * The kept chunks leave two at a time, before and after the loop for the rest, since all four at once would need too
 * many registers. Whether a value is taken from a register or from the stack matters too (both measured).
 */
CUOUT_DETAIL_INLINE int cuout_send_small(cuout_call *call, cuout_u32 output, cuout_u32 id, cuout_u32 traits)
{
    cuout_draft *draft = &call->draft;
    volatile cuout_small_header *header = cuout_kept_header(call);
#ifdef __CUDACC_RDC__
    output = call->output; /* or a sender of records needs 70 registers, and 1,024 threads cannot launch (measured) */
    traits = call->traits;
#endif
    cuout_u32 size = cuout_size_of(traits), cells = cuout_small_cells_for(size);
    draft->header.fields.cells = cells;
    header->output = output;
    header->site = id;
    cuout_chunk first = {{0, 0, output, id}};
    cuout_u64 checksum = cuout_small_checksum_term(0, first);
    checksum += cuout_keep_chunk(call, 3, cuout_lane_load_chunk(draft->from, size));
#ifdef __CUDACC_RDC__
    header->checksum = checksum; /* or the row stays in registers, and 1,024 threads cannot launch (measured) */
#endif
    cuout_reservation taken = cuout_reserve(draft, cells);
    checksum += cuout_keep_chunk(call, 2, cuout_time_chunk());
    checksum += cuout_keep_chunk(call, 1, cuout_place_chunk(call->traits));
    header->checksum = checksum;
    const cuout_device_control *control = draft->control;
    cuout_chunk *data = control->data;
    cuout_u32 ring_cells = control->cells;

    cuout_u32 position = cuout_wait_for_room(draft, taken);
    cuout_chunk *frame = cuout_frame_at(data, ring_cells, position);
    draft->frame = frame;
    header->checksum = header->checksum + position;
    cuout_send_kept_chunk(call, frame, 1);
    cuout_send_kept_chunk(call, frame, 2);
    cuout_send_small_rest(call);
    cuout_send_kept_chunk(call, frame, 3);
    cuout_send_kept_chunk(call, frame, 0);
    cuout_u64 cached_status = cuout_lane_peek(cuout_cached_status_of(call));
    cuout_lane_announce(cuout_commit_of(draft));
    return cuout_cached_status_is_ok(cached_status, call->output, header->time);
}

CUOUT_DETAIL_END

#endif
