/* The process's counts that belong to no open output: those of closed outputs, and losses that have no output. */
#ifndef CUO_OUTPUT_TOTALS_H
#define CUO_OUTPUT_TOTALS_H

#include <cuout.h>
#include <stdint.h>

const cuout_stats *cuo_totals(void);
void cuo_totals_reset(void);

/* Counts messages that were sent to a closed output. */
void cuo_count_stale(uint64_t messages);
void cuo_count_damaged(uint64_t places);
void cuo_count_unfinished(uint64_t frames);
void cuo_count_unattached(uint64_t calls);
void cuo_count_closed_output(const cuout_stats *stats);

/* Adds the counts that an output has to `sum`. */
void cuo_add_stats(cuout_stats *sum, const cuout_stats *stats);

#endif
