/* Says what a timeline lacks, and what to do about it. */
#include "timeline/timeline.h"

#include <stdio.h>

/* The link fills at about twice this many events a second, and an average hides its bursts. */
#define BUSY_LINK 400e6

void cuo_timeline_report(const struct timeline *timeline, void (*say)(void *user, int status, const char *line),
                         void *user)
{
    const struct timeline_losses *losses = &timeline->losses;
    char line[512];
#define SAY(status, ...) (snprintf(line, sizeof line, __VA_ARGS__), say(user, status, line))
    if (losses->events)
        SAY(CUOUT_ERR_LOST,
            "%llu of the timeline's events were overwritten before cuout could copy them; use fewer spans, or for "
            "kernels raise CUOUT_TIMELINE_SIZE, or record fewer blocks with CUOUT_BLOCK",
            (unsigned long long)losses->events);
    if (losses->visits)
        SAY(CUOUT_ERR_LOST,
            "%llu of the job's cuout_timelines were overwritten before cuout could copy them; record fewer blocks with "
            "CUOUT_BLOCK, or in host code keep one cuout_timeline for longer",
            (unsigned long long)losses->visits);
    if (losses->spans)
        SAY(CUOUT_ERR_LOST, "the timeline leaves out %llu span%s whose begin or end was lost",
            (unsigned long long)losses->spans, losses->spans == 1 ? "" : "s");
    if (losses->trackless)
        SAY(CUOUT_ERR_LOST,
            "%llu of the job's cuout_timelines found no free track, and recorded nothing; make only one in each "
            "thread, or record fewer blocks with CUOUT_BLOCK",
            (unsigned long long)losses->trackless);
    if (losses->beyond)
        SAY(CUOUT_ERR_LOST,
            "the timeline's later part is left out, since cuout reads at most %d spans, %d warps, %d notes, %d sites "
            "and %d contexts; choose fewer with the command's --launch or --block, or record fewer with CUOUT_BLOCK",
            CUO_MAX_SPANS, CUO_MAX_VISITS, CUO_MAX_TIMELINE_NOTES, CUO_MAX_TIMELINE_LABELS, CUO_MAX_TIMELINE_CONTEXTS);
    if (losses->unnamed)
        SAY(CUOUT_ERR_LOST,
            "a context passed its limit of %d sites of spans, so \"(other spans)\" names %llu span%s; use fewer sites",
            CUOUT_SPAN_SITES, (unsigned long long)losses->unnamed, losses->unnamed == 1 ? "" : "s");
    if (losses->stray_ends)
        SAY(CUOUT_OK, "%llu call%s of cuout_span_end matched no open span; end each token once, on its own timeline",
            (unsigned long long)losses->stray_ends, losses->stray_ends == 1 ? "" : "s");
    if (timeline->nominal_count)
        SAY(CUOUT_OK,
            "no warp that ended could measure the clock's rate, so the spans of %zu warp%s are timed at the nominal "
            "rate, which can be 30%% off; their cycles are exact",
            timeline->nominal_count, timeline->nominal_count == 1 ? "" : "s");
    if (timeline->busiest.events_per_second > BUSY_LINK)
        SAY(CUOUT_OK,
            "launch %d on device %d wrote %.0f million events a second to host memory, so the link may have slowed the "
            "kernel; set CUOUT_TIMELINE=device, or record fewer blocks with CUOUT_BLOCK",
            timeline->busiest.place.launch, cuo_context_at(timeline, timeline->busiest.place.context)->key.device,
            timeline->busiest.events_per_second / 1e6);
#undef SAY
}
