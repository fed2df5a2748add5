/* Gives CUDA contexts their rings, waits for their work, and takes the rings away again. */
#include "runtime/devices.h"

#include "runtime/backlog.h"
#include "runtime/drain.h"
#include "runtime/filters.h"
#include "runtime/source.h"

#define REMEDY "call cuout_attach() after choosing the device and before launching"

static void retire(struct source *source)
{
    cuo_lock(&cuo.lock);
    cuo_drain_retire(source);
    cuo_unlock(&cuo.lock);
}

void cuo_devices_reap(bool after_error)
{
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        if (!cuo_load(&context->source) ||
            (cuo_context_exists(context) && !(after_error && cuo_context_has_faulted(context))))
            continue;
        cuo_lock(&cuo_cuda_lock);
        struct source *source = cuo_exchange(&context->source, NULL);
        cuo_unlock(&cuo_cuda_lock);
        if (source)
            retire(source);
    }
}

static int give_ring(struct context *context)
{
    struct source *source;
    int status = cuo_source_create(&source, context->device, context->watchdog);
    if (status)
        return status;
    cuo_lock(&cuo.lock);
    cuo_source_add(source); /* first, so that the drain is reading by the time a kernel can write */
    cuo_unlock(&cuo.lock);
    status = cuo_context_connect_ring(context, &source->ring);
    if (status) {
        retire(source);
        return status;
    }
    cuo_store(&context->settled, CUO_NEVER); /* so that another thread's attach waits for this one */
    cuo_store(&context->source, source);
    cuo_filters_post_all();
    return CUOUT_OK;
}

static int find_current(CUcontext *handle)
{
    if ((*handle = cuo_driver_context()))
        return CUOUT_OK;
    int status = cuo_driver_start();
    if (!status)
        status = cuo_units_use_device();
    if (!status && !(*handle = cuo_driver_context()))
        return cuo_fail(CUOUT_ERR_NO_GPU,
                        "no CUDA context is current on this thread; call cudaSetDevice or cuCtxSetCurrent first");
    return status;
}

static int attach(struct context **context, bool binds_units)
{
    *context = cuo_context_find();
    if (*context && cuo_load(&(*context)->source) && (!binds_units || cuo_units_are_settled(*context)))
        return CUOUT_OK;
    CUcontext handle;
    int status = find_current(&handle);
    if (status)
        return status;
    cuo_devices_reap(false); /* what an old context said comes before what its successor says */

    cuo_lock(&cuo_cuda_lock);
    struct context_scope visit = cuo_context_enter(handle);
    status = cuo_context_find_or_add(context);
    if (!status && !(*context)->source)
        status = give_ring(*context);
    if (!status && binds_units)
        cuo_units_bind(*context);
    cuo_context_leave(visit);
    cuo_unlock(&cuo_cuda_lock);
    return status;
}

int cuo_devices_attach(struct context **context)
{
    return attach(context, true);
}

int cuo_devices_attach_port(struct context **context)
{
    return attach(context, false);
}

/* The port is in device memory, where a stray write is likelier than in the ring, and would silence every site. */
static void check_port(struct context *context)
{
    if (!cuo_lock_until(&cuo_cuda_lock, 0))
        return;
    struct context_scope visit = cuo_context_enter(context->handle);
    bool mended = context->source && cuo_context_repair_control(context);
    cuo_context_leave(visit);
    cuo_unlock(&cuo_cuda_lock);
    if (!mended)
        return;
    cuo_lock(&cuo.lock);
    cuo.totals.damaged++;
    cuo_report_incident(cuo_fail(
        CUOUT_ERR_DAMAGED,
        "cuout's memory on device %d was overwritten, so messages may be missing; look for a write out of bounds",
        context->device));
    cuo_unlock(&cuo.lock);
}

int cuo_devices_wait(struct context *only, uint64_t deadline)
{
    struct saved_error problem = {0};
    struct context *current = only ? NULL : cuo_context_find();
    /* Its kernels may be printing into nothing, which the caller is about to ask. */
    if (!only && !current && cuo_units_exist() && cuo_driver_context()) {
        if (!cuo_lock_until(&cuo_cuda_lock, deadline))
            return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out behind another thread's call, which waits for a kernel");
        struct context_scope visit = cuo_context_enter(cuo_driver_context());
        cuo_context_find_or_add(&current);
        cuo_context_leave(visit);
        cuo_unlock(&cuo_cuda_lock);
    }
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        bool wanted = only ? context == only : context == current || cuo_load(&context->source);
        int status = wanted && cuo_context_exists(context) ? cuo_context_wait(context, deadline) : CUOUT_OK;
        if (status == CUOUT_ERR_TIMEOUT)
            return status;
        cuo_error_keep_first(&problem, status);
        if (wanted && !status && cuo_context_exists(context))
            check_port(context);
    }
    cuo_devices_reap(problem.status);
    return cuo_error_restore(&problem);
}

/* An event, not the finish position: a stream that has faulted never writes that, and only CUDA can tell of the fault.
 */
int cuo_devices_wait_finish(struct context *context, CUevent event, uint64_t deadline)
{
    struct saved_error problem = {0};
    if (cuo_context_exists(context)) {
        struct context_scope visit = cuo_context_enter(context->handle);
        cuo_error_keep_first(&problem, cuo_context_wait_event(event, deadline));
        cuo_context_leave(visit);
    }
    cuo_devices_reap(problem.status == CUOUT_ERR_CUDA);
    return cuo_error_restore(&problem);
}

void cuo_devices_tell_of_default(void)
{
    cuo_filters_post(0);
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        if (cuo_load(&context->source) && cuo_context_exists(context)) {
            struct context_scope visit = cuo_context_enter(context->handle);
            cuo_context_clear_cached_status(context, 0);
            cuo_context_leave(visit);
        }
    }
}

int cuo_devices_report_newer_units(void)
{
    static bool told; /* atomic */
    int status = cuo_units_check_versions();
    if (status && !cuo_exchange(&told, true)) {
        cuo_lock(&cuo.lock);
        cuo_notify(status, "%s", cuo_error_text());
        cuo_unlock(&cuo.lock);
    }
    return status;
}

int cuo_describe_misses(struct unattached unattached)
{
    return cuo_fail(CUOUT_ERR_UNATTACHED, "%llu message%s lost on device %d, where cuout was not attached; " REMEDY,
                    (unsigned long long)unattached.count, unattached.count == 1 ? " was" : "s were", unattached.device);
}

int cuo_devices_suspect_misses(void)
{
    for (const struct context *context = cuo_contexts(); context; context = context->next)
        if (cuo_load(&context->ring_id))
            return CUOUT_OK;
    if (!cuo_units_exist() || !cuo_driver_context_is_lost())
        return CUOUT_OK;
    return cuo_fail(
        CUOUT_ERR_UNATTACHED,
        "the device faulted or was reset with cuout never attached, so anything that kernels printed is lost; " REMEDY);
}

int cuo_devices_report_misses(void)
{
    struct unattached unattached = cuo_units_collect_unattached();
    if (!unattached.count)
        return CUOUT_OK;
    int status = cuo_describe_misses(unattached);
    cuo_lock(&cuo.lock);
    cuo.totals.unattached += unattached.count;
    cuo_notify(status, "%s", cuo_error_text());
    cuo_unlock(&cuo.lock);
    return status;
}

void cuo_devices_detach(void)
{
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        cuo_lock(&cuo_cuda_lock);
        struct source *source = cuo_exchange(&context->source, NULL);
        cuo_unlock(&cuo_cuda_lock);
        if (!source)
            continue;
        struct context_scope visit = cuo_context_enter(context->handle);
        cuo_context_disconnect_ring(context);
        cuo_cu.CtxSynchronize(); /* another thread may have launched since the wait */
        cuo_context_unpin_ring(&source->ring);
        cuo_context_leave(visit);
        retire(source);
    }
}
