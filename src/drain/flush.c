/* Waits for published messages to reach their sinks. */
#include "drain/flush.h"

#include "drain/drain.h"
#include "drain/unflushed.h"
#include "output/backlog.h"
#include "output/diagnostics.h"
#include "output/life_cycle.h"
#include "output/overflow.h"
#include "output/table.h"
#include "output/workers.h"

#define STALL_CHECK_PERIOD (10 * CUO_MS)
enum { START_TIMEOUT_MS = 1000 };

static uint64_t calls_from_callbacks; /* atomic */

static bool has_earlier_batch(const struct output *out, uint64_t horizon)
{
    return out != cuo_in_sink && out->backlog.first && out->backlog.first->number < horizon;
}

/* Returns an output that still has a batch from before `horizon`, if possible one that has not stalled; or NULL. */
static const struct output *find_unflushed(const struct output *only, uint64_t horizon)
{
    if (only)
        return has_earlier_batch(only, horizon) ? only : NULL;
    const struct output *stalled = NULL;
    CUO_FOR_EACH (link, cuo_busy_outputs()) {
        const struct output *out = CUO_OWNER(link, struct output, backlog.busy);
        if (has_earlier_batch(out, horizon) && !cuo_sink_is_stalled(out))
            return out;
        stalled = has_earlier_batch(out, horizon) ? out : stalled;
    }
    return stalled;
}

uint64_t cuo_hurry_batches(const struct output *only)
{
    CUO_FOR_EACH (link, cuo_busy_outputs()) {
        struct output *out = CUO_OWNER(link, struct output, backlog.busy);
        if (!only || only == out)
            cuo_backlog_stop_lingering(out);
    }
    cuo_workers_wake(cuo_now());
    return cuo_next_batch_number();
}

int cuo_describe_unflushed(const struct output *out)
{
    return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out with %llu messages still waiting for %.700s%s", out->stats.pending,
                    out->sink->name,
                    cuo_sink_is_stalled(out)
                        ? ", which has stood still for its timeout; raise timeout_ms or CUOUT_TIMEOUT to wait longer"
                        : "");
}

int cuo_await_batches_briefly(const struct output *only, uint64_t horizon, uint64_t deadline)
{
    uint64_t now = cuo_now();
    const struct output *out = find_unflushed(only, horizon);
    if (!out)
        return CUOUT_OK;
    if (now >= deadline || cuo_sink_is_stalled(out))
        return cuo_describe_unflushed(out);
    cuo_await_quick_progress(deadline - now < STALL_CHECK_PERIOD ? deadline : now + STALL_CHECK_PERIOD);
    return CUO_STILL_WAITING;
}

static int await(const struct output *only, uint64_t deadline)
{
    uint64_t horizon = cuo_hurry_batches(only);
    int status;
    while ((status = cuo_await_batches_briefly(only, horizon, deadline)) == CUO_STILL_WAITING)
        continue;
    return status;
}

void cuo_await_start(const struct output *out)
{
    if (!out->policy.style.encoder->add_metadata)
        return;
    cuo_lock_outputs();
    await(out, cuo_deadline(START_TIMEOUT_MS));
    cuo_unlock_outputs();
}

int cuo_await_diagnostics(int status, uint64_t deadline)
{
    struct saved_error error = {0};
    cuo_error_keep_first(&error, status);
    await(cuo_diagnostics_output(), deadline); /* a blocked stderr is not another output's failure */
    return cuo_error_restore(&error);
}

int cuo_await_batches(const struct output *only, uint64_t deadline)
{
    return cuo_await_diagnostics(await(only, deadline), deadline);
}

/* Waits as cuo_await_batches does for every output, and then records that nothing dispatched so far is unflushed. */
static int await_all(bool with_deferred, uint64_t deadline)
{
    uint64_t mark = cuo_unflushed_mark();
    int status = cuo_await_batches(NULL, deadline);
    if (!status && !cuo_in_sink)
        cuo_unflushed_clear(mark, with_deferred);
    return status;
}

int cuo_flush(const struct output *only, uint64_t deadline)
{
    int status = cuo_drain_scan_until(deadline);
    if (status)
        return status;
    return only ? cuo_await_batches(only, deadline) : await_all(cuo_list_is_empty(cuo_deferring_outputs()), deadline);
}

void cuo_queue_deferred(const struct output *only, enum flush_reason reason)
{
    CUO_FOR_EACH (link, cuo_deferring_outputs()) {
        struct output *out = CUO_OWNER(link, struct output, deferring);
        bool is_at_work = out->life.stage == OUTPUT_FINISHING && reason != AT_END; /* its stream has not finished */
        if ((!only || only == out) && !is_at_work)
            cuo_output_flush_deferred(out, reason);
    }
}

int cuo_flush_deferred(enum flush_reason reason, uint64_t deadline)
{
    cuo_drain_scan();
    cuo_queue_deferred(NULL, reason);
    return await_all(true, deadline);
}

int cuo_flush_until_quiet(unsigned max_rounds)
{
    int status;
    uint64_t calls;
    do {
        calls = cuo_load(&calls_from_callbacks);
        status = cuo_flush_deferred(AT_END, CUO_NEVER);
    } while (!status && calls != cuo_load(&calls_from_callbacks) && --max_rounds);
    return status;
}

void cuo_count_call_from_callback(void)
{
    cuo_add(&calls_from_callbacks, 1);
}

int cuo_refuse_in_callback(const char *call)
{
    return cuo_in_sink ? cuo_fail(CUOUT_ERR_STATE,
                                  "%s cannot be called from a callback, since it would wait for that callback", call)
                       : CUOUT_OK;
}
