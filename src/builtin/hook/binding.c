/*
 * Loading the hook and raising the stack limit wait for all running kernels, and even a small copy can wait behind a
 * stream that is blocked. The first load of a program's own code into a context waits for all kernels too (all
 * measured). So code is prepared right after that load, when nothing is left to wait for.
 */
#include "builtin/hook/binding.h"

#include "builtin/base/changes.h"
#include "builtin/device/state.h"
#include "builtin/hook/limits.h"
#include "builtin/hook/setup.h"
#include "builtin/route/routes.h"

#include <cuout/detail/recorder.h>
#include <stdlib.h>

static bool attaches, adopts, needs_tags, has_attached; /* atomic */

void cuo_set_binding_options(struct binding_options options)
{
    cuo_store(&attaches, options.attaches);
    cuo_store(&adopts, options.adopts);
    cuo_store(&needs_tags, options.needs_tags);
    if (options.adopts || cuo_changes()) /* or else no launch needs anything until some code can print */
        cuo_count_change();
}

bool cuo_has_attached_sites(void)
{
    return cuo_load(&has_attached);
}

static bool has_global(CUmodule module, const char *name)
{
    return !cu.ModuleGetGlobal(&(CUdeviceptr){0}, NULL, module, name);
}

static void attach_sites(CUmodule module)
{
    CUdeviceptr binding;
    if (cu.ModuleGetGlobal(&binding, NULL, module, CUOUT_DETAIL_BINDING_NAME))
        return;
    int status = cuout_detail_bind(binding);
    if (status)
        cuout_detail_notify(status);
    if (has_global(module, CUOUT_DETAIL_NOTES_GLOBAL))
        cuout_detail_need(CUOUT_DETAIL_NOTES);
    if (has_global(module, CUOUT_DETAIL_TIMELINE_GLOBAL))
        cuout_detail_need(CUOUT_DETAIL_TIMELINE);
    cuo_store(&has_attached, true);
}

/* Needs cuo_hook_enter. */
static void bind_code(struct hook *hook, struct code *code)
{
    CUmodule module = code->handle;
    if (!code->context && cu.LibraryGetModule(&module, code->handle)) /* then no kernel of it can run here */
        return;
    cuo_origin_set((struct origin){module, code, hook->context, NULL});
    if (code->may_have_sites && cuo_load(&attaches))
        attach_sites(module);
    if (code->may_have_sites && cuo_load(&needs_tags))
        cuo_load_hook(hook);
    if (!code->has_relay || !cuo_load_and_test_hook(hook))
        return;
    CUresult result = code->needs_stack ? cuo_raise_stack_limit(hook) : CUDA_SUCCESS;
    if (result || (result = cuo_hook_bind(hook, module)))
        cuo_report_left(cuo_name_of_error(result));
}

static void prepare_code(struct hook *hook, struct code *code)
{
    if (cuo_code_is_prepared(code, hook->context))
        return;
    cuo_hook_enter(hook);
    if (!cuo_code_is_prepared(code, hook->context)) {
        bind_code(hook, code);
        cuo_code_set_prepared(code, hook->context);
    }
    cuo_hook_leave(hook);
}

void cuo_prepare_loaded_code(struct code *code)
{
    struct hook *hook = cuo_current_hook();
    bool has_work = code->has_relay || (code->may_have_sites && cuo_load(&attaches));
    if (!hook || !has_work || (code->context && code->context != hook->context) ||
        cuo_code_is_prepared(code, hook->context))
        return;
    if (cuout_detail_try_attach())
        cuo_code_set_due(code, hook->context);
    else
        prepare_code(hook, code);
}

/* Returns the code of a module, adopting it if need be and allowed; or NULL. Needs cuo_hook_enter. */
static struct code *code_of_module(struct hook *hook, CUmodule module)
{
    struct code *code = cuo_origin_find(module).code;
    if (code || !cuo_load(&adopts) || !(code = malloc(sizeof *code)))
        return code;
    *code = (struct code){module,
                          hook->context,
                          .has_relay = has_global(module, CUO_HOOK_POINTER_NAME),
                          .may_have_sites = has_global(module, CUOUT_DETAIL_BINDING_NAME),
                          .is_adopted = true,
                          .users = 1};
    cuo_code_add(code);
    return code;
}

/*
 * Fills in the kernel of a handle's origin, and its code if that is not known. A launch takes a CUkernel in a
 * CUfunction's place, but the calls that query functions refuse one (measured). Needs cuo_hook_enter.
 */
static void identify(struct hook *hook, struct origin *origin)
{
    CUfunction function = origin->handle;
    CUmodule module = NULL;
    const char *symbol;
    bool is_library_kernel = origin->code ? !origin->context : cu.FuncGetModule(&module, function) != CUDA_SUCCESS;
    if (is_library_kernel && cu.KernelGetFunction(&function, origin->handle))
        return;
    if (!origin->code) {
        if ((!module && cu.FuncGetModule(&module, function)) || !(origin->code = code_of_module(hook, module)))
            return;
        origin->context = hook->context;
    }
    if (cu.FuncGetName && !cu.FuncGetName(&symbol, function) && (origin->kernel = cuo_kernel_of(symbol)))
        cuo_origin_set(*origin);
}

static struct kernel *prepare_function(struct hook *hook, CUfunction function, bool asks_driver)
{
    cuo_enlarge_buffer_if_tapped(hook);
    for (struct code *due; (due = cuo_code_next_due(hook->context)); cuo_code_release(due))
        prepare_code(hook, due);
    struct origin origin = cuo_origin_find(function);
    if (origin.code && origin.context && origin.context != hook->context) {
        struct hook *own = origin.code->is_adopted ? NULL : cuo_hook_of(origin.context); /* as for a graph's node */
        if (own) {
            hook = own;
        } else { /* an adopted CUkernel, which has another module in each context */
            cuo_code_release(origin.code);
            origin = (struct origin){0};
        }
    }
    origin.handle = function;
    if (!origin.kernel && (origin.code || asks_driver)) {
        cuo_hook_enter(hook);
        identify(hook, &origin);
        cuo_hook_leave(hook);
    }
    bool can_print = origin.code && (origin.code->has_relay || origin.code->may_have_sites);
    if (can_print)
        prepare_code(hook, origin.code);
    bool may_print = can_print && origin.kernel &&
                     (origin.code->may_have_sites || origin.code->launches_kernels || cuo_load(&origin.kernel->number));
    cuo_code_release(origin.code);
    if (may_print)
        cuo_label_of(origin.kernel); /* tells libcuout where the kernel's text goes if its launch has no tag */
    return may_print ? origin.kernel : NULL;
}

struct kernel *cuo_prepare_function(struct hook *hook, CUfunction function)
{
    return prepare_function(hook, function, cuo_load(&adopts));
}

struct kernel *cuo_prepare_node_function(struct hook *hook, CUfunction function)
{
    return prepare_function(hook, function, true);
}
