/* Checks a bare frame. wire.h has the layout. */
#ifndef CUO_BARE_FRAME_H
#define CUO_BARE_FRAME_H

#include "ring/small_frame.h"

/* What the bare frames of one run have in common, and whether this one sets its commit byte and covers others. */
struct bare_header {
    uint32_t output, size;
    bool is_announced, covers;
};

/* Copies the header of the bare frame at `chunks`, and returns true if the frame is whole and belongs at `position`. */
CUO_ALWAYS_INLINE bool cuo_check_bare(const cuout_chunk *chunks, uint64_t position, struct bare_header *header)
{
    cuout_chunk first = cuo_copy_chunk(chunks);
    uint32_t site = first.word[3];
    *header = (struct bare_header){first.word[2], site & CUOUT_BARE_SIZE, site & CUOUT_BARE_IS_ANNOUNCED,
                                   site & CUOUT_BARE_COVERS};
    if (!(site & CUOUT_BARE))
        return false;
    uint64_t checksum = (uint64_t)first.word[1] << 32 | first.word[0];
    first.word[0] = first.word[1] = 0;
    cuout_chunk record = cuo_copy_chunk(chunks + CUOUT_SMALL_HEADER_CHUNKS);
    return checksum == position + cuout_small_checksum_term(0, first) +
                           cuout_small_checksum_term(CUOUT_SMALL_HEADER_CHUNKS, record);
}

#endif
