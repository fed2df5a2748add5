/* The CUDA contexts that cuout has seen, and the device control block that it keeps in each. */
#ifndef CUO_CUDA_CONTEXT_H
#define CUO_CUDA_CONTEXT_H

#include "cuda/driver.h"
#include "os/timed_call.h"
#include "ring/ring.h"

/*
 * This struct is never freed, since the list is walked with no lock. Once its context has ended, it serves a later one.
 * The device control block lasts as long as its context. Modules and handles hold that block's address, so after a
 * shutdown they must find it closed, and not gone.
 */
struct context {
    struct context *next;
    CUcontext handle;
    unsigned long long id; /* atomic; CUO_NO_CONTEXT once it is known to be reset or destroyed */
    int device;
    bool is_primary;
    bool watchdog; /* the device's kernels are timed */
    bool is_hopper;
    CUstream stream; /* private and non-blocking, so that it waits for no kernel and spoils no stream capture */
    CUdeviceptr control;
    unsigned long long control_buffer_id;
    struct timed_call waiter;
    struct {
        uint32_t wanted, added; /* `added` is atomic */
    } stack;                    /* stack.c: bytes beyond the program's own stack limit; under cuo_cuda_lock */
    char control_start[offsetof(cuout_device_control, head)]; /* as it was written for the latest ring */

    /* These are written under cuo_cuda_lock, and are atomic. */
    uint32_t ring_id; /* of the latest ring */
    void *source;     /* the drain's struct source, while a ring is attached */
    uint64_t settled; /* how many units had been added when all were last bound; see units.c */
    void *recorders;  /* recorder/recorders.c's struct, or NULL; not atomic */
    bool is_spare;    /* its context has ended, and no output refers to it, so a new context can have it */
};

/* Held to change contexts, units and bindings. Its holder can be waiting for a kernel. */
extern cuo_mutex cuo_cuda_lock;

/* Returns the head of the list of contexts. Needs no lock. */
struct context *cuo_contexts(void);
void cuo_contexts_after_fork(void);
/* Returns true if a device control block has ever had this address, in this process or in the parent that forked it. */
bool cuo_contexts_have_control(uint64_t address);

/* Like cuo_driver_context, but gives the primary context in place of a green one. Needs no lock. */
CUcontext cuo_context_current(void);
/* Returns that context's struct, or NULL. Needs no lock. */
struct context *cuo_context_find(void);
/* Does the same for any context that exists. */
struct context *cuo_context_of(CUcontext handle);
/* Finds that struct or makes it. Needs cuo_cuda_lock, and cuo_context_enter for a context that is not green. Returns 0
 * or an error. */
int cuo_context_find_or_add(struct context **context);

/* Returns false once the context has been reset or destroyed. Its handle must not be used after that. */
bool cuo_context_exists(struct context *context);
/* Takes the caller's word that the context with `id` was reset or destroyed. Returns its struct, or NULL. */
struct context *cuo_context_note_end(unsigned long long id);
/* Returns true after a fault, when nothing more will run in the context. */
bool cuo_context_has_faulted(struct context *context);

struct context_scope {
    CUstreamCaptureMode mode;
    bool entered;
};

/* Makes `handle` current, and allows cuout's calls beside a stream capture, until cuo_context_leave. */
struct context_scope cuo_context_enter(CUcontext handle);
void cuo_context_leave(struct context_scope scope);
/* How many such scopes this thread is inside. */
extern _Thread_local unsigned cuo_context_depth;

/* Waits for all of a context's work. Returns 0, CUOUT_ERR_TIMEOUT at the deadline, or CUOUT_ERR_CUDA after a fault. */
int cuo_context_wait(struct context *context, uint64_t deadline);

/* The functions from here on need cuo_context_enter. */

/* These wait for an event or a stream, and return what cuo_context_wait does. */
int cuo_context_wait_event(CUevent event, uint64_t deadline);
int cuo_context_wait_stream(CUstream stream, uint64_t deadline);

/* These copy in the private stream, and wait for the copy. */
CUresult cuo_context_read(const struct context *context, void *to, CUdeviceptr from, size_t bytes);
CUresult cuo_context_write(const struct context *context, CUdeviceptr to, const void *from, size_t bytes);

/*
 * Like cuo_driver_check, for a step that pins host memory. If the device cannot pin any, the error says so in place of
 * `doing`, which may advise a smaller size.
 */
int cuo_context_check_pinning(const struct context *context, CUresult result, const char *doing);

/* Pins `ring`, and points the device control block at it. Returns 0 or an error. */
int cuo_context_connect_ring(struct context *context, const struct ring *ring);
/* Makes later calls find no ring. */
void cuo_context_disconnect_ring(const struct context *context);
/* Call this once no kernel can be writing to the ring. */
void cuo_context_unpin_ring(const struct ring *ring);

/* Sets the device control block's `notes` and `timeline`. Needs cuo_cuda_lock. */
void cuo_context_connect_recorders(struct context *context, CUdeviceptr notes, CUdeviceptr timeline);

/* Restores the device control block if a kernel has written over it, and returns true if so. Needs cuo_cuda_lock. */
bool cuo_context_repair_control(const struct context *context);
/* Makes the next call to a slot's output fetch its status from the host. */
void cuo_context_clear_cached_status(const struct context *context, uint32_t slot);

/* In stream order, copies the ring's head to `position` and completes a new `*event`. Returns 0 or an error. */
int cuo_context_finish(const struct context *context, CUstream stream, uint64_t *position, CUevent *event);

#endif
