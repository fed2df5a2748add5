/* Marks launches. A run of one kernel in one stream needs only one mark. */
#include "builtin/launches.h"

#include "builtin/routes.h"
#include "builtin/watching.h"

static _Thread_local struct hook *held;

void cuo_before_launch(CUcontext context, CUfunction function, CUstream stream)
{
    unsigned long long id;
    struct hook *hook = cuo_hook_of(context);
    struct kernel *kernel = hook ? cuo_prepare_function(hook, function, &stream) : NULL;
    bool needs_tag = kernel && cuo_needs_launch_tag(kernel);
    if (kernel && !needs_tag && cuo_load(&kernel->prints))
        cuo_watch_done_with(function);
    if (!needs_tag || cuo_stream_is_capturing(stream) || cu.StreamGetId(stream, &id) || !cuo_prepare_launch_tags(hook))
        return;
    uint64_t version = cuo_routes_version();
    struct label label = cuo_label_of(kernel);
    cuo_watch_every_launch(); /* the lock is let go at this launch's exit, which must then be seen */
    held = hook;
    pthread_mutex_lock(&hook->launch_lock); /* else another thread's mark could come between this one and its launch */
    if (hook->tagged_version == version && hook->tagged_stream == id && cuo_same_label(hook->label, label))
        return;
    hook->label = label;
    hook->tagged_stream = id;
    hook->tagged_version = cuo_hook_send_tag(hook, stream, label, (cuout_launch_tag){.stream = id}) ? 0 : version;
}

void cuo_after_launch(void)
{
    if (held)
        pthread_mutex_unlock(&held->launch_lock);
    held = NULL;
}
