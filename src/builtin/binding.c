/*
 * Binding waits for a printing kernel's first launch, since the self-test is a printf too: once one has run, the
 * program can no longer set the size of the driver's buffer. Code that is never bound prints as it always did.
 */
#include "builtin/binding.h"

#include "builtin/keys.h"
#include "builtin/trial.h"
#include "builtin/watching.h"
#include "cuda/faults.h"

#include <stdlib.h>
#include <string.h>

/* The driver takes 256 bytes for each line (measured), so this holds a little over a million. */
#define TAP_BUFFER_BYTES ((size_t)264 << 20)

/* Atomic. */
static uint64_t target; /* whether it is on << 32 | the output */
static uint64_t unloads;
static bool has_failed;

struct prepared_function {
    CUfunction function; /* its key */
    struct kernel *kernel;
};

static const char *explain(CUresult result)
{
    return result == CUO_NOT_ATTACHED ? cuout_last_error() + strlen("cuout: ") : cuo_name_of_error(result);
}

static CUresult set_target(struct hook *hook)
{
    uint64_t now = cuo_load(&target);
    return cuo_hook_set_target(hook, (uint32_t)now, now >> 32);
}

void cuo_set_hook_targets(uint32_t output, bool on)
{
    cuo_store(&target, (uint64_t)on << 32 | output);
    for (struct hook *hook = cuo_hooks(); hook; hook = hook->next) {
        if (cuo_load(&hook->is_destroyed))
            continue;
        cuo_hook_enter(hook);
        CUresult result = hook->stage == HOOK_LOADED || hook->stage == HOOK_TESTED ? set_target(hook) : CUDA_SUCCESS;
        cuo_hook_leave(hook);
        if (result && !cuo_is_fault(result)) /* after a fault, nothing more prints there */
            cuout_detail_notify(cuout_detail_fail(CUOUT_ERR_CUDA, "a context's printf text still goes where it did: %s",
                                                  explain(result)));
    }
}

bool cuo_hooks_work(void)
{
    return !cuo_load(&has_failed);
}

void cuo_forget_functions(void)
{
    cuo_add(&unloads, 1);
}

static void fail(struct hook *hook, const char *what, const char *why)
{
    char text[400];
    snprintf(text, sizeof text, "%s: %.300s", what, why);
    cuo_report_reason(text);
    cuo_store(&has_failed, true);
    cuo_store(&hook->stage, HOOK_FAILED);
}

static bool load_hook(struct hook *hook)
{
    if (hook->stage != HOOK_ABSENT)
        return hook->stage != HOOK_FAILED;
    CUresult result = cuo_hook_load(hook);
    if (result || (result = set_target(hook)))
        fail(hook, "cuout could not set up in a context", explain(result));
    else
        cuo_store(&hook->stage, HOOK_LOADED);
    return !result;
}

static bool load_and_test(struct hook *hook)
{
    if (!load_hook(hook) || hook->stage == HOOK_TESTED)
        return hook->stage == HOOK_TESTED;
    const char *why = cuo_self_test_hook(hook);
    CUresult result = why ? CUDA_SUCCESS : set_target(hook);
    if (why || result)
        fail(hook, "cuout's self-test failed", why ? why : cuo_name_of_error(result));
    else
        cuo_store(&hook->stage, HOOK_TESTED);
    return !why && !result;
}

bool cuo_prepare_launch_tags(struct hook *hook)
{
    if (cuo_load(&hook->stage) == HOOK_ABSENT) {
        cuo_hook_enter(hook);
        load_hook(hook);
        cuo_hook_leave(hook);
    }
    return cuo_load(&hook->stage) != HOOK_FAILED;
}

/* It is too late where a kernel with a printf has run, and the driver then refuses. */
static void enlarge_buffer(struct hook *hook)
{
    size_t size;
    hook->has_enlarged_buffer = true;
    if (!cu.CtxGetLimit(&size, CU_LIMIT_PRINTF_FIFO_SIZE) && size < TAP_BUFFER_BYTES)
        cu.CtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, TAP_BUFFER_BYTES);
    cuo_watch_done_with_buffer();
}

/* A launch takes a CUkernel in a CUfunction's place, and the calls that ask after functions refuse one (measured). */
static struct kernel *bind_new_function(struct hook *hook, CUfunction function)
{
    CUmodule module;
    const char *symbol;
    if (!cu.FuncGetName ||
        (cu.FuncGetModule(&module, function) &&
         (cu.KernelGetFunction(&function, (CUkernel)function) || cu.FuncGetModule(&module, function))) ||
        cu.FuncGetName(&symbol, function))
        return NULL;
    struct kernel *kernel = cuo_kernel_of(symbol);
    CUresult result =
        kernel && cuo_load(&kernel->prints) && load_and_test(hook) ? cuo_hook_bind(hook, module) : CUDA_SUCCESS;
    if (result && result != CUDA_ERROR_NOT_FOUND)
        cuo_report_left(cuo_name_of_error(result));
    return kernel;
}

/* Under the hook's lock. */
static struct kernel *find_prepared(struct hook *hook, CUfunction function)
{
    if (hook->unloads != cuo_load(&unloads)) {
        hook->unloads = cuo_load(&unloads);
        tdestroy(hook->functions, free);
        hook->functions = NULL;
    }
    struct prepared_function **found =
        tfind(&(struct prepared_function){function, NULL}, &hook->functions, cuo_compare_keys);
    return found ? (*found)->kernel : NULL;
}

static void add_prepared(struct hook *hook, struct prepared_function prepared)
{
    struct prepared_function *copy = prepared.kernel ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return;
    *copy = prepared;
    if (!tsearch(copy, &hook->functions, cuo_compare_keys))
        free(copy);
}

struct kernel *cuo_prepare_function(struct hook *hook, CUfunction function, const CUstream *stream)
{
    pthread_mutex_lock(&hook->lock);
    struct kernel *kernel = hook->has_enlarged_buffer || !cuo_has_reason() ? find_prepared(hook, function) : NULL;
    pthread_mutex_unlock(&hook->lock);
    if (kernel || (stream && cuo_stream_is_capturing(*stream)))
        return kernel;
    cuo_hook_enter(hook);
    if (!hook->has_enlarged_buffer && cuo_has_reason())
        enlarge_buffer(hook);
    if (!(kernel = find_prepared(hook, function)))
        add_prepared(hook, (struct prepared_function){function, kernel = bind_new_function(hook, function)});
    cuo_hook_leave(hook);
    return kernel;
}
