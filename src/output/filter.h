/* Changes an output's filter on the host. attach/rules.h then copies it to the producers. */
#ifndef CUO_OUTPUT_FILTER_H
#define CUO_OUTPUT_FILTER_H

#include "output/output.h"

/* A new rate limit starts its counts afresh. */
void cuo_output_set_rule(struct output *out, cuout_rule rule);

/* Returns true if any output has ever had a rate limit. Needs no lock. */
bool cuo_has_rate_limits(void);

#endif
