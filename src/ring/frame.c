/* The one change that the host makes to a frame in its ring. */
#include "ring/frame.h"

#include "ring/small_frame.h"

void cuo_frame_add_to_launch(const struct frame *run, uint64_t amount)
{
    enum { LAUNCH_CHUNK = offsetof(cuout_header, launch) / CUOUT_CHUNK_BYTES };
    for (size_t i = 0; i < run->run_length; i++) {
        volatile cuout_chunk *chunks = (volatile cuout_chunk *)run->chunks + i * run->cells * CUOUT_CELL_CHUNKS;
        cuout_chunk before = cuo_copy_chunk(chunks + LAUNCH_CHUNK);
        ((volatile cuout_header *)chunks)->launch += amount;
        if (run->header == HEADER_SMALL)
            ((volatile cuout_small_header *)chunks)->checksum +=
                cuout_small_checksum_term(LAUNCH_CHUNK, cuo_copy_chunk(chunks + LAUNCH_CHUNK)) -
                cuout_small_checksum_term(LAUNCH_CHUNK, before);
    }
}
