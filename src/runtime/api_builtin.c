/* The calls that libcuout-builtin is built on. */
#include "config/variables.h"
#include "runtime/backlog.h"
#include "runtime/devices.h"
#include "runtime/filters.h"
#include "runtime/flush.h"
#include "runtime/life.h"

int cuout_detail_get_port(cuout_u64 *control)
{
    struct context *context;
    int status = cuo_enter();
    if (status)
        return status;
    if (!(status = cuo_devices_attach_port(&context)))
        *control = context->control;
    cuo_leave();
    return status;
}

int cuout_detail_get_id(cuout_output *out, int uses, cuout_u32 *id)
{
    struct output *own;
    int status = cuo_enter_output(out, &own);
    if (status)
        return status;
    cuo_lock(&cuo.lock);
    *id = own->id;
    own->anywhere |= (uses & CUOUT_USE_WAIT) != 0;
    own->unmarked |= (uses & CUOUT_USE_IGNORE_TAGS) != 0;
    cuo_unlock(&cuo.lock);
    if (uses & CUOUT_USE_RULE)
        cuo_filters_post(cuo_slot_of(own->id));
    cuo_leave_output(own);
    return CUOUT_OK;
}

int cuout_detail_is_open(cuout_u32 id)
{
    cuo_lock(&cuo.lock);
    bool is_open = cuo_output_of(id);
    cuo_unlock(&cuo.lock);
    return is_open;
}

cuout_u32 cuout_detail_count_closed(void)
{
    return cuo_load(&cuo.closed_outputs);
}

int cuout_detail_open_for_run(cuout_output **out, const char *path)
{
    struct parsed_options parsed;
    struct policy policy;
    struct sink *sink;
    struct output *own;
    int status = cuo_variables_read(&parsed);
    if (status || (status = cuo_policy_read(&policy, &parsed.options, false, path)) || (status = cuo_enter()))
        return status;
    if (!(status = cuo_sink_open_path(&sink, path, policy.appends ? OPEN_KEEPING : OPEN_FOR_RUN)) &&
        !(status = cuo_table_add(&own, sink, &policy)))
        *out = cuo_name_of(own);
    cuo_leave();
    return status;
}

int cuout_detail_name_kernel(const char *name, cuout_u32 *kernel)
{
    cuo_lock(&cuo.lock);
    *kernel = cuo_marks_name_kernel(name);
    cuo_unlock(&cuo.lock);
    return *kernel ? CUOUT_OK : cuo_out_of_memory();
}

int cuout_detail_settle(int what)
{
    int status = cuo_refuse_in_callback("a wait for the built-in printf");
    if (status || what == CUOUT_SETTLE_NOTHING || (status = cuo_enter()))
        return status;
    bool faulted = cuo_devices_wait(NULL, CUO_NEVER); /* a fault is the program's to hear of, from its own next call */
    cuo_settle_counts();
    cuo_lock(&cuo.lock);
    status = cuo_flush_and_release(faulted ? AT_END : AT_SYNC, CUO_NEVER);
    for (struct source *source = cuo.sources; what == CUOUT_SETTLE_TAGS && source; source = source->next)
        cuo_marks_clear(&source->marks);
    cuo_unlock(&cuo.lock);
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
        cuo_devices_reap(true);
    struct sink *sink = cuo.initial->sink;
    if (sink->stands_in)
        fflush(cuo.settings.stream);
    cuo_add(&sink->waiters, 1);
    cuo_lock(&cuo.lock);
    int status = wait == CUOUT_MAY_HAVE_WAITED ? cuo_flush(NULL, CUO_NEVER)
                                               : cuo_flush_and_release(faulted ? AT_END : AT_SYNC, CUO_NEVER);
    cuo_unlock(&cuo.lock);
    cuo_add(&sink->waiters, -1u);
    cuo_leave();
    return status;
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
        cuo_say_error();
        return;
    }
    cuo_lock(&cuo.lock);
    cuo_notify(status, "%s", cuo_error_text());
    cuo_unlock(&cuo.lock);
    cuo_leave();
}
