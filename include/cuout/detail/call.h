/* What a site tells the producer about a call, and the state that the producer keeps while it sends that call. */
#ifndef CUOUT_DETAIL_CALL_H
#define CUOUT_DETAIL_CALL_H

#include "put.h"

CUOUT_DETAIL_BEGIN

/* A call's traits: the facts about it that the producer needs, in one word. For most sites the word is a constant. */
enum cuout_trait {
    CUOUT_TRAIT_STRINGS = 0xff,    /* how many strings the row starts with */
    CUOUT_TRAIT_REFUSAL_SHIFT = 8, /* the negated status that the call is refused with, or zero */
    CUOUT_TRAIT_REFUSAL = 15 << CUOUT_TRAIT_REFUSAL_SHIFT,
    CUOUT_TRAIT_SLOW_COPY = 1 << 12, /* the bytes exceed CUOUT_USUAL_CHUNKS, or cuout_lane_can_load fails for them */
    CUOUT_TRAIT_LIMITED = 1 << 13,   /* the output has a limit, which applies to this call */
    CUOUT_TRAIT_ONCE = 1 << 14,
    CUOUT_TRAIT_UNUSUAL = (1 << 15) - 1, /* the traits that keep a call from the fast path */
    CUOUT_TRAIT_FILTERS = 1 << 15,       /* the output's filter and limit apply */
    CUOUT_TRAIT_RECORD = 1 << 16,
    CUOUT_TRAIT_SIZE_SHIFT = 17, /* eleven bits: the bytes in the row or record, unless it is a slow record */
    CUOUT_TRAIT_LEVEL_SHIFT = 28 /* a record's level is CUOUT_OFF, which every output passes */
};

/*
 * The largest row or record on the fast path. The smallest ring holds a frame of 32 lanes with this many chunks each.
 */
enum { CUOUT_USUAL_CHUNKS = 31 };

/* Returns the traits of a message, without its level. */
CUOUT_DETAIL_PURE cuout_u32 cuout_traits_of(cuout_u32 site_flags, cuout_layout layout)
{
    return layout.strings | (layout.chunks > CUOUT_USUAL_CHUNKS ? CUOUT_TRAIT_SLOW_COPY : 0) |
           (site_flags & CUOUT_DETAIL_SITE_ONCE ? CUOUT_TRAIT_ONCE : 0) |
           (site_flags & CUOUT_DETAIL_SITE_FAILURE ? 0 : CUOUT_TRAIT_FILTERS) |
           (cuout_u32)layout.chunks * CUOUT_CHUNK_BYTES << CUOUT_TRAIT_SIZE_SHIFT;
}

/* Returns the trait that refuses a call with `status`, or zero for CUOUT_OK. */
CUOUT_DETAIL_PURE cuout_u32 cuout_refusal_trait(int status)
{
    return (cuout_u32)-status << CUOUT_TRAIT_REFUSAL_SHIFT;
}

/* Returns the traits of a record. They refuse a NULL or empty record with CUOUT_ERR_INVALID. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_record_traits(const void *bytes, cuout_u64 size)
{
    int is_plain =
        size <= CUOUT_USUAL_CHUNKS * CUOUT_CHUNK_BYTES && cuout_lane_can_load((const char *)bytes, (cuout_u32)size);
    return CUOUT_TRAIT_RECORD | (cuout_u32)CUOUT_OFF << CUOUT_TRAIT_LEVEL_SHIFT |
           (is_plain ? (cuout_u32)size << CUOUT_TRAIT_SIZE_SHIFT : CUOUT_TRAIT_SLOW_COPY) |
           cuout_refusal_trait(bytes && size ? CUOUT_OK : CUOUT_ERR_INVALID);
}

/*
 * A call sends up to three frames, in this order: the site's definition, a rate limit's count, and the call's own
 * message or record. Only the first of the peers sends a definition or a count.
 */
enum cuout_step { CUOUT_STEP_DEFINE, CUOUT_STEP_COUNT, CUOUT_STEP_SEND };

/* One lane's state for a call. producer.h says why it is volatile. */
typedef volatile struct cuout_call_state {
    cuout_draft draft; /* its header's `site` is zero while the id is not known, or if the definition is too large */
    cuout_chunk own_row[CUOUT_DEFINE_CHUNKS]; /* the row of a definition, a count or a refusal */

    cuout_detail_site *site;
    const char *function;
    const char *bytes; /* the call's row or record */
    cuout_u32 size;    /* of `bytes` */
    cuout_u32 warp;    /* the lanes that are making calls together */
    cuout_u32 output;
    cuout_u32 traits;
    union {
        cuout_u64 limit;    /* the output's rate limit, as in its cuout_rule */
        cuout_u64 position; /* of a bare frame, to which no limit applies */
    };
    cuout_u64 caller_hash; /* see wire.h; zero unless the output has a rate limit */
    cuout_u32 kernel_tag;  /* see wire.h */
    cuout_u32 peers; /* the lanes of `warp` with this lane's site, caller hash, ring and output, which share a limit */
    cuout_u32 allowed; /* how many of the peers the limit lets through */

    /* The current step, and this lane's frame in that step. */
    cuout_chunk *row;
    cuout_u32 row_bytes;
    cuout_u32 strings; /* how many strings `row` starts with */
    cuout_u32 next;    /* the index of the string to copy next */
    cuout_u32 send_step;
    cuout_u32 waiting; /* the lanes whose frames have not had their turn */
    int status;        /* CUOUT_FILTERED if this lane has no frame, and negative for a refusal */
} cuout_call;

/* Returns the kernel tag of a site's inlined copy number `copy_number`, in a grid of `x` by `y` by `z` blocks. */
CUOUT_DETAIL_PURE cuout_u32 cuout_kernel_tag_of(cuout_u32 copy_number, cuout_u32 x, cuout_u32 y, cuout_u32 z)
{
    cuout_u32 grid_bits = CUOUT_KERNEL_TAG_COPY_SHIFT - CUOUT_KERNEL_TAG_GRID_SHIFT;
    cuout_u32 grid_hash = (x * 0x9e3779b1u + y * 0x85ebca6bu + z * 0xc2b2ae35u) >> (32 - grid_bits);
    return copy_number << CUOUT_KERNEL_TAG_COPY_SHIFT | grid_hash << CUOUT_KERNEL_TAG_GRID_SHIFT |
           CUOUT_KERNEL_TAG_IS_SET;
}

/* Returns true for the traits of a failed assert or check, which is the only message that no filter applies to. */
CUOUT_DETAIL_INLINE int cuout_is_failure(cuout_u32 traits)
{
    return !(traits & (CUOUT_TRAIT_FILTERS | CUOUT_TRAIT_RECORD));
}

CUOUT_DETAIL_INLINE cuout_u32 cuout_kind_of(cuout_u32 traits)
{
    return traits & CUOUT_TRAIT_RECORD ? CUOUT_FRAME_RECORD : CUOUT_FRAME_MESSAGE;
}

CUOUT_DETAIL_INLINE void cuout_set_own_chunk(cuout_call *call, int index, cuout_chunk chunk)
{
    for (int i = 0; i < 4; i++)
        call->own_row[index].word[i] = chunk.word[i];
}

/* Returns the size in bytes that `traits` holds. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_size_of(cuout_u32 traits)
{
    return traits >> CUOUT_TRAIT_SIZE_SHIFT & 2047;
}

/* Fills in the header fields that describe the call's own frame. `size` is used only for a record. */
CUOUT_DETAIL_INLINE void cuout_init_header(cuout_call *call, cuout_u32 lanes, cuout_u32 output, cuout_u32 id,
                                           cuout_u32 size, cuout_u32 traits)
{
    volatile cuout_header *header = &call->draft.header.fields;
    header->output = output;
    header->site = id;
    header->lanes = lanes;
    header->kind = cuout_kind_of(traits);
    header->level = traits & CUOUT_TRAIT_RECORD ? size : traits >> CUOUT_TRAIT_LEVEL_SHIFT;
}

CUOUT_DETAIL_INLINE cuout_u64 *cuout_cached_status_of(cuout_call *call)
{
    return &call->draft.control->cached_status[call->output % CUOUT_OUTPUT_SLOTS];
}

/* Returns the "millisecond" of a cached status for `time`. It counts units of 2^20 nanoseconds. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_millisecond(cuout_u64 time)
{
    return (cuout_u32)(time >> 20);
}

CUOUT_DETAIL_INLINE const cuout_rule *cuout_rule_of(const cuout_device_control *control, cuout_u32 output)
{
    return &control->rules[output % CUOUT_OUTPUT_SLOTS];
}

CUOUT_DETAIL_END

#endif
