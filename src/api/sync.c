/* The public calls that wait for messages to reach their sinks: flush and sync. */
#include "api/failures.h"
#include "api/runtime.h"
#include "attach/attach.h"
#include "attach/counters.h"
#include "attach/unattached.h"
#include "attach/wait.h"
#include "drain/flush.h"
#include "output/losses.h"

int cuout_flush_timeout(int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    int status = cuo_refuse_in_callback("cuout_flush");
    if (status || (status = cuo_enter()))
        return status;
    cuo_lock_outputs();
    if (!(status = cuo_flush(NULL, deadline)))
        status = cuo_take_flush_error();
    cuo_unlock_outputs();
    cuo_leave();
    return status;
}

int cuout_flush(void)
{
    return cuout_flush_timeout(CUOUT_FOREVER);
}

int cuout_sync_timeout(struct CUstream_st *stream, int timeout_ms)
{
    uint64_t deadline = cuo_deadline(timeout_ms);
    CUcontext handle;
    int status = cuo_refuse_in_callback("cuout_sync");
    if (status || (status = cuo_find_streams_context(stream, "cuout_sync", &handle)) || (status = cuo_enter()))
        return status;
    struct saved_error error = {0}, newer_units = {0};
    cuo_error_keep_first(&error, cuo_wait_for_stream(handle, stream, deadline));
    if (error.status != CUOUT_ERR_TIMEOUT) {
        cuo_retire_dead_contexts(error.status);
        cuo_error_keep_first(&error, cuo_report_unattached());
        cuo_counters_read();
    }
    cuo_error_keep_first(&newer_units, cuo_report_newer_units());
    cuo_lock_outputs();
    enum flush_reason reason = error.status == CUOUT_ERR_CUDA ? AT_END : AT_SYNC; /* a fault ends every line */
    cuo_error_keep_first(&error, error.status == CUOUT_ERR_TIMEOUT ? cuo_flush(NULL, deadline)
                                                                   : cuo_flush_deferred(reason, deadline));
    if (!error.status)
        cuo_error_keep_first(&error, cuo_take_flush_error());
    cuo_name_the_assert(&error);
    cuo_unlock_outputs();
    cuo_leave();
    return cuo_error_restore(error.status ? &error : &newer_units); /* a lasting error must not hide others */
}

int cuout_sync(struct CUstream_st *stream)
{
    return cuout_sync_timeout(stream, CUOUT_FOREVER);
}
