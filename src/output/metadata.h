/* Queues an output's start, losses, syncs and end. These do nothing if its encoding has no metadata. */
#ifndef CUO_OUTPUT_METADATA_H
#define CUO_OUTPUT_METADATA_H

#include "output/output.h"

/* An output that is `inherited` through a fork says nothing until the child has printed. */
void cuo_metadata_begin(struct output *out, bool inherited);

/* Queues whatever is new: losses at any time, the first end, and a sync or a later end after new messages. */
void cuo_metadata_add(struct output *out, enum flush_reason reason);

/* Returns true if the output is a capture file that has not ended. */
bool cuo_takes_timeline(const struct output *out);
/* Queues a BLOCK_TIMELINE with these fields, if the output takes one. */
void cuo_metadata_add_timeline(struct output *out, struct span fields);

#endif
