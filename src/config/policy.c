/* Checks an output's options, and fills their gaps with the defaults. */
#include "config/policy.h"

#include "config/encodings.h"
#include "config/rule.h"
#include "config/struct_size.h"

#define MIB ((size_t)1 << 20)
#define GIB (MIB << 10)

enum { CALLBACK_TIMEOUT_MS = 10000 };

static int read_style(struct policy *policy, const cuout_options *own, const char *path)
{
    const struct encoder *encoder;
    int status = cuo_choose_encoder(own->format, path, &encoder);
    if (status)
        return status;
    if (own->color < CUOUT_COLOR_AUTO || own->color > CUOUT_COLOR_ALWAYS)
        return cuo_fail(CUOUT_ERR_INVALID, "color is %d; it takes CUOUT_COLOR_AUTO, _NEVER or _ALWAYS", own->color);
    if (own->sort_bytes > CUO_MAX_SORT_BYTES)
        return cuo_fail(CUOUT_ERR_INVALID, "sort_bytes is %zu; it takes up to 512 GiB", own->sort_bytes);
    policy->color = own->color;
    policy->style = (struct style){.encoder = encoder,
                                   .joins = own->whole_lines,
                                   .sorts = own->sorted,
                                   .budget = own->sort_bytes ? own->sort_bytes : GIB};

    if (own->record_bytes && !encoder->takes_raw_records)
        return cuo_fail(CUOUT_ERR_INVALID, "record_bytes is for raw records, and this output is %s", encoder->name);
    return own->prefix
               ? cuo_prefix_parse(&policy->style.prefix, (struct span){own->prefix, strlen(own->prefix)}, "the prefix")
               : CUOUT_OK;
}

int cuo_policy_read(struct policy *policy, const cuout_options *options, bool program_can_block, const char *path)
{
    cuout_options own;
    int status = cuo_copy_sized(&own, sizeof own, options, CUO_SIZE_THROUGH(cuout_options, sort_bytes), "cuout_options",
                                "CUOUT_OPTIONS_INIT");
    if (status)
        return status;
    if (own.overflow != CUOUT_WAIT && own.overflow != CUOUT_DROP)
        return cuo_fail(CUOUT_ERR_INVALID, "overflow is %d; it takes CUOUT_WAIT or CUOUT_DROP", own.overflow);
    if (own.timeout_ms < CUOUT_FOREVER)
        return cuo_fail(CUOUT_ERR_INVALID, "timeout_ms is %d; it takes milliseconds or CUOUT_FOREVER", own.timeout_ms);
    *policy = (struct policy){.drops = own.overflow == CUOUT_DROP,
                              .appends = own.append,
                              .timeout =
                                  cuo_duration(own.timeout_ms, program_can_block ? CALLBACK_TIMEOUT_MS : CUOUT_FOREVER),
                              .has_default_timeout = !own.timeout_ms,
                              .backlog_bytes = own.backlog_bytes ? own.backlog_bytes : 32 * MIB,
                              .memory_bytes = own.memory_bytes ? own.memory_bytes : GIB,
                              .record_bytes = own.record_bytes};
    status = cuo_rule_make(&policy->rule, &own);
    if (!status && !(status = read_style(policy, &own, path)) &&
        policy->style.encoder->is_binary) /* whoever reads the file chooses how to show it */
        policy->style = (struct style){.encoder = policy->style.encoder};
    return status;
}
