/* Counts and reports what a ring brings from a later cuout. These are called under the lock. */
#ifndef CUO_NEWER_H
#define CUO_NEWER_H

#include "runtime/state.h"

/* Drops the calls of a frame that this library cannot read, so that the next flush or sync fails, and the close. */
void cuo_newer_skip(struct output *out, uint32_t calls);

/* Drops the calls of a refusal from code that needs a later wire. `release` is that code's CUOUT_DETAIL_RELEASE. */
void cuo_newer_refuse(struct source *source, struct output *out, uint32_t calls, uint32_t release);

#endif
