/* The calls that libcuout-dropin is built on. <cuout/detail/dropin.h> describes them. */
#include "api/own_outputs.h"
#include "api/runtime.h"
#include "attach/attach.h"
#include "attach/failed_launch.h"
#include "attach/unattached.h"
#include "cuda/faults.h"
#include "cuda/stack.h"
#include "drain/unflushed.h"
#include "output/diagnostics.h"

#include <cuout/detail/dropin.h>
#include <errno.h>

static bool has_replaced_driver; /* atomic */

static bool is_ready(void)
{
    struct context *context = cuo_context_find();
    return context && cuo_load(&context->source) && cuo_units_are_settled(context) && cuo_load(&has_replaced_driver);
}

/* Returns a number that is unique to the current context, or zero if there is none. */
static unsigned long long name_current_context(void)
{
    unsigned long long id;
    return cuo_cu.CtxGetId(NULL, &id) ? 0 : id + 1;
}

/* Says nothing if the context is missing or has faulted, since the launch then gives the program that error. */
static void report_failure(int status)
{
    struct context *context = cuo_context_find();
    if (!name_current_context() || (context && cuo_context_has_faulted(context)))
        return;
    cuo_lock_outputs();
    cuo_notify(status, "cannot attach before a launch, so this device's kernels print nothing: %s", cuo_error_text());
    cuo_unlock_outputs();
}

/* A thread does not try again in a context where it has failed, since each try can take milliseconds. */
static void attach(void)
{
    static _Thread_local unsigned long long failed_in;
    if (cuo_driver_start() || (failed_in && failed_in == name_current_context()))
        return;
    int status = cuo_enter(); /* which reports its own failure */
    if (!status) {
        struct context *context;
        cuo_own_outputs_replace_driver(cuo_settings());
        cuo_store(&has_replaced_driver, true);
        if ((status = cuo_attach(&context)))
            report_failure(status);
        else
            cuo_report_newer_units();
        cuo_leave();
    }
    failed_in = status ? name_current_context() : 0;
}

static void flush(int wait)
{
    int saved = errno;
    cuout_detail_after_wait(wait);
    errno = saved;
}

void cuout_detail_before_launch(void)
{
    if (!is_ready() && cuo_units_exist()) {
        int saved = errno;
        attach();
        errno = saved;
    }
    if (cuo_may_have_unflushed(false))
        flush(CUOUT_MAY_HAVE_WAITED);
}

static void report_failed_launch(void)
{
    int saved = errno;
    if (!cuo_enter()) {
        cuo_report_failed_launch();
        cuo_leave();
    }
    errno = saved;
}

/* The runtime's numbers for these errors are the driver's. */
void cuout_detail_after_call(int error, int wait)
{
    if (error == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES && cuo_units_exist()) /* a site's registers can be the cause */
        report_failed_launch();
    if (wait == CUOUT_HAS_FAULTED || cuo_is_fault((CUresult)error))
        flush(CUOUT_HAS_FAULTED);
    else if (error != CUDA_ERROR_NOT_READY && cuout_detail_may_have_text(true))
        flush(wait);
}

size_t cuout_detail_added_stack(void)
{
    struct context *context = cuo_context_find();
    return context ? cuo_load(&context->stack.added) : 0;
}

void cuout_detail_restore_stack(size_t limit)
{
    int saved = errno;
    struct context *context = cuo_context_find();
    if (context)
        cuo_stack_restore(context, limit);
    errno = saved;
}
