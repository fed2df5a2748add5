/* The producer for cuout_write. It needs what producer.h does. */
#ifndef CUOUT_DETAIL_RECORD_H
#define CUOUT_DETAIL_RECORD_H

#include "producer.h"

CUOUT_INLINE void cuout_put_record(cuout_chunk *to, cuout_u32 stride, const void *bytes, cuout_u32 size)
{
    CUOUT_ROLLED
    for (cuout_u32 at = 0; at < size; at += CUOUT_CHUNK_BYTES, to += stride)
        cuout_lane_store_chunk(to, cuout_lane_load_chunk((const char *)bytes + at, size - at));
}

/* Sends one record, together with whichever lanes of the warp are here too. A `status` other than zero refuses it. */
CUOUT_INLINE int cuout_send_record(cuout_port *port, cuout_u32 output, cuout_site *site, const char *function,
                                   const void *bytes, cuout_u64 size, int status)
{
    cuout_u32 warp = cuout_lanes_active(), id = cuout_known_id(port, site), room = cuout_room(port);
    if (cuout_lane_is_alone(warp) && id && !status && bytes && size - 1 < (cuout_u64)room * CUOUT_CHUNK_BYTES) {
        cuout_label own = {CUOUT_FRAME_RECORD, output, id, (cuout_u32)size};
        cuout_u64 heard = cuout_lane_load(&port->heard[output % CUOUT_OUTPUT_SLOTS]);
        cuout_chunk *frame = cuout_begin_alone(port, own, warp, cuout_chunks_for(own.level));
        cuout_put_record(frame + CUOUT_HEADER_CHUNKS, 1, bytes, own.level);
        return cuout_end_alone(port, frame, output, heard);
    }
    if (cuout_lanes_vote(warp, !id)) {
        cuout_call call = {{{0, 0, 0, 0}, 0, {0, 0, 0}, 0, 0, 0}, port, site, function, 0, 0};
        id = cuout_site_id((cuout_call *)cuout_lane_stow(&call), warp);
    }
    if (!status && (!bytes || !size))
        status = CUOUT_ERR_INVALID;
    if (!status && (!id || size > (cuout_u64)room * CUOUT_CHUNK_BYTES))
        status = CUOUT_ERR_LIMIT;
    cuout_label label = {(cuout_u32)(status ? CUOUT_FRAME_REFUSAL : CUOUT_FRAME_RECORD), output,
                         status ? (cuout_u32)status : id, status ? 0 : (cuout_u32)size};
    cuout_u32 chunks = cuout_chunks_for(label.level), lanes = cuout_lanes_alike(warp, port, label);
    if (cuout_lanes_count(lanes) * chunks > room)
        lanes = 1u << cuout_lane_index();

    cuout_u64 heard = cuout_lane_load(&port->heard[output % CUOUT_OUTPUT_SLOTS]);
    CUOUT_ROLLED
    for (cuout_u32 rest = warp, turn = 0; rest; rest &= ~turn) { /* in turns, as in cuout_send_any */
        turn = cuout_lanes_share(warp, lanes, cuout_lanes_first(rest));
        if (turn != lanes)
            continue;
        cuout_chunk *frame = cuout_begin_frame(port, label, lanes, cuout_lanes_count(lanes) * chunks);
        cuout_put_record(frame + CUOUT_HEADER_CHUNKS + cuout_rank_in(lanes), cuout_lanes_count(lanes), bytes,
                         label.level);
        cuout_end_frame(port, frame, lanes);
    }
    return label.kind == CUOUT_FRAME_REFUSAL ? (int)label.site : cuout_learn_verdict(port, output, lanes, heard);
}

#endif
