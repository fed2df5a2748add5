/* How the files of ring/ read a ring's commit bytes and headers. They trust no byte of the ring. */
#ifndef CUO_RING_HEADERS_H
#define CUO_RING_HEADERS_H

#include "ring/bare_frame.h"
#include "ring/ring.h"

/*
 * Once a producer has set a commit byte, the byte is the reader's. A look-ahead changes it to CUO_SEEN, and reading the
 * frame ahead of the cursor changes it to CUO_TAKEN.
 */
enum { CUO_SEEN = CUOUT_COMMITTED + 1, CUO_TAKEN };

enum { CUO_COMMIT_STRIDE = 64 };

/* For a function that reads bytes which another thread may be writing, when either value will do. */
#define CUO_MAY_RACE __attribute__((no_sanitize("thread")))

#ifdef __SANITIZE_THREAD__
#define CUO_UNDER_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CUO_UNDER_TSAN
#endif
#endif

static inline const cuout_chunk *cuo_ring_frame_at(const struct ring *ring, uint64_t position)
{
    return ring->data + (position & (ring->cells - 1)) * CUOUT_CELL_CHUNKS;
}

/* Returns the position up to which producers may write. */
static inline uint64_t cuo_ring_window_end(const struct ring *ring)
{
    return ring->freed + ring->cells;
}

static inline struct frame cuo_frame_of(const cuout_chunk *chunks, uint64_t position, cuout_header h,
                                        enum header_form header)
{
    return (struct frame){chunks,  position, h.time, h.cells, h.kind, h.output, h.site,
                          h.lanes, h.level,  1,      header,  false,  h.time};
}

/* Copies the header at `position` into *frame. Returns true if it is a valid cuout_header for that position. */
CUO_ALWAYS_INLINE bool cuo_read_header(const struct ring *ring, uint64_t position, struct frame *frame)
{
    const volatile cuout_header *shared = (const void *)cuo_ring_frame_at(ring, position); /* each word is read once */
    cuout_header h = cuo_copy_checked_fields(shared);
    *frame = cuo_frame_of(cuo_ring_frame_at(ring, position), position, h, HEADER_USUAL);
    return shared->checksum == cuout_header_checksum((uint32_t)position, &h) && h.cells && h.cells <= ring->cells / 4 &&
           position + h.cells <= cuo_ring_window_end(ring) && h.kind && (h.lanes || cuo_frame_is_newer(frame));
}

/* Returns true, and fills in *frame, if there is a whole small or bare frame at `position`. */
CUO_ALWAYS_INLINE bool cuo_read_small(const struct ring *ring, uint64_t position, struct frame *frame)
{
    const cuout_chunk *chunks = cuo_ring_frame_at(ring, position);
    struct bare_header bare;
    if (cuo_check_bare(chunks, position, &bare)) {
        cuout_header h = {
            .cells = 1, .output = bare.output, .lanes = 1, .kind = CUOUT_FRAME_RECORD, .level = bare.size};
        *frame = cuo_frame_of(chunks, position, h, HEADER_SMALL);
        frame->is_bare = true;
        return true;
    }
    cuout_small_header header;
    if (!cuo_check_small(chunks, position, cuo_ring_window_end(ring) - position, &header))
        return false;
    *frame = cuo_frame_of(chunks, position, cuo_expand_small(&header), HEADER_SMALL);
    return true;
}

static inline bool cuo_is_digit(unsigned char commit)
{
    return commit / CUOUT_ZERO_DIGIT == 1;
}

/* Returns what the commit bytes after the one at `position` spell, or zero unless they are a descriptor's digits. */
static inline uint64_t cuo_descriptor_at(const struct ring *ring, uint64_t position)
{
    const unsigned char *commits = ring->commits;
    uint64_t descriptor = 0, mask = ring->cells - 1;
    for (unsigned i = 1; i < CUOUT_HEADERLESS_CELLS; i++) {
        unsigned char digit = cuo_load(&commits[(position + i) & mask]);
        if (!cuo_is_digit(digit))
            return 0;
        descriptor |= (uint64_t)(digit - CUOUT_ZERO_DIGIT) << (i - 1) * CUOUT_DIGIT_BITS;
    }
    return descriptor;
}

/* Returns true, and fills in *frame, if the digits of a headerless frame at `position` are all there. */
static inline bool cuo_read_headerless(const struct ring *ring, uint64_t position, struct frame *frame)
{
    uint64_t descriptor = cuo_descriptor_at(ring, position);
    uint32_t output = (uint32_t)descriptor, size = (descriptor >> 32) % CUOUT_CHUNK_BYTES + 1;
    if (!(output & CUOUT_OUTPUT_TAKES_BARE) || descriptor != cuout_descriptor_of(output, size) ||
        position + CUOUT_HEADERLESS_CELLS > cuo_ring_window_end(ring))
        return false;
    cuout_header h = {
        .cells = CUOUT_HEADERLESS_CELLS, .output = output, .lanes = ~0u, .kind = CUOUT_FRAME_RECORD, .level = size};
    *frame = cuo_frame_of(cuo_ring_frame_at(ring, position), position, h, HEADER_NONE);
    frame->is_bare = true;
    return true;
}

/*
 * Reads any frame of wire 2. The digits come first, since a headerless frame's cells hold whatever a program likes.
 * While some digits are late, those cells are checked as a small frame, whose size can reach into later frames.
 */
CUO_MAY_RACE static inline bool cuo_read_announced(const struct ring *ring, uint64_t position, struct frame *frame)
{
    return cuo_read_headerless(ring, position, frame) || cuo_read_small(ring, position, frame);
}

/*
 * Returns true if the cell at `position` has the stamp of a bare frame that sets no commit byte. The frame need not be
 * whole, and one in 2^27 cells of other bytes passes too.
 */
CUO_MAY_RACE static inline bool cuo_has_bare_stamp(const struct ring *ring, uint64_t position)
{
    uint32_t site = ((const volatile cuout_header *)cuo_ring_frame_at(ring, position))->site;
    return (site & ~(uint32_t)CUOUT_BARE_SIZE) == cuout_bare_stamp((uint32_t)position);
}

/* Returns true if there is a whole bare frame at `position`, and it sets no commit byte. */
CUO_MAY_RACE static inline bool cuo_has_unannounced(const struct ring *ring, uint64_t position)
{
    struct bare_header bare;
    return cuo_has_bare_stamp(ring, position) && cuo_check_bare(cuo_ring_frame_at(ring, position), position, &bare) &&
           !bare.is_announced;
}

/* Returns true if there is a whole bare frame at `position`, and it covers the CUOUT_COVER_CELLS from there. */
CUO_MAY_RACE static inline bool cuo_has_cover(const struct ring *ring, uint64_t position)
{
    struct bare_header bare;
    return cuo_check_bare(cuo_ring_frame_at(ring, position), position, &bare) && bare.covers;
}

/* Returns true if none of the CUO_COMMIT_STRIDE commit bytes from `position`, which is a multiple of that, is set. */
CUO_MAY_RACE static inline bool cuo_stride_is_clear(const struct ring *ring, uint64_t position)
{
    typedef uint64_t __attribute__((vector_size(16), may_alias)) commits;
    const volatile commits *line = (const volatile void *)cuo_ring_commit_at(ring, position);
    commits any = (line[0] | line[1]) | (line[2] | line[3]);
    return !(any[0] | any[1]);
}

/* Returns the first position from `position` on whose commit byte is set, or `end` if there is none. */
static inline uint64_t cuo_next_set(const struct ring *ring, uint64_t position, uint64_t end)
{
    while (position < end && !cuo_load(cuo_ring_commit_at(ring, position)))
        position += position % CUO_COMMIT_STRIDE == 0 && cuo_stride_is_clear(ring, position) ? CUO_COMMIT_STRIDE : 1;
    return position < end ? position : end;
}

#endif
