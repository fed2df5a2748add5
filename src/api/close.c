/* cuout_close, which waits for an output's kernels and its sink, and then frees it. */
#include "api/exit.h"
#include "api/failures.h"
#include "api/runtime.h"
#include "attach/counters.h"
#include "attach/failed_launch.h"
#include "attach/finish.h"
#include "attach/recorded.h"
#include "attach/rules.h"
#include "attach/unattached.h"
#include "attach/wait.h"
#include "drain/drain.h"
#include "drain/flush.h"
#include "output/life_cycle.h"
#include "output/losses.h"
#include "recorder/recorders.h"
#include "recorder/stored_notes.h"

static int wait_for_kernels(struct output *out, uint64_t deadline)
{
    cuo_lock_outputs();
    struct life_cycle life = out->life;
    cuo_unlock_outputs();
    if (life.finish.event)
        return cuo_wait_for_finish(life.finish, deadline);
    bool is_reachable = (life.in_any_context || life.context) && life.stage == OUTPUT_OPEN;
    return is_reachable ? cuo_wait_for_launched_work(life.in_any_context ? NULL : life.context, deadline) : CUOUT_OK;
}

/* Waits until the output has no batches and takes no more. Needs the outputs' lock. Returns 0 or CUOUT_ERR_TIMEOUT. */
static int write_the_rest(struct output *out, uint64_t deadline)
{
    cuo_output_wait_for_reader(out, false);
    int status = cuo_drain_scan_until(deadline);
    if (status)
        return status;
    cuo_output_flush_deferred(out, AT_END);
    status = cuo_await_batches(out, deadline);
    if (status || out == cuo_initial_output())
        return status;
    cuo_output_retire(out); /* which also queues what was deferred during that wait */
    while (!status && out->backlog.first)
        status = cuo_await_batches(out, deadline);
    return status;
}

/* Takes over the caller's reference to `out`. */
static int close_output(struct output *out, int timeout_ms, uint64_t deadline)
{
    struct saved_error kernels = {0}, error = {0};
    if (!cuo_skips_waits) /* a thread that must not wait must not call the CUDA runtime either */
        cuo_report_failed_launch();
    cuo_error_keep_first(&kernels, wait_for_kernels(out, deadline));
    bool timed_out = kernels.status == CUOUT_ERR_TIMEOUT;
    if (!timed_out) {
        cuo_error_keep_first(&kernels, cuo_skips_waits ? CUOUT_OK : cuo_report_unattached());
        cuo_counters_read(deadline);
    }

    cuo_lock_outputs();
    bool was_default = out == cuo_default_output();
    cuo_unlock_outputs();
    if (was_default || timed_out)
        cuo_recorded_after_wait(kernels.status, timeout_ms);
    if (was_default && !timed_out)
        cuo_store_notes();

    cuo_lock_outputs();
    was_default = out == cuo_default_output();
    if (timed_out)
        cuo_flush(out, deadline);
    int status = timed_out ? cuo_error_restore(&kernels) : write_the_rest(out, deadline);
    bool stays_open = status || out == cuo_initial_output();
    if (stays_open) {
        cuo_error_keep_first(&error, status ? status : cuo_output_outcome(out));
        cuo_output_cancel_close(out);
    }
    if (!stays_open || !cuo_is_exiting())
        cuo_output_wait_for_reader(out, stays_open);
    cuo_name_the_assert(&kernels);
    cuo_unlock_outputs();

    cuo_output_unref(out);
    if (!stays_open) {
        struct finish_event finish;
        if (was_default) {
            cuo_rules_copy_default();
            cuo_recorders_update(deadline);
        }
        cuo_error_keep_first(&error, cuo_output_destroy(out, &finish));
        cuo_finish_event_destroy(finish);
    }
    return cuo_error_restore(error.status ? &error : &kernels);
}

int cuout_close_timeout(cuout_output *out, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    struct output *own;
    int status = cuo_refuse_in_callback("cuout_close");
    if (status || (status = cuo_enter_output(out, &own)))
        return status;
    cuo_lock_outputs();
    bool is_first = cuo_output_begin_close(own);
    if (deadline ==
        CUO_NEVER) /* a timed close does this only once the kernels are done, since the output may stay open */
        cuo_output_wait_for_reader(own, false);
    cuo_unlock_outputs();
    if (!is_first) {
        cuo_leave_output(own);
        return cuo_fail(CUOUT_ERR_HANDLE, "the output is being closed by another thread");
    }
    status = close_output(own, timeout_ms, deadline);
    cuo_leave();
    return status;
}

int cuout_close(cuout_output *out)
{
    return cuout_close_timeout(out, CUOUT_FOREVER);
}
