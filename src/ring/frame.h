/* A frame whose header has been checked, and safe access to its body. A kernel can overwrite the body at any time. */
#ifndef CUO_FRAME_H
#define CUO_FRAME_H

#include "util/buffer.h"

#include <cuout/wire.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What a frame starts with: a cuout_header, a cuout_small_header or the start of one, or its rows. */
enum __attribute__((packed)) header_form { HEADER_USUAL, HEADER_SMALL, HEADER_NONE };

struct frame {
    const cuout_chunk *chunks; /* from the header on */
    uint64_t position;
    /* Copies of the header's fields, as they were when they were checked. */
    uint64_t time;
    uint32_t cells, kind, output, site, lanes, level;
    uint32_t run_length; /* 1, plus the checked frames right after this one that differ only in their time and lanes */
    enum header_form header;
    bool is_bare;    /* or headerless: its time is zero, and any origin that it seems to have means nothing */
    uint64_t latest; /* the latest time in the run */
};

static inline uint32_t cuo_lane_count(uint32_t lanes)
{
    /* Without a flag for the instruction the builtin is a call, and most frames have all lanes or one. */
    return lanes == ~0u ? 32 : lanes & (lanes - 1) ? (uint32_t)__builtin_popcount(lanes) : lanes != 0;
}

/*
 * Returns true if a later release added the frame's kind. Only the header of such a frame can be read, and `lanes` may
 * be zero.
 */
static inline bool cuo_frame_is_newer(const struct frame *frame)
{
    return frame->kind > CUOUT_DETAIL_LAST_FRAME_KIND;
}

static inline uint32_t cuo_header_chunks(enum header_form header)
{
    return header == HEADER_USUAL ? CUOUT_HEADER_CHUNKS : header == HEADER_SMALL ? CUOUT_SMALL_HEADER_CHUNKS : 0;
}

/* Adds `amount` to the launch number of each frame in a run. The frames stay valid, for the cursor to pass them. */
void cuo_frame_add_to_launch(const struct frame *run, uint64_t amount);

/* Returns true if the frame is large enough for a row of `row_chunks` from each of its lanes. */
static inline bool cuo_frame_holds_rows(const struct frame *frame, uint32_t row_chunks)
{
    return cuo_header_chunks(frame->header) + (uint64_t)cuo_lane_count(frame->lanes) * row_chunks <=
           (uint64_t)frame->cells * CUOUT_CELL_CHUNKS;
}

/*
 * Sets *string to the string whose chunk is at `place`, in a frame of `cells`. Returns false if the string does not lie
 * inside that frame.
 */
static inline bool cuo_frame_string(const cuout_chunk *frame, uint32_t cells, const void *place, struct span *string)
{
    const volatile uint32_t *word = place; /* each word is read once, so that what is checked is what is used */
    uint64_t start = (uint64_t)word[CUOUT_STRING_START] * CUOUT_CHUNK_BYTES, size = word[CUOUT_STRING_LENGTH];
    if (start + size > (uint64_t)cells * CUOUT_CELL_BYTES)
        return false;
    *string = word[0] || word[1] ? (struct span){(const char *)frame + start, size} : (struct span){NULL, 0};
    return true;
}

/* Reads the fields of a header that its checksum covers, each once. */
static inline __attribute__((always_inline)) cuout_header cuo_copy_checked_fields(const volatile cuout_header *shared)
{
    return (cuout_header){.cells = shared->cells,
                          .output = shared->output,
                          .site = shared->site,
                          .lanes = shared->lanes,
                          .kind = shared->kind,
                          .time = shared->time,
                          .level = shared->level};
}

#endif
