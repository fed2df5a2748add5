/* The end of the process. The threads go on: a kernel that is still printing must not block CUDA's own teardown. */
#include "runtime/exit.h"

#include "runtime/backlog.h"
#include "runtime/devices.h"
#include "runtime/drain.h"
#include "runtime/flush.h"
#include "runtime/table.h"

enum { MOST_ROUNDS = 100 }; /* a running kernel could feed a printing callback for ever */

static int settle_counts(void *unused)
{
    (void)unused;
    cuo_settle_counts();
    return 0;
}

void cuo_exit_report(bool running)
{
    if (!running) { /* a program that forgot cuout_attach may never have called cuout at all */
        struct unattached unattached = cuo_units_collect_unattached();
        if (unattached.count ? cuo_describe_misses(unattached) : cuo_devices_suspect_misses())
            cuo_say_error();
        return;
    }
    static struct timed_call
        timed_call; /* a copy can stall behind another thread's call that waits for a hung kernel */
    if (cuo_load(&cuo.has_limits))
        cuo_timed_call_run(&timed_call, settle_counts, NULL, cuo_deadline(1000), &(int){0});
    int suspected = cuo_devices_report_misses() ? CUOUT_OK : cuo_devices_suspect_misses();
    cuo_lock(&cuo.lock);
    if (suspected)
        cuo_notify(suspected, "%s", cuo_error_text());
    cuo_give_up_on_readers(true);
    cuo_drain_sweep();
    if (cuo_flush_with_echoes(MOST_ROUNDS))
        cuo_notify(CUOUT_ERR_LOST, "at exit: %s", cuo_error_text());
    if (cuo_in_sink && cuo_in_sink->stats.pending > 1)
        cuo_notify(CUOUT_ERR_LOST, "at exit: up to %llu messages are lost for %.700s, which has called exit",
                   cuo_in_sink->stats.pending - 1, cuo_in_sink->sink->name);
    for (int slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        if (cuo.outputs[slot] && cuo_output_outcome(cuo.outputs[slot]))
            cuo_notify(CUOUT_ERR_LOST, "at exit: %s", cuo_error_text());
    cuo_await_batches(&cuo.notices, CUO_NEVER);
    cuo_unlock(&cuo.lock);
}

void cuo_exit_flush_again(void)
{
    cuo_lock(&cuo.lock);
    cuo_flush_with_echoes(MOST_ROUNDS);
    cuo_unlock(&cuo.lock);
}
