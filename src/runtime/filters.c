/* Keeps the rules in each ring's port the same as their outputs'. An output that filters nothing costs no copy. */
#include "runtime/filters.h"

#include "cuda/context.h"
#include "runtime/tally.h"

/* Held across a copy, so that an older rule never lands after a newer one. It comes before cuo.lock. */
static cuo_mutex posting = CUO_MUTEX_INIT(LOCK_RULE_COPIES);

void cuo_filters_after_fork(void)
{
    posting = (cuo_mutex)CUO_MUTEX_INIT(LOCK_RULE_COPIES);
}

void cuo_filters_set(struct output *out, cuout_rule rule)
{
    const cuout_rule *old = &out->policy.rule;
    bool passes_all = !(rule.threads | rule.near_blocks | rule.block_x | rule.block_yz | rule.limit);
    out->rule_version = passes_all ? 0 : ++cuo.rule_versions;
    rule.owner = rule.limit == old->limit && old->owner ? old->owner : (uint64_t)out->rule_version << 32 | out->id;
    if (rule.limit != old->limit)
        cuo_tallies_restart(out);
    if (rule.limit)
        cuo_store(&cuo.has_limits, true);
    out->policy.rule = rule;
}

/* The rule that the source's port should have in `slot`, where that is not the one it has. Takes it as posted. */
static const cuout_rule *take_change(struct source *source, uint32_t slot)
{
    const struct output *out = slot ? cuo.outputs[slot] : cuo.current;
    if (!source || !out || source->posted[slot] == out->rule_version)
        return NULL;
    source->posted[slot] = out->rule_version;
    return &out->policy.rule;
}

static void post_in_host_memory(struct source *source, uint32_t slot)
{
    const cuout_rule *rule = source->control ? take_change(source, slot) : NULL;
    if (!rule)
        return;
    cuout_rule *to = &source->control->rules[slot];
    cuo_store(&to->owner, rule->owner);
    cuo_store(&to->limit, rule->limit);
    cuo_store(&to->block_yz, rule->block_yz);
    cuo_store(&to->block_x, rule->block_x);
    cuo_store(&to->near_blocks, rule->near_blocks);
    cuo_store(&to->threads, rule->threads);
}

void cuo_filters_fill(struct source *source)
{
    for (uint32_t slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        post_in_host_memory(source, slot);
}

/* Under both locks, of which it lets go of the second for the copy. */
static void post_on_device(struct context *context, uint32_t slot)
{
    const cuout_rule *change = take_change(cuo_load(&context->source), slot);
    if (!change)
        return;
    cuout_rule rule = *change;
    cuo_unlock(&cuo.lock);
    if (cuo_context_exists(context)) {
        struct context_scope visit = cuo_context_enter(context->handle);
        cuo_context_write(context, context->control + offsetof(cuout_device_control, rules) + slot * sizeof rule, &rule,
                          sizeof rule);
        cuo_context_leave(visit);
    }
    cuo_lock(&cuo.lock);
}

static void post(uint32_t first, uint32_t end)
{
    cuo_lock(&posting);
    cuo_lock(&cuo.lock);
    for (uint32_t slot = first; slot < end; slot++) {
        for (struct source *source = cuo.sources; source; source = source->next)
            post_in_host_memory(source, slot);
        for (struct context *context = cuo_contexts(); context; context = context->next)
            post_on_device(context, slot);
    }
    cuo_unlock(&cuo.lock);
    cuo_unlock(&posting);
}

void cuo_filters_post(uint32_t slot)
{
    post(slot, slot + 1);
}

void cuo_filters_post_all(void)
{
    post(0, CUOUT_OUTPUT_SLOTS);
}
