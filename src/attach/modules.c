/* Binds code that was loaded through the driver to its context's ring. */
#include "attach/modules.h"

#include "cuda/units.h"
#include "recorder/recorders.h"
#include "ring/version.h"

#include <cuout/detail/recorder.h>

/* Looks in `module` or, if that is NULL, in `library`. */
static CUresult find_global(CUdeviceptr *address, CUmodule module, CUlibrary library, const char *name)
{
    return module ? cuo_cu.ModuleGetGlobal(address, NULL, module, name)
                  : cuo_cu.LibraryGetGlobal(address, NULL, library, name);
}

/* Code that needs a later wire is bound too, so that its calls are counted. */
static int bind_code(const struct context *context, CUmodule module, CUlibrary library)
{
    CUdeviceptr global;
    CUresult result = find_global(&global, module, library, CUOUT_DETAIL_BINDING_NAME);
    if (result == CUDA_ERROR_NOT_FOUND)
        return cuo_fail(CUOUT_ERR_INVALID,
                        "the code has no " CUOUT_DETAIL_BINDING_NAME "; compile it with this version's <cuout.h>");
    int status = cuo_driver_check(result, "cannot look into the code; was it loaded in the current context?");
    if (status || (status = cuo_bind_module(context, global)))
        return status;

    if (!find_global(&global, module, library, CUOUT_DETAIL_NOTES_GLOBAL))
        cuo_recorders_need(CUOUT_DETAIL_NOTES);
    if (!find_global(&global, module, library, CUOUT_DETAIL_TIMELINE_GLOBAL))
        cuo_recorders_need(CUOUT_DETAIL_TIMELINE);
    if (!cuo_recorders_are_settled())
        cuo_recorders_update_locked();

    cuout_u32 release = 0;
    result = find_global(&global, module, library, CUO_NEWER_WIRE_GLOBAL);
    if (result == CUDA_ERROR_NOT_FOUND)
        return CUOUT_OK;
    status = cuo_driver_check(result ? result : cuo_context_read(context, &release, global, sizeof release),
                              "cannot read the code's version");
    return status ? status : cuo_refuse_newer_code(module ? "the module" : "the CUDA library", release);
}

int cuo_attach_code(struct context *context, CUmodule module, CUlibrary library)
{
    cuo_lock(&cuo_cuda_lock);
    struct context_scope scope = cuo_context_enter(context->handle);
    int status = bind_code(context, module, library);
    cuo_context_leave(scope);
    cuo_unlock(&cuo_cuda_lock);
    return status;
}

/* Takes no lock, whose holder can be waiting for the CUDA runtime. A racing attach writes the same address. */
int cuo_attach_unbound_module(struct context *context, CUdeviceptr binding)
{
    cuout_u64 control = 0;
    struct context_scope scope = cuo_context_enter(context->handle);
    CUresult result = cuo_context_read(context, &control, binding + offsetof(cuout_binding, control), sizeof control);
    int status = cuo_driver_check(result, "cannot read the module's binding");
    if (!status && !control)
        status = cuo_bind_module(context, binding);
    cuo_context_leave(scope);
    return status;
}
