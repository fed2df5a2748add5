/* Failed asserts: shows the first few of each site, counts the rest, and keeps the first of all. Under the lock. */
#ifndef CUO_FAILURE_H
#define CUO_FAILURE_H

#include "runtime/state.h"

/* Lowers item->count to the number of its failures that are to be shown. */
void cuo_failures_admit(struct output *out, struct item *item);

/* Sums up what was held back: at a flush, which also starts the counts afresh; else where a site has gone quiet. */
void cuo_failures_sum_up(bool flushing);

const cuout_message *cuo_failures_first(void);
void cuo_failures_forget(void);

#endif
