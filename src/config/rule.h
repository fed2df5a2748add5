/* Packs an output's filter into the rule that producers read. */
#ifndef CUO_CONFIG_RULE_H
#define CUO_CONFIG_RULE_H

#include <cuout.h>
#include <cuout/wire.h>

/* The largest index that CUDA allows in each dimension. */
extern const unsigned cuo_last_block[3], cuo_last_thread[3];

/* Makes a rule, with no owner yet, from the filter's fields of `options`. Returns 0 or CUOUT_ERR_INVALID. */
int cuo_rule_make(cuout_rule *rule, const cuout_options *options);
/* Changes only the level. Returns 0 or CUOUT_ERR_INVALID. */
int cuo_rule_set_level(cuout_rule *rule, int level);

#endif
