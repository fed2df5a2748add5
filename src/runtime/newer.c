/* Counts and reports what a ring brings from a later cuout. */
#include "runtime/newer.h"

#include "ring/version.h"
#include "runtime/backlog.h"

/* Keeps the last error for the next flush. If `is_first`, also says it as a notice. */
static void report(int status, bool is_first)
{
    if (is_first)
        cuo_report_incident(status);
    else
        cuo_error_keep_first(&cuo.incident, status);
}

static void count(struct output *out, uint32_t calls)
{
    out->stats.newer += calls;
    cuo_backlog_turn_away(out, calls, NULL);
}

void cuo_newer_skip(struct output *out, uint32_t calls)
{
    if (!out->stats.newer || !cuo.incident.status)
        report(cuo_fail(CUOUT_ERR_LOST,
                        "skipping messages for %.700s that need a newer cuout than this library, which is %s; upgrade "
                        "libcuout",
                        out->sink->name, CUO_RELEASE_TEXT),
               !out->stats.newer);
    count(out, calls);
}

void cuo_newer_refuse(struct source *source, struct output *out, uint32_t calls, uint32_t release)
{
    if (!source->told_version || !cuo.incident.status)
        report(cuo_refuse_newer_code("CUDA code that has printed", release), !source->told_version);
    source->told_version = true;
    count(out, calls);
}
