/* Measures how fast multiprocessors' cycle counters run, against the device's clock. */
#ifndef CUO_TIMELINE_RATES_H
#define CUO_TIMELINE_RATES_H

#include "timeline/timeline.h"

/* Learns from a visit's start and end. Returns as the functions of tables.h do. */
int cuo_rates_add(struct timeline *timeline, const struct warp_place *place, const struct stored_visit *stored);

/* Returns the most that a reading of a context's device clock can be early by. */
uint64_t cuo_clock_step(const struct timeline_context *context);

/* Returns the nanoseconds in a cycle of a visit. Sets `*is_nominal` if nothing has measured them. */
double cuo_cycle_ns(const struct timeline *timeline, const struct visit *visit, bool *is_nominal);

#endif
