/*
 * The blocks in which a writer describes itself. Each function appends to a buffer, for cuo_number_blocks to finish. It
 * returns false, with nothing added, if there is no memory.
 */
#ifndef CUO_CAPTURE_METADATA_H
#define CUO_CAPTURE_METADATA_H

#include "encode/encoder.h"

/* The add_metadata of struct encoder. */
bool cuo_capture_add_metadata(const struct style *style, enum metadata_kind kind, const struct loss_counts *losses,
                              struct rendered_buffer *rendered);

/* A BLOCK_TIMELINE whose body is `fields`. */
bool cuo_capture_add_timeline(struct buffer *text, int rank, struct span fields);

/* The mark of a `cuout run` of `program`: a Run and its End. */
bool cuo_capture_add_run(struct buffer *text, const char *program);

#endif
