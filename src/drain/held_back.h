/*
 * Learns how many calls the producers' rate limits have held back. Each producer has a table of counters (cuout_count).
 * It sends a counter's value now and then, which is a lower bound that survives a fault. Reading the table is exact.
 */
#ifndef CUO_DRAIN_HELD_BACK_H
#define CUO_DRAIN_HELD_BACK_H

#include "drain/source.h"

/* Takes in a DECODED_HELD_BACK. `out` is NULL if its output is closed. */
void cuo_held_back_add(struct source *source, struct output *out, const struct decoded *decoded);

/* If the source's table is in host memory: makes its counts exact, and frees the counters of closed outputs. */
void cuo_held_back_read_host(struct source *source);

/* The steps by which attach/counters.c does that for a device. A NULL `source` has no counters. */
bool cuo_held_back_needs_reading(const struct source *source);
void cuo_held_back_update(struct source *source, const cuout_count *table);
/* Forgets one counter whose output is closed, and sets its index. Returns false if there is none. */
bool cuo_held_back_take_closed(struct source *source, uint32_t *index);

#endif
