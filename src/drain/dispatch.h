/* Sends the frames that the drain has read to where they belong. */
#ifndef CUO_DRAIN_DISPATCH_H
#define CUO_DRAIN_DISPATCH_H

#include "drain/source.h"

/* Decodes and dispatches from 1 to CUO_FRAMES_AT_ONCE frames. Takes the lock. */
void cuo_dispatch(struct source *source, const struct frame *frames, size_t count, uint64_t now);

#endif
