/*
 * The thread that reads every ring. It never calls CUDA or the program, and never writes to a sink, so a kernel can
 * always wait for it. A scan is a pass that also looks behind unfinished frames, and so finds every published one.
 * "The lock" is the one in output/lock.h.
 */
#ifndef CUO_DRAIN_DRAIN_H
#define CUO_DRAIN_DRAIN_H

#include "drain/source.h"

/* Starts the thread. Needs no lock. Returns 0 or an error. */
int cuo_drain_start(void);
/* Waits for the thread to end, and frees the sources that are left. Takes the lock. */
void cuo_drain_stop(void);

/* Waits, with the lock let go, until every frame that was published before the call has been dispatched. */
void cuo_drain_scan(void);
/*
 * The same, but past the deadline it gives up if an unfinished frame holds the scan up. It never gives up on a scan
 * that is only busy. Returns 0 or CUOUT_ERR_TIMEOUT.
 */
int cuo_drain_scan_until(uint64_t deadline);
/*
 * For a ring that nothing will write to again: waits for a scan, which reports its unfinished frames. The drain frees
 * the ring once no batch holds it.
 */
void cuo_drain_retire(struct source *source);
/* As the process ends: waits for a scan, and reports the unfinished frames of every ring. */
void cuo_drain_sweep(void);

#endif
