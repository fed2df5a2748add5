/* The calls that libcuout-builtin is built on. <cuout/detail/builtin.h> describes them. */
#include "api/runtime.h"
#include "attach/attach.h"
#include "attach/counters.h"
#include "attach/modules.h"
#include "attach/rules.h"
#include "attach/wait.h"
#include "config/variables.h"
#include "cuda/green.h"
#include "decode/kernels.h"
#include "drain/drain.h"
#include "drain/flush.h"
#include "drain/unflushed.h"
#include "output/deliver.h"
#include "output/diagnostics.h"
#include "output/life_cycle.h"
#include "recorder/recorders.h"
#include "sink/descriptor_pool.h"

int cuout_detail_get_port(cuout_u64 *control)
{
    struct context *context;
    int status = cuo_enter();
    if (status)
        return status;
    if (!(status = cuo_attach_without_units(&context, CUO_NEVER)))
        *control = context->control;
    cuo_leave();
    return status;
}

int cuout_detail_bind(unsigned long long binding)
{
    struct context *context;
    if (!binding)
        return cuo_fail(CUOUT_ERR_INVALID, "the address of the module's binding is zero");
    if (!cuo_driver_context()) /* an attach would ask the CUDA runtime for one */
        return cuo_fail(CUOUT_ERR_NO_GPU, "no CUDA context is current on this thread, so the module cannot be bound");
    int status = cuo_enter();
    if (status)
        return status;
    if (!(status = cuo_attach_without_units(&context, CUO_NEVER)))
        status = cuo_attach_unbound_module(context, binding);
    cuo_leave();
    return status;
}

int cuout_detail_get_id(cuout_output *out, int uses, cuout_u32 *id)
{
    struct output *own;
    int status = cuo_enter_output_to_print(out, &own);
    if (status)
        return status;
    cuo_lock_outputs();
    *id = own->id;
    if (uses & CUOUT_USE_WAIT)
        cuo_output_use_in(own, NULL);
    if (uses & CUOUT_USE_IGNORE_TAGS)
        cuo_output_ignore_tags(own);
    cuo_unlock_outputs();
    if (uses & CUOUT_USE_RULE)
        cuo_rules_copy(cuo_slot_of(own->id));
    cuo_leave_output(own);
    return CUOUT_OK;
}

int cuout_detail_is_open(cuout_u32 id)
{
    cuo_lock_outputs();
    bool is_open = cuo_output_of(id);
    cuo_unlock_outputs();
    return is_open;
}

cuout_u32 cuout_detail_count_closed(void)
{
    return cuo_count_closed_outputs();
}

int cuout_detail_open_for_run(cuout_output **out, const char *path)
{
    struct parsed_options parsed;
    struct policy policy;
    struct sink *sink;
    struct output *own;
    int status = cuo_variables_read(&parsed);
    if (status || (status = cuo_policy_read(&policy, &parsed.options, false, path)) || (status = cuo_enter_to_print()))
        return status;
    policy.is_from_variables = true;
    if (!(status = cuo_sink_open_path(&sink, path, policy.appends ? OPEN_KEEPING : OPEN_FOR_RUN)))
        cuo_descriptor_pool_add(sink);
    if (!status && !(status = cuo_output_open(&own, sink, &policy, cuo_settings()))) {
        cuo_await_start(own);
        *out = cuo_name_of(own);
    }
    cuo_leave();
    return status;
}

int cuout_detail_name_kernel(const char *name, cuout_u32 *kernel)
{
    *kernel = cuo_add_kernel_name(name);
    return *kernel ? CUOUT_OK : cuo_out_of_memory();
}

void cuout_detail_route_kernel(cuout_u32 kernel, cuout_u32 output, cuout_u32 flags)
{
    cuo_route_kernel_number(kernel, (struct kernel_route){output, flags});
}

void cuout_detail_finish_loading(void)
{
    cuo_stay_loaded();
    if (cuo_driver_load())
        cuo_context_behind(NULL);
}

int cuout_detail_try_attach(void)
{
    enum { PATIENCE_MS = 100 };
    struct context *context;
    int status = cuo_in_sink || cuo_context_depth ? CUOUT_ERR_STATE : cuo_enter();
    if (status)
        return status;
    status = cuo_attach_without_units(&context, cuo_deadline(PATIENCE_MS));
    cuo_leave();
    return status;
}

int cuout_detail_settle(int what)
{
    int status = cuo_refuse_in_callback("a wait for the built-in printf");
    if (status || what == CUOUT_SETTLE_NOTHING || (status = cuo_enter()))
        return status;
    bool faulted = cuo_wait_for_launched_work(NULL, CUO_NEVER); /* the program's own next call reports a fault */
    cuo_counters_read(CUO_NEVER);
    cuo_lock_outputs();
    status = cuo_flush_deferred(faulted ? AT_END : AT_SYNC, CUO_NEVER);
    for (struct source *source = cuo_sources(); what == CUOUT_SETTLE_TAGS && source; source = source->next)
        cuo_decoder_forget_tags(&source->decoder);
    cuo_unlock_outputs();
    cuo_leave();
    return status;
}

int cuout_detail_after_wait(int wait)
{
    bool faulted = wait == CUOUT_HAS_FAULTED;
    if (cuo_in_sink || cuo_context_depth)
        return CUOUT_ERR_STATE;
    if (!cuo_enter_if_running())
        return CUOUT_OK;
    if (faulted)
        cuo_retire_dead_contexts(true);
    else if (wait == CUOUT_HAS_WAITED)
        cuo_recorders_fetch(CUO_NEVER);
    struct sink *sink = cuo_initial_output()->sink;
    if (cuo_load(&sink->replaces_driver))
        fflush(cuo_settings()->stream);
    cuo_add(&sink->waiters, 1);
    cuo_lock_outputs();
    int status = wait == CUOUT_MAY_HAVE_WAITED ? cuo_flush(NULL, CUO_NEVER)
                                               : cuo_flush_deferred(faulted ? AT_END : AT_SYNC, CUO_NEVER);
    cuo_unlock_outputs();
    cuo_add(&sink->waiters, -1u);
    cuo_leave();
    return status;
}

int cuout_detail_may_have_text(int after_wait)
{
    return cuo_may_have_unflushed(after_wait) || (after_wait && cuo_spans_are_on_a_device());
}

void cuout_detail_context_ended(unsigned long long context_id)
{
    struct context *context = cuo_context_note_end(context_id);
    if (!context || cuo_in_sink || cuo_context_depth || !cuo_enter_if_running())
        return;
    cuo_retire_ended_context(context);
    cuo_leave();
    cuout_detail_after_wait(CUOUT_HAS_WAITED);
    if (!cuo_enter_if_running())
        return;
    cuo_lock_outputs();
    cuo_drain_scan(); /* which frees the ring, now that no batch holds it */
    cuo_unlock_outputs();
    cuo_leave();
}

int cuout_detail_skip_waits(int skips)
{
    bool previous = cuo_skips_waits;
    cuo_skips_waits = skips;
    return previous;
}

int cuout_detail_fail(int status, const char *format, ...)
{
    char text[CUO_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return cuo_fail(status, "%s", text);
}

void cuout_detail_notify(int status)
{
    if (!cuo_enter_if_running()) {
        cuo_print_error();
        return;
    }
    cuo_lock_outputs();
    cuo_notify(status, "%s", cuo_error_text());
    cuo_unlock_outputs();
    cuo_leave();
}
