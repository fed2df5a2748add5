/* Reads the counters in which devices count the calls that rate limits have held back. */
#ifndef CUO_ATTACH_COUNTERS_H
#define CUO_ATTACH_COUNTERS_H

#include <stdint.h>

/*
 * Makes the counts of held-back calls exact, before summaries are written. Waits for a scan, as
 * cuo_drain_scan_until does, and for a copy. The copy can stall behind another thread's CUDA call that is waiting for a
 * kernel.
 */
void cuo_counters_read(uint64_t deadline);

#endif
