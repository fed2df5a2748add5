/* Converts between messages and frames as capture files store them, which is as wire 1 sends them. */
#include "decode/stored.h"

#include "decode/frame_group.h"
#include "decode/row.h"

_Static_assert(sizeof(cuout_header) == CUO_STORED_HEADER_BYTES, "a header is stored as it is");

/* A stored frame has no way to skip a lane, so the other rows close up. Their strings stay where they are. */
static void leave_out_skipped(const struct message_group *group, cuout_chunk *rows)
{
    const cuout_chunk *row = (const cuout_chunk *)group->frame + CUOUT_HEADER_CHUNKS;
    for (uint32_t chunk = 0; chunk < group->site->layout.chunks; chunk++)
        for (uint32_t rest = group->lanes; rest; rest &= rest - 1, row++)
            if (!(group->skipped & rest & -rest))
                memcpy(rows++, row, sizeof *row);
}

/* Returns the bytes in all the rows of a frame of wire 2, which has no strings. */
static size_t row_bytes(const struct message_group *group)
{
    uint32_t chunks = group->record_bytes ? cuout_chunks_for(group->record_bytes) : group->site->layout.chunks;
    return (size_t)chunks * cuo_lane_count(group->lanes) * CUOUT_CHUNK_BYTES;
}

size_t cuo_stored_bytes(const struct message_group *group)
{
    if (group->header == HEADER_USUAL)
        return group->frame_bytes;
    return sizeof(cuout_header) + (row_bytes(group) + CUOUT_CELL_BYTES - 1) / CUOUT_CELL_BYTES * CUOUT_CELL_BYTES;
}

static void store_with_header(const struct message_group *group, char *to)
{
    cuout_header header = cuo_header_of(group);
    memset(to + cuo_stored_bytes(group) - CUOUT_CELL_BYTES, 0, CUOUT_CELL_BYTES);
    memcpy(to, &header, sizeof header);
    memcpy(to + sizeof header, cuo_first_row(group, 1).first_chunk, row_bytes(group));
}

void cuo_store_frame(const struct message_group *group, char *to)
{
    if (group->header != HEADER_USUAL)
        store_with_header(group, to);
    else
        memcpy(to, group->frame, group->frame_bytes);
    if (group->skipped)
        leave_out_skipped(group, (cuout_chunk *)(void *)to + CUOUT_HEADER_CHUNKS);
    cuout_header *header = (cuout_header *)(void *)to;
    bool has_clues = header->kind == CUOUT_FRAME_MESSAGE && group->device >= 0;
    uint32_t tag = has_clues ? header->level & ~(uint32_t)CUOUT_KERNEL_TAG_LEVEL : 0;
    header->site = has_clues ? header->site : 0;
    /* The ring can have been overwritten since the lanes and the level were checked. */
    header->lanes = group->lanes & ~group->skipped;
    header->level = group->record_bytes ? group->record_bytes : group->level | tag;
}

void cuo_store_header(const struct origin *origin, char *to)
{
    cuout_header header = {.lanes = origin->lanes,
                           .thread = origin->first_thread,
                           .shape = origin->block_width | origin->block_height << 16,
                           .time = origin->device_time,
                           .launch = origin->launch,
                           .block_x = origin->block[0],
                           .block_yz = origin->block[1] | origin->block[2] << 16,
                           .multiprocessor = origin->multiprocessor,
                           .level = origin->level};
    memcpy(to, &header, sizeof header);
}

bool cuo_load_frame(struct span stored, const struct site *site, bool has_rows, struct message_group *group)
{
    cuout_header header;
    if (stored.size < sizeof header)
        return false;
    memcpy(&header, stored.bytes, sizeof header);
    struct frame frame = {.chunks = (const void *)stored.bytes,
                          .cells = (uint32_t)(stored.size / CUOUT_CELL_BYTES),
                          .kind = cuo_is_record(site) ? CUOUT_FRAME_RECORD : CUOUT_FRAME_MESSAGE,
                          .lanes = header.lanes,
                          .level = header.level,
                          .run_length = 1};
    cuo_group_from_frame(group, &frame);
    group->site = site;
    return !has_rows || cuo_frame_fits_site(&frame, site);
}

void cuo_load_sender(const struct message_group *group, struct kernel_clues *sender)
{
    uint32_t level;
    memcpy(&level, (const char *)group->frame + offsetof(cuout_header, level), sizeof level);
    memcpy(&sender->site_id, (const char *)group->frame + offsetof(cuout_header, site), sizeof sender->site_id);
    cuo_read_kernel_tag(sender, level, 1);
}
