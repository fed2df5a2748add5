/* Each context's copy of device/hook.cu, and the operations that the host performs on it. */
#ifndef CUO_BUILTIN_HOOK_HOOKS_H
#define CUO_BUILTIN_HOOK_HOOKS_H

#include "builtin/base/driver.h"
#include "builtin/base/kernels.h"
#include "builtin/base/report.h"
#include "os/lock.h"

/* Host memory that a hook's kernels write. */
struct hook_mailbox {
    uint64_t answer; /* to cuo_hook_query */
    uint32_t dirty;  /* set by each frame, and cleared before a flush */
};

/* The record of one context's hook. It is never freed. */
struct hook {
    struct hook *next;
    CUcontext context;
    bool is_destroyed; /* atomic: the context is gone */

    /* Guards the fields down to `unloads`. It can be held across a load, which can wait for kernels. */
    cuo_mutex lock;
    CUstream stream; /* private and non-blocking */
    CUfunction put_launch_tag, get_launch_number;
    CUdeviceptr state; /* the hook_state */
    CUdeviceptr mailbox_on_device;
    uint64_t address;                                                  /* of the device function cuout_hook */
    struct hook_mailbox *mailbox;                                      /* atomic */
    enum { HOOK_ABSENT, HOOK_LOADED, HOOK_TESTED, HOOK_FAILED } stage; /* also read atomically, without the lock */
    CUstreamCaptureMode mode; /* the thread's stream capture mode, for cuo_hook_leave to restore */
    bool pushed;              /* cuo_hook_leave must pop the context */
    bool has_enlarged_buffer; /* or has tried to enlarge the driver's printf buffer */
    void *functions;          /* binding.c's tree of the functions that are prepared */
    uint64_t unloads;         /* binding.c's count of unloads when `functions` was last emptied */

    /* Held from a launch tag until the launch that it is for has been made. Guards the fields below. */
    cuo_mutex launch_lock;
    struct label label;               /* of the last launch tag */
    unsigned long long tagged_stream; /* the id of the last launch tag's stream */
    uint64_t tagged_version;          /* cuo_routes_version at the last launch tag, or zero */
};

/* Returns the context's record, making it if need be. A green context has its primary's. Returns NULL for no context or
 * no memory. Takes no lock. */
struct hook *cuo_hook_of(CUcontext context);

/* Returns the newest record, from which `next` leads to all others. Takes no lock. */
struct hook *cuo_hooks(void);

/* Retires the record of a context that is being destroyed, since a new context can get the same handle. */
void cuo_hook_forget(CUcontext context);

/* Until cuo_hook_leave, holds the hook's lock, makes its context current, and allows calls during a stream capture. */
void cuo_hook_enter(struct hook *hook);
void cuo_hook_leave(struct hook *hook);

/* Loads the hook's module into its context, which can wait for running kernels. Needs cuo_hook_enter. */
CUresult cuo_hook_load(struct hook *hook);

/*
 * With `on`, attaches the context and makes the hook print to `output`. Without, makes the hook decline every call.
 * Waits for the copy to the device. Returns CUO_NOT_ATTACHED if the attach fails, and cuout_last_error then says why.
 * Needs cuo_hook_enter.
 */
CUresult cuo_hook_set_target(struct hook *hook, uint32_t output, bool on);
#define CUO_NOT_ATTACHED CUDA_ERROR_NOT_INITIALIZED

/*
 * Writes the hook's address into the module's hook pointer, and waits for the copy. Returns CUDA_ERROR_NOT_FOUND for a
 * module that has no relay. Needs cuo_hook_enter.
 */
CUresult cuo_hook_bind(struct hook *hook, CUmodule module);

/* Runs a kernel whose one argument is where to store its answer, and waits for it. Needs cuo_hook_enter. */
CUresult cuo_hook_query(struct hook *hook, CUfunction function, unsigned threads, uint64_t *answer);

/*
 * Launches the kernel that sends a launch tag, and does not wait. The tag's kernel and flags are taken from `label`.
 * The hook must be loaded, and its context current.
 */
CUresult cuo_hook_send_tag(const struct hook *hook, CUstream stream, struct label label, cuout_launch_tag tag);

#endif
