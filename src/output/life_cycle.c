/* An output's life cycle, from its open to its close. */
#include "output/life_cycle.h"

#include "encode/text.h"
#include "output/backlog.h"
#include "output/diagnostics.h"
#include "output/filter.h"
#include "output/losses.h"
#include "output/metadata.h"
#include "output/overflow.h"
#include "output/status.h"
#include "output/summaries.h"
#include "output/table.h"
#include "output/totals.h"

static struct link finishing = {&finishing, &finishing};

/* Sets up the parts of an output that has just got its id, or is `inherited` through a fork. */
static void begin_parts(struct output *out, bool inherited)
{
    if (cuo_style_reorders(&out->policy.style)) {
        out->reorder = (struct reorder_stage *)(out + 1);
        *out->reorder = (struct reorder_stage){.style = &out->policy.style, .separate = out->sink->separate};
        cuo_table_set_deferring(out, true);
    }
    if (!cuo_is_diagnostics(out))
        cuo_losses_begin(out);
    cuo_metadata_begin(out, inherited);
    cuo_publish_output_status(out);
}

static void report_ownership(const struct sink *sink, int rank)
{
    if (sink->ownership == OWNERSHIP_SHARED && rank >= 0)
        cuo_notify(CUOUT_ERR_IO,
                   "another process of this job has written to %.700s, so rank %d adds to it; put %%r in the path for "
                   "a file for each rank, or %%p for each process",
                   sink->name, rank);
    if (sink->ownership == OWNERSHIP_NO_RANK)
        cuo_notify(
            CUOUT_ERR_IO,
            "%.700s is already open, and no launcher's variable gives a rank for %%r, so this process adds to it; "
            "set RANK, or put %%h and %%p in the path",
            sink->name);
    if (sink->ownership == OWNERSHIP_TAKEN_OVER)
        cuo_notify(CUOUT_ERR_IO,
                   "rank %d has emptied %.700s, which another rank wrote earlier; put %%r in the path for a file for "
                   "each rank",
                   rank, sink->name);
}

/* Returns true if the output gives its reader only the bytes of a record. */
static bool hides_origins(const struct sink *sink, const struct style *style)
{
    return style->encoder == &cuo_text_encoder && !sink->separate && !cuo_style_reorders(style);
}

int cuo_output_open(struct output **out, struct sink *sink, const struct policy *policy,
                    const struct settings *settings)
{
    struct output *fresh =
        calloc(1, sizeof *fresh + (cuo_style_reorders(&policy->style) ? sizeof(struct reorder_stage) : 0));
    if (!fresh) {
        cuo_sink_close(sink);
        return cuo_out_of_memory();
    }
    sink->timed = policy->timeout != CUO_NEVER;
    fresh->sink = sink;
    fresh->policy = *policy;
    fresh->policy.style.rank = settings->rank;
    fresh->policy.style.prefix.coloured = cuo_wants_colour(policy->color, sink->terminal);
    cuo_lock_outputs();
    /* ring/replay.h needs each frame's commit byte and time. */
    bool added = cuo_table_add(fresh, hides_origins(sink, &policy->style) && !settings->kernels_are_replayed);
    if (added) {
        begin_parts(fresh, false);
        report_ownership(sink, settings->rank);
        cuo_output_set_rule(fresh, policy->rule);
    }
    cuo_unlock_outputs();
    if (!added) {
        cuo_sink_close(sink);
        free(fresh);
        return cuo_fail(CUOUT_ERR_LIMIT, "%d outputs are open, which is the limit; close some", CUOUT_OUTPUT_SLOTS - 1);
    }
    *out = fresh;
    return CUOUT_OK;
}

void cuo_diagnostics_open(struct sink *sink)
{
    struct output *out = cuo_diagnostics_output();
    *out = (struct output){.sink = sink};
    cuo_policy_read(&out->policy, NULL, true, NULL);
}

void cuo_diagnostics_close(void)
{
    cuo_sink_close(cuo_diagnostics_output()->sink);
}

void cuo_output_make_default(struct output *out)
{
    cuo_table_set_default(out);
    out->life.in_any_context = true;
    cuo_publish_output_status(out);
}

void cuo_outputs_clear_default(void)
{
    cuo_table_set_default(NULL);
}

void cuo_output_use_in(struct output *out, struct context *context)
{
    out->life.in_any_context |= !context || (out->life.context && out->life.context != context);
    out->life.context = context;
}

void cuo_outputs_forget_context(const struct context *context)
{
    for (struct output *out = NULL; (out = cuo_next_output(out));)
        if (out->life.context == context)
            out->life.context = NULL;
}

void cuo_output_ignore_tags(struct output *out)
{
    out->life.ignores_tags = true;
}

int cuo_output_check_open(const struct output *out)
{
    if (out->life.stage == OUTPUT_OPEN && !out->life.is_closing)
        return CUOUT_OK;
    return cuo_fail(CUOUT_ERR_HANDLE, "the output is %s already; open a new one",
                    out->life.is_closing ? "being closed" : "finished");
}

void cuo_output_begin_finish(struct output *out, struct source *source, uint64_t *position)
{
    out->life.stage = OUTPUT_FINISHING;
    out->life.finish_source = source;
    out->life.finish_position = position;
    cuo_store(position, CUO_NEVER);
    cuo_list_append(&finishing, &out->life.finishing);
}

void cuo_output_confirm_finish(struct output *out, struct finish_event finish)
{
    out->life.finish = finish;
}

/* Moves to OUTPUT_OPEN or OUTPUT_ENDED. */
static void stop_finishing(struct output *out, enum output_stage stage)
{
    out->life.stage = stage;
    out->life.finish_source = NULL;
    cuo_list_remove(&out->life.finishing);
    cuo_publish_output_status(out);
}

void cuo_output_cancel_finish(struct output *out)
{
    if (out->life.stage == OUTPUT_FINISHING)
        stop_finishing(out, OUTPUT_OPEN);
}

const struct link *cuo_finishing_outputs(void)
{
    return &finishing;
}

void cuo_output_reach_finish(struct output *out)
{
    out->life.stage = OUTPUT_DUE;
}

void cuo_output_end_at_finish(struct output *out)
{
    stop_finishing(out, OUTPUT_ENDED);
    if (out->sink->end) /* any other sink gets its summaries at the close, when the counts are exact */
        cuo_summaries_add(out, AT_END);
    cuo_metadata_add(out, AT_END);
    cuo_backlog_flush_reorder(out, true);
}

void cuo_output_flush_deferred(struct output *out, enum flush_reason reason)
{
    reason = out->life.stage == OUTPUT_ENDED ? AT_END : reason;
    cuo_summaries_add(out, reason);
    cuo_metadata_add(out, reason);
    cuo_backlog_flush_reorder(out, reason == AT_END);
}

void cuo_output_after_scan(struct output *out, bool is_flush)
{
    cuo_summaries_add(out, is_flush ? AT_FLUSH : AT_SCAN);
    cuo_metadata_add(out, out->life.stage == OUTPUT_ENDED && out->metadata.has_ended ? AT_END : AT_SCAN);
}

void cuo_output_end(struct output *out)
{
    stop_finishing(out, OUTPUT_ENDED);
    cuo_output_flush_deferred(out, AT_END);
}

void cuo_output_wait_for_reader(struct output *out, bool waits)
{
    if (!out->sink->set_closing)
        return;
    out->sink->set_closing(out->sink, !waits);
    if (!waits) /* the sink is about to move, and must not be taken for stalled */
        cuo_overflow_restart_timeout(out, cuo_now());
}

bool cuo_output_begin_close(struct output *out)
{
    bool is_first = !out->life.is_closing || out == cuo_initial_output(); /* which a close only flushes */
    out->life.is_closing = true;
    return is_first;
}

void cuo_output_cancel_close(struct output *out)
{
    out->life.is_closing = false;
}

void cuo_output_retire(struct output *out)
{
    if (out == cuo_default_output())
        cuo_output_make_default(cuo_initial_output());
    cuo_output_end(out);
    cuo_table_set_deferring(out, false);
}

int cuo_output_destroy(struct output *out, struct finish_event *finish)
{
    struct saved_error error = {0};
    cuo_lock_outputs();
    stop_finishing(out, OUTPUT_ENDED);
    cuo_drop_pending(out, out->stats.pending, NULL); /* text that cuo_backlog_flush_reorder had no memory for */
    cuo_count_closed_output(&out->stats);
    cuo_error_keep_first(&error, cuo_output_outcome(out));
    cuo_losses_end(out);
    cuo_table_remove(out);
    cuo_unlock_outputs();
    *finish = out->life.finish;
    if (out->reorder)
        cuo_reorder_free(out->reorder);
    cuo_limiters_free(&out->limiters);
    cuo_error_keep_first(&error, cuo_sink_close(out->sink));
    free(out);
    return cuo_error_restore(&error);
}

void cuo_outputs_reset(void)
{
    cuo_list_init(&finishing);
    cuo_table_reset();
    cuo_status_reset();
    cuo_batches_reset();
    cuo_overflow_reset();
    cuo_summaries_reset();
    cuo_losses_reset();
    cuo_totals_reset();
    cuo_forget_deferred_error();
}

static void inherit(struct output *out)
{
    *out = (struct output){.id = out->id,
                           .sink = out->sink,
                           .policy = out->policy,
                           .rule_version = out->rule_version,
                           .losses.failure = out->losses.failure,
                           .life.in_any_context = out->life.in_any_context,
                           .life.stage = out->life.stage == OUTPUT_OPEN ? OUTPUT_OPEN : OUTPUT_ENDED};
    cuo_queue_after_fork(out->sink);
    begin_parts(out, true);
}

void cuo_outputs_after_fork(void)
{
    cuo_outputs_reset();
    inherit(cuo_diagnostics_output());
    for (struct output *out = NULL; (out = cuo_next_output(out));)
        inherit(out);
}
