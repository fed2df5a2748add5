/*
 * The producer's half of the protocol in wire.h, written once for GPUs, CPU threads and the tests' simulated warps.
 * This file has the general path, which can send any call. usual.h and small.h have the fast paths, and dispatch.h
 * chooses among them.
 *
 * The including file supplies CUOUT_DETAIL_INLINE (how a function is declared), CUOUT_DETAIL_ROLLED (which keeps a loop
 * from being unrolled), CUOUT_DETAIL_FAST_WIRE (the latest wire that the fast paths use) and the cuout_lane_ and
 * cuout_lanes_ primitives. lane.cuh lists the primitives, with what each must guarantee.
 *
 * Every kernel with a site pays for this code, even if the site never runs:
 *   - The kernel needs the registers that are live at the site, plus the most that any one step here needs. So a call's
 *     state is a volatile struct on the stack, and each step loads what it needs and keeps nothing for the next.
 *   - The kernel is compiled with its own copy of this code. So each step here appears once, in loops that every kind
 *     of frame goes through. Only the usual call (usual.h) has shorter paths of its own.
 */
#ifndef CUOUT_DETAIL_PRODUCER_H
#define CUOUT_DETAIL_PRODUCER_H

#include "gather.h"
#include "limit.h"
#include "usual.h"

CUOUT_DETAIL_BEGIN

/* Sets up this lane's frame for call->step. Leaves call->status as CUOUT_FILTERED if the lane has nothing to send. */
CUOUT_DETAIL_INLINE void cuout_choose_frame(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_u32 index = cuout_index_among(call->peers), send_step = call->send_step;
    call->status = CUOUT_FILTERED;
    if (send_step == CUOUT_STEP_SEND) {
        cuout_u32 traits = call->traits;
        header->kind = cuout_kind_of(traits);
        header->output = call->output;
        call->row = (cuout_chunk *)(cuout_u64)call->bytes;
        call->row_bytes = call->size;
        call->strings = traits & CUOUT_TRAIT_STRINGS;
        int refusal = -(int)((traits & CUOUT_TRAIT_REFUSAL) >> CUOUT_TRAIT_REFUSAL_SHIFT);
        if (index < call->allowed)
            call->status = (cuout_u32)refusal | header->site ? refusal : CUOUT_ERR_LIMIT;
    } else if (send_step == CUOUT_STEP_DEFINE) {
        header->kind = CUOUT_FRAME_DEFINITION;
        call->row_bytes = CUOUT_DEFINE_CHUNKS * CUOUT_CHUNK_BYTES;
        call->strings = CUOUT_DEFINE_NUMBERS;
        if (!(index | header->site))
            cuout_define_site(call);
    } else {
        header->kind = CUOUT_FRAME_COUNT;
        call->row_bytes = 2 * CUOUT_CHUNK_BYTES;
        call->strings = 0;
        if (!index && header->site && call->traits & CUOUT_TRAIT_LIMITED)
            cuout_apply_limit(call);
    }
}

/* Makes call->own_row the row of this lane's frame. */
CUOUT_DETAIL_INLINE void cuout_use_own_row(cuout_call *call)
{
    call->row = (cuout_chunk *)cuout_lane_address_of(((struct cuout_call_state *)call)->own_row);
}

/*
 * Turns this lane's frame into a refusal with call->status, whose row says why. If a message's traits refuse it, its
 * row already says why: see cuout_note_cause.
 */
CUOUT_DETAIL_INLINE void cuout_refuse(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_u32 traits = call->traits, id = header->site, cause = id ? CUOUT_CAUSE_SIZE : CUOUT_CAUSE_DEFINITION;
    cuout_u32 value = call->row_bytes + call->draft.text_total * CUOUT_CHUNK_BYTES;
    if (call->status == CUOUT_ERR_HANDLE) {
        cause = CUOUT_CAUSE_UNKNOWN;
    } else if (traits & CUOUT_TRAIT_REFUSAL && traits & CUOUT_TRAIT_RECORD) {
        cause = CUOUT_CAUSE_NO_RECORD;
    } else if (traits & CUOUT_TRAIT_REFUSAL) {
        cause = call->row->word[CUOUT_REFUSAL_CAUSE];
        value = call->row->word[CUOUT_REFUSAL_VALUE];
    }
    cuout_chunk row = {{cause, value, id, 0}};
    cuout_set_own_chunk(call, 0, row);
    cuout_use_own_row(call);
    call->row_bytes = CUOUT_CHUNK_BYTES;
    header->kind = CUOUT_FRAME_REFUSAL;
    header->site = (cuout_u32)call->status;
}

/*
 * Measures this lane's strings, and sets the draft's `text_total` to the chunks that they need. A call that is refused,
 * or too large for the ring, becomes a refusal frame. A definition that is too large is not sent, and leaves the site
 * with no id.
 */
CUOUT_DETAIL_MAY_GATHER void cuout_measure_frame(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    draft->text_total = 0;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = 0; !call->status; i++) {
        cuout_u32 room = cuout_max_body(draft->control);
        if (cuout_chunks_for(call->row_bytes) + draft->text_total > room) {
            if (call->send_step != CUOUT_STEP_SEND)
                draft->header.fields.site = 0;
            call->status = call->send_step == CUOUT_STEP_SEND ? CUOUT_ERR_LIMIT : CUOUT_FILTERED;
        } else if (i < call->strings) {
            CUOUT_DETAIL_IF_GATHERS
            if (call->row[i].word[CUOUT_STRING_UNIT] == CUOUT_UNIT_OF_TILE) {
                draft->text_total = draft->text_total + cuout_chunks_for(call->row[i].word[CUOUT_STRING_LENGTH]);
                continue;
            }
            cuout_u32 chunks = cuout_measure_string(call->row + i, room);
            draft->text_total = draft->text_total + chunks;
        } else {
            return;
        }
    }
    if (call->status < 0)
        cuout_refuse(call);
    else
        call->row_bytes = 0;
    call->strings = 0;
    draft->text_total = 0;
}

/*
 * Returns the lanes that share this lane's frame: the peers that have the same status, and the same level or record
 * size. A lane that is too large to share a frame gets one to itself. All lanes of call->warp call this.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_find_lanes(cuout_call *call)
{
    cuout_u32 peers = call->peers, chunks = cuout_chunks_for(call->row_bytes) + call->draft.text_total;
    int can_share = cuout_can_share(peers, chunks, cuout_max_body(call->draft.control));
    cuout_u32 group_key = can_share ? (cuout_u32)call->status : CUOUT_FILTERED + 1 + cuout_lane_index();
    return peers & cuout_lanes_match(call->warp, (cuout_u64)group_key << 32 | call->draft.header.fields.level);
}

/*
 * Sends the step's frame: reserves it, writes this lane's strings and then its row, and publishes it. Waits for room in
 * the ring. All the frame's lanes call this together.
 */
CUOUT_DETAIL_MAY_GATHER void cuout_put_frame(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    if (call->strings)
        cuout_add_up_text(draft);
    cuout_u32 row_count = cuout_lanes_count(draft->header.fields.lanes) * cuout_chunks_for(call->row_bytes);
    draft->to = CUOUT_HEADER_CHUNKS + row_count + draft->text_before;
    draft->stride = 1;
    cuout_begin_frame(draft, row_count + draft->text_total);
    call->next = 0;
    CUOUT_DETAIL_ROLLED
    do {
        cuout_u32 next = call->next;
        call->next = next + 1;
        if (next < call->strings) {
            cuout_choose_string(draft, call->row + next);
            CUOUT_DETAIL_IF_GATHERS
            cuout_put_if_tile(call);
        } else {
            cuout_u32 lanes = draft->header.fields.lanes;
            draft->from = (const char *)call->row;
            draft->size = call->row_bytes;
            draft->unit = 1;
            draft->to = CUOUT_HEADER_CHUNKS + cuout_index_among(lanes);
            draft->stride = cuout_lanes_count(lanes);
        }
        cuout_put_bytes(draft);
    } while (call->next <= call->strings);
    cuout_end_frame(draft);
}

/* Sends the frames of one step, one after another. Waits for room in the ring. All lanes of call->warp call this. */
CUOUT_DETAIL_MAY_GATHER void cuout_take_step(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_choose_frame(call);
    CUOUT_DETAIL_LIKEWISE(cuout_measure_frame)(call);
    header->lanes = cuout_find_lanes(call);

    /*
     * Frames take turns. A frame that held a reservation while its warp waited for room for another would never be
     * published.
     */
    call->waiting = call->warp;
    CUOUT_DETAIL_ROLLED
    do {
        cuout_u32 waiting = call->waiting, own = header->lanes;
        cuout_u32 turn = cuout_lanes_share(call->warp, own, cuout_lanes_first(waiting));
        call->waiting = waiting & ~turn;
        if (turn == own && call->status != CUOUT_FILTERED)
            CUOUT_DETAIL_LIKEWISE(cuout_put_frame)(call);
    } while (call->waiting);
}

/* Sets call->peers, and the first step, which is the same for all lanes of call->warp. They all call this. */
CUOUT_DETAIL_INLINE void cuout_find_peers(cuout_call *call)
{
    cuout_u32 is_rare = (call->draft.header.fields.site == 0) | (call->traits & CUOUT_TRAIT_LIMITED), warp = call->warp;
    cuout_u64 site = (cuout_u64)call->site, control = (cuout_u64)call->draft.control;
    cuout_u64 rest = (cuout_u64)is_rare << 32 | call->output;
    cuout_u32 peers = cuout_lanes_match(warp, site) & cuout_lanes_match(warp, control) & cuout_lanes_match(warp, rest);
    peers &= cuout_lanes_match(warp, call->caller_hash);
    call->peers = peers;
    call->send_step = is_rare || peers != warp ? CUOUT_STEP_DEFINE : CUOUT_STEP_SEND;
}

/*
 * Sends any call, whose row or record is call->draft.from, together with the other `lanes`. They all call this. Waits
 * for room in the ring. Returns CUOUT_OK if the call was sent, CUOUT_FILTERED if a rate limit held it back, and
 * otherwise the status that it was refused with, which is also sent to the host.
 *
 * The caller has set the call's `site`, `function`, `output`, `kernel_tag` and `traits`, and the draft's `control`,
 * `from` and `size`. It has called cuout_init_header, tested the filter and the once form, and scanned the row if the
 * row's layout asks for that. This function changes the row's string chunks.
 */
CUOUT_DETAIL_MAY_GATHER int cuout_send_any(cuout_call *call, cuout_u32 lanes)
{
    call->warp = lanes;
    call->draft.header.fields.site = cuout_known_id(call->draft.control, cuout_lane_peek(&call->site->state));
    if (!(call->traits & CUOUT_TRAIT_RECORD))
        call->draft.header.fields.level =
            call->traits >> CUOUT_TRAIT_LEVEL_SHIFT | (call->draft.control->wires ? call->kernel_tag : 0);
    cuout_hash_caller(call);
    cuout_find_peers(call);
    call->bytes = call->draft.from;
    call->size = call->draft.size;
    cuout_set_caller(&call->draft);
    call->allowed = 32;
    cuout_use_own_row(call);
    call->draft.text_before = 0;
    CUOUT_DETAIL_ROLLED
    for (;;) {
        CUOUT_DETAIL_LIKEWISE(cuout_take_step)(call);
        cuout_u32 send_step = call->send_step;
        if (send_step == CUOUT_STEP_SEND)
            return call->status;
        if (send_step == CUOUT_STEP_DEFINE && !call->status)
            cuout_set_site_published(call);
        /* Only the first of the peers knows the site's id, and how many calls the limit allows. */
        cuout_u32 warp = call->warp, first = cuout_lanes_first(call->peers), id = call->draft.header.fields.site;
        cuout_u32 allowed = call->allowed;
        id = cuout_lanes_share(warp, id, first);
        allowed = cuout_lanes_share(warp, allowed, first);
        call->draft.header.fields.site = id;
        call->allowed = allowed;
        call->send_step = send_step + 1;
    }
}

/*
 * Returns the output status of the call's slot. Only the first call in each millisecond fetches it from host memory,
 * over the link. Other calls return the cached status.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_fetch_output_status(cuout_call *call)
{
    cuout_u64 cached_status = cuout_lane_load(cuout_cached_status_of(call)),
              now = (cuout_u64)cuout_millisecond(cuout_lane_time()) << 32, refreshed = now | (cuout_u32)cached_status;
    if (cached_status == refreshed ||
        cuout_lane_compare_and_swap(cuout_cached_status_of(call), cached_status, refreshed) != cached_status)
        return (cuout_u32)cached_status;
    cuout_u32 output_status =
        cuout_lane_load_status(&call->draft.control->host_control->output_status[call->output % CUOUT_OUTPUT_SLOTS]);
    if (output_status != (cuout_u32)refreshed)
        cuout_lane_compare_and_swap(cuout_cached_status_of(call), refreshed, now | output_status);
    return output_status;
}

/* Returns the status of a call whose frame has been sent. All the frame's lanes call this. */
CUOUT_DETAIL_INLINE int cuout_status_after(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_u32 output_status = cuout_index_among(header->lanes) ? 0 : cuout_fetch_output_status(call),
              lanes = header->lanes;
    if (!cuout_lane_is_alone(lanes))
        output_status = cuout_lanes_share(lanes, output_status, cuout_lanes_first(lanes));
    return cuout_call_status(output_status, call->output);
}

CUOUT_DETAIL_END

#endif
