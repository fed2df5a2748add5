/*
 * Chooses between the fast paths (usual.h, small.h, bare.h and headerless.h) and the general path (producer.h) for a
 * call at a site. device.cuh uses it for GPU threads, and src/api/host_producer.h for CPU threads. producer.h says what
 * the including file must supply.
 */
#ifndef CUOUT_DETAIL_DISPATCH_H
#define CUOUT_DETAIL_DISPATCH_H

#include "headerless.h"
#include "producer.h"

CUOUT_DETAIL_BEGIN

/*
 * Sends a call that cannot take the fast path, through cuout_send_any. Returns CUOUT_OK if the call was sent, and
 * otherwise its status. The including file defines this function, because a GPU and a CPU filter at different points.
 */
CUOUT_DETAIL_MAY_GATHER int cuout_send_unusual(cuout_call *call, cuout_u32 extra);

/*
 * Sends a call to `output` together with the other `lanes`, which all call this. Waits for room in the ring, and
 * returns the call's status. `site_state` is the site's `state`, which site_layout.h lays out. `has_control` is false
 * if `control` is NULL. It is a parameter because testing the pointer here changes the sender's register allocation
 * (measured). `extra` is passed on to cuout_send_unusual. For a failure it must be the kernel tag.
 * `may_be_record` is a constant, which keeps the code for bare and headerless frames out of a sender of messages.
 *
 * The caller has set call->site, and has put the address and size of the row or record in call->draft.
 */
CUOUT_DETAIL_MAY_GATHER int cuout_dispatch(cuout_call *call, cuout_device_control *control, int has_control,
                                           cuout_u32 output, cuout_u32 lanes, cuout_u64 site_state, cuout_u32 traits,
                                           cuout_u32 extra, int may_be_record)
{
    call->draft.control = control;
    call->output = output;
    call->traits = traits;
    cuout_u32 id = (cuout_u32)site_state >> 1;
    int is_usual = 0, is_small = 0;
    if (has_control) {
        is_usual = cuout_is_usual(control, site_state, output, traits);
        is_small = is_usual & cuout_can_be_small(control, lanes, traits);
    }
    if (is_small) {
        call->draft.header.fields.lanes = lanes;
        int is_bare = may_be_record && cuout_can_be_bare(output, traits);
        if (is_bare ? cuout_send_bare(call) : cuout_send_small(call, output, id, traits))
            return CUOUT_OK;
    } else {
        cuout_init_header(call, lanes, output, id, call->draft.size, traits);
        if (cuout_is_failure(traits)) /* the host caps each kernel's failures apart */
            call->draft.header.fields.level = traits >> CUOUT_TRAIT_LEVEL_SHIFT | extra;
        if (CUOUT_DETAIL_RARELY(!cuout_lane_is_alone(lanes)))
            is_usual = cuout_lanes_agree(&call->draft, is_usual);
        if (CUOUT_DETAIL_RARELY(!is_usual)) {
            int status = CUOUT_DETAIL_LIKEWISE(cuout_send_unusual)(call, extra);
            if (status)
                return status;
        } else if (may_be_record && cuout_can_be_headerless(call) ? cuout_send_headerless(call)
                                                                  : cuout_send_usual(call)) {
            return CUOUT_OK;
        }
    }
    return cuout_status_after(call);
}

CUOUT_DETAIL_END

#endif
