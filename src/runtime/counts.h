/* Learns how many calls the producers' limits have held back. */
#ifndef CUO_COUNTS_H
#define CUO_COUNTS_H

#include "runtime/state.h"

/* These two are under the lock. A count frame gives a lower bound, which survives a fault. */
void cuo_counts_hear(struct source *source, struct output *out, const struct message_group *group);
/* Makes a source's counts exact, and frees those of closed outputs, where its port is in host memory. */
void cuo_counts_read_here(struct source *source);

/* Without the lock. The same for every attached context, by a copy that waits for no kernel. */
void cuo_counts_read_devices(void);

#endif
