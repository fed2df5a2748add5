/*
 * Even an empty callback adds about a tenth to a launch (measured), so launches are watched only while one can need
 * cuout. A kernel is launched by a handle that the program has looked up, and NVIDIA's runtimes and libraries use the
 * public calls for that (measured: CUDA 12.2, 12.8 and 13.0, cuBLAS, cuDNN). A kernel that was looked up in some other
 * way would print to the tap.
 */
#include "builtin/cupti/watching.h"

#include "builtin/base/fork.h"
#include "builtin/base/keys.h"
#include "builtin/base/report.h"

/* Pauses are rare, so that a program that looks a kernel up before each launch does not switch callbacks each time. */
enum { LAUNCHES_BETWEEN_PAUSES = 128 };

/* Guards this file's variables, and the calls of CUPTI, which must not overlap. */
static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_WATCHING);
static unsigned char kind_of[CUO_MAX_CALLS];
static unsigned watched, contexts, buffers_done;
static void *awaited; /* a tree of the handles of printing kernels that have been looked up and not yet prepared */
static bool needs_every_launch, has_shared_handle;

static void set_watched(unsigned kinds)
{
    for (CUpti_CallbackId id = 1; kinds != watched && id < CUO_MAX_CALLS; id++)
        if (kind_of[id] & (kinds ^ watched))
            cuo_set_callback(CUPTI_CB_DOMAIN_DRIVER_API, id, kind_of[id] & kinds);
    watched = kinds;
}

static void resume_launches(void)
{
    if (watched & WATCH_KERNELS)
        set_watched(watched | WATCH_LAUNCHES);
}

void cuo_watch_set_kind(CUpti_CallbackId id, enum watched kind)
{
    kind_of[id] = (unsigned char)kind;
}

void cuo_watch(unsigned kinds)
{
    cuo_lock(&lock);
    set_watched(watched | kinds | (kinds & WATCH_KERNELS ? WATCH_LAUNCHES : 0));
    cuo_unlock(&lock);
}

void cuo_watch_every_launch(void)
{
    cuo_lock(&lock);
    needs_every_launch = true;
    resume_launches();
    cuo_unlock(&lock);
}

void cuo_watch_for(CUfunction handle, bool serves_every_context)
{
    cuo_lock(&lock);
    needs_every_launch |= !tsearch(handle, &awaited, cuo_compare_addresses);
    has_shared_handle |= serves_every_context;
    resume_launches();
    cuo_unlock(&lock);
}

void cuo_watch_new_context(void)
{
    cuo_lock(&lock);
    contexts++;
    resume_launches();
    cuo_unlock(&lock);
}

void cuo_watch_done_with(CUfunction handle)
{
    cuo_lock(&lock);
    tdelete(handle, &awaited, cuo_compare_addresses);
    cuo_unlock(&lock);
}

void cuo_watch_done_with_buffer(void)
{
    cuo_lock(&lock);
    buffers_done++;
    cuo_unlock(&lock);
}

static bool needs_launches(void)
{
    return needs_every_launch || awaited || (has_shared_handle && contexts > 1) ||
           (cuo_has_reason() && buffers_done < contexts);
}

void cuo_watch_pause_if_idle(void)
{
    static unsigned launches;
    if (cuo_add(&launches, 1) % LAUNCHES_BETWEEN_PAUSES)
        return;
    cuo_lock(&lock);
    if (!needs_launches())
        set_watched(watched & ~(unsigned)WATCH_LAUNCHES);
    cuo_unlock(&lock);
}

CUO_IN_FORKED_CHILD(after_fork)
{
    if (cuo_free_parents_lock(&lock))
        awaited = NULL;
}
