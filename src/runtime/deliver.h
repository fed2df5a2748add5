/* Takes a rendered batch to its output's sink. Without the lock, and for the one worker that is writing. */
#ifndef CUO_DELIVER_H
#define CUO_DELIVER_H

#include "runtime/backlog.h"

/* A sink that has `failed` is given nothing more. */
void cuo_deliver(struct output *out, const struct batch *batch, bool failed, struct delivery *delivery);

#endif
