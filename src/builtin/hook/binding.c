/*
 * Binding is put off until a printing kernel's first launch, since the self-test is a printf too: once a printf has
 * run, the program can no longer set the size of the driver's buffer. Code that is never bound prints through the
 * driver.
 */
#include "builtin/hook/binding.h"

#include "builtin/base/keys.h"
#include "builtin/cupti/watching.h"
#include "builtin/hook/setup.h"

#include <stdlib.h>

/* The driver takes 256 bytes for each line (measured), so a buffer of this size holds a little over a million. */
#define TAP_BUFFER_BYTES ((size_t)264 << 20)

static uint64_t unloads; /* atomic: calls of cuo_forget_functions */

struct prepared_function {
    CUfunction function; /* the key in hook->functions */
    struct kernel *kernel;
};

void cuo_forget_functions(void)
{
    cuo_add(&unloads, 1);
}

/* Enlarges the driver's printf buffer for the tap. The driver refuses if a kernel with a printf has run already. */
static void enlarge_buffer(struct hook *hook)
{
    size_t size;
    hook->has_enlarged_buffer = true;
    if (!cu.CtxGetLimit(&size, CU_LIMIT_PRINTF_FIFO_SIZE) && size < TAP_BUFFER_BYTES)
        cu.CtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, TAP_BUFFER_BYTES);
    cuo_watch_done_with_buffer();
}

/*
 * Finds the function's kernel, and binds its module if it prints. Returns NULL if the driver cannot name it. A launch
 * takes a CUkernel in a CUfunction's place, but the calls that query functions refuse one (measured).
 */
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
    CUresult result = kernel && cuo_load(&kernel->prints) && cuo_load_and_test_hook(hook) ? cuo_hook_bind(hook, module)
                                                                                          : CUDA_SUCCESS;
    if (result && result != CUDA_ERROR_NOT_FOUND)
        cuo_report_left(cuo_name_of_error(result));
    return kernel;
}

/* Returns the kernel of a function that is prepared already, or NULL. The caller holds the hook's lock. */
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
    cuo_lock(&hook->lock);
    struct kernel *kernel = hook->has_enlarged_buffer || !cuo_has_reason() ? find_prepared(hook, function) : NULL;
    cuo_unlock(&hook->lock);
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
