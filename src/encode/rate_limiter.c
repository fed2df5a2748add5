/* Counts a site's messages against a limit, and writes the summary of what was held back. */
#include "encode/rate_limiter.h"

#include <stddef.h>

#define SHAPE ((struct hash_shape){sizeof(struct rate_limiter), sizeof(uintptr_t)})
_Static_assert(offsetof(struct rate_limiter, last.site) == 0, "a limiter's key is its site");

struct rate_limiter *cuo_limiter_at(const struct hash_table *limiters, size_t index)
{
    return cuo_hash_at(limiters, SHAPE, index);
}

struct rate_limiter *cuo_limiter_find(const struct hash_table *limiters, const struct site *site)
{
    return cuo_hash_find(limiters, SHAPE, &site);
}

struct rate_limiter *cuo_limiter_of(struct hash_table *limiters, const struct message_group *group)
{
    struct rate_limiter *limiter = cuo_limiter_find(limiters, group->site);
    limiter = limiter ? limiter : cuo_hash_add(limiters, SHAPE, &group->site);
    if (limiter) {
        limiter->last = cuo_origin_of(group);
        limiter->last.lanes = 0x80000000u >> __builtin_clz(group->lanes & ~group->skipped);
        limiter->last.is_summary = true;
    }
    return limiter;
}

uint32_t cuo_limiter_admit(struct rate_limiter *limiter, uint64_t limit, uint64_t second, struct message_group *group)
{
    if (limit >> 32 && group->time >= limiter->shown_since + second) {
        limiter->shown_since = group->time;
        limiter->shown = 0;
    }
    uint64_t room = (uint32_t)limit - limiter->shown;
    uint32_t held = group->count > room ? group->count - (uint32_t)room : 0;
    group->count -= held;
    limiter->shown += group->count;
    limiter->held += held;
    return held;
}

void cuo_limiter_summarise(struct rate_limiter *limiter, char line[CUO_SUMMARY_BYTES])
{
    const struct site *site = limiter->last.site;
    bool traps = site->wire.flags & CUOUT_DETAIL_SITE_ASSERT;
    const char *least = traps || limiter->inexact ? "at least " : "", *plural = limiter->held == 1 ? "" : "s";
    unsigned long long held = limiter->held;
    int start =
        *site->wire.file ? snprintf(line, CUO_SUMMARY_BYTES, "%.400s:%d: ", site->wire.file, site->wire.line) : 0;
    start += snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%.100s%s", site->function,
                      *site->function ? ": " : "");
    if (cuo_is_failure(site))
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%s `%.400s` failed %s%llu more time%s\n",
                 traps ? "assertion" : "check", site->wire.expression, least, held, plural);
    else
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "the limit held back %s%llu more message%s\n", least,
                 held, plural);
    limiter->summarised += held;
    limiter->held = 0;
}
