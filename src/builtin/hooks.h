/* The hook that each context gets, and the few things that the host asks of it. */
#ifndef CUO_HOOKS_H
#define CUO_HOOKS_H

#include "builtin/driver.h"
#include "builtin/kernels.h"

/* A record is never freed. */
struct hook {
    struct hook *next;
    CUcontext context;
    bool is_destroyed; /* atomic */

    pthread_mutex_t lock; /* for these. It can be held across a load, which can wait for kernels. */
    CUstream stream;      /* private and non-blocking */
    CUfunction put_launch_tag, get_launch_number;
    CUdeviceptr state, mailbox_on_device;
    uint64_t address;
    struct hook_mailbox {
        uint64_t answer;
        uint32_t dirty;
    } * mailbox; /* atomic */
    enum { HOOK_ABSENT, HOOK_LOADED, HOOK_TESTED, HOOK_FAILED } stage;
    CUstreamCaptureMode mode; /* these two are for cuo_hook_leave to restore */
    bool pushed;
    bool has_enlarged_buffer;
    void *functions; /* see binding.c */
    uint64_t unloads;

    pthread_mutex_t launch_lock; /* held from a mark until its launch has been made; for these */
    struct label label;          /* of the last mark */
    unsigned long long tagged_stream;
    uint64_t tagged_version;
};

/* The context's record, which is made if need be. NULL for no context, or where there is no memory. */
struct hook *cuo_hook_of(CUcontext context);
struct hook *cuo_hooks(void); /* the newest. Neither needs a lock. */
void cuo_hook_forget(CUcontext context);

/* Until cuo_hook_leave: takes its lock, makes its context current, and allows calls beside a stream capture. */
void cuo_hook_enter(struct hook *hook);
void cuo_hook_leave(struct hook *hook);

/* The next four come between those two. */
CUresult cuo_hook_load(struct hook *hook);
/* With `on`, attaches the context. Without, the hook declines every call. */
CUresult cuo_hook_set_target(struct hook *hook, uint32_t output, bool on);
#define CUO_NOT_ATTACHED CUDA_ERROR_NOT_INITIALIZED /* from that, where cuout_last_error says why */
/* CUDA_ERROR_NOT_FOUND for a module that has no relay. */
CUresult cuo_hook_bind(struct hook *hook, CUmodule module);
/* Runs a kernel that takes the place for its answer, and waits for it. */
CUresult cuo_hook_query(struct hook *hook, CUfunction function, unsigned threads, uint64_t *answer);

/* For a loaded hook whose context is current. `first` and `count` are as in a cuout_launch_tag. */
CUresult cuo_hook_send_tag(const struct hook *hook, CUstream stream, struct label label, cuout_launch_tag tag);

#endif
