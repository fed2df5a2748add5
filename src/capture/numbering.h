/* Finishes a capture file's blocks in two steps: checksums in parallel, and then numbers in the order of writing. */
#ifndef CUO_CAPTURE_NUMBERING_H
#define CUO_CAPTURE_NUMBERING_H

#include "capture/layout.h"
#include "encode/encoder.h"

/*
 * Adds a trailer to the block that runs from `start` to the end of `text`, and fills in its header. `text` must have
 * room for the trailer. The block is not valid until it has been through cuo_number_blocks.
 */
void cuo_block_end(struct buffer *text, size_t start, enum block_kind kind, int rank, uint64_t messages);

/* Gives each block in `text` the writer's identity and next number. Reads only the blocks' headers and trailers. */
void cuo_number_blocks(struct numbering *numbering, const struct buffer *text);

#endif
