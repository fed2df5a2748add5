/* Counts and reports calls that bring no message which an output can take. */
#include "drain/refusals.h"

#include "decode/row.h"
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

/* Reports a refusal, unless the output has had one with the same site and cause. */
static void report_once(struct output *out, const struct refusal *refusal)
{
    char why[CUO_REFUSAL_TEXT_BYTES], place[256] = "";
    const struct site *site = refusal->site;
    if (!cuo_note_refusal(out, refusal))
        return;
    if (site && *site->wire.file)
        snprintf(place, sizeof place, " at %.200s:%d", site->wire.file, site->wire.line);
    else if (site && *site->function)
        snprintf(place, sizeof place, " in %.200s", site->function);
    cuo_describe_refusal(refusal, why);
    cuo_notify(refusal->status, "a call for %.400s was refused%s: %s", out->sink->name, place, why);
}

static void count_refusal(const struct source *source, struct output *out, const struct decoded *decoded)
{
    struct refusal refusal = {decoded->refusal.site, decoded->refusal.status, CUOUT_CAUSE_UNKNOWN, 0,
                              source->holds.ring_bytes};
    struct row row = cuo_first_row(&decoded->group, 0);
    for (uint32_t i = 0; i < decoded->group.count; i++, cuo_next_row(&row)) {
        if (decoded->refusal.has_causes) {
            const cuout_chunk *words = cuo_value_in(&row, (struct column){0});
            refusal.cause = words->word[CUOUT_REFUSAL_CAUSE];
            refusal.value = words->word[CUOUT_REFUSAL_VALUE];
        }
        report_once(out, &refusal);
    }
    out->stats.refused += decoded->group.count;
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
        count_refusal(source, out, refusal);
}
