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

struct known {
    CUfunction function; /* its key */
    struct kernel *kernel;
};

static const char *explain(CUresult result)
{
    return result == CUO_NOT_ATTACHED ? cuout_last_error() + strlen("cuout: ") : cuo_name_of_error(result);
}

static CUresult aim(struct hook *hook)
{
    uint64_t now = cuo_load(&target);
    return cuo_hook_aim(hook, (uint32_t)now, now >> 32);
}

void cuo_aim_hooks(uint32_t output, bool on)
{
    cuo_store(&target, (uint64_t)on << 32 | output);
    for (struct hook *hook = cuo_hooks(); hook; hook = hook->next) {
        if (cuo_load(&hook->gone))
            continue;
        cuo_hook_enter(hook);
        CUresult result = hook->stage == HOOK_LOADED || hook->stage == HOOK_TRUSTED ? aim(hook) : CUDA_SUCCESS;
        cuo_hook_leave(hook);
        if (result && !cuo_is_fault(result)) /* after a fault, nothing more prints there */
            cuout_detail_notify(cuout_detail_fail(CUOUT_ERR_CUDA, "a context's printf text still goes where it did: %s",
                                                  explain(result)));
    }
}

bool cuo_hooks_are_sound(void)
{
    return !cuo_load(&has_failed);
}

void cuo_note_unload(void)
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

static bool load(struct hook *hook)
{
    if (hook->stage != HOOK_ABSENT)
        return hook->stage != HOOK_FAILED;
    CUresult result = cuo_hook_load(hook);
    if (result || (result = aim(hook)))
        fail(hook, "cuout could not set up in a context", explain(result));
    else
        cuo_store(&hook->stage, HOOK_LOADED);
    return !result;
}

static bool trust(struct hook *hook)
{
    if (!load(hook) || hook->stage == HOOK_TRUSTED)
        return hook->stage == HOOK_TRUSTED;
    const char *why = cuo_trial_of_hook(hook);
    CUresult result = why ? CUDA_SUCCESS : aim(hook);
    if (why || result)
        fail(hook, "cuout's self-test failed", why ? why : cuo_name_of_error(result));
    else
        cuo_store(&hook->stage, HOOK_TRUSTED);
    return !why && !result;
}

bool cuo_prepare_marks(struct hook *hook)
{
    if (cuo_load(&hook->stage) == HOOK_ABSENT) {
        cuo_hook_enter(hook);
        load(hook);
        cuo_hook_leave(hook);
    }
    return cuo_load(&hook->stage) != HOOK_FAILED;
}

/* It is too late where a kernel with a printf has run, and the driver then refuses. */
static void enlarge_buffer(struct hook *hook)
{
    size_t size;
    hook->enlarged = true;
    if (!cu.CtxGetLimit(&size, CU_LIMIT_PRINTF_FIFO_SIZE) && size < TAP_BUFFER_BYTES)
        cu.CtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, TAP_BUFFER_BYTES);
    cuo_watch_done_with_buffer();
}

/* A launch takes a CUkernel in a CUfunction's place, and the calls that ask after functions refuse one (measured). */
static struct kernel *meet(struct hook *hook, CUfunction function)
{
    CUmodule module;
    const char *symbol;
    if (!cu.FuncGetName ||
        (cu.FuncGetModule(&module, function) &&
         (cu.KernelGetFunction(&function, (CUkernel)function) || cu.FuncGetModule(&module, function))) ||
        cu.FuncGetName(&symbol, function))
        return NULL;
    struct kernel *kernel = cuo_kernel_of(symbol);
    CUresult result = kernel && cuo_load(&kernel->prints) && trust(hook) ? cuo_hook_bind(hook, module) : CUDA_SUCCESS;
    if (result && result != CUDA_ERROR_NOT_FOUND)
        cuo_report_left(cuo_name_of_error(result));
    return kernel;
}

/* Under the hook's lock. */
static struct kernel *recall(struct hook *hook, CUfunction function)
{
    if (hook->unloads != cuo_load(&unloads)) {
        hook->unloads = cuo_load(&unloads);
        tdestroy(hook->functions, free);
        hook->functions = NULL;
    }
    struct known **found = tfind(&(struct known){function, NULL}, &hook->functions, cuo_compare_keys);
    return found ? (*found)->kernel : NULL;
}

static void remember(struct hook *hook, struct known known)
{
    struct known *copy = known.kernel ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return;
    *copy = known;
    if (!tsearch(copy, &hook->functions, cuo_compare_keys))
        free(copy);
}

struct kernel *cuo_prepare_function(struct hook *hook, CUfunction function, const CUstream *stream)
{
    pthread_mutex_lock(&hook->lock);
    struct kernel *kernel = hook->enlarged || !cuo_has_reason() ? recall(hook, function) : NULL;
    pthread_mutex_unlock(&hook->lock);
    if (kernel || (stream && cuo_is_capturing(*stream)))
        return kernel;
    cuo_hook_enter(hook);
    if (!hook->enlarged && cuo_has_reason())
        enlarge_buffer(hook);
    if (!(kernel = recall(hook, function)))
        remember(hook, (struct known){function, kernel = meet(hook, function)});
    cuo_hook_leave(hook);
    return kernel;
}
