/* The blocks of a capture file that hold no messages. These are under the lock, and do nothing for other outputs. */
#ifndef CUO_NOTES_H
#define CUO_NOTES_H

#include "runtime/tally.h"

/* A forked child says nothing until it has printed. */
void cuo_notes_begin(struct output *out, bool inherited);
/* Queues whatever is new: losses at any time, and a sync or the end where there have been messages since the last. */
void cuo_notes_add(struct output *out, enum occasion occasion);

#endif
