/* Applies limits and the once form over all rings, and shows only the first few failures of an assert. */
#include "runtime/tally.h"

#include "runtime/backlog.h"

enum { FAILURES_SHOWN = 8, MOST_BUSY_SCANS = 20 /* an assert that never goes quiet is summed up each second */ };

/* So that a producer's own second is always over here too, whatever the error in mapping its clock. */
#define SHORT_SECOND (900 * CUO_MS)

static struct buffer spent; /* the once sites that have had their message */

static bool is_failure(const struct site *site)
{
    return site->wire.flags & CUOUT_DETAIL_SITE_FAILURE;
}

static bool spend(const struct site *site)
{
    const struct site *const *sites = (const void *)spent.bytes;
    for (size_t i = 0; i < spent.size / sizeof(void *); i++)
        if (sites[i] == site)
            return false;
    cuo_buffer_append(&spent, &site, sizeof(void *));
    return true;
}

void cuo_tallies_forget_once(void)
{
    cuo_buffer_free(&spent);
}

struct rate_limiter *cuo_tallies_open(struct output *out, const struct message_group *group)
{
    if (out->life == OUTPUT_ENDED)
        return NULL;
    if (!out->keeping.after)
        cuo_list_append(&cuo.keeping, &out->keeping);
    return cuo_limiter_of(&out->limiters, group);
}

void cuo_tallies_admit(struct output *out, struct message_group *group)
{
    uint64_t limit = is_failure(group->site) ? FAILURES_SHOWN : out->policy.rule.limit;
    struct rate_limiter *limiter;
    if (group->site->wire.flags & CUOUT_DETAIL_SITE_ONCE)
        group->count = spend(group->site);
    else if (limit && (limiter = cuo_tallies_open(out, group)))
        out->stats.held_back += cuo_limiter_admit(limiter, limit, SHORT_SECOND, group);
}

/* A loop that syncs after each launch must not get a line from each: hence the doubling. */
static bool is_due(struct rate_limiter *limiter, enum occasion occasion)
{
    if (is_failure(limiter->last.site))
        return occasion >= AT_FLUSH || limiter->held == limiter->held_at_last_scan ||
               ++limiter->busy_scans == MOST_BUSY_SCANS;
    return occasion == AT_END ||
           (limiter->held >= limiter->summed && occasion >= (limiter->unsure ? AT_SYNC : AT_FLUSH));
}

void cuo_tallies_sum_up(struct output *out, enum occasion occasion)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(&out->limiters, i)); i++) {
        if (limiter->held && is_due(limiter, occasion)) {
            char line[CUO_SUMMARY_BYTES];
            cuo_limiter_summarise(limiter, line);
            cuo_backlog_add_line(out, line, &limiter->last);
            limiter->busy_scans = 0;
        }
        limiter->held_at_last_scan = limiter->held;
        if (occasion >= AT_FLUSH && is_failure(limiter->last.site))
            limiter->shown = 0;
    }
}

void cuo_tallies_restart(struct output *out)
{
    struct rate_limiter *limiter;
    for (size_t i = 0; (limiter = cuo_limiter_at(&out->limiters, i)); i++)
        limiter->shown = limiter->summed = 0;
}
