/* Reads the frame under a group of messages. */
#include "decode/group.h"

#include "ring/frame.h"
#include "ring/small_frame.h"

cuout_header cuo_header_of(const struct message_group *group)
{
    union {
        cuout_header usual;
        cuout_small_header small;
    } header;
    if (group->header == HEADER_NONE)
        return (cuout_header){.lanes = group->lanes, .kind = CUOUT_FRAME_RECORD};
    memcpy(&header, group->frame, sizeof header);
    return group->header == HEADER_SMALL ? cuo_expand_small(&header.small) : header.usual;
}

bool cuo_group_skip(struct message_group *run, uint32_t count)
{
    if (run->run_length <= count)
        return false;
    const volatile cuout_header *last = run->frame;
    run->frame = (const char *)run->frame + (size_t)count * run->frame_bytes;
    run->run_length -= count;
    if (run->header == HEADER_NONE)
        return true;
    const volatile cuout_header *next = run->frame;
    /* The ring's reader has checked the lanes, but a kernel can have overwritten them since. */
    uint32_t lanes = run->header == HEADER_SMALL ? cuo_small_lanes(((const volatile cuout_small_header *)next)->thread)
                                                 : next->lanes;
    run->lanes = cuo_lane_count(lanes) == run->count ? lanes : run->lanes;
    run->time += next->time - last->time;
    return true;
}

struct origin cuo_origin_of(const struct message_group *group)
{
    cuout_header header = cuo_header_of(group);
    uint32_t lanes = group->lanes & ~group->skipped;
    for (uint32_t extra = cuo_lane_count(lanes) - group->count; extra; extra--)
        lanes &= ~(0x80000000u >> __builtin_clz(lanes));
    return (struct origin){.site = group->site,
                           .time = group->time,
                           .device_time = header.time,
                           .launch = header.launch,
                           .lanes = lanes,
                           .level = group->level,
                           .first_thread = header.thread,
                           .block = {header.block_x, header.block_yz & 0xffff, header.block_yz >> 16},
                           .block_width = header.shape & 0xffff,
                           .block_height = header.shape >> 16,
                           .multiprocessor = header.multiprocessor,
                           .ring_id = group->ring_id,
                           .device = group->device,
                           .rank = group->rank,
                           .line = group->site->wire.line};
}
