/* Counts a site's messages against a limit, and words what was held back. */
#include "render/tally.h"

#include <stddef.h>

#define SHAPE ((struct row_shape){sizeof(struct tally), sizeof(uintptr_t)})
_Static_assert(offsetof(struct tally, last.site) == 0, "a tally's key is its site");

struct tally *cuo_tally_at(const struct rows *tallies, size_t index)
{
    return cuo_row_at(tallies, SHAPE, index);
}

struct tally *cuo_tally_find(const struct rows *tallies, const struct site *site)
{
    return cuo_row_find(tallies, SHAPE, &site);
}

struct tally *cuo_tally_of(struct rows *tallies, const struct item *item)
{
    struct tally *tally = cuo_tally_find(tallies, item->site);
    tally = tally ? tally : cuo_row_add(tallies, SHAPE, &item->site);
    if (tally) {
        tally->last = cuo_origin_of(item);
        tally->last.header.lanes = 0x80000000u >> __builtin_clz(item->lanes & ~item->skipped);
        tally->last.own = true;
    }
    return tally;
}

uint32_t cuo_tally_admit(struct tally *tally, uint64_t limit, uint64_t second, struct item *item)
{
    if (limit >> 32 && item->time >= tally->shown_since + second) {
        tally->shown_since = item->time;
        tally->shown = 0;
    }
    uint64_t room = (uint32_t)limit - tally->shown;
    uint32_t held = item->count > room ? item->count - (uint32_t)room : 0;
    item->count -= held;
    tally->shown += item->count;
    tally->held += held;
    return held;
}

void cuo_tally_sum_up(struct tally *tally, char line[CUO_SUMMARY_BYTES])
{
    const struct site *site = tally->last.site;
    bool traps = site->wire.flags & CUOUT_DETAIL_SITE_ASSERT;
    const char *least = traps || tally->unsure ? "at least " : "", *plural = tally->held == 1 ? "" : "s";
    unsigned long long held = tally->held;
    int start =
        *site->wire.file ? snprintf(line, CUO_SUMMARY_BYTES, "%.400s:%d: ", site->wire.file, site->wire.line) : 0;
    start += snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%.100s%s", site->function,
                      *site->function ? ": " : "");
    if (site->wire.flags & CUOUT_DETAIL_SITE_FAILURE)
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%s `%.400s` failed %s%llu more time%s\n",
                 traps ? "assertion" : "check", site->wire.expression, least, held, plural);
    else
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "the limit held back %s%llu more message%s\n", least,
                 held, plural);
    tally->summed += held;
    tally->held = 0;
}
