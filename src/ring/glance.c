/* Looks for unread frames from any thread, while the ring's reader goes on. */
#include "ring/headers.h"

/*
 * The commit bytes that a deep glance covers. All of a 16 MiB ring's would take several microseconds, which is as long
 * as a whole synchronisation.
 */
enum { DEEP_CELLS = 4096 };

CUO_MAY_RACE static bool has_header(const struct ring *ring, uint64_t position)
{
    const volatile cuout_header *shared = (const void *)cuo_ring_frame_at(ring, position);
    cuout_small_header small;
    struct bare_header bare;
    cuout_header header = cuo_copy_checked_fields(shared);
    return (header.cells && shared->checksum == cuout_header_checksum((uint32_t)position, &header)) ||
           cuo_check_bare(cuo_ring_frame_at(ring, position), position, &bare) ||
           cuo_check_small(cuo_ring_frame_at(ring, position), position, ring->cells / 4, &small);
}

/* Returns true if a commit byte is set in the rest of the stride of `position`, or in the DEEP_CELLS after it. */
CUO_MAY_RACE static bool has_commit(const struct ring *ring, uint64_t position)
{
    unsigned any = 0;
    for (; position % CUO_COMMIT_STRIDE; position++)
        any |= *(const volatile unsigned char *)cuo_ring_commit_at(ring, position);
    for (uint64_t end = position + DEEP_CELLS; position < end; position += CUO_COMMIT_STRIDE)
        any |= !cuo_stride_is_clear(ring, position);
    return any;
}

CUO_MAY_RACE bool cuo_ring_glance(const struct ring *ring, uint64_t position, bool is_deep)
{
    const volatile unsigned char *commit = &ring->commits[position & (ring->cells - 1)];
    return *commit || cuo_has_unannounced(ring, position) ||
           (is_deep && (has_header(ring, position) || has_commit(ring, position)));
}
