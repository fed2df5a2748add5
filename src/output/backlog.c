/* Takes messages into an output's batches, and through their rendering and writing. */
#include "output/backlog.h"

#include "encode/encode.h"
#include "output/diagnostics.h"
#include "output/losses.h"
#include "output/overflow.h"
#include "output/totals.h"

enum {
    FLOOD_BATCH_BYTES = 256 << 10,
    BULK_BATCH_BYTES = 512 << 10,
    LEAST_BATCHES_IN_BACKLOG = 32,
    LEAST_BATCHES_IN_RING = 16,
    MAX_PARALLEL_WRITERS = 16
};

/* A batch behind a busy one may grow for this long, so that a slow sink does not get a batch for each message. */
#define GROWING_TIME (10 * CUO_MS)

/*
 * The driver's text waits for a synchronisation, or else for 10 to 100 ms (measured). An output that stands in for it
 * lingers too, so that what the host prints just after a launch still comes first. A flood does not linger.
 */
#define LINGERING_TIME (50 * CUO_MS)
enum { LINGERING_BYTES = 1 << 20 };

/*
 * Returns how many bytes of frames a batch may take. Handing batches between threads limits a kernel's flood unless
 * they are large. A parallel callback was slower with the largest (both measured).
 */
static size_t size_for(const struct output *out, const struct batch *batch)
{
    if (batch->is_bulk)
        return out->sink->is_parallel ? FLOOD_BATCH_BYTES : BULK_BATCH_BYTES;
    bool is_large_backlog = out->policy.backlog_bytes / LEAST_BATCHES_IN_BACKLOG >= FLOOD_BATCH_BYTES;
    return batch->ring->is_device && is_large_backlog ? FLOOD_BATCH_BYTES : CUO_BATCH_BYTES;
}

/* Returns true if an unrendered batch should take no more groups. */
static bool is_full(const struct batch *batch)
{
    return batch->is_closed || batch->frame_bytes >= batch->max_frame_bytes ||
           batch->frame_bytes * LEAST_BATCHES_IN_RING >= batch->ring->ring_bytes;
}

/* Renders a group on the drain, for the callbacks' ring, whose cells must never wait for a worker. */
static bool render_now(struct output *out, const struct message_group *group)
{
    struct batch *batch = cuo_batch_begin_append(out);
    if (!batch)
        return false;
    struct renderer renderer = {0};
    bool added = cuo_encode_group(&out->policy.style, &renderer, group, &batch->rendered);
    cuo_renderer_free(&renderer);
    cuo_batch_end_append(out, batch);
    return added;
}

static bool queue(struct output *out, struct ring_holds *ring, const struct message_group *group, uint64_t position,
                  uint64_t now)
{
    struct batch *batch = out->backlog.last;
    /* A frame that fills a hole can lie before the batch, which does not hold the ring that far back. */
    bool joins = batch && batch->stage == BATCH_QUEUED && batch->ring == ring && !is_full(batch) &&
                 position >= batch->position && cuo_buffer_append(&batch->groups, group, sizeof *group);
    if (!joins) {
        if (!(batch = cuo_batch_queue(out, NULL, ring, position, group, 1)))
            return false;
        batch->made_at = now;
        batch->is_bulk = out->policy.style.encoder->is_binary || group->record_bytes;
        batch->max_frame_bytes = size_for(out, batch);
        if (out->sink->replaces_driver && ring->is_device && batch == out->backlog.first)
            out->backlog.lingers_until = now + LINGERING_TIME;
    }
    uint64_t messages = cuo_messages_in(group);
    batch->frame_bytes += (size_t)group->frame_bytes * group->run_length;
    batch->messages += messages;
    /* A split batch's parts are rendered one after another, so a batch ends before it is likely to need a split. */
    batch->is_closed |=
        batch->messages * out->backlog.text_per_message >= (CUO_TEXT_PER_FRAME_BYTE - 1) * batch->max_frame_bytes;
    out->stats.accepted += messages;
    out->stats.pending += messages;
    return true;
}

void cuo_backlog_add(struct output *out, struct ring_holds *ring, const struct message_group *group, uint64_t position,
                     uint64_t now)
{
    if (out->overflow.drop_reason)
        cuo_drop_incoming(out, cuo_messages_in(group), out->overflow.drop_reason);
    else if (!(ring->must_not_hold ? render_now(out, group) : queue(out, ring, group, position, now)))
        cuo_drop_incoming(out, cuo_messages_in(group), CUO_NO_MEMORY);
}

void cuo_backlog_add_summary(struct output *out, const char *line, const struct origin *origin)
{
    if (out->policy.record_bytes || out->backlog.has_told_end)
        return;
    struct batch *batch = cuo_batch_begin_append(out);
    bool added = batch && cuo_encode_line(&out->policy.style, line, origin, &batch->rendered);
    if (batch)
        cuo_batch_end_append(out, batch);
    if (!added)
        cuo_drop_incoming(out, 1, CUO_NO_MEMORY);
}

static void tell_sink_if_ended(struct output *out)
{
    if (out->life.stage != OUTPUT_ENDED || out->backlog.first || !out->sink->end)
        return;
    out->backlog.has_told_end = true;
    out->sink->end(out->sink);
}

void cuo_backlog_flush_reorder(struct output *out, bool ends_lines)
{
    bool holds_text = out->reorder && (out->stats.pending || out->backlog.first);
    struct batch *batch = holds_text ? cuo_batch_begin_append(out) : NULL;
    if (batch) {
        batch->flushes_reorder = true;
        batch->ends_lines = ends_lines;
        cuo_batch_end_append(out, batch);
    } else if (holds_text) {
        cuo_notify_and_defer(cuo_fail(CUOUT_ERR_MEMORY,
                                      CUO_NO_MEMORY " to write the text that %.700s holds for sorting and joining",
                                      out->sink->name));
    }
    tell_sink_if_ended(out);
}

void cuo_backlog_stop_lingering(struct output *out)
{
    out->backlog.lingers_until = 0;
}

/* Returns the batch that the sink can take now, or NULL. */
static struct batch *next_to_write(const struct output *out)
{
    struct batch *batch = out->backlog.first;
    if (out->backlog.writers >= (out->sink->is_parallel ? MAX_PARALLEL_WRITERS : 1))
        return NULL;
    while (out->sink->is_parallel && batch->next && (batch->stage == BATCH_WRITING || batch->stage == BATCH_RENDERING))
        batch = batch->next;
    return batch->stage == BATCH_RENDERED ? batch : NULL;
}

bool cuo_backlog_can_write(const struct output *out, uint64_t now)
{
    const struct backlog *backlog = &out->backlog;
    return next_to_write(out) && (now >= backlog->lingers_until || backlog->bytes >= LINGERING_BYTES);
}

bool cuo_backlog_can_render(const struct output *out, uint64_t now)
{
    const struct batch *batch = out->backlog.unrendered;
    if (!batch || batch == out->backlog.first) /* the first must go on even if the backlog behind it is full */
        return batch;
    return !cuo_backlog_is_full(out) && (batch->next || is_full(batch) || now >= batch->made_at + GROWING_TIME);
}

static void split(struct output *out, struct batch *batch, size_t groups)
{
    const struct message_group *rest = (const struct message_group *)(const void *)batch->groups.bytes + groups;
    size_t count = cuo_batch_group_count(batch) - groups;
    struct batch *second = cuo_batch_queue(out, batch, batch->ring, batch->position, rest, count);
    if (!second)
        return;
    for (size_t i = 0; i < count; i++)
        second->messages += cuo_messages_in(&rest[i]);
    second->is_closed = true;
    second->is_bulk = batch->is_bulk;
    second->frame_bytes = batch->frame_bytes;
    second->max_frame_bytes = batch->max_frame_bytes;
    batch->messages -= second->messages;
}

void cuo_backlog_end_render(struct output *out, struct batch *batch, size_t groups)
{
    if (groups < cuo_batch_group_count(batch))
        split(out, batch, groups);
    cuo_drop_pending(out, batch->messages - cuo_rendered_count(&batch->rendered), CUO_NO_MEMORY);
    cuo_batch_set_rendered(out, batch);
    if (batch->messages)
        out->backlog.text_per_message = batch->rendered.text.size / batch->messages;
    if (batch->rendered.damaged && !cuo_totals()->damaged)
        cuo_notify_and_defer(
            cuo_fail(CUOUT_ERR_DAMAGED, "a message was overwritten in its ring; look for a write out of bounds"));
    cuo_count_damaged(batch->rendered.damaged);
}

struct batch *cuo_backlog_start_write(struct output *out, uint64_t now)
{
    struct batch *batch = next_to_write(out);
    batch->stage = BATCH_WRITING;
    /* A flush waits for the oldest batch, so a parallel sink's later batches must not hide that it is stuck. */
    if (!out->backlog.writers++ || batch == out->backlog.first)
        cuo_overflow_restart_timeout(out, now);
    return batch;
}

static void report_sort_overflow(struct output *out, enum reorder_overflow overflow)
{
    const char *effect = out->policy.style.sorts ? "it is written in sorted runs" : "some lines are cut";
    if (out->backlog.has_reported_sort_overflow)
        return;
    if (overflow == REORDER_OUT_OF_MEMORY)
        cuo_notify(CUOUT_ERR_MEMORY, "the system has no more memory to sort and join %.700s, so %s", out->sink->name,
                   effect);
    else
        cuo_notify(CUOUT_ERR_LIMIT,
                   "%.700s has used its %zu KiB for sorting and joining, so %s; raise sort_bytes or CUOUT_SORT_MEMORY",
                   out->sink->name, out->policy.style.budget >> 10, effect);
    out->backlog.has_reported_sort_overflow = true;
}

/* A program that chooses a prefix itself may want it on each piece. `cuout run` can have an output for each kernel. */
static void hint_at_lines(const struct output *out)
{
    static bool has_hinted; /* under the outputs' lock */
    if (has_hinted || !out->policy.is_from_variables)
        return;
    has_hinted = true;
    cuo_notify(CUOUT_ERR_INVALID, "a line was printed in pieces, and each got the prefix; to join them, use "
                                  "cuout run --lines or set CUOUT_LINES=1");
}

struct rendered_buffer cuo_backlog_end_write(struct output *out, struct batch *batch, const struct delivery *delivery)
{
    int status = cuo_error_restore(&delivery->error);
    if (status && status != CUOUT_ERR_LIMIT && !out->losses.failure.status) /* parallel writes can each fail */
        cuo_sink_failed(out, status);
    out->stats.pending -= delivery->delivered;
    out->stats.delivered += delivery->delivered;
    out->stats.bytes += delivery->bytes;
    cuo_drop_pending(out, delivery->dropped, status ? delivery->error.text : CUO_NO_MEMORY);
    if (delivery->overflowed)
        report_sort_overflow(out, delivery->overflowed);
    if (delivery->cuts_line)
        hint_at_lines(out);

    if (--out->backlog.writers && batch == out->backlog.first)
        cuo_overflow_restart_timeout(out, cuo_now());
    struct rendered_buffer rendered = cuo_batch_remove_written(out, batch);
    if (!out->backlog.first)
        cuo_overflow_caught_up(out);
    tell_sink_if_ended(out);
    cuo_signal_progress();
    return rendered;
}
