/* Checks a small frame, and gives its header in the usual form. wire.h has the layout. */
#ifndef CUO_SMALL_FRAME_H
#define CUO_SMALL_FRAME_H

#include <cuout/wire.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(offsetof(cuout_small_header, time) == offsetof(cuout_header, time) &&
                   offsetof(cuout_small_header, launch) == offsetof(cuout_header, launch),
               "code that needs only a frame's time or launch reads either header as a cuout_header");

enum { CUO_WARP_LANES = 32 };

/* Returns bits `from` up to `to` of `word`. */
static inline uint32_t cuo_bits_of(uint32_t word, int from, int to)
{
    return word >> from & ((1u << (to - from)) - 1);
}

/* Returns the size in bytes of the frame's row or record. */
static inline uint32_t cuo_small_size(const cuout_small_header *header)
{
    return cuo_bits_of(header->call, CUOUT_SMALL_SIZE_SHIFT, CUOUT_SMALL_LEVEL_SHIFT);
}

/* Returns the mask of the one lane that sent a frame, given its header's `thread`. */
static inline uint32_t cuo_small_lanes(uint32_t thread)
{
    return 1u << thread % CUO_WARP_LANES;
}

/* Returns the header that says the same as a small one. Its `checksum` is zero, and `cells` is the small frame's. */
static inline cuout_header cuo_expand_small(const cuout_small_header *small)
{
    uint32_t thread = cuo_bits_of(small->thread, 0, CUOUT_SMALL_WIDTH_SHIFT), size = cuo_small_size(small);
    bool is_record = small->call & CUOUT_SMALL_IS_RECORD;
    return (cuout_header){.cells = cuout_small_cells_for(size),
                          .output = small->output,
                          .site = small->site,
                          .lanes = cuo_small_lanes(thread),
                          .kind = is_record ? CUOUT_FRAME_RECORD : CUOUT_FRAME_MESSAGE,
                          .thread = thread - thread % CUO_WARP_LANES,
                          .shape = cuo_bits_of(small->thread, CUOUT_SMALL_WIDTH_SHIFT, CUOUT_SMALL_HEIGHT_SHIFT) |
                                   small->thread >> CUOUT_SMALL_HEIGHT_SHIFT << 16,
                          .time = small->time,
                          .launch = small->launch,
                          .block_x = small->block_x,
                          .block_yz = small->block_yz,
                          .multiprocessor = small->call % CUOUT_SMALL_IS_RECORD,
                          .level = is_record ? size : small->call >> CUOUT_SMALL_LEVEL_SHIFT};
}

#define CUO_ALWAYS_INLINE static inline __attribute__((always_inline))

/* This and the next read each word once, since a kernel can be writing them. */
CUO_ALWAYS_INLINE cuout_chunk cuo_copy_chunk(const volatile cuout_chunk *shared)
{
    return (cuout_chunk){{shared->word[0], shared->word[1], shared->word[2], shared->word[3]}};
}

CUO_ALWAYS_INLINE cuout_small_header cuo_copy_small_header(const cuout_chunk *chunks)
{
    const volatile cuout_small_header *h = (const void *)chunks;
    return (cuout_small_header){h->checksum, h->output, h->site, h->block_x, h->block_yz,
                                h->thread,   h->call,   h->time, h->launch};
}

/* Returns the right checksum for the frame at `chunks`, given a copy of its header, and its row's `size`. */
CUO_ALWAYS_INLINE uint64_t cuo_small_checksum(const cuout_chunk *chunks, uint64_t position, const cuout_small_header *h,
                                              uint32_t size)
{
    cuout_chunk first = {{0, 0, h->output, h->site}}, place = {{h->block_x, h->block_yz, h->thread, h->call}};
    cuout_chunk when = {
        {(uint32_t)h->time, (uint32_t)(h->time >> 32), (uint32_t)h->launch, (uint32_t)(h->launch >> 32)}};
    uint64_t checksum = (uint32_t)position + cuout_small_checksum_term(0, first) + cuout_small_checksum_term(1, place) +
                        cuout_small_checksum_term(2, when) + cuout_small_checksum_term(3, cuo_copy_chunk(chunks + 3));
    for (uint32_t i = CUOUT_CELL_CHUNKS; i < CUOUT_SMALL_HEADER_CHUNKS + cuout_chunks_for(size); i++)
        checksum += cuout_small_checksum_term(i, cuo_copy_chunk(chunks + i));
    return checksum;
}

/*
 * Copies the header of the small frame at `chunks`, and returns true if the frame is whole and belongs at `position`.
 * The row is read only if the frame has at most `max_cells`.
 */
CUO_ALWAYS_INLINE bool cuo_check_small(const cuout_chunk *chunks, uint64_t position, uint64_t max_cells,
                                       cuout_small_header *header)
{
    *header = cuo_copy_small_header(chunks);
    uint32_t size = cuo_small_size(header);
    return cuout_small_cells_for(size) <= max_cells &&
           header->checksum == cuo_small_checksum(chunks, position, header, size);
}

#endif
