/* Puts a capture file's blocks on a page. What is false has added nothing, for want of memory. */
#ifndef CUO_WRITER_H
#define CUO_WRITER_H

#include "capture/layout.h"
#include "render/render.h"

/* A block of messages that is being filled. It defines its own sites, so it needs no other block. */
struct block {
    struct rendered_buffer *rendered;
    size_t start, messages;
    uint32_t definitions;
    const struct site *sites[CUO_BLOCK_SITES];
};

void cuo_block_begin(struct block *block, struct rendered_buffer *rendered);
bool cuo_block_add_group(struct block *block, const struct message_group *group);
bool cuo_block_add_summary(struct block *block, const char *line, const struct origin *origin);
void cuo_block_end(struct block *block, int rank);

/* A block of any other kind. BLOCK_START takes no counts. */
bool cuo_capture_add_note(struct rendered_buffer *rendered, enum block_kind kind, const struct capture_counts *counts,
                          int rank);

#endif
