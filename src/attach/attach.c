/* Gives CUDA contexts their rings, and takes them away again. */
#include "attach/attach.h"

#include "attach/rules.h"
#include "cuda/load_order.h"
#include "cuda/units.h"
#include "drain/drain.h"
#include "output/life_cycle.h"
#include "recorder/recorders.h"

/* How long the end of one context waits for cuo_cuda_lock, whose holder can be waiting for another's kernel. */
enum { PATIENCE_MS = 100 };

static bool is_detaching; /* atomic: from cuo_detach_all to cuo_allow_attach */

static void retire(struct source *source)
{
    cuo_lock_outputs();
    cuo_drain_retire(source);
    cuo_unlock_outputs();
}

/* Retires the ring of a context in which nothing more will run, and offers its struct if the context has ended. */
static void release(struct context *context, unsigned long long id, uint64_t deadline)
{
    if (!cuo_lock_until(&cuo_cuda_lock, deadline))
        return;
    bool has_ended = cuo_load(&context->id) == CUO_NO_CONTEXT;
    struct source *source = has_ended || cuo_load(&context->id) == id ? cuo_exchange(&context->source, NULL) : NULL;
    bool has_notes_to_show = source && !has_ended && cuo_recorders_after_fault(context);
    if (has_ended) {
        cuo_recorders_after_end(context);
        cuo_lock_outputs();
        cuo_outputs_forget_context(context);
        cuo_unlock_outputs();
        cuo_store(&context->is_spare, true);
    }
    cuo_unlock(&cuo_cuda_lock);
    if (source)
        retire(source);
    if (has_notes_to_show)
        cuo_recorders_show_fault();
}

static void retire_dead_contexts(bool after_error, uint64_t deadline)
{
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        unsigned long long id = cuo_load(&context->id);
        if (cuo_load(&context->is_spare))
            continue;
        if (!cuo_context_exists(context))
            release(context, id, cuo_load(&context->source) ? deadline : 0);
        else if (after_error && cuo_load(&context->source) && cuo_context_has_faulted(context))
            release(context, id, deadline);
    }
}

void cuo_retire_dead_contexts(bool after_error)
{
    retire_dead_contexts(after_error, CUO_NEVER);
}

void cuo_retire_ended_context(struct context *context)
{
    release(context, CUO_NO_CONTEXT, cuo_deadline(PATIENCE_MS));
}

static int give_ring(struct context *context)
{
    if (cuo_load(&is_detaching)) /* other calls wait for the shutdown */
        return cuo_fail(CUOUT_ERR_STATE, "a callback cannot attach a device while cuout is shutting down");
    struct source *source;
    int status = cuo_source_create(&source, context->device, context->watchdog);
    if (status)
        return status;
    if (!context->is_hopper) /* a later GPU can run sm_90's PTX, but small frames have not been measured there */
        source->ring.settling_time = 0;
    cuo_lock_outputs();
    cuo_source_add(source); /* first, so that the drain is reading by the time a kernel can write */
    cuo_unlock_outputs();
    status = cuo_context_connect_ring(context, &source->ring);
    if (status) {
        retire(source);
        return status;
    }
    cuo_store(&context->settled, CUO_NEVER); /* so that another thread's attach waits for this one */
    cuo_store(&context->source, source);
    cuo_rules_copy_all();
    cuo_recorders_update_locked();
    return CUOUT_OK;
}

static int find_current(CUcontext *handle, uint64_t deadline)
{
    if ((*handle = cuo_context_current()))
        return CUOUT_OK;
    int status = cuo_driver_start();
    if (!status)
        status = cuo_units_use_device(deadline);
    if (!status && !(*handle = cuo_context_current()))
        return cuo_fail(CUOUT_ERR_NO_GPU,
                        "no CUDA context is current on this thread; call cudaSetDevice or cuCtxSetCurrent first");
    return status;
}

static int attach(struct context **context, bool binds_units, uint64_t deadline)
{
    *context = cuo_context_find();
    if (*context && cuo_load(&(*context)->source) && cuo_recorders_are_settled() &&
        (!binds_units || cuo_units_are_settled(*context)))
        return CUOUT_OK;
    CUcontext handle;
    int status = find_current(&handle, deadline);
    if (status)
        return status;
    retire_dead_contexts(false, deadline); /* what an old context said comes before what its successor says */
    if (binds_units)
        cuo_await_loads(deadline);

    if (!cuo_lock_until(&cuo_cuda_lock, deadline))
        return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out behind another thread's attach");
    struct context_scope scope = cuo_context_enter(handle);
    status = cuo_context_find_or_add(context);
    if (!status && !(*context)->source)
        status = give_ring(*context);
    if (!status && binds_units)
        cuo_units_bind(*context);
    if (!status && !cuo_recorders_are_settled())
        cuo_recorders_update_locked();
    cuo_context_leave(scope);
    cuo_unlock(&cuo_cuda_lock);
    return status;
}

int cuo_attach(struct context **context)
{
    return attach(context, true, CUO_NEVER);
}

int cuo_attach_without_units(struct context **context, uint64_t deadline)
{
    return attach(context, false, deadline);
}

bool cuo_is_attached(struct context *context)
{
    return cuo_load(&context->source) && cuo_context_exists(context);
}

void cuo_allow_attach(void)
{
    cuo_store(&is_detaching, false);
}

void cuo_detach_all(void)
{
    cuo_store(&is_detaching, true);
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        cuo_lock(&cuo_cuda_lock);
        struct source *source = cuo_exchange(&context->source, NULL);
        cuo_recorders_detach(context);
        cuo_unlock(&cuo_cuda_lock);
        if (!source)
            continue;
        if (cuo_context_exists(context)) {
            struct context_scope scope = cuo_context_enter(context->handle);
            cuo_context_disconnect_ring(context);
            cuo_cu.CtxSynchronize(); /* another thread may have launched since the wait */
            cuo_context_unpin_ring(&source->ring);
            cuo_context_leave(scope);
        }
        retire(source);
    }
}
