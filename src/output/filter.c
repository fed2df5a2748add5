/* Changes an output's filter, and numbers its versions. */
#include "output/filter.h"

static uint32_t versions;
static bool has_rate_limits; /* atomic */

void cuo_output_set_rule(struct output *out, cuout_rule rule)
{
    const cuout_rule *old = &out->policy.rule;
    bool passes_all = !(rule.threads | rule.near_blocks | rule.block_x | rule.block_yz | rule.limit);
    out->rule_version = passes_all ? 0 : ++versions;
    rule.owner = rule.limit == old->limit && old->owner ? old->owner : (uint64_t)out->rule_version << 32 | out->id;
    if (rule.limit != old->limit)
        cuo_limiters_restart(&out->limiters);
    if (rule.limit)
        cuo_store(&has_rate_limits, true);
    out->policy.rule = rule;
}

bool cuo_has_rate_limits(void)
{
    return cuo_load(&has_rate_limits);
}
