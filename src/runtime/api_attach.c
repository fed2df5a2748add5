/* The public calls that connect device code: attaching contexts, modules and units; handles; filters. */
#include "config/rule.h"
#include "ring/version.h"
#include "runtime/backlog.h"
#include "runtime/devices.h"
#include "runtime/drain.h"
#include "runtime/filters.h"
#include "runtime/life.h"

int cuout_attach(void)
{
    struct context *context;
    int status = cuo_enter();
    if (status)
        return status;
    if (!(status = cuo_devices_attach(&context)))
        status = cuo_devices_report_newer_units();
    cuo_leave();
    if (status || !cuo_units_chose_no_device())
        return status;
    int devices = 0;
    cuo_cu.DeviceGetCount(&devices);
    return cuo_fail(CUOUT_ERR_NO_GPU,
                    "the program chose a device that does not exist (cudaErrorInvalidDevice is pending): there %s %d, "
                    "numbered from 0. "
                    "Device %d, which is still current, is attached",
                    devices == 1 ? "is" : "are", devices, context->device);
}

/* Looks in `module` or, if that is NULL, in `library`. */
static CUresult find_global(CUdeviceptr *address, CUmodule module, CUlibrary library, const char *name)
{
    return module ? cuo_cu.ModuleGetGlobal(address, NULL, module, name)
                  : cuo_cu.LibraryGetGlobal(address, NULL, library, name);
}

/* Under cuo_cuda_lock, and a visit. Code that needs a later wire is bound too, so that its calls are counted. */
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

    cuout_u32 release = 0;
    result = find_global(&global, module, library, CUO_NEWER_WIRE_GLOBAL);
    if (result == CUDA_ERROR_NOT_FOUND)
        return CUOUT_OK;
    status = cuo_driver_check(result ? result : cuo_context_read(context, &release, global, sizeof release),
                              "cannot read the code's version");
    return status ? status : cuo_refuse_newer_code(module ? "the module" : "the CUDA library", release);
}

static int attach_code(CUmodule module, CUlibrary library)
{
    struct context *context;
    int status = cuo_enter();
    if (status)
        return status;
    if (!(status = cuo_devices_attach(&context))) {
        cuo_lock(&cuo_cuda_lock);
        struct context_scope visit = cuo_context_enter(context->handle);
        status = bind_code(context, module, library);
        cuo_context_leave(visit);
        cuo_unlock(&cuo_cuda_lock);
    }
    if (status == CUOUT_ERR_VERSION) { /* nothing tells of a module's unloading, so only the next sync fails */
        cuo_lock(&cuo.lock);
        cuo_report_incident(status);
        cuo_unlock(&cuo.lock);
    } else if (!status) {
        status = cuo_devices_report_newer_units();
    }
    cuo_leave();
    return status;
}

int cuout_attach_module(struct CUmod_st *module)
{
    return module ? attach_code(module, NULL) : cuo_fail(CUOUT_ERR_INVALID, "the module is NULL");
}

int cuout_attach_library(struct CUlib_st *library)
{
    return library ? attach_code(NULL, library) : cuo_fail(CUOUT_ERR_INVALID, "the library is NULL");
}

int cuout_get_handle(cuout_output *out, cuout_handle *handle)
{
    struct output *own;
    struct context *context = NULL;
    int status = handle ? cuo_enter_output(out, &own) : cuo_fail(CUOUT_ERR_INVALID, "the place for the handle is NULL");
    if (status)
        return status;
    /* A program with no device code and no context is not made to start a GPU. */
    if (cuo_units_exist() || cuo_driver_context())
        status = cuo_devices_attach(&context);
    if (status == CUOUT_ERR_NO_GPU) {
        status = CUOUT_OK;
        context = NULL;
    }
    if (!status) {
        handle->bits = (context ? context->control >> CUOUT_CONTROL_ALIGNMENT_BITS << 32 : 0) | own->id;
        cuo_lock(&cuo.lock);
        own->anywhere |= !context || (own->context && own->context != context);
        own->context = context;
        cuo_unlock(&cuo.lock);
        cuo_filters_post(cuo_slot_of(own->id));
        status = context ? cuo_devices_report_newer_units() : CUOUT_OK;
    }
    cuo_leave_output(own);
    return status;
}

/* With no `rule`, only the level changes. */
static int change_filter(cuout_output *out, const cuout_rule *rule, int level)
{
    struct output *own;
    int status = cuo_enter_output(out, &own);
    if (status)
        return status;
    cuo_lock(&cuo.lock);
    cuout_rule changed = rule ? *rule : own->policy.rule;
    if (!(status = rule ? CUOUT_OK : cuo_rule_set_level(&changed, level))) {
        if (changed.limit != own->policy.rule.limit)
            cuo_drain_scan(); /* what is published already counts against the old limit */
        cuo_filters_set(own, changed);
    }
    cuo_unlock(&cuo.lock);
    cuo_filters_post(cuo_slot_of(own->id));
    cuo_filters_post(0);
    cuo_leave_output(own);
    return status;
}

int cuout_set_level(cuout_output *out, int level)
{
    return change_filter(out, NULL, level);
}

int cuout_set_filter(cuout_output *out, const cuout_options *options)
{
    struct policy policy;
    int status = cuo_policy_read(&policy, options, false, NULL);
    return status ? status : change_filter(out, &policy.rule, 0);
}

void cuout_detail_register(const cuout_detail_unit *unit)
{
    cuo_hook_into_process();
    cuo_units_add(unit);
}

void cuout_detail_unregister(const cuout_detail_unit *unit)
{
    cuo_units_remove(unit, cuo_load(&cuo.exiting) || cuo_threads_are_gone());
}
