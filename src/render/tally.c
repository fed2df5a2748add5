/* Counts a site's messages against a limit, and words what was held back. */
#include "render/tally.h"

#include "os/os.h"

/* Short of a second, so that a device's own second is always over here too, whatever the error in mapping its clock. */
#define SECOND (900 * CUO_MS)

struct tally *cuo_tally_at(const struct buffer *tallies, size_t index)
{
    return index < tallies->size / sizeof(struct tally) ? (struct tally *)(void *)tallies->bytes + index : NULL;
}

struct tally *cuo_tally_find(const struct buffer *tallies, const struct site *site)
{
    struct tally *tally;
    for (size_t i = 0; (tally = cuo_tally_at(tallies, i)) && tally->last.site != site; i++)
        continue;
    return tally;
}

struct tally *cuo_tally_of(struct buffer *tallies, const struct item *item)
{
    if (!cuo_tally_find(tallies, item->site))
        cuo_buffer_append(tallies, &(struct tally){.last.site = item->site}, sizeof(struct tally));
    struct tally *tally = cuo_tally_find(tallies, item->site);
    if (tally) {
        tally->last = cuo_origin_of(item);
        tally->last.header.lanes = 0x80000000u >> __builtin_clz(item->lanes);
        tally->last.own = true;
    }
    return tally;
}

uint32_t cuo_tally_admit(struct tally *tally, uint64_t limit, struct item *item)
{
    if (limit >> 32 && item->time >= tally->shown_since + SECOND) {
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
    bool traps = site->wire.flags & CUOUT_SITE_ASSERT;
    const char *least = traps || tally->unsure ? "at least " : "", *plural = tally->held == 1 ? "" : "s";
    unsigned long long held = tally->held;
    int start =
        snprintf(line, CUO_SUMMARY_BYTES, "%.400s:%d: %.100s: ", site->wire.file, site->wire.line, site->function);
    if (site->wire.flags & CUOUT_SITE_FAILURE)
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "%s `%.400s` failed %s%llu more time%s\n",
                 traps ? "assertion" : "check", site->wire.expression, least, held, plural);
    else
        snprintf(line + start, CUO_SUMMARY_BYTES - (size_t)start, "the limit held back %s%llu more message%s\n", least,
                 held, plural);
    tally->summed += held;
    tally->held = 0;
}
