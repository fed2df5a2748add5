/* Counts and reports calls that bring no message which an output can take. */
#include "drain/refusals.h"

#include "output/diagnostics.h"
#include "output/losses.h"
#include "output/totals.h"
#include "ring/version.h"

void cuo_report_stale(uint32_t calls)
{
    if (!cuo_totals()->stale)
        cuo_notify(CUOUT_ERR_HANDLE,
                   "dropping messages for a handle whose output is closed, or that was made for another context; "
                   "get a handle with cuout_get_handle in each context, and close its output after its kernels");
    cuo_count_stale(calls);
}

static void count_refusal(const struct source *source, struct output *out, int status, uint32_t calls)
{
    if (!out->stats.refused && status == CUOUT_ERR_LIMIT)
        cuo_notify(status,
                   "a call for %.700s was refused: it had more than 64 arguments, a width or precision over 4096, or "
                   "more than "
                   "%zu KiB of strings or record (a quarter of the ring)",
                   out->sink->name, source->holds.ring_bytes / 4 >> 10);
    else if (!out->stats.refused)
        cuo_notify(CUOUT_ERR_INVALID,
                   "a call for %.700s was refused: its format or record was NULL, its record was empty, or an argument "
                   "had a type that C11 does not",
                   out->sink->name);
    out->stats.refused += calls;
}

/* Defers the last error. If `is_first`, also queues it as a diagnostic. */
static void report(int status, bool is_first)
{
    if (is_first)
        cuo_notify_and_defer(status);
    else
        cuo_defer_error(status);
}

static void drop_newer(struct output *out, uint32_t calls)
{
    out->stats.newer += calls;
    cuo_drop_incoming(out, calls, NULL);
}

void cuo_report_newer(struct output *out, uint32_t calls)
{
    if (!out->stats.newer || !cuo_has_deferred_error())
        report(cuo_fail(CUOUT_ERR_LOST,
                        "skipping messages for %.700s that need a newer cuout than this library, which is %s; upgrade "
                        "libcuout",
                        out->sink->name, CUO_RELEASE_TEXT),
               !out->stats.newer);
    drop_newer(out, calls);
}

static void report_newer_code(struct source *source, struct output *out, uint32_t calls, uint32_t release)
{
    if (!source->has_reported_version || !cuo_has_deferred_error())
        report(cuo_refuse_newer_code("CUDA code that has printed", release), !source->has_reported_version);
    source->has_reported_version = true;
    drop_newer(out, calls);
}

void cuo_report_refusal(struct source *source, struct output *out, const struct decoded *refusal)
{
    int status = refusal->refusal.status;
    uint32_t calls = refusal->group.count;
    if (status == CUOUT_ERR_HANDLE)
        cuo_report_stale(calls);
    else if (status == CUOUT_ERR_VERSION)
        report_newer_code(source, out, calls, refusal->refusal.release);
    else
        count_refusal(source, out, status, calls);
}
