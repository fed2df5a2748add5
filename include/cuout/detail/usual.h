/*
 * The fast path, for the usual call: the ring has the site's definition, the call has only numbers or a small record,
 * the output filters by at most a level, and all the calling lanes make that same call. In a kernel that seldom prints,
 * nothing hides the latency of a call's instructions. So this path is short, and it fills in the header while the
 * reservation is on its way. producer.h says what the including file must supply.
 */
#ifndef CUOUT_DETAIL_USUAL_H
#define CUOUT_DETAIL_USUAL_H

#include "define.h"
#include "filter.h"

CUOUT_DETAIL_BEGIN

/*
 * Returns true if this lane's call is a usual one. If so, `site_state` (the site's `state`) has its id in this ring.
 * `has_no_ring` is about the ring, not the output: there is none, or its library is release 0.1.
 * `is_unknown` is cuout_known_id's test, written out because sharing it changes the sender's code (measured).
 */
CUOUT_DETAIL_INLINE int cuout_is_usual(const cuout_device_control *control, cuout_u64 site_state, cuout_u32 output,
                                       cuout_u32 traits)
{
    cuout_u64 threads = cuout_lane_peek(&cuout_rule_of(control, output)->threads);
    cuout_u32 has_no_ring = (control->magic ^ CUOUT_WIRE_MAGIC) | (~control->wires & 1);
    cuout_u32 is_unknown = (control->ring_id ^ (cuout_u32)(site_state >> 32)) | (~(cuout_u32)site_state & 1);
    cuout_u32 is_special = (traits & CUOUT_TRAIT_UNUSUAL) | (cuout_u32)((threads & CUOUT_DETAIL_NARROWED) >> 32);
    return ((has_no_ring | is_unknown | is_special) == 0) &
           cuout_level_passes(threads, traits >> CUOUT_TRAIT_LEVEL_SHIFT);
}

/* Returns true if all the header's lanes make the same usual call. They all call this. */
CUOUT_DETAIL_INLINE int cuout_lanes_agree(cuout_draft *draft, int is_usual)
{
    volatile cuout_header *header = &draft->header.fields;
    cuout_u32 lanes = header->lanes, id = header->site;
    cuout_u64 site = (cuout_u64)(is_usual ? id : 0) << 32 | header->output;
    cuout_u64 ring =
        (cuout_u64)draft->control << 16 ^ header->level; /* a GPU's control block has 16 low bits of zero */
    return is_usual & ((cuout_lanes_match(lanes, site) & cuout_lanes_match(lanes, ring)) == lanes);
}

/*
 * Returns true if `cached_status` was fetched in the millisecond of `time`, and says that `output` has neither lost
 * messages nor ended.
 */
CUOUT_DETAIL_INLINE int cuout_cached_status_is_ok(cuout_u64 cached_status, cuout_u32 output, cuout_u64 time)
{
    cuout_u32 id_bits = ~(cuout_u32)(CUOUT_OUTPUT_SLOTS - 1);
    cuout_u32 output_status = (cuout_u32)cached_status & (id_bits | CUOUT_OUTPUT_HAS_LOST | CUOUT_OUTPUT_HAS_ENDED);
    return (output_status == (output & id_bits)) & ((cuout_u32)(cached_status >> 32) == cuout_millisecond(time));
}

/* Writes all but the first chunk of this lane's row or record. `to` is where the first chunk was written. */
CUOUT_DETAIL_INLINE void cuout_put_rest(cuout_draft *draft, cuout_chunk *to)
{
    const char *from = draft->from;
    cuout_u32 left = draft->size, stride = cuout_lanes_count(draft->header.fields.lanes);
    CUOUT_DETAIL_ROLLED
    do {
        from += CUOUT_CHUNK_BYTES;
        left -= CUOUT_CHUNK_BYTES;
        to += stride;
        cuout_lane_store_chunk(to, cuout_lane_load_chunk(from, left));
    } while (left > CUOUT_CHUNK_BYTES);
}

/* Writes the header of a frame that has one lane. The loop keeps the compiler from loading all of it at once. */
CUOUT_DETAIL_INLINE void cuout_put_header_alone(cuout_draft *draft)
{
    cuout_chunk *frame = draft->frame;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; i < CUOUT_HEADER_CHUNKS; i += 2) {
        cuout_chunk first = cuout_header_chunk(draft, i), second = cuout_header_chunk(draft, i + 1);
        cuout_lane_store_chunk(frame + i, first);
        cuout_lane_store_chunk(frame + i + 1, second);
    }
}

/*
 * Sends a usual call, after cuout_init_header. All the frame's lanes call this. Waits for room in the ring. Returns
 * true if the call's status is CUOUT_OK, and false if cuout_status_after must find out the status.
 */
CUOUT_DETAIL_INLINE int cuout_send_usual(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    volatile cuout_header *header = &draft->header.fields;
    cuout_u32 lanes = header->lanes, traits = call->traits;
    cuout_u32 cells = cuout_cells_for(cuout_lanes_count(lanes) * cuout_chunks_for(cuout_size_of(traits)));
    header->cells = cells;
    cuout_reservation taken = {0, ~0ull};
    if (!cuout_index_among(lanes))
        taken = cuout_reserve(draft, cells);
    cuout_set_caller(draft);
    cuout_set_time_and_checksum(draft);
    cuout_u32 checksum = header->checksum, ring_cells = draft->control->cells;
    cuout_chunk *data = draft->control->data;
    lanes = header->lanes;

    cuout_u32 position = cuout_wait_for_room(draft, taken);
    header->checksum = cuout_checksum_at(position, checksum);
    cuout_chunk *to;
    if (CUOUT_DETAIL_RARELY(!cuout_lane_is_alone(lanes))) {
        draft->frame = cuout_frame_at(data, ring_cells, cuout_share_position(draft, position));
        cuout_put_header(draft);
        to = draft->frame + cuout_index_among(header->lanes);
    } else {
        draft->frame = cuout_frame_at(data, ring_cells, position);
        cuout_put_header_alone(draft);
        to = draft->frame;
    }
    cuout_u32 size = draft->size;
    cuout_chunk chunk = cuout_lane_load_chunk(draft->from, size);
    if (size)
        cuout_lane_store_chunk(to + CUOUT_HEADER_CHUNKS, chunk);
    if (size > CUOUT_CHUNK_BYTES)
        cuout_put_rest(draft, to + CUOUT_HEADER_CHUNKS);

    lanes = header->lanes;
    unsigned char *commit = cuout_commit_of(draft);
    cuout_u64 cached_status = cuout_lane_peek(cuout_cached_status_of(call));
    if (CUOUT_DETAIL_RARELY(!cuout_lane_is_alone(lanes))) {
        cuout_end_frame(draft);
        return !cuout_lanes_vote(header->lanes, !cuout_cached_status_is_ok(cached_status, call->output, header->time));
    }
    int is_ok = cuout_cached_status_is_ok(cached_status, call->output, header->time);
    cuout_lane_commit(commit, CUOUT_COMMITTED);
    return is_ok;
}

CUOUT_DETAIL_END

#endif
