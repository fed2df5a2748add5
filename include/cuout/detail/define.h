/* Gives a site its id in a ring, and builds its definition. producer.h says what the including file must supply. */
#ifndef CUOUT_DETAIL_DEFINE_H
#define CUOUT_DETAIL_DEFINE_H

#include "call.h"

CUOUT_DETAIL_BEGIN

/* Returns the id in a site's `state` if the site's definition is published in this ring, and otherwise zero. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_known_id(const cuout_device_control *control, cuout_u64 state)
{
    return ((cuout_u32)(state >> 32) == control->ring_id) & (cuout_u32)state ? (cuout_u32)state >> 1 : 0;
}

/* Returns the `state` of a site that has the header's id, and whose definition is not yet published. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_unpublished_state(cuout_call *call)
{
    return (cuout_u64)call->draft.control->ring_id << 32 | call->draft.header.fields.site << 1;
}

/*
 * Gives the site an id in this ring unless it has one, and puts the id in the header. If the definition is not yet
 * published, builds it in call->own_row and sets call->status to CUOUT_OK. Warps that get here at the same time all
 * send the definition.
 */
CUOUT_DETAIL_INLINE void cuout_define_site(cuout_call *call)
{
    volatile cuout_header *header = &call->draft.header.fields;
    cuout_u64 state = cuout_lane_load(&call->site->state);
    CUOUT_DETAIL_ROLLED
    while ((cuout_u32)(state >> 32) != call->draft.control->ring_id) {
        header->site = (cuout_u32)cuout_lane_add(&call->draft.control->sites, 1) + 1;
        cuout_lane_compare_and_swap(&call->site->state, state, cuout_unpublished_state(call));
        state = cuout_lane_load(&call->site->state);
    }
    header->site = (cuout_u32)state >> 1;
    if (state & 1)
        return;
    const cuout_detail_site *site = call->site;
    cuout_chunk numbers = {{(cuout_u32)site->line, site->flags, 0, 0}};
    cuout_set_own_chunk(call, CUOUT_DEFINE_NUMBERS, numbers);
    /* In the order of the chunks, these need too many registers under -rdc for sm_120 (measured). */
    cuout_set_own_chunk(call, CUOUT_DEFINE_FUNCTION, cuout_string_chunk(call->function, 1));
    cuout_set_own_chunk(call, CUOUT_DEFINE_TYPES, cuout_string_chunk(site->types, 1));
    cuout_set_own_chunk(call, CUOUT_DEFINE_FORMAT, cuout_string_chunk(site->format, 1));
    cuout_set_own_chunk(call, CUOUT_DEFINE_FILE, cuout_string_chunk(site->file, 1));
    cuout_set_own_chunk(call, CUOUT_DEFINE_EXPRESSION, cuout_string_chunk(site->expression, 1));
    call->status = CUOUT_OK;
}

/* Records in the site that its definition is published. Any earlier, a message could precede the definition. */
CUOUT_DETAIL_INLINE void cuout_set_site_published(cuout_call *call)
{
    cuout_u64 state = cuout_unpublished_state(call);
    cuout_lane_compare_and_swap(&call->site->state, state, state | 1);
}

CUOUT_DETAIL_END

#endif
