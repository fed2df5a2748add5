/* Applies rate limits and the once form over all rings, and shows only the first few failures of an assert. */
#include "output/summaries.h"

#include "output/backlog.h"
#include "output/table.h"

enum { FAILURES_SHOWN = 8, MAX_BUSY_SCANS = 20 /* an assert that never goes quiet gets a summary each second */ };

/* The host's second is short, so that it is over whenever a producer's is, whatever the error in mapping its clock. */
#define SHORT_SECOND (900 * CUO_MS)

static struct buffer printed_once; /* the once sites that have had their message */

/* Returns true the first time that it is called for a site. */
static bool is_first_call(const struct site *site)
{
    const struct site *const *sites = (const void *)printed_once.bytes;
    for (size_t i = 0; i < printed_once.size / sizeof(void *); i++)
        if (sites[i] == site)
            return false;
    cuo_buffer_append(&printed_once, &site, sizeof(void *));
    return true;
}

void cuo_summaries_reset(void)
{
    cuo_buffer_free(&printed_once);
}

struct rate_limiter *cuo_summaries_limiter(struct output *out, const struct message_group *group)
{
    if (out->life.stage == OUTPUT_ENDED)
        return NULL;
    cuo_table_set_deferring(out, true);
    return cuo_limiter_of(&out->limiters, group);
}

void cuo_summaries_admit(struct output *out, struct message_group *group)
{
    uint64_t limit = cuo_is_failure(group->site) ? FAILURES_SHOWN : out->policy.rule.limit;
    struct rate_limiter *limiter;
    if (group->site->wire.flags & CUOUT_DETAIL_SITE_ONCE)
        group->count = is_first_call(group->site);
    else if (limit && (limiter = cuo_summaries_limiter(out, group)))
        out->stats.held_back += cuo_limiter_admit(limiter, limit, SHORT_SECOND, group);
}

/* A loop that syncs after each launch must not get a summary from each, so the count must double first. */
static bool is_due(struct rate_limiter *limiter, enum flush_reason reason)
{
    if (cuo_is_failure(limiter->last.site))
        return reason >= AT_FLUSH || limiter->held == limiter->held_at_last_scan ||
               ++limiter->busy_scans == MAX_BUSY_SCANS;
    return reason == AT_END ||
           (limiter->held >= limiter->summarised && reason >= (limiter->inexact ? AT_SYNC : AT_FLUSH));
}

void cuo_summaries_add(struct output *out, enum flush_reason reason)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(&out->limiters, i)); i++) {
        if (limiter->held && is_due(limiter, reason)) {
            char line[CUO_SUMMARY_BYTES];
            cuo_limiter_summarise(limiter, line);
            cuo_backlog_add_summary(out, line, &limiter->last);
            limiter->busy_scans = 0;
        }
        limiter->held_at_last_scan = limiter->held;
        if (reason >= AT_FLUSH && cuo_is_failure(limiter->last.site))
            limiter->shown = 0;
    }
}

void cuo_summaries_restart(struct output *out)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(&out->limiters, i)); i++)
        limiter->shown = limiter->summarised = 0;
}
