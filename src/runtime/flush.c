/* Waiting for published messages to reach their sinks. */
#include "runtime/flush.h"

#include "runtime/backlog.h"
#include "runtime/counts.h"
#include "runtime/drain.h"
#include "runtime/notes.h"
#include "runtime/workers.h"

#define STALL_CHECK_PERIOD (10 * CUO_MS)

static bool owes(const struct output *out, uint64_t horizon)
{
    return out != cuo_in_sink && out->first && out->first->number < horizon;
}

/* An output that still owes a batch from before `horizon`: one that is moving, if there is one. */
static const struct output *find_debtor(const struct output *only, uint64_t horizon)
{
    if (only)
        return owes(only, horizon) ? only : NULL;
    const struct output *stalled = NULL;
    CUO_FOR_EACH (link, &cuo.busy) {
        const struct output *out = CUO_OWNER(link, struct output, busy);
        if (owes(out, horizon) && !cuo_backlog_is_stalled(out))
            return out;
        stalled = owes(out, horizon) ? out : stalled;
    }
    return stalled;
}

static int await(const struct output *only, uint64_t deadline)
{
    uint64_t horizon = cuo.batches_made;
    CUO_FOR_EACH (link, &cuo.busy) {
        struct output *out = CUO_OWNER(link, struct output, busy);
        out->lingers_until = only && only != out ? out->lingers_until : 0;
    }
    cuo_workers_wake(cuo_now());
    for (;;) {
        uint64_t now = cuo_now();
        const struct output *out = find_debtor(only, horizon);
        if (!out)
            return CUOUT_OK;
        if (now >= deadline || cuo_backlog_is_stalled(out))
            return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out with %llu messages still waiting for %.700s%s",
                            out->stats.pending, out->sink->name,
                            now >= deadline ? "" : ", which has stood still for its timeout");
        cuo_wait_until(&cuo.progress, &cuo.lock,
                       deadline - now < STALL_CHECK_PERIOD ? deadline : now + STALL_CHECK_PERIOD);
    }
}

int cuo_await_batches(const struct output *only, uint64_t deadline)
{
    struct saved_error problem = {0};
    cuo_error_keep_first(&problem, await(only, deadline));
    await(&cuo.notices, deadline); /* a blocked stderr is not this output's failure */
    return cuo_error_restore(&problem);
}

int cuo_flush(const struct output *only, uint64_t deadline)
{
    cuo_drain_scan();
    return cuo_await_batches(only, deadline);
}

void cuo_release(struct output *out, enum occasion occasion)
{
    occasion = out->life == OUTPUT_ENDED ? AT_END : occasion;
    cuo_tallies_sum_up(out, occasion);
    cuo_notes_add(out, occasion);
    cuo_backlog_release(out, occasion == AT_END);
}

void cuo_give_up_on_reader(struct output *out, bool does)
{
    if (!out || !out->sink->give_up || (!does && cuo_load(&cuo.exiting)))
        return;
    out->sink->give_up(out->sink, does);
    if (does)
        out->still_for = 0; /* it is about to move, and must not be taken for stuck */
}

void cuo_give_up_on_readers(bool does)
{
    for (int slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        cuo_give_up_on_reader(cuo.outputs[slot], does);
}

int cuo_flush_and_release(enum occasion occasion, uint64_t deadline)
{
    cuo_drain_scan();
    CUO_FOR_EACH (link, &cuo.keeping) {
        struct output *out = CUO_OWNER(link, struct output, keeping);
        if (out->life != OUTPUT_FINISHING || occasion == AT_END) /* its own stream is still at work */
            cuo_release(out, occasion);
    }
    return cuo_await_batches(NULL, deadline);
}

int cuo_flush_with_echoes(unsigned most_rounds)
{
    int status;
    uint64_t calls;
    do {
        calls = cuo_load(&cuo.calls_from_callbacks);
        status = cuo_flush_and_release(AT_END, CUO_NEVER);
    } while (!status && calls != cuo_load(&cuo.calls_from_callbacks) && --most_rounds);
    return status;
}

void cuo_settle_counts(void)
{
    if (!cuo_load(&cuo.has_limits))
        return;
    cuo_lock(&cuo.lock);
    cuo_drain_scan(); /* which counts there are is told in frames */
    cuo_unlock(&cuo.lock);
    cuo_counts_read_devices();
}

int cuo_raise_incident(void)
{
    int status = cuo_error_restore(&cuo.incident);
    cuo.incident.status = CUOUT_OK;
    for (int slot = 0; !status && cuo.failed_outputs && slot < CUOUT_OUTPUT_SLOTS; slot++)
        if (cuo.outputs[slot])
            status = cuo_error_restore(&cuo.outputs[slot]->failure);
    return status;
}

int cuo_refuse_in_callback(const char *call)
{
    return cuo_in_sink ? cuo_fail(CUOUT_ERR_STATE,
                                  "%s cannot be called from a callback, since it would wait for that callback", call)
                       : CUOUT_OK;
}
