/* The public calls that are ordered against launched work: sync, finish, close, and switching the default. */
#include "runtime/devices.h"
#include "runtime/drain.h"
#include "runtime/failure.h"
#include "runtime/flush.h"
#include "runtime/life.h"
#include "runtime/route.h"
#include "runtime/source.h"

/* Sets `*handle` to NULL for a default stream where no context is current. */
static int find_streams_context(CUstream stream, const char *call, CUcontext *handle)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    *handle = cuo_driver_context();
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
        if (!*handle)
            return CUOUT_OK;
    } else if (!cuo_driver_is_started()) {
        return cuo_fail(CUOUT_ERR_INVALID, "%s was given a stream, and CUDA is not running in this process", call);
    } else if (cuo_cu.StreamGetCtx(stream, handle) == CUDA_ERROR_INVALID_HANDLE) {
        return cuo_fail(CUOUT_ERR_INVALID, "%s was given something that is not a stream", call);
    }
    if (cuo_cu.StreamIsCapturing(stream, &capture) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || capture)
        return cuo_fail(CUOUT_ERR_STATE,
                        "%s would ruin the stream capture in progress; call it after the graph's launch", call);
    return CUOUT_OK;
}

/* A trap's CUDA error says nothing of its cause, and sticks to every later call. */
static void name_the_assert(struct saved_error *problem)
{
    const cuout_message *failure = cuo_failures_first();
    if (problem->status != CUOUT_ERR_CUDA || !failure || failure->kind != CUOUT_KIND_ASSERT)
        return;
    cuo_set_error("%.200s; it began with %.*s", problem->text, failure->size < 700 ? (int)failure->size - 1 : 700,
                  failure->bytes);
    problem->status = CUOUT_OK;
    cuo_error_keep_first(problem, CUOUT_ERR_CUDA);
}

static int wait_in(CUcontext handle, CUstream stream, uint64_t deadline)
{
    struct context_scope visit = cuo_context_enter(handle);
    int status = cuo_context_wait_stream(stream, deadline);
    cuo_context_leave(visit);
    return status;
}

static bool is_attached(struct context *context)
{
    return cuo_load(&context->source) && cuo_context_exists(context);
}

/* A thread that has not used CUDA yet has no context. Its default stream then means that of each attached one. */
static int wait_for_stream(CUcontext handle, CUstream stream, uint64_t deadline)
{
    int status = handle ? wait_in(handle, stream, deadline) : CUOUT_OK;
    for (struct context *context = cuo_contexts(); !handle && !status && context; context = context->next)
        if (is_attached(context))
            status = wait_in(context->handle, stream, deadline);
    return status;
}

int cuout_sync_timeout(struct CUstream_st *stream, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    CUcontext handle;
    int status = cuo_refuse_in_callback("cuout_sync");
    if (status || (status = find_streams_context(stream, "cuout_sync", &handle)) || (status = cuo_enter()))
        return status;
    struct saved_error problem = {0}, newer_units = {0};
    cuo_error_keep_first(&problem, wait_for_stream(handle, stream, deadline));
    if (problem.status != CUOUT_ERR_TIMEOUT) {
        cuo_devices_reap(problem.status);
        cuo_error_keep_first(&problem, cuo_devices_report_misses());
        cuo_settle_counts();
    }
    cuo_error_keep_first(&newer_units, cuo_devices_report_newer_units());
    cuo_lock(&cuo.lock);
    enum occasion occasion = problem.status == CUOUT_ERR_CUDA ? AT_END : AT_SYNC; /* a fault ends every line */
    cuo_error_keep_first(&problem, problem.status == CUOUT_ERR_TIMEOUT ? cuo_flush(NULL, deadline)
                                                                       : cuo_flush_and_release(occasion, deadline));
    if (!problem.status)
        cuo_error_keep_first(&problem, cuo_raise_incident());
    name_the_assert(&problem);
    cuo_unlock(&cuo.lock);
    cuo_leave();
    return cuo_error_restore(problem.status ? &problem : &newer_units); /* a lasting error must not hide others */
}

int cuout_sync(struct CUstream_st *stream)
{
    return cuout_sync_timeout(stream, CUOUT_FOREVER);
}

/* Under the lock. */
static int check_unfinished(const struct output *out)
{
    return out->life == OUTPUT_OPEN && !out->closing
               ? CUOUT_OK
               : cuo_fail(CUOUT_ERR_HANDLE, "the output is %s already", out->closing ? "being closed" : "finished");
}

/* The stream copies the ring's head to the finish position, so the output ends exactly there, with no thread waiting.
 */
static int finish_in_stream(struct output *out, CUstream stream)
{
    struct context *context;
    int status = cuo_devices_attach(&context);
    if (status)
        return status;
    uint64_t *position = NULL;
    cuo_lock(&cuo.lock);
    struct source *source = cuo_load(&context->source); /* it cannot be retired without this lock */
    if (!(status = source ? check_unfinished(out) : cuo_fail(CUOUT_ERR_CUDA, "the stream's context has faulted"))) {
        out->life = OUTPUT_FINISHING;
        out->finish_source = source;
        position = cuo_finish_position(out);
        cuo_store(position, CUO_NEVER);
        cuo_list_append(&cuo.finishing, &out->finishing);
    }
    cuo_unlock(&cuo.lock);
    if (status)
        return status;

    CUevent event;
    status = cuo_context_finish(context, stream, position, &event);
    cuo_lock(&cuo.lock);
    if (!status) {
        out->finish_event = event;
        out->finish_context = context;
    } else if (out->life == OUTPUT_FINISHING) {
        out->life = OUTPUT_OPEN;
        out->finish_source = NULL;
        cuo_list_remove(&out->finishing);
    }
    cuo_unlock(&cuo.lock);
    return status;
}

static int finish_now(struct output *out)
{
    cuo_lock(&cuo.lock);
    cuo_drain_scan();
    int status = check_unfinished(out);
    if (!status) {
        cuo_route_end(out);
        cuo_release(out, AT_END);
    }
    cuo_unlock(&cuo.lock);
    return status;
}

/* For a thread with no context: the one that the output's handle was made for, or else the only one attached. */
static int guess_context(const struct output *out, CUcontext *handle)
{
    cuo_lock(&cuo.lock);
    struct context *own = out->anywhere ? NULL : out->context;
    bool reachable = out->anywhere || own;
    cuo_unlock(&cuo.lock);
    for (struct context *context = cuo_contexts(); reachable && context; context = context->next) {
        if ((own && context != own) || !is_attached(context))
            continue;
        if (*handle)
            return cuo_fail(CUOUT_ERR_STATE, "several contexts are attached and none is current on this thread, so the "
                                             "default stream could be any; call cudaSetDevice first");
        *handle = context->handle;
    }
    return CUOUT_OK;
}

int cuout_finish(cuout_output *out, struct CUstream_st *stream)
{
    struct output *own;
    CUcontext handle;
    int status = cuo_enter_output(out, &own);
    if (status)
        return status;
    if (own == cuo.initial)
        status = cuo_fail(CUOUT_ERR_INVALID, "the initial default output lasts until shutdown, and cannot be finished");
    else
        status = find_streams_context(stream, "cuout_finish", &handle);
    if (!status && !handle)
        status = guess_context(own, &handle);
    if (!status && handle) {
        struct context_scope visit = cuo_context_enter(handle);
        status = finish_in_stream(own, stream);
        cuo_context_leave(visit);
    } else if (!status) {
        status = finish_now(own);
    }
    cuo_leave_output(own);
    return status;
}

/* Under the lock, after a scan. */
static void switch_default(struct output *out)
{
    cuo.current = out;
    out->anywhere = true;
    cuo_post_news(out);
}

static int wait_for_kernels(struct output *out, uint64_t deadline)
{
    cuo_lock(&cuo.lock);
    struct context *context = out->anywhere ? NULL : out->context, *finish_context = out->finish_context;
    bool reachable = (out->anywhere || out->context) && out->life == OUTPUT_OPEN;
    CUevent event = out->finish_event;
    cuo_unlock(&cuo.lock);
    if (!event)
        return reachable ? cuo_devices_wait(context, deadline) : CUOUT_OK;
    return cuo_devices_wait_finish(finish_context, event, deadline);
}

/* Under the lock. Leaves the output with no batches, and taking no more. */
static int run_out(struct output *out, uint64_t deadline)
{
    cuo_give_up_on_reader(out, true);
    cuo_drain_scan();
    cuo_release(out, AT_END);
    int status = cuo_await_batches(out, deadline);
    if (status || out == cuo.initial)
        return status;
    if (out == cuo.current)
        switch_default(cuo.initial);
    cuo_route_end(out);
    cuo_release(out, AT_END);       /* what came during that wait */
    cuo_list_remove(&out->keeping); /* so that nothing can add to it again */

    while (!status && out->first)
        status = cuo_await_batches(out, deadline);
    return status;
}

static int close_output(struct output *out, uint64_t deadline)
{
    struct saved_error kernels = {0}, problem = {0};
    cuo_error_keep_first(&kernels, wait_for_kernels(out, deadline));
    bool timed_out = kernels.status == CUOUT_ERR_TIMEOUT;
    if (!timed_out) {
        cuo_error_keep_first(&kernels, cuo_devices_report_misses());
        cuo_settle_counts();
    }

    cuo_lock(&cuo.lock);
    bool was_default = out == cuo.current;
    if (timed_out)
        cuo_flush(out, deadline);
    int status = timed_out ? cuo_error_restore(&kernels) : run_out(out, deadline);
    bool stays = status || out == cuo.initial;
    if (stays)
        cuo_error_keep_first(&problem, status ? status : cuo_output_outcome(out));
    out->closing = !stays;
    cuo_give_up_on_reader(out, !stays);
    name_the_assert(&kernels);
    cuo_unlock(&cuo.lock);

    cuo_table_let_go(out);
    if (!stays) {
        if (was_default)
            cuo_devices_tell_of_default();
        cuo_error_keep_first(&problem, cuo_table_remove(out));
    }
    return cuo_error_restore(problem.status ? &problem : &kernels);
}

int cuout_close_timeout(cuout_output *out, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    struct output *own;
    int status = cuo_refuse_in_callback("cuout_close");
    if (status || (status = cuo_enter_output(out, &own)))
        return status;
    cuo_lock(&cuo.lock);
    bool second = own->closing && own != cuo.initial;
    own->closing = true;
    if (deadline == CUO_NEVER) /* else only once its kernels are done, since the output may stay open */
        cuo_give_up_on_reader(own, true);
    cuo_unlock(&cuo.lock);
    if (second) {
        cuo_leave_output(own);
        return cuo_fail(CUOUT_ERR_HANDLE, "the output is being closed by another thread");
    }
    status = close_output(own, deadline);
    cuo_leave();
    return status;
}

int cuout_close(cuout_output *out)
{
    return cuout_close_timeout(out, CUOUT_FOREVER);
}

int cuout_set_default(cuout_output *out)
{
    struct output *own;
    int status = cuo_refuse_in_callback("cuout_set_default");
    if (status || (status = cuo_enter()))
        return status;
    if (!(status = cuo_table_use(out ? out : cuo_name_of(cuo.initial), &own))) {
        cuo_devices_wait(NULL, CUO_NEVER); /* a fault is no reason not to switch, and the next sync reports it */
        cuo_lock(&cuo.lock);
        cuo_drain_scan();
        if (!(status = own == cuo.initial ? CUOUT_OK : check_unfinished(own)))
            switch_default(own);
        cuo_unlock(&cuo.lock);
        cuo_devices_tell_of_default();
        cuo_table_let_go(own);
    }
    cuo_leave();
    return status;
}
