/* The public calls, and the one that the driver makes under `cuout run`. */
#include "builtin/binding.h"
#include "builtin/calls.h"
#include "builtin/routes.h"
#include "builtin/symbols.h"
#include "builtin/tap.h"
#include "builtin/trial.h"
#include "builtin/wait.h"
#include "builtin/watching.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* How the text is taken. */
struct plan {
    struct tap tap;
    const char *tap_only; /* why, where it is */
    bool enlarges;        /* the driver's buffer even so, which takes CUPTI */
    bool shows_names;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct plan run_plan, program_plan; /* what `cuout run` asked for, and the program's own last capture */
static bool under_run;
static int way; /* atomic */

static const char *why_run_is_tap_only(void)
{
    return getenv(CUOUT_RUN_PROFILER) ? "a profiler is loaded"
           : getenv(CUOUT_RUN_TAP)    ? "--tap-only was asked for"
                                      : NULL;
}

/* Under the lock. */
static int apply_plan(struct plan plan)
{
    int status = cuo_load_driver();
    plan.tap.flushes = under_run;
    if (status || (status = cuo_tap_start(plan.tap)))
        return status;
    const char *refusal = !plan.tap_only || plan.enlarges ? cuo_intercept_start(plan.tap.flushes) : plan.tap_only;
    const char *why = plan.tap_only    ? plan.tap_only
                      : refusal        ? refusal
                      : cu.FuncGetName ? NULL
                                       : "the driver is older than CUDA 12.3";
    if (why && plan.tap.warns)
        cuo_report_reason(why);
    cuo_routes_show_names(!why && plan.shows_names);
    cuo_set_hook_targets(plan.tap.output, true); /* code that is rebound already stays so */
    cuo_intercept_enable(!why, !refusal);
    if (!refusal)
        cuo_watch(why ? WATCH_KERNELS : WATCH_LOADS);
    cuo_store(&way, why ? CUOUT_BY_TAP : CUOUT_BY_REBINDING);
    return CUOUT_OK;
}

static int settle(bool forgets)
{
    int status = cuout_detail_settle(CUOUT_SETTLE_NOTHING);
    if (status)
        return status;
    if (!cuo_load_driver())
        cuo_wait_for_contexts();
    return cuout_detail_settle(forgets ? CUOUT_SETTLE_TAGS : CUOUT_SETTLE_TEXT);
}

int cuout_sync_builtin(void)
{
    return settle(false);
}

int cuout_capture_builtin(cuout_output *out, int flags)
{
    struct plan plan = {{out, 0, true, false, !(flags & CUOUT_TAP_ONLY)}, .shows_names = true};
    plan.tap_only = flags & CUOUT_TAP_ONLY ? "CUOUT_TAP_ONLY was asked for" : why_run_is_tap_only();
    if (flags & ~CUOUT_TAP_ONLY)
        return cuout_detail_fail(CUOUT_ERR_INVALID, "the flags are %d; they take 0 or CUOUT_TAP_ONLY", flags);
    int status = out ? cuout_detail_get_id(out, CUOUT_USE_RULE | CUOUT_USE_WAIT, &plan.tap.output) : CUOUT_OK;
    if (status)
        return status;
    cuo_watch_every_launch(); /* it cannot know which kernels were looked up before */
    pthread_mutex_lock(&lock);
    cuo_in_own_work = true;
    if (!way || !(status = settle(plan.tap_only))) /* no new mark would replace the old ones */
        status = apply_plan(plan);
    program_plan = status ? program_plan : plan;
    cuo_in_own_work = false;
    pthread_mutex_unlock(&lock);
    return status;
}

int cuout_release_builtin(void)
{
    pthread_mutex_lock(&lock);
    cuo_in_own_work = true;
    int status = way ? settle(true) : CUOUT_OK;
    if (way && !status) {
        cuo_routes_clear();
        if (under_run) {
            status = apply_plan(run_plan);
        } else {
            cuo_intercept_enable(false, false);
            cuo_set_hook_targets(0, false);
            cuo_tap_stop();
            cuo_store(&way, CUOUT_NOT_CAPTURED);
        }
    }
    cuo_in_own_work = false;
    pthread_mutex_unlock(&lock);
    return status;
}

int cuout_get_builtin_info(cuout_builtin_info *info)
{
    cuout_builtin_info own = {.way = cuo_load(&way)};
    if (!info || info->struct_size < offsetof(cuout_builtin_info, tapped) + sizeof info->tapped ||
        info->struct_size > 4096)
        return cuout_detail_fail(CUOUT_ERR_INVALID, "the cuout_builtin_info is %s",
                                 info ? "of an impossible struct_size; start it from CUOUT_BUILTIN_INFO_INIT" : "NULL");
    own.struct_size = info->struct_size;
    own.way = own.way == CUOUT_BY_REBINDING && !cuo_hooks_work() ? CUOUT_BY_TAP : own.way;
    cuo_report_counts(&own);
    memset(info, 0, own.struct_size);
    memcpy(info, &own, own.struct_size < sizeof own ? own.struct_size : sizeof own);
    return CUOUT_OK;
}

/* Taking a route away needs nothing. */
static int check_routes(const cuout_output *out)
{
    cuout_builtin_info info = CUOUT_BUILTIN_INFO_INIT;
    cuout_get_builtin_info(&info);
    if (out && info.way != CUOUT_BY_REBINDING)
        return cuout_detail_fail(CUOUT_ERR_STATE, "a route needs rebinding, and %s",
                                 !info.way     ? "cuout_capture_builtin has not been called"
                                 : info.reason ? info.reason
                                               : "CUOUT_TAP_ONLY was asked for");
    if (out) {
        cuo_watch_every_launch();
        cuo_watch(WATCH_KERNELS);
    }
    return CUOUT_OK;
}

int cuout_route_kernel(const char *glob, cuout_output *out)
{
    if (!glob || !*glob)
        return cuout_detail_fail(CUOUT_ERR_INVALID, "the kernel's name is %s", glob ? "empty" : "NULL");
    int status = check_routes(out);
    return status ? status : cuo_routes_set_kernel(glob, out);
}

int cuout_route_thread(cuout_output *out, cuout_output **previous)
{
    int status = check_routes(out);
    return status ? status : cuo_routes_set_thread(out, previous);
}

static const char *keep_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

/* The driver loads one injection, so `cuout run` has taken a profiler's place, and gives it its turn here. */
static void start_profiler(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*start)(void);
    if (library && cuo_find_function(library, &start, "InitializeInjection"))
        start();
    else
        fprintf(stderr, "cuout: cannot start what CUDA_INJECTION64_PATH named: %s\n", dlerror());
}

/* The driver calls this from cuInit. It starts no thread and opens no file: a process that never prints needs none. */
CUOUT_API int InitializeInjection(void);
int InitializeInjection(void)
{
    static const char *path, *globs; /* copies, since the program can change its environment */
    const char *profiler = getenv(CUOUT_RUN_PROFILER);
    path = keep_variable(CUOUT_RUN_PATH);
    globs = keep_variable(CUOUT_RUN_KERNELS);
    if (profiler)
        start_profiler(profiler);
    cuo_routes_for_run(path, globs);
    atexit(cuo_routes_report_unmatched);
    pthread_mutex_lock(&lock);
    run_plan = (struct plan){{NULL, 0, path || getenv("CUOUT_OUTPUT"), false, true},
                             why_run_is_tap_only(),
                             !profiler,
                             getenv(CUOUT_RUN_NAMES)};
    under_run = true;
    int status = apply_plan(way ? program_plan : run_plan); /* the program can have begun a capture of its own */
    pthread_mutex_unlock(&lock);
    if (status)
        cuout_detail_notify(status);
    return 1;
}
