/* Gets each output's rule to the producers. These take the lock themselves, and may call CUDA. */
#ifndef CUO_FILTERS_H
#define CUO_FILTERS_H

#include "runtime/state.h"

/* Each returns when the next launch in every attached context will see the rule. Slot 0 is the default output's. */
void cuo_filters_post(uint32_t slot);
void cuo_filters_post_all(void);

/* These two are under the lock. The first does not post the rule. A new limit starts its counts afresh. */
void cuo_filters_set(struct output *out, cuout_rule rule);
void cuo_filters_fill(struct source *source); /* for a new port in host memory */

void cuo_filters_after_fork(void);

#endif
