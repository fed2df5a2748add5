/*
 * The blocks in which a writer describes itself. Each function appends one, for cuo_number_blocks to finish. It returns
 * false, with nothing added, if there is no memory.
 */
#ifndef CUO_CAPTURE_METADATA_H
#define CUO_CAPTURE_METADATA_H

#include "encode/encoder.h"

/* The add_metadata of struct encoder. */
bool cuo_capture_add_metadata(const struct style *style, enum metadata_kind kind, const struct loss_counts *losses,
                              struct rendered_buffer *rendered);

/* The start of a `cuout run` of `program`. */
bool cuo_capture_add_run_start(struct buffer *text, const char *program);
/* The end of a `cuout run`. `killed_by` is the signal that killed its program, or zero. */
bool cuo_capture_add_run_end(struct buffer *text, int killed_by);

#endif
