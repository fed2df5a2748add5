/* The end of the process. The threads go on: a kernel that is still printing must not block CUDA's own teardown. */
#include "api/exit.h"

#include "attach/counters.h"
#include "attach/failed_launch.h"
#include "attach/recorded.h"
#include "attach/unattached.h"
#include "drain/drain.h"
#include "drain/flush.h"
#include "output/deliver.h"
#include "output/diagnostics.h"
#include "output/filter.h"
#include "output/life_cycle.h"
#include "output/losses.h"
#include "output/overflow.h"
#include "output/table.h"
#include "recorder/collector.h"

enum { MAX_ROUNDS = 100 }; /* a running kernel could feed a printing callback for ever */

static bool exiting;                   /* atomic */
static uint64_t abort_deadline;        /* atomic: zero until an assert fails */
static _Thread_local bool is_aborting; /* a handler of SIGABRT may call exit */

bool cuo_exit_begin(void)
{
    cuo_overflow_begin_ending(EXITING);
    return !cuo_exchange(&exiting, true);
}

bool cuo_is_exiting(void)
{
    return cuo_load(&exiting);
}

void cuo_abort_begin(void)
{
    is_aborting = true;
    cuo_store(&abort_deadline, cuo_deadline(CUO_ABORT_FLUSH_MS + 2000));
    cuo_overflow_begin_ending(ABORTING);
}

void cuo_exit_await_abort(void)
{
    while (!is_aborting && cuo_now() < cuo_load(&abort_deadline))
        cuo_sleep(10 * CUO_MS);
}

void cuo_wait_for_readers(bool wait)
{
    if (wait && cuo_is_exiting())
        return;
    for (struct output *out = NULL; (out = cuo_next_output(out));)
        cuo_output_wait_for_reader(out, wait);
}

static int read_counters(void *unused)
{
    (void)unused;
    cuo_counters_read(CUO_NEVER);
    return 0;
}

void cuo_exit_report(bool running)
{
    if (!running) { /* a program that forgot cuout_attach may never have called cuout at all */
        struct unattached unattached = cuo_units_collect_unattached();
        if (unattached.count ? cuo_describe_unattached(unattached) : cuo_suspect_unattached())
            cuo_print_error();
        cuo_recorded_end_file();
        return;
    }
    cuo_report_failed_launch();
    cuo_recorded_at_exit();
    cuo_recorded_end_file();
    /* A copy can stall behind another thread's call that waits for a hung kernel. */
    static struct timed_call timed_call;
    if (cuo_has_rate_limits())
        cuo_timed_call_run(&timed_call, read_counters, NULL, cuo_deadline(1000), &(int){0});
    int suspected = cuo_report_unattached() ? CUOUT_OK : cuo_suspect_unattached();
    cuo_lock_outputs();
    if (suspected)
        cuo_notify(suspected, "%s", cuo_error_text());
    cuo_wait_for_readers(false);
    cuo_drain_sweep();
    cuo_flush_until_quiet(MAX_ROUNDS);
    for (struct output *out = NULL; (out = cuo_next_output(out));)
        if (out != cuo_in_sink && cuo_sink_is_stalled(out) && cuo_describe_unflushed(out))
            cuo_notify(CUOUT_ERR_LOST, "at exit: %s", cuo_error_text());
    if (cuo_in_sink && cuo_in_sink->stats.pending > 1)
        cuo_notify(CUOUT_ERR_LOST, "at exit: up to %llu messages are lost for %.700s, which has called exit",
                   cuo_in_sink->stats.pending - 1, cuo_in_sink->sink->name);
    for (struct output *out = NULL; (out = cuo_next_output(out));)
        if (cuo_output_outcome(out))
            cuo_notify(CUOUT_ERR_LOST, "at exit: %s", cuo_error_text());
    cuo_await_batches(cuo_diagnostics_output(), CUO_NEVER);
    cuo_unlock_outputs();
}

void cuo_exit_flush_again(void)
{
    cuo_collect();
    cuo_lock_outputs();
    cuo_flush_until_quiet(MAX_ROUNDS);
    cuo_unlock_outputs();
}
