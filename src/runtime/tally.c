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

struct tally *cuo_tallies_open(struct output *out, const struct item *item)
{
    if (out->life == OUTPUT_ENDED)
        return NULL;
    if (!out->keeping.after)
        cuo_list_append(&cuo.keeping, &out->keeping);
    return cuo_tally_of(&out->tallies, item);
}

void cuo_tallies_admit(struct output *out, struct item *item)
{
    uint64_t limit = is_failure(item->site) ? FAILURES_SHOWN : out->policy.rule.limit;
    struct tally *tally;
    if (item->site->wire.flags & CUOUT_DETAIL_SITE_ONCE)
        item->count = spend(item->site);
    else if (limit && (tally = cuo_tallies_open(out, item)))
        out->stats.held_back += cuo_tally_admit(tally, limit, SHORT_SECOND, item);
}

/* A loop that syncs after each launch must not get a line from each: hence the doubling. */
static bool is_due(struct tally *tally, enum occasion occasion)
{
    if (is_failure(tally->last.site))
        return occasion >= AT_FLUSH || tally->held == tally->held_at_last_scan ||
               ++tally->busy_scans == MOST_BUSY_SCANS;
    return occasion == AT_END || (tally->held >= tally->summed && occasion >= (tally->unsure ? AT_SYNC : AT_FLUSH));
}

void cuo_tallies_sum_up(struct output *out, enum occasion occasion)
{
    struct tally *tally;
    for (size_t i = 0; (tally = cuo_tally_at(&out->tallies, i)); i++) {
        if (tally->held && is_due(tally, occasion)) {
            char line[CUO_SUMMARY_BYTES];
            cuo_tally_sum_up(tally, line);
            cuo_backlog_add_line(out, line, &tally->last);
            tally->busy_scans = 0;
        }
        tally->held_at_last_scan = tally->held;
        if (occasion >= AT_FLUSH && is_failure(tally->last.site))
            tally->shown = 0;
    }
}

void cuo_tallies_restart(struct output *out)
{
    struct tally *tally;
    for (size_t i = 0; (tally = cuo_tally_at(&out->tallies, i)); i++)
        tally->shown = tally->summed = 0;
}
