/* The threads that render batches and write pages. */
#ifndef CUO_WORKERS_H
#define CUO_WORKERS_H

#include "runtime/state.h"

/* Without the lock. The stop waits for workers that are in a sink. */
int cuo_workers_start(void);
void cuo_workers_stop(void);

/* The rest are under the lock. */

/* Gets a worker onto whatever there is to do. */
void cuo_workers_wake(uint64_t now);
/* Lets another worker stand in for each that is stuck in a sink. */
void cuo_workers_review(uint64_t now);
/* Gives spare pages back to the system. */
void cuo_workers_trim(void);

#endif
