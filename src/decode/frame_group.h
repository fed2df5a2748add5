/* Makes a group of a frame's messages or records, whether the frame is in a ring or in a capture file. */
#ifndef CUO_DECODE_FRAME_GROUP_H
#define CUO_DECODE_FRAME_GROUP_H

#include "decode/group.h"
#include "ring/frame.h"

#include <cuout/detail/filter.h>

/* Returns true if the frame is of the kind that `site` sends, and long enough for its rows. */
static inline bool cuo_frame_fits_site(const struct frame *frame, const struct site *site)
{
    if (!cuo_is_record(site))
        return frame->kind == CUOUT_FRAME_MESSAGE && cuo_frame_holds_rows(frame, site->layout.chunks);
    return frame->kind == CUOUT_FRAME_RECORD && frame->level && frame->level <= INT32_MAX &&
           cuo_frame_holds_rows(frame, cuout_chunks_for(frame->level));
}

/*
 * Fills in a group, except for its site, time, ring, device and rank. It sets the fields in place: building a struct
 * and copying it stalls the CPU's store forwarding, and doubled the drain's time for each frame (measured).
 */
static inline void cuo_group_from_frame(struct message_group *group, const struct frame *frame)
{
    bool is_record = frame->kind == CUOUT_FRAME_RECORD;
    group->frame = frame->chunks;
    group->frame_bytes = frame->cells * CUOUT_CELL_BYTES;
    group->lanes = frame->lanes;
    group->skipped = 0;
    group->count = cuo_lane_count(frame->lanes);
    group->level = is_record ? CUOUT_INFO : cuout_nearest_level((int)(frame->level & CUOUT_KERNEL_TAG_LEVEL));
    group->header = frame->header;
    group->record_bytes = is_record ? frame->level : 0;
    group->run_length = frame->run_length;
}

/* Adds the clues of the kernel tag in a frame's `level`, if it has one. `definition` numbers the site's module from 1.
 */
static inline void cuo_read_kernel_tag(struct kernel_clues *sender, uint32_t level, uint64_t definition)
{
    if (!(level & CUOUT_KERNEL_TAG_IS_SET))
        return;
    sender->copy = definition << 32 | level >> CUOUT_KERNEL_TAG_COPY_SHIFT;
    sender->grid = 1 + (level % (1u << CUOUT_KERNEL_TAG_COPY_SHIFT) >> CUOUT_KERNEL_TAG_GRID_SHIFT);
}

#endif
