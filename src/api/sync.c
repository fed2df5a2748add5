/* The public calls that wait for messages to reach their sinks: flush and sync, of every output or of one. */
#include "api/failures.h"
#include "api/runtime.h"
#include "attach/attach.h"
#include "attach/counters.h"
#include "attach/failed_launch.h"
#include "attach/recorded.h"
#include "attach/unattached.h"
#include "attach/wait.h"
#include "drain/drain.h"
#include "drain/flush.h"
#include "drain/source.h"
#include "output/losses.h"
#include "output/overflow.h"
#include "recorder/collector.h"

/* These calls know an output by its id, since it can be closed while they wait. Its close has then flushed it. */
enum { EVERY_OUTPUT = 0 };

/* A sync of one output gives up on a stream after this long, if kernels have been waiting for another's sink. */
#define PATIENCE_FOR_OTHERS (10000 * CUO_MS)

/* A flush of one output waits only this long for diagnostics, since stderr can be as stuck as another output. */
#define PATIENCE_FOR_DIAGNOSTICS (100 * CUO_MS)

static int enter_one(cuout_output *named, uint32_t *id)
{
    struct output *out;
    int status = cuo_enter_output(named, &out);
    if (!status) {
        *id = out->id;
        cuo_output_unref(out);
    }
    return status;
}

/* Sets `*only` as drain/flush.h takes it. Returns false if the output is closed. */
static bool look_up(uint32_t id, const struct output **only)
{
    *only = id == EVERY_OUTPUT ? NULL : cuo_output_of(id);
    return id == EVERY_OUTPUT || *only;
}

/* Waits as cuo_await_batches does, but the thread can be cancelled meanwhile. */
static int await_batches(uint32_t id, uint64_t deadline)
{
    const struct output *only;
    if (!look_up(id, &only))
        return CUOUT_OK;
    uint64_t horizon = cuo_hurry_batches(only);
    int status;
    while ((status = cuo_await_batches_briefly(only, horizon, deadline)) == CUO_STILL_WAITING) {
        cuo_unlock_outputs();
        cuo_allow_cancel();
        cuo_lock_outputs();
        if (!look_up(id, &only))
            return CUOUT_OK;
    }
    uint64_t soon = cuo_now() + PATIENCE_FOR_DIAGNOSTICS;
    return cuo_await_diagnostics(status, id != EVERY_OUTPUT && soon < deadline ? soon : deadline);
}

static int take_error(uint32_t id)
{
    const struct output *only;
    if (id == EVERY_OUTPUT)
        return cuo_take_flush_error();
    return look_up(id, &only) ? cuo_error_restore(&only->losses.failure) : CUOUT_OK;
}

static int flush_and_leave(uint32_t id, uint64_t deadline)
{
    cuo_collect();
    cuo_lock_outputs();
    int status = cuo_drain_scan_until(deadline);
    if (!status)
        status = await_batches(id, deadline);
    if (!status)
        status = take_error(id);
    cuo_unlock_outputs();
    cuo_leave();
    return status;
}

int cuout_flush_timeout(int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    int status = cuo_refuse_in_callback("cuout_flush");
    if (status || (status = cuo_enter()))
        return status;
    return flush_and_leave(EVERY_OUTPUT, deadline);
}

int cuout_flush(void)
{
    return cuout_flush_timeout(CUOUT_FOREVER);
}

int cuout_flush_output(cuout_output *out, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    uint32_t id;
    int status = cuo_refuse_in_callback("cuout_flush_output");
    if (status || (status = enter_one(out, &id)))
        return status;
    return flush_and_leave(id, deadline);
}

/* Returns CUOUT_ERR_TIMEOUT if the kernels of a context, or with NULL of any, wait for a stuck output other than `id`.
 */
static int check_other_outputs(uint32_t id, CUcontext handle)
{
    struct context *context = handle ? cuo_context_of(handle) : NULL;
    cuo_lock_outputs();
    struct source *source = context ? cuo_load(&context->source) : NULL;
    const struct output *stuck =
        source || !handle ? cuo_find_output_that_blocks_kernels(source ? &source->holds : NULL, PATIENCE_FOR_OTHERS)
                          : NULL;
    int status = !stuck || stuck->id == id
                     ? CUOUT_OK
                     : cuo_fail(CUOUT_ERR_TIMEOUT,
                                "kernels are waiting for another output, %.700s, which has stood still for %d s; read "
                                "it, or give it a timeout_ms or CUOUT_DROP",
                                stuck->sink->name, (int)(stuck->overflow.stalled_for / CUO_MS / 1000));
    cuo_unlock_outputs();
    return status;
}

static int wait_for_stream(uint32_t id, CUcontext handle, CUstream stream, uint64_t deadline)
{
    int status;
    for (uint64_t pause; id != EVERY_OUTPUT && (pause = cuo_now() + PATIENCE_FOR_OTHERS) < deadline;)
        if ((status = cuo_wait_for_stream(handle, stream, pause)) != CUOUT_ERR_TIMEOUT ||
            (status = check_other_outputs(id, handle)))
            return status;
    return cuo_wait_for_stream(handle, stream, deadline);
}

static int sync_and_leave(uint32_t id, CUcontext handle, CUstream stream, int timeout_ms, uint64_t deadline)
{
    struct saved_error error = {0}, newer_units = {0};
    cuo_report_failed_launch();
    cuo_error_keep_first(&error, wait_for_stream(id, handle, stream, deadline));
    bool timed_out = error.status == CUOUT_ERR_TIMEOUT;
    cuo_recorded_after_wait(error.status, timeout_ms);
    if (!timed_out) {
        cuo_retire_dead_contexts(error.status);
        cuo_error_keep_first(&error, cuo_report_unattached());
        cuo_counters_read(deadline);
    }
    cuo_error_keep_first(&newer_units, cuo_report_newer_units());
    cuo_lock_outputs();
    int scan_status = cuo_drain_scan_until(deadline);
    cuo_error_keep_first(&error, scan_status);
    const struct output *only;
    if (!timed_out && !scan_status && look_up(id, &only))
        cuo_queue_deferred(only, error.status == CUOUT_ERR_CUDA ? AT_END : AT_SYNC); /* a fault ends every line */
    cuo_error_keep_first(&error, await_batches(id, deadline));
    if (!error.status)
        cuo_error_keep_first(&error, take_error(id));
    cuo_name_the_assert(&error);
    cuo_unlock_outputs();
    cuo_leave();
    return cuo_error_restore(error.status ? &error : &newer_units); /* a lasting error must not hide others */
}

static int check_sync(const char *call, CUstream stream, CUcontext *handle)
{
    int status = cuo_refuse_in_callback(call);
    return status ? status : cuo_find_streams_context(stream, call, handle);
}

int cuout_sync_timeout(struct CUstream_st *stream, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    CUcontext handle;
    int status = check_sync("cuout_sync", stream, &handle);
    if (status || (status = cuo_enter()))
        return status;
    return sync_and_leave(EVERY_OUTPUT, handle, stream, timeout_ms, deadline);
}

int cuout_sync(struct CUstream_st *stream)
{
    return cuout_sync_timeout(stream, CUOUT_FOREVER);
}

int cuout_sync_output(cuout_output *out, struct CUstream_st *stream, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    CUcontext handle;
    uint32_t id;
    int status = check_sync("cuout_sync_output", stream, &handle);
    if (status || (status = enter_one(out, &id)))
        return status;
    return sync_and_leave(id, handle, stream, timeout_ms, deadline);
}
