/* Counts and reports the messages that an output loses, and the failure of its sink. */
#include "output/losses.h"

#include "output/diagnostics.h"
#include "output/status.h"
#include "output/table.h"
#include "output/totals.h"
#include "ring/version.h"

static unsigned failed_outputs; /* that are open; it saves each flush a walk through the table */

static void drop(struct output *out, uint64_t messages, const char *why)
{
    out->stats.dropped += messages;
    if (!messages || out->losses.has_dropped || cuo_is_diagnostics(out))
        return;
    out->losses.has_dropped = true;
    cuo_publish_output_status(out);
    if (why && !out->losses.failure.status)
        cuo_notify(CUOUT_ERR_LOST, "dropping messages for %.700s: %s", out->sink->name, why);
}

void cuo_drop_incoming(struct output *out, uint64_t messages, const char *why)
{
    out->stats.accepted += messages;
    drop(out, messages, why);
}

void cuo_drop_pending(struct output *out, uint64_t messages, const char *why)
{
    out->stats.pending -= messages;
    drop(out, messages, why);
}

void cuo_sink_failed(struct output *out, int status)
{
    cuo_error_keep_first(&out->losses.failure, status);
    if (cuo_is_diagnostics(out))
        return;
    failed_outputs++;
    cuo_notify(status, "%s", cuo_error_text());
}

int cuo_output_outcome(const struct output *out)
{
    const cuout_stats *stats = &out->stats;
    if (out->losses.failure.status)
        return cuo_fail(out->losses.failure.status, "%.900s; %llu of %llu messages were lost", out->losses.failure.text,
                        stats->dropped, stats->accepted);
    if (cuo_totals()->damaged > out->losses.damage_before)
        return cuo_fail(CUOUT_ERR_DAMAGED,
                        "a ring was overwritten while %.700s was open, so messages may be missing or wrong",
                        out->sink->name);
    if (stats->newer)
        return cuo_fail(CUOUT_ERR_LOST,
                        "%llu of %llu messages for %.700s were dropped, and %llu of those need a newer cuout than this "
                        "library, which is " CUO_RELEASE_TEXT,
                        stats->dropped, stats->accepted, out->sink->name, stats->newer);
    if (stats->dropped)
        return cuo_fail(CUOUT_ERR_LOST, "%llu of %llu messages for %.700s were dropped", stats->dropped,
                        stats->accepted, out->sink->name);
    if (stats->refused)
        return cuo_fail(CUOUT_ERR_LOST,
                        "%llu calls for %.700s were refused, being past a limit or having no format or record",
                        stats->refused, out->sink->name);
    return cuo_queue_check_unread(out->sink);
}

int cuo_take_flush_error(void)
{
    int status = cuo_take_deferred_error();
    for (struct output *out = NULL; !status && failed_outputs && (out = cuo_next_output(out));)
        status = cuo_error_restore(&out->losses.failure);
    return status;
}

void cuo_losses_begin(struct output *out)
{
    out->losses.damage_before = cuo_totals()->damaged;
    failed_outputs += out->losses.failure.status != CUOUT_OK; /* it can be inherited through a fork */
}

void cuo_losses_end(const struct output *out)
{
    failed_outputs -= out->losses.failure.status != CUOUT_OK;
}

void cuo_losses_reset(void)
{
    failed_outputs = 0;
}
