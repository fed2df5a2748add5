/* Queues an output's start, losses, syncs, end and timeline, for an encoding that records them. */
#include "output/metadata.h"

#include "output/batches.h"
#include "output/diagnostics.h"
#include "output/table.h"
#include "output/totals.h"
#include "output/workers.h"

static struct loss_counts losses_of(const struct output *out)
{
    return (struct loss_counts){out->stats.dropped,       out->stats.refused,    out->stats.held_back,
                                cuo_totals()->unfinished, cuo_totals()->damaged, out->stats.newer};
}

/* Returns false if there is no memory. A later block makes up for any but the start and the end. */
static bool queue(struct output *out, enum metadata_kind kind, const struct loss_counts *losses)
{
    const struct style *style = &out->policy.style;
    struct batch *batch = cuo_batch_begin_append(out);
    bool added = batch && style->encoder->add_metadata(style, kind, losses, &batch->rendered);
    if (batch)
        cuo_batch_end_append(out, batch);
    if (!added && (kind == METADATA_START || kind == METADATA_END))
        cuo_notify(CUOUT_ERR_MEMORY,
                   "the system has no more memory to write the %s of %.700s, so a reader may find it incomplete",
                   kind == METADATA_START ? "start" : "end", out->sink->name);
    return added;
}

bool cuo_takes_timeline(const struct output *out)
{
    return out->policy.style.encoder->add_timeline && out->life.stage != OUTPUT_ENDED && !out->losses.failure.status;
}

void cuo_metadata_add_timeline(struct output *out, struct span fields)
{
    const struct style *style = &out->policy.style;
    if (!cuo_takes_timeline(out))
        return;
    struct batch *batch = cuo_batch_begin_append(out);
    bool added = batch && style->encoder->add_timeline(&batch->rendered.text, style->rank, fields);
    if (batch)
        cuo_batch_end_append(out, batch);
    if (!added && !out->metadata.has_lost_spans)
        cuo_notify(CUOUT_ERR_MEMORY, "the system has no more memory, so %.700s lacks some spans or notes",
                   out->sink->name);
    out->metadata.has_lost_spans |= !added;
    out->metadata.has_ended &= !added;
    cuo_workers_wake(cuo_now());
}

void cuo_metadata_begin(struct output *out, bool inherited)
{
    if (!out->policy.style.encoder->add_metadata)
        return;
    out->metadata = (struct metadata){.losses = losses_of(out), .has_ended = inherited};
    cuo_table_set_deferring(out, true);
    if (!inherited)
        queue(out, METADATA_START, &(struct loss_counts){0});
}

void cuo_metadata_add(struct output *out, enum flush_reason reason)
{
    if (!out->policy.style.encoder->add_metadata || out->losses.failure.status)
        return;
    struct metadata *written = &out->metadata;
    struct loss_counts now = losses_of(out), *told = &written->losses;
    bool has_losses = memcmp(&now, told, sizeof now) != 0, has_messages = out->stats.accepted != written->accepted;
    enum metadata_kind kind = reason == AT_END                    ? METADATA_END
                              : reason == AT_SYNC && has_messages ? METADATA_SYNC
                                                                  : METADATA_LOSSES;
    if (!has_losses && (kind == METADATA_LOSSES || (kind == METADATA_END && written->has_ended && !has_messages)))
        return;
    struct loss_counts added = {now.dropped - told->dropped,     now.refused - told->refused,
                                now.held_back - told->held_back, now.unfinished - told->unfinished,
                                now.damaged - told->damaged,     now.newer - told->newer};
    if (queue(out, kind, &added))
        *written = (struct metadata){now, kind == METADATA_LOSSES ? written->accepted : out->stats.accepted,
                                     kind == METADATA_END, written->has_lost_spans};
}
