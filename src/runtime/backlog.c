/* An output's queue of batches: counts every message in and out of it, and decides between waiting and dropping. */
#include "runtime/backlog.h"

#include "capture/writer.h"
#include "runtime/source.h"

/* A batch is large enough that the lock is rarely taken, and small enough that its page stays in a core's cache. */
enum { BATCH_BYTES = 64 << 10, BULK_BATCH_BYTES = 512 << 10, LEAST_BATCHES_IN_RING = 16 };

/* A batch behind a busy one may grow for this long, so that a slow sink's backlog is not a page for each message. */
#define GROWING_TIME (10 * CUO_MS)

/*
 * The driver's text waits for a synchronisation, or else for 10 to 100 ms (measured). An output that stands in for it
 * lingers too, so that what the host prints just after a launch still comes first. A flood does not.
 */
#define LINGERING_TIME (50 * CUO_MS)
enum { LINGERING_BYTES = 1 << 20 };

/*
 * The drain looks at each sink every few milliseconds. After a longer gap the whole process was stopped, by a debugger,
 * a signal or the machine, and that time is not held against the sink.
 */
#define LONGEST_GAP (25 * CUO_MS)

#define NO_MEMORY "the system has no more memory"

static size_t group_count(const struct batch *batch)
{
    return batch->groups.size / sizeof(struct message_group);
}

static bool is_full(const struct batch *batch)
{
    return batch->sealed || batch->frame_bytes >= (batch->bulk ? BULK_BATCH_BYTES : BATCH_BYTES) ||
           batch->frame_bytes * LEAST_BATCHES_IN_RING >= cuo.settings.ring_bytes;
}

static void insert(struct output *out, struct batch *before, struct batch *batch)
{
    struct batch **link = before ? &before->next : &out->first;
    batch->next = *link;
    *link = batch;
    if (!batch->next)
        out->last = batch;
    if (!out->busy.after)
        cuo_list_append(&cuo.busy, &out->busy);
    if (batch->stage != BATCH_QUEUED)
        return;
    cuo.batches_queued++;
    if (!out->unrendered || batch->number <= out->unrendered->number)
        out->unrendered = batch;
}

/* A batch at the end of the queue whose page can be added to, or NULL where there is no memory. */
static struct batch *open_page(struct output *out)
{
    struct batch *batch = out->last;
    if (batch && batch != out->first && batch->stage == BATCH_RENDERED && !batch->releases &&
        batch->rendered.text.size < BATCH_BYTES && out != &cuo.notices)
        return batch;
    if (!(batch = malloc(sizeof *batch)))
        return NULL;
    *batch = (struct batch){.stage = BATCH_RENDERED, .number = cuo.batches_made++};
    cuo_style_begin(&out->policy.style, out->sink->separate, &batch->rendered);
    out->backlog += cuo_rendered_footprint(&batch->rendered);
    insert(out, out->last, batch);
    return batch;
}

/* What the drain puts on a page itself: the rows of `item`, a line of cuout's own, or else a note. */
struct addition {
    const struct message_group *group;
    const char *line;
    const struct origin *origin;
    enum block_kind note;
    const struct capture_counts *counts;
};

static bool add_block(const struct addition *addition, struct rendered_buffer *rendered)
{
    struct block block;
    if (addition->note)
        return cuo_capture_add_note(rendered, addition->note, addition->counts, cuo.settings.rank);
    cuo_block_begin(&block, rendered);
    bool added = addition->group ? cuo_block_add_group(&block, addition->group)
                                 : cuo_block_add_summary(&block, addition->line, addition->origin);
    cuo_block_end(&block, cuo.settings.rank);
    return added;
}

static bool add_now(struct output *out, struct addition addition)
{
    struct batch *batch = open_page(out);
    if (!batch)
        return false;
    struct rendered_buffer *rendered = &batch->rendered;
    struct renderer renderer = {0};
    out->backlog -= cuo_rendered_footprint(rendered);
    out->stats.format_errors -= rendered->format_errors;
    bool added = out->policy.captures ? add_block(&addition, rendered)
                 : addition.group     ? cuo_style_add_group(&out->policy.style, &renderer, addition.group, rendered)
                                  : cuo_style_add_line(&out->policy.style, addition.line, addition.origin, rendered);
    cuo_renderer_free(&renderer);
    out->backlog += cuo_rendered_footprint(rendered);
    out->stats.format_errors += rendered->format_errors;
    out->stats.accepted += cuo_rendered_count(rendered) - batch->messages;
    out->stats.pending += cuo_rendered_count(rendered) - batch->messages;
    batch->messages = cuo_rendered_count(rendered);
    return added;
}

/* Notices are an output like any other, so that neither a blocked stderr nor the program's callback holds the drain. */
void cuo_notify(int status, const char *format, ...)
{
    char text[CUO_ERROR_BYTES], line[sizeof text + sizeof "cuout: \n"];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "cuout: %s%s", text, cuo.notices.sink->separate ? "" : "\n");
    if (cuo.notices.backlog < cuo.notices.policy.backlog_bytes &&
        add_now(&cuo.notices, (struct addition){.line = line}))
        cuo.notices.last->rendered.status = status;
}

void cuo_report_incident(int status)
{
    cuo_error_keep_first(&cuo.incident, status);
    cuo_notify(status, "%s", cuo_error_text());
}

static void drop(struct output *out, uint64_t messages, const char *why)
{
    out->stats.dropped += messages;
    if (!messages || out->lost || out == &cuo.notices)
        return;
    out->lost = true;
    cuo_post_news(out);
    if (why && !out->failure.status)
        cuo_notify(CUOUT_ERR_LOST, "dropping messages for %.700s: %s", out->sink->name, why);
}

static void drop_pending(struct output *out, uint64_t messages, const char *why)
{
    out->stats.pending -= messages;
    drop(out, messages, why);
}

void cuo_backlog_turn_away(struct output *out, uint64_t messages, const char *why)
{
    out->stats.accepted += messages;
    drop(out, messages, why);
}

void cuo_backlog_add_line(struct output *out, const char *line, const struct origin *origin)
{
    if (!out->policy.record_bytes && !out->has_said_end &&
        !add_now(out, (struct addition){.line = line, .origin = origin}))
        cuo_backlog_turn_away(out, 1, NO_MEMORY);
}

bool cuo_backlog_add_note(struct output *out, enum block_kind kind, const struct capture_counts *counts)
{
    return add_now(out, (struct addition){.note = kind, .counts = counts});
}

static void tell_sink_if_ended(struct output *out)
{
    if (out->life != OUTPUT_ENDED || out->first || !out->sink->end)
        return;
    out->has_said_end = true;
    out->sink->end(out->sink);
}

void cuo_backlog_release(struct output *out, bool ends_lines)
{
    struct batch *batch = out->reorder && (out->stats.pending || out->first) ? open_page(out) : NULL;
    if (batch) {
        batch->releases = true;
        batch->ends_lines = ends_lines;
    }
    tell_sink_if_ended(out);
}

static void release(struct batch *batch)
{
    cuo_source_let_go(batch);
    cuo_buffer_free(&batch->groups);
    free(batch);
}

static struct batch *make_batch(struct source *source, uint64_t position, uint64_t number, const void *groups,
                                size_t bytes)
{
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch || !cuo_buffer_append(&batch->groups, groups, bytes)) {
        free(batch);
        return NULL;
    }
    batch->number = number;
    batch->position = position;
    cuo_source_hold(source, batch);
    return batch;
}

void cuo_backlog_add(struct output *out, struct source *source, const struct message_group *group, uint64_t position,
                     uint64_t now)
{
    struct batch *batch = out->last;
    uint64_t messages = cuo_messages_in(group);
    if (out->shedding) {
        cuo_backlog_turn_away(out, messages, out->shedding);
        return;
    }
    if (source == cuo.host_sources[CUO_CALLBACK_RING]) { /* which must never be held */
        if (!add_now(out, (struct addition){.group = group}))
            cuo_backlog_turn_away(out, messages, NO_MEMORY);
        return;
    }
    /* A frame that fills a hole can lie before the batch, which does not hold the ring that far back. */
    bool joins = batch && batch->stage == BATCH_QUEUED && batch->source == source && !is_full(batch) &&
                 position >= batch->position && cuo_buffer_append(&batch->groups, group, sizeof *group);
    if (!joins) {
        if (!(batch = make_batch(source, position, cuo.batches_made++, group, sizeof *group))) {
            cuo_backlog_turn_away(out, messages, NO_MEMORY);
            return;
        }
        batch->made_at = now;
        if (out->sink->stands_in && source->device >= 0 && !out->first)
            out->lingers_until = now + LINGERING_TIME;
        batch->bulk = out->policy.captures || cuo_is_record(group->site);
        insert(out, out->last, batch);
    }
    batch->frame_bytes += (size_t)group->cells * (group->followers + 1) * CUOUT_CELL_BYTES;
    batch->messages += messages;
    out->stats.accepted += messages;
    out->stats.pending += messages;
}

bool cuo_backlog_can_write(const struct output *out, uint64_t now)
{
    return !out->writing && out->first->stage == BATCH_RENDERED &&
           (now >= out->lingers_until || out->backlog >= LINGERING_BYTES);
}

bool cuo_backlog_can_render(const struct output *out, uint64_t now)
{
    const struct batch *batch = out->unrendered;
    if (!batch || batch == out->first) /* the first must go on whatever the backlog, which is all behind it */
        return batch;
    return out->backlog < out->policy.backlog_bytes &&
           (batch->next || is_full(batch) || now >= batch->made_at + GROWING_TIME);
}

struct batch *cuo_backlog_start_render(struct output *out)
{
    struct batch *batch = out->unrendered;
    batch->stage = BATCH_RENDERING;
    cuo.batches_queued--;
    while (out->unrendered && out->unrendered->stage != BATCH_QUEUED)
        out->unrendered = out->unrendered->next;
    return batch;
}

static void split(struct output *out, struct batch *batch, size_t groups)
{
    const struct message_group *rest = (const struct message_group *)(const void *)batch->groups.bytes + groups;
    size_t count = group_count(batch) - groups;
    struct batch *second = make_batch(batch->source, batch->position, batch->number, rest, count * sizeof *rest);
    if (!second)
        return;
    for (size_t i = 0; i < count; i++)
        second->messages += cuo_messages_in(&rest[i]);
    second->sealed = true;
    second->bulk = batch->bulk;
    batch->messages -= second->messages;
    insert(out, batch, second);
}

void cuo_backlog_end_render(struct output *out, struct batch *batch, size_t groups)
{
    if (groups < group_count(batch))
        split(out, batch, groups);
    cuo_source_let_go(batch);
    cuo_buffer_free(&batch->groups);
    drop_pending(out, batch->messages - cuo_rendered_count(&batch->rendered), NO_MEMORY);
    batch->messages = cuo_rendered_count(&batch->rendered);
    batch->stage = BATCH_RENDERED;
    out->backlog += cuo_rendered_footprint(&batch->rendered);
    out->stats.format_errors += batch->rendered.format_errors;
    if (batch->rendered.damaged && !cuo.totals.damaged)
        cuo_report_incident(
            cuo_fail(CUOUT_ERR_DAMAGED, "a message was overwritten in its ring; look for a write out of bounds"));
    cuo.totals.damaged += batch->rendered.damaged;
}

const struct batch *cuo_backlog_start_write(struct output *out, uint64_t now)
{
    out->writing = true;
    out->still_for = 0;
    out->watched_at = now;
    return out->first;
}

static void fail(struct output *out, int status)
{
    cuo_error_keep_first(&out->failure, status);
    if (out == &cuo.notices)
        return;
    cuo.failed_outputs++;
    cuo_notify(status, "%s", cuo_error_text());
}

struct rendered_buffer cuo_backlog_end_write(struct output *out, const struct delivery *delivery)
{
    struct batch *batch = out->first;
    struct rendered_buffer rendered = batch->rendered;
    int status = cuo_error_restore(&delivery->problem);
    if (status && status != CUOUT_ERR_LIMIT)
        fail(out, status);
    out->stats.pending -= delivery->delivered;
    out->stats.delivered += delivery->delivered;
    out->stats.bytes += delivery->bytes;
    drop_pending(out, delivery->dropped, status ? delivery->problem.text : NO_MEMORY);
    if (delivery->overflowed && !out->told_overflow)
        cuo_notify(CUOUT_ERR_LIMIT,
                   "%.700s has used its %zu KiB for sorting and joining, so %s; raise sort_bytes or CUOUT_SORT_MEMORY",
                   out->sink->name, out->policy.style.budget >> 10,
                   out->policy.style.sorts ? "it is written in sorted runs" : "some lines are cut");
    out->told_overflow |= delivery->overflowed;

    out->writing = false;
    out->backlog -= cuo_rendered_footprint(&rendered);
    out->first = batch->next;
    if (!out->first) {
        out->last = NULL;
        out->full_since = 0;
        cuo_list_remove(&out->busy);
    }
    release(batch);
    tell_sink_if_ended(out);
    cuo_broadcast(&cuo.progress);
    return rendered;
}

bool cuo_backlog_is_stalled(const struct output *out)
{
    return out->writing && out->still_for >= out->policy.timeout;
}

/* Why an output whose backlog is full will not wait, or NULL where it will. */
static const char *reason_to_shed(struct output *out, uint64_t now)
{
    if (out->policy.drops)
        return "it cannot keep up, and its overflow is set to drop";
    if (cuo_backlog_is_stalled(out))
        return "it has stood still for its timeout, with a full backlog";
    /* A watchdog times the whole kernel, so here a sink that moves, but slowly, must run out of time too. */
    if (!out->full_since && out->unrendered && out->unrendered->source->watchdog)
        out->full_since = now;
    if (out->full_since && now > out->full_since && now - out->full_since >= cuo.settings.watchdog_wait)
        return "it cannot keep up, and the display's watchdog would kill a kernel that waited longer";
    return NULL;
}

/* Drops every queued batch but the output's first. */
static void shed(struct output *out, const char *why)
{
    uint64_t messages = 0;
    struct batch *kept = out->first;
    for (struct batch *batch; (batch = kept->next);) {
        if (batch->stage != BATCH_QUEUED) {
            kept = batch;
            continue;
        }
        messages += batch->messages;
        kept->next = batch->next;
        cuo.batches_queued--;
        release(batch);
    }
    out->last = kept;
    out->unrendered = out->first->stage == BATCH_QUEUED ? out->first : NULL;
    drop_pending(out, messages, why);
}

static void watch_sink(struct output *out, uint64_t now)
{
    uint64_t progress = cuo_load(&out->sink->progress), gap = now > out->watched_at ? now - out->watched_at : 0;
    bool moved = progress != out->progress_seen || cuo_load(&out->is_reordering);
    out->still_for = moved ? 0 : out->still_for + (gap < LONGEST_GAP ? gap : LONGEST_GAP);
    out->progress_seen = progress;
    out->watched_at += gap;
}

void cuo_backlog_review(struct output *out, uint64_t now)
{
    watch_sink(out, now);
    out->shedding = out->failure.status                         ? "its sink has failed"
                    : out->backlog >= out->policy.backlog_bytes ? reason_to_shed(out, now)
                                                                : NULL;
    if (out->shedding && out->unrendered)
        shed(out, out->shedding);
}
