/* The public calls that read a memory output or a queue. */
#include "api/runtime.h"
#include "attach/wait.h"
#include "drain/drain.h"
#include "drain/flush.h"

/* Takes a view, or with a NULL `bytes` clears. A memory sink never blocks, so a callback may wait for one. */
static int read_memory(cuout_output *named, const char **bytes, size_t *size)
{
    struct output *out;
    int status = cuo_enter_output(named, &out);
    if (status)
        return status;
    if (!(status = cuo_memory_check(out->sink))) {
        cuo_lock_outputs();
        cuo_flush(out, CUO_NEVER);
        cuo_unlock_outputs();
        if (bytes)
            status = cuo_memory_view(out->sink, bytes, size);
        else
            cuo_memory_clear(out->sink);
    }
    cuo_leave_output(out);
    return status;
}

int cuout_memory_view(cuout_output *out, const char **bytes, size_t *size)
{
    if (!bytes || !size)
        return cuo_fail(CUOUT_ERR_INVALID, "the place for the view's %s is NULL", bytes ? "size" : "bytes");
    return read_memory(out, bytes, size);
}

int cuout_memory_clear(cuout_output *out)
{
    return read_memory(out, NULL, NULL);
}

/* A read lets go of its output this often, so that it holds up no close or shutdown. */
#define SLICE (10 * CUO_MS)

/* Asks CUDA whether the output's stream has reached its finish, so that a reader comes to the end after a fault too. */
static void watch_finish(struct output *out, uint64_t deadline)
{
    cuo_lock_outputs();
    struct finish_event finish = out->life.stage == OUTPUT_FINISHING ? out->life.finish : (struct finish_event){0};
    cuo_unlock_outputs();
    if (finish.event && !cuo_wait_for_finish(finish, 0)) {
        cuo_lock_outputs();
        cuo_drain_scan_until(deadline);
        cuo_unlock_outputs();
    }
}

int cuout_read(cuout_output *out, void *buffer, size_t capacity, size_t *size, int timeout_ms)
{
    if (!size || (!buffer && capacity))
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", size ? "buffer" : "place for the size");
    *size = 0;
    uint64_t deadline = cuo_deadline(timeout_ms);
    for (;;) {
        struct output *own;
        int status = cuo_enter_output(out, &own);
        if (status)
            return status;
        uint64_t pause = cuo_now() + SLICE;
        if (!(status = cuo_queue_check(own->sink)))
            status = cuo_queue_read(own->sink, buffer, capacity, size, pause < deadline ? pause : deadline);
        if (status == CUOUT_ERR_TIMEOUT)
            watch_finish(own, deadline);
        cuo_leave_output(own);
        if (status != CUOUT_ERR_TIMEOUT)
            return status;
        if (cuo_now() >= deadline)
            return cuo_fail(status, "nothing came to the queue in %d ms", timeout_ms);
        cuo_test_cancel();
        cuo_yield();
    }
}

int cuout_get_poll_fd(cuout_output *out, int *fd)
{
    struct output *own;
    int status = fd ? cuo_enter_output(out, &own) : cuo_fail(CUOUT_ERR_INVALID, "the place for the descriptor is NULL");
    if (status)
        return status;
    if (!(status = cuo_queue_check(own->sink)))
        status = cuo_queue_get_fd(own->sink, fd);
    cuo_leave_output(own);
    return status;
}
