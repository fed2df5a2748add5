/* The process's counts that belong to no open output. */
#include "output/totals.h"

static cuout_stats totals;

const cuout_stats *cuo_totals(void)
{
    return &totals;
}

void cuo_totals_reset(void)
{
    totals = (cuout_stats){0};
}

void cuo_count_stale(uint64_t messages)
{
    totals.accepted += messages;
    totals.dropped += messages;
    totals.stale += messages;
}

void cuo_count_damaged(uint64_t places)
{
    totals.damaged += places;
}

void cuo_count_unfinished(uint64_t frames)
{
    totals.unfinished += frames;
}

void cuo_count_unattached(uint64_t calls)
{
    totals.unattached += calls;
}

void cuo_count_closed_output(const cuout_stats *stats)
{
    cuo_add_stats(&totals, stats);
}

void cuo_add_stats(cuout_stats *sum, const cuout_stats *stats)
{
    sum->accepted += stats->accepted;
    sum->delivered += stats->delivered;
    sum->dropped += stats->dropped;
    sum->pending += stats->pending;
    sum->bytes += stats->bytes;
    sum->refused += stats->refused;
    sum->format_errors += stats->format_errors;
    sum->held_back += stats->held_back;
    sum->newer += stats->newer;
}
