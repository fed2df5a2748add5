/* The threads that render batches and write them. */
#ifndef CUO_OUTPUT_WORKERS_H
#define CUO_OUTPUT_WORKERS_H

#include "output/output.h"

/* Starts the pool, in which up to `max_working` threads work at once. Takes the lock. Returns 0 or an error. */
int cuo_workers_start(int max_working);
/* Waits for every worker to end, even one that is in a sink. Takes the lock. */
void cuo_workers_stop(void);

/* Wakes or starts a worker, if there is work for one. */
void cuo_workers_wake(uint64_t now);
/*
 * Asks up to half of the workers to run `task`, counting those that still run it. Does not wait for them, and none
 * may come. The task must end soon by itself. Takes the lock.
 */
void cuo_workers_lend(void (*task)(void));
/* Lets another worker stand in for each that is stuck in a sink. */
void cuo_workers_review(uint64_t now);
/* Returns true if batches are piling up unrendered. */
bool cuo_workers_are_behind(void);
/* Frees the spare buffers. */
void cuo_workers_trim(void);

#endif
