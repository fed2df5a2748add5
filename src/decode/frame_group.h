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

/* Returns the group, without its site, time, ring, device and rank. */
static inline struct message_group cuo_group_of_frame(const struct frame *frame)
{
    bool is_record = frame->kind == CUOUT_FRAME_RECORD;
    return (struct message_group){.frame = frame->chunks,
                                  .frame_bytes = frame->cells * CUOUT_CELL_BYTES,
                                  .lanes = frame->lanes,
                                  .count = cuo_lane_count(frame->lanes),
                                  .level = is_record ? CUOUT_INFO : cuout_nearest_level((int)frame->level),
                                  .record_bytes = is_record ? frame->level : 0,
                                  .run_length = frame->run_length};
}

#endif
