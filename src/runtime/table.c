/* The table of open outputs. An id is not used again before four billion more, so an old one is known to be old. */
#include "runtime/table.h"

#include "cuda/context.h"
#include "ring/version.h"
#include "runtime/backlog.h"
#include "runtime/filters.h"
#include "runtime/notes.h"
#include "runtime/route.h"
#include "runtime/source.h"

/* Ids start from the clock, so that those of another copy of cuout in the process are all but sure to be foreign. */
static uint32_t first_id;
static uint64_t ids_given;

static uint32_t find_free_id(void)
{
    if (!first_id)
        first_id = (uint32_t)(cuo_now() * 0x9e3779b97f4a7c15u >> 32) | 1;
    for (int tries = 0; tries < CUOUT_OUTPUT_SLOTS; tries++) {
        uint32_t id = first_id + (uint32_t)ids_given++;
        if (cuo_slot_of(id) && !cuo.outputs[cuo_slot_of(id)])
            return id;
    }
    return 0;
}

static void give_press(struct output *out)
{
    if (!cuo_style_reorders(&out->policy.style))
        return;
    out->reorder = (struct reorder_stage *)(out + 1);
    *out->reorder = (struct reorder_stage){.style = &out->policy.style, .separate = out->sink->separate};
    cuo_list_append(&cuo.keeping, &out->keeping);
}

static void tell_of_claim(const struct sink *sink)
{
    if (sink->ownership == OWNERSHIP_SHARED && cuo.settings.rank >= 0)
        cuo_notify(CUOUT_ERR_IO,
                   "another process of this job has written to %.700s, so rank %d adds to it; put %%r in the path for "
                   "a file for each rank, or %%p for each process",
                   sink->name, cuo.settings.rank);
    if (sink->ownership == OWNERSHIP_TAKEN_OVER)
        cuo_notify(CUOUT_ERR_IO,
                   "rank %d has emptied %.700s, which another rank wrote earlier; put %%r in the path for a file for "
                   "each rank",
                   cuo.settings.rank, sink->name);
}

int cuo_table_add(struct output **out, struct sink *sink, const struct policy *policy)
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
    fresh->policy.style.prefix.coloured = cuo_wants_colour(policy->color, sink->terminal);
    cuo_lock(&cuo.lock);
    uint32_t id = fresh->id = find_free_id();
    fresh->damage_before = cuo.totals.damaged;
    if (id) {
        cuo.outputs[cuo_slot_of(id)] = fresh;
        give_press(fresh);
        cuo_notes_begin(fresh, false);
        tell_of_claim(sink);
        cuo_filters_set(fresh, policy->rule);
        cuo_post_news(fresh);
    }
    cuo_unlock(&cuo.lock);
    if (!id) {
        cuo_sink_close(sink);
        free(fresh);
        return cuo_fail(CUOUT_ERR_LIMIT, "%d outputs are open, which is the limit; close some", CUOUT_OUTPUT_SLOTS - 1);
    }
    *out = fresh;
    return CUOUT_OK;
}

void cuo_table_after_fork(struct output *out)
{
    *out = (struct output){.id = out->id,
                           .sink = out->sink,
                           .policy = out->policy,
                           .rule_version = out->rule_version,
                           .failure = out->failure,
                           .anywhere = out->anywhere,
                           .life = out->life ? OUTPUT_ENDED : OUTPUT_OPEN};
    cuo.failed_outputs += out->id && out->failure.status;
    cuo_queue_after_fork(out->sink);
    give_press(out);
    cuo_notes_begin(out, true);
    cuo_post_news(out);
}

void cuo_add_stats(cuout_stats *sum, const cuout_stats *stats)
{
    sum->accepted += stats->accepted;
    sum->delivered += stats->delivered;
    sum->dropped += stats->dropped;
    sum->pending += stats->pending;
    sum->bytes += stats->bytes;
    sum->refused += stats->refused;
    sum->format_errors += stats->format_errors;
    sum->held_back += stats->held_back;
    sum->newer += stats->newer;
}

int cuo_output_outcome(const struct output *out)
{
    const cuout_stats *stats = &out->stats;
    if (out->failure.status)
        return cuo_fail(out->failure.status, "%.900s; %llu of %llu messages were lost", out->failure.text,
                        stats->dropped, stats->accepted);
    if (cuo.totals.damaged > out->damage_before)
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
    return cuo_queue_outcome(out->sink);
}

int cuo_table_remove(struct output *out)
{
    struct saved_error problem = {0};
    cuo_lock(&cuo.lock);
    cuo_route_end(out);
    cuo_list_remove(&out->keeping);
    cuo.outputs[cuo_slot_of(out->id)] = NULL;
    cuo_add(&cuo.closed_outputs, 1);
    cuo_add_stats(&cuo.totals, &out->stats);
    cuo_error_keep_first(&problem, cuo_output_outcome(out));
    cuo.failed_outputs -= out->failure.status != CUOUT_OK;
    while (out->users)
        cuo_wait_until(&cuo.progress, &cuo.lock, CUO_NEVER);
    cuo_unlock(&cuo.lock);
    if (out->finish_event && cuo_context_exists(out->finish_context))
        cuo_cu.EventDestroy(out->finish_event);
    if (out->reorder)
        cuo_reorder_flush(out->reorder, true); /* it is empty, but for its buffers */
    cuo_hash_free(&out->limiters);
    cuo_error_keep_first(&problem, cuo_sink_close(out->sink));
    free(out);
    return cuo_error_restore(&problem);
}

int cuo_table_use(cuout_output *named, struct output **out)
{
    uintptr_t id = (uintptr_t)named;
    if (!id)
        return cuo_fail(CUOUT_ERR_INVALID, "the output is NULL");
    cuo_lock(&cuo.lock);
    *out = id <= UINT32_MAX ? cuo_output_of((uint32_t)id) : NULL;
    bool was_ours = id <= UINT32_MAX && (uint32_t)id - first_id < ids_given;
    if (*out)
        (*out)->users++;
    cuo_unlock(&cuo.lock);
    if (*out)
        return CUOUT_OK;
    return cuo_fail(CUOUT_ERR_HANDLE, "%s",
                    was_ours ? "the output is closed"
                             : "the output did not come from a cuout_open call of this copy of cuout");
}

void cuo_table_let_go(struct output *out)
{
    cuo_lock(&cuo.lock);
    if (!--out->users)
        cuo_broadcast(&cuo.progress);
    cuo_unlock(&cuo.lock);
}
