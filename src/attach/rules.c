/* Keeps the rules in each device control block the same as their outputs'. An output that filters nothing costs no
 * copy. */
#include "attach/rules.h"

#include "cuda/context.h"
#include "output/table.h"

/* Held across a copy, so that an older rule never lands after a newer one. */
static cuo_mutex copying = CUO_MUTEX_INIT(LOCK_RULE_COPIES);

void cuo_rules_after_fork(void)
{
    copying = (cuo_mutex)CUO_MUTEX_INIT(LOCK_RULE_COPIES);
}

/* Returns the rule for `slot` if the source has another, and else NULL. The caller must then copy it. */
static const cuout_rule *take_change(struct source *source, uint32_t slot)
{
    const struct output *out = cuo_output_in_slot(slot);
    if (!source || !out || source->rule_versions[slot] == out->rule_version)
        return NULL;
    source->rule_versions[slot] = out->rule_version;
    return &out->policy.rule;
}

static void copy_in_host_memory(struct source *source, uint32_t slot)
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

void cuo_rules_fill(struct source *source)
{
    for (uint32_t slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        copy_in_host_memory(source, slot);
}

/* Needs `copying` and the outputs' lock, and lets go of the outputs' lock during the copy. */
static void copy_to_device(struct context *context, uint32_t slot)
{
    const cuout_rule *change = take_change(cuo_load(&context->source), slot);
    if (!change)
        return;
    cuout_rule rule = *change;
    cuo_unlock_outputs();
    if (cuo_context_exists(context)) {
        struct context_scope scope = cuo_context_enter(context->handle);
        cuo_context_write(context, context->control + offsetof(cuout_device_control, rules) + slot * sizeof rule, &rule,
                          sizeof rule);
        cuo_context_leave(scope);
    }
    cuo_lock_outputs();
}

static void copy(uint32_t first, uint32_t end)
{
    cuo_lock(&copying);
    cuo_lock_outputs();
    for (uint32_t slot = first; slot < end; slot++) {
        for (struct source *source = cuo_sources(); source; source = source->next)
            copy_in_host_memory(source, slot);
        for (struct context *context = cuo_contexts(); context; context = context->next)
            copy_to_device(context, slot);
    }
    cuo_unlock_outputs();
    cuo_unlock(&copying);
}

void cuo_rules_copy(uint32_t slot)
{
    copy(slot, slot + 1);
}

void cuo_rules_copy_all(void)
{
    copy(0, CUOUT_OUTPUT_SLOTS);
}

void cuo_rules_copy_default(void)
{
    cuo_rules_copy(0);
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        if (cuo_load(&context->source) && cuo_context_exists(context)) {
            struct context_scope scope = cuo_context_enter(context->handle);
            cuo_context_clear_cached_status(context, 0);
            cuo_context_leave(scope);
        }
    }
}
