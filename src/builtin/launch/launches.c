/* Sends launch tags. Consecutive launches of one kernel in one stream need only one tag. */
#include "builtin/launch/launches.h"

#include "builtin/cupti/watching.h"
#include "builtin/hook/binding.h"
#include "builtin/hook/setup.h"
#include "builtin/route/routes.h"

static _Thread_local struct hook *held; /* the hook whose launch_lock this thread holds */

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
    cuo_watch_every_launch(); /* launch_lock is unlocked at this launch's exit, which must therefore be seen */
    held = hook;
    cuo_lock(&hook->launch_lock); /* or another thread's tag could come between this tag and its launch */
    if (hook->tagged_version == version && hook->tagged_stream == id && cuo_same_label(hook->label, label))
        return;
    hook->label = label;
    hook->tagged_stream = id;
    hook->tagged_version = cuo_hook_send_tag(hook, stream, label, (cuout_launch_tag){.stream = id}) ? 0 : version;
}

void cuo_after_launch(void)
{
    if (held)
        cuo_unlock(&held->launch_lock);
    held = NULL;
}
