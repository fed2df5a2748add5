/* Counts and reports calls that bring no message which an output can take. */
#ifndef CUO_DRAIN_REFUSALS_H
#define CUO_DRAIN_REFUSALS_H

#include "drain/source.h"

/* Counts calls to an output that is closed, or whose handle was made for another context. */
void cuo_report_stale(uint32_t calls);

/* Counts the calls of a DECODED_REFUSAL. */
void cuo_report_refusal(struct source *source, struct output *out, const struct decoded *refusal);

/* Drops calls that only a later cuout can read. The next flush or sync then fails, and so does the output's close. */
void cuo_report_newer(struct output *out, uint32_t calls);

#endif
