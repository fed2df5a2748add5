/*
 * The frames of a dump, which the library's own kernel sends as CUOUT_FRAME_TENSOR. They are laid out as one lane's
 * message at a site that the host knows, so they need no definition, and a capture file stores them as any other. This
 * header is C, and CUDA C++ for the kernel.
 */
#ifndef CUO_DECODE_TENSOR_FRAMES_H
#define CUO_DECODE_TENSOR_FRAMES_H

#include <cuout/wire.h>

#ifdef __cplusplus
using namespace cuout_detail;
#endif

/* The header's `site`. */
enum tensor_frame { TENSOR_PIECE, TENSOR_SUMMARY };

/* Every piece but a tensor's last has this many bytes, which fit a frame of the smallest ring. */
enum { CUO_PIECE_BYTES = 8192, CUO_PIECE_START = 2 * CUOUT_CELL_CHUNKS /* in chunks, from the frame's start */ };

#define CUO_PIECE_TYPES "Cmm"
struct piece_row {
    cuout_chunk bytes;
    cuout_u64 offset, total; /* in the tensor's elements, in row-major order; in bytes */
};

#define CUO_SUMMARY_TYPES "ssLdddmmi"
#define CUO_SUMMARY_FORMAT "%s: %s%lld, range %g to %g, mean %g, %llu NaN, hash %016llx\n"
struct summary_row {
    cuout_chunk name, dtype, shape;
    double least, most, mean;
    cuout_u64 nan_count, hash;
    int has_pieces;
};

CUOUT_DETAIL_PURE cuout_u64 cuo_scramble(cuout_u64 word)
{
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15ull;
    return (word ^ word >> 29) * 0xbf58476d1ce4e5b9ull;
}

/* A tensor's hash is the sum of this over its chunks, with zeros after its last byte. So they can come in any order. */
CUOUT_DETAIL_PURE cuout_u64 cuo_hash_of_chunk(cuout_u64 index, cuout_u64 low, cuout_u64 high)
{
    return cuo_scramble(cuo_scramble(low + (index + 1) * 0xd6e8feb86659fd93ull) + high);
}

#endif
