/* Runs the producer for a call from a CPU thread, as device.cuh does for a GPU's. Include the lane primitives first. */
#ifndef CUO_API_HOST_PRODUCER_H
#define CUO_API_HOST_PRODUCER_H

#include <cuout/detail/dispatch.h>

/* Where a call comes from and goes to. */
struct cuo_caller {
    cuout_device_control *control;
    cuout_u32 output;
    cuout_detail_site *site;
    const char *function;
    cuout_u32 kernel_tag;
    cuout_chunk *refusal;  /* if not NULL, receives the row of the call's refusal frame */
    bool passes_any_block; /* a failed assert from the tap has a block, and yet no filter may hide it */
};

/* The general path that dispatch.h asks for. cuo_send_row has already applied the filter and the once form. */
static inline int cuout_send_unusual(cuout_call *call, cuout_u32 kernel_tag)
{
    call->kernel_tag = kernel_tag;
    return cuout_send_any(call, call->draft.header.fields.lanes);
}

/*
 * Sends a row or record together with the other lanes of `warp`. Waits for room in the ring, and returns the call's
 * status.
 */
static inline int cuo_send_bytes(struct cuo_caller caller, cuout_u32 warp, const void *bytes, cuout_u32 size,
                                 cuout_u32 traits)
{
    struct cuout_call_state state;
    cuout_call *call = &state;
    call->site = caller.site;
    call->function = caller.function;
    call->draft.from = bytes;
    call->draft.size = size;
    cuout_u64 site_state = cuout_lane_peek(&caller.site->state);
    int status = cuout_dispatch(call, caller.control, 1, caller.output, warp, site_state, traits, caller.kernel_tag, 1);
    if (caller.refusal && call->draft.header.fields.kind == CUOUT_FRAME_REFUSAL)
        *caller.refusal = state.own_row[0];
    return status;
}

/*
 * Filters and sends a message whose level has already passed. If `refusal` is not zero, sends a refusal with that
 * status instead, and the row says why: see cuout_note_cause. Waits for room in the ring, and returns the call's
 * status.
 */
static inline int cuo_send_row(struct cuo_caller caller, cuout_u32 level, cuout_chunk *row, cuout_layout layout,
                               int refusal)
{
    const cuout_rule *rule = cuout_rule_of(caller.control, caller.output);
    cuout_u32 traits = refusal ? cuout_refusal_trait(refusal)
                               : cuout_traits_of(caller.site->flags, layout) | level << CUOUT_TRAIT_LEVEL_SHIFT;
    bool passes = (!(traits & CUOUT_TRAIT_FILTERS) || caller.passes_any_block || cuout_caller_passes(rule)) &&
                  (!(traits & CUOUT_TRAIT_ONCE) || cuout_is_first_call(caller.control, caller.site));
    cuout_u32 warp = cuout_lanes_vote(cuout_lanes_active(), passes);
    if (!passes)
        return CUOUT_FILTERED;
    if (traits & CUOUT_TRAIT_FILTERS)
        traits |= cuout_limit_trait(rule);
    if (layout.scan && !refusal)
        traits |= cuout_refusal_trait(cuout_scan_row(caller.site, row, layout.strings));
    return cuo_send_bytes(caller, warp, row, layout.chunks * CUOUT_CHUNK_BYTES, traits);
}

/*
 * Sends a record. If `refusal` is not zero, sends a refusal with that status instead. Waits for room in the ring, and
 * returns the call's status.
 */
static inline int cuo_send_record(struct cuo_caller caller, const void *bytes, cuout_u64 size, int refusal)
{
    return cuo_send_bytes(caller, cuout_lanes_active(), bytes,
                          cuout_array_chunk(bytes, size, 1).word[CUOUT_STRING_LENGTH],
                          refusal ? cuout_refusal_trait(refusal) : cuout_record_traits(bytes, size));
}

#endif
