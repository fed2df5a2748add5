/* A frame whose header has been checked, and safe ways into its body. A kernel can overwrite the body at any time. */
#ifndef CUO_FRAME_H
#define CUO_FRAME_H

#include "util/buffer.h"

#include <cuout/wire.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct frame {
    const cuout_chunk *chunks; /* from the header on */
    uint64_t position;
    uint64_t time; /* this and the rest are copies of what was checked */
    uint32_t cells, kind, output, site, lanes, level;
    uint32_t followers; /* checked frames that lie right after it, and differ only in their time and which lanes */
};

static inline uint32_t cuo_lane_count(uint32_t lanes)
{
    /* Without a flag for the instruction the builtin is a call, and most frames have all lanes or one. */
    return lanes == ~0u ? 32 : lanes & (lanes - 1) ? (uint32_t)__builtin_popcount(lanes) : lanes != 0;
}

/* True for a kind that a later cuout added. Only the header of such a frame can be read, and `lanes` may be zero. */
static inline bool cuo_frame_is_newer(const struct frame *frame)
{
    return frame->kind > CUOUT_DETAIL_LAST_FRAME_KIND;
}

static inline bool cuo_frame_holds_rows(const struct frame *frame, uint32_t row_chunks)
{
    return CUOUT_HEADER_CHUNKS + (uint64_t)cuo_lane_count(frame->lanes) * row_chunks <=
           (uint64_t)frame->cells * CUOUT_CELL_CHUNKS;
}

/* Reads the string that `place` describes, in a frame of `cells`. False where it does not lie inside that frame. */
static inline bool cuo_frame_string(const cuout_chunk *frame, uint32_t cells, const void *place, struct span *string)
{
    const volatile uint32_t *word = place; /* each is read once, so that what is checked is what is used */
    uint64_t start = (uint64_t)word[CUOUT_STRING_START] * CUOUT_CHUNK_BYTES, size = word[CUOUT_STRING_LENGTH];
    if (start + size > (uint64_t)cells * CUOUT_CELL_BYTES)
        return false;
    *string = word[0] || word[1] ? (struct span){(const char *)frame + start, size} : (struct span){NULL, 0};
    return true;
}

#endif
