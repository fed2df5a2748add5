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

#define REFUSALS ((struct hash_shape){sizeof(struct refusal), offsetof(struct refusal, value)})

bool cuo_note_refusal(struct output *out, const struct refusal *refusal)
{
    if (cuo_hash_find(&out->losses.refusals, REFUSALS, refusal))
        return false;
    struct refusal *kept = cuo_hash_add(&out->losses.refusals, REFUSALS, refusal);
    if (kept)
        *kept = *refusal;
    return kept || !out->stats.refused;
}

static int fail_for_refusals(const struct output *out)
{
    char why[CUO_REFUSAL_TEXT_BYTES] = "there was no memory to note why";
    const struct refusal *first = cuo_hash_at(&out->losses.refusals, REFUSALS, 0);
    if (first)
        cuo_describe_refusal(first, why);
    bool is_one = out->stats.refused == 1;
    return cuo_fail(CUOUT_ERR_LOST, "%llu call%s for %.400s %s %s", out->stats.refused, is_one ? "" : "s",
                    out->sink->name, is_one ? "was refused, because" : "were refused, the first because", why);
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
        return fail_for_refusals(out);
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

void cuo_losses_end(struct output *out)
{
    cuo_hash_free(&out->losses.refusals);
    failed_outputs -= out->losses.failure.status != CUOUT_OK;
}

void cuo_losses_reset(void)
{
    failed_outputs = 0;
}
