/* The CUDA contexts that cuout has met, and the port that it keeps in each. */
#ifndef CUO_CONTEXT_H
#define CUO_CONTEXT_H

#include "cuda/driver.h"
#include "os/timed_call.h"
#include "ring/ring.h"

/*
 * A record is never freed, and its port lasts as long as its context: modules and handles hold the port's address, and
 * after a shutdown they must find it closed, not gone.
 */
struct context {
    struct context *next;
    CUcontext handle;
    unsigned long long id;
    int device;
    bool watchdog;
    CUstream stream; /* private and non-blocking, so that it waits for no kernel and spoils no capture */
    CUdeviceptr control;
    unsigned long long control_buffer_id;
    struct timed_call waiter;
    uint32_t ring_id; /* of its latest ring; written under cuo_cuda_lock, and atomic */
    char control_start[offsetof(cuout_device_control, head)]; /* as it was written for that ring */

    /* Written under cuo_cuda_lock, and atomic. */
    void *source;     /* the runtime's, while a ring is attached */
    uint64_t settled; /* see units.c */
    bool gone;
};

/* Held to change contexts, units and bindings. That can wait on kernels, so the drain never takes it. */
extern cuo_mutex cuo_cuda_lock;

/* The newest record. Needs no lock. */
struct context *cuo_contexts(void);
void cuo_contexts_after_fork(void);
/* Also true of the ports that a forked child's parent had. */
bool cuo_contexts_have_control(uint64_t address);

/* The current context's record, or NULL. Needs no lock. */
struct context *cuo_context_find(void);
/* The same, making the record if need be. Under cuo_cuda_lock, and a visit. */
int cuo_context_find_or_add(struct context **context);

/* False once it has been reset or destroyed, when its handle must not be used. */
bool cuo_context_exists(struct context *context);
/* A fault is for good: nothing more will run in the context. */
bool cuo_context_has_faulted(struct context *context);

/* Makes `handle` current, and allows cuout's calls beside a stream capture, until cuo_context_leave. */
struct context_scope {
    CUstreamCaptureMode mode;
    bool entered;
};
struct context_scope cuo_context_enter(CUcontext handle);
void cuo_context_leave(struct context_scope scope);
extern _Thread_local unsigned cuo_context_depth; /* that this thread is inside */

/* The rest of these need a visit to the context, but for cuo_context_wait. */
CUresult cuo_context_read(const struct context *context, void *to, CUdeviceptr from, size_t bytes);
CUresult cuo_context_write(const struct context *context, CUdeviceptr to, const void *from, size_t bytes);

/* Opens the port onto `ring`. Undone by cuo_context_disconnect_ring and, once no kernel can be writing,
 * ..._release_ring. */
int cuo_context_connect_ring(struct context *context, const struct ring *ring);
void cuo_context_disconnect_ring(const struct context *context);
void cuo_context_unpin_ring(const struct ring *ring);
/* Under cuo_cuda_lock. True where a kernel had written over what an open port says of its ring. */
bool cuo_context_repair_control(const struct context *context);
void cuo_context_clear_cached_status(const struct context *context, uint32_t slot);

/* In stream order: copies the port's head to `position`, in the ring, and then completes `*event`. */
int cuo_context_finish(const struct context *context, CUstream stream, uint64_t *position, CUevent *event);

/* Wait for all work, an event or a stream. CUOUT_ERR_TIMEOUT at the deadline, CUOUT_ERR_CUDA after a fault. */
int cuo_context_wait(struct context *context, uint64_t deadline);
int cuo_context_wait_event(CUevent event, uint64_t deadline);
int cuo_context_wait_stream(CUstream stream, uint64_t deadline);

#endif
