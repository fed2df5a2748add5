/* Knows the driver's calls by name, so that the newer forms of each are covered, and takes their arguments apart. */
#include "builtin/calls.h"

#include "builtin/flushing.h"
#include "builtin/graphs.h"
#include "builtin/launches.h"
#include "builtin/loads.h"
#include "builtin/watching.h"

#include <cupti.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

_Thread_local bool cuo_in_own_work;

static bool flushes, launches_wait;
static bool grafts, follows_launches; /* atomic */

struct call {
    void *arguments; /* CUPTI gives these two as const, and the driver reads both back (measured) */
    CUresult *result;
    CUcontext context;
    bool is_entry;
    bool per_thread; /* its NULL stream is the thread's own */
};

static CUstream stream_of(const struct call *call, CUstream stream)
{
    return !stream && call->per_thread ? CU_STREAM_PER_THREAD : stream;
}

/* Every load's first argument is the place for its handle, and its second the code. */
static void on_load(const struct call *call, struct load load, CUresult (*again)(const void *arguments))
{
    cuModuleLoadData_params *first_two = call->arguments;
    load.code = &first_two->image;
    if (call->is_entry) {
        if (cuo_load(&grafts) && cuo_before_load(load))
            cuo_watch(WATCH_KERNELS | (flushes ? WATCH_WAITS : 0));
    } else if (cuo_after_load(*call->result ? NULL : *first_two->module) && *call->result) {
        CUresult refusal = *call->result;
        if (!(*call->result = again(call->arguments)))
            cuo_report_left(cuo_name_of_error(refusal));
        cuo_watch(WATCH_KERNELS); /* again, for the driver's buffer */
    }
}

static CUresult load_module_file(const void *arguments)
{
    const cuModuleLoad_params *a = arguments;
    return cu.ModuleLoad(a->module, a->fname);
}

static CUresult load_module(const void *arguments)
{
    const cuModuleLoadData_params *a = arguments;
    return cu.ModuleLoadData(a->module, a->image);
}

static CUresult load_module_with_options(const void *arguments)
{
    const cuModuleLoadDataEx_params *a = arguments;
    return cu.ModuleLoadDataEx(a->module, a->image, a->numOptions, a->options, a->optionValues);
}

static CUresult load_library(const void *arguments)
{
    const cuLibraryLoadData_params *a = arguments;
    return cu.LibraryLoadData(a->library, a->code, a->jitOptions, a->jitOptionsValues, a->numJitOptions,
                              a->libraryOptions, a->libraryOptionValues, a->numLibraryOptions);
}

static CUresult load_library_file(const void *arguments)
{
    const cuLibraryLoadFromFile_params *a = arguments;
    return cu.LibraryLoadFromFile(a->library, a->fileName, a->jitOptions, a->jitOptionsValues, a->numJitOptions,
                                  a->libraryOptions, a->libraryOptionValues, a->numLibraryOptions);
}

static void on_module_file(const struct call *call)
{
    on_load(call, (struct load){.from_file = true}, load_module_file);
}

static void on_module(const struct call *call)
{
    on_load(call, (struct load){0}, load_module);
}

static void on_module_with_options(const struct call *call)
{
    const cuModuleLoadDataEx_params *a = call->arguments;
    on_load(call, (struct load){NULL, false, a->options, a->numOptions}, load_module_with_options);
}

static void on_library(const struct call *call)
{
    const cuLibraryLoadData_params *a = call->arguments;
    on_load(call, (struct load){NULL, false, a->jitOptions, a->numJitOptions}, load_library);
}

static void on_library_file(const struct call *call)
{
    const cuLibraryLoadFromFile_params *a = call->arguments;
    on_load(call, (struct load){NULL, true, a->jitOptions, a->numJitOptions}, load_library_file);
}

static void on_wait(const struct call *call)
{
    if (!call->is_entry)
        cuo_flush_after_wait(*call->result, true);
}

/* A query can be of anything, and an asynchronous copy waits only for pageable memory. */
static void on_possible_wait(const struct call *call)
{
    if (!call->is_entry)
        cuo_flush_after_wait(*call->result, false);
}

static void on_unload(const struct call *call)
{
    cuo_forget_functions();
    if (call->is_entry)
        cuo_before_unload(((cuModuleUnload_params *)call->arguments)->hmod);
    else
        cuo_after_unload(!*call->result);
    if (flushes)
        on_wait(call);
}

/* A library's lookup has the same arguments as a module's. */
static void look_up(const struct call *call, bool in_library)
{
    const cuModuleGetFunction_params *a = call->arguments;
    if (call->is_entry || *call->result)
        return;
    const struct kernel *kernel = cuo_kernel_of(a->name);
    if (!kernel || cuo_load(&kernel->prints))
        cuo_watch_for(*a->hfunc, in_library);
}

static void on_module_lookup(const struct call *call)
{
    look_up(call, false);
}

static void on_library_lookup(const struct call *call)
{
    look_up(call, true);
}

static void on_enumeration(const struct call *call)
{
    (void)call;
    cuo_watch_every_launch();
}

static void launch(const struct call *call, CUfunction function, CUstream stream)
{
    if (!call->is_entry) {
        cuo_after_launch();
        cuo_watch_pause_if_idle();
    } else if (function && cuo_load(&follows_launches)) {
        cuo_before_launch(call->context, function, stream_of(call, stream));
    }
    if (launches_wait)
        on_wait(call);
}

/* A cooperative launch's arguments start in the same way. */
static void on_launch(const struct call *call)
{
    const cuLaunchCooperativeKernel_params *a = call->arguments;
    launch(call, a->f, a->hStream);
}

static void on_launch_with_config(const struct call *call)
{
    const cuLaunchKernelEx_params *a = call->arguments;
    launch(call, a->config ? a->f : NULL, a->config ? a->config->hStream : NULL);
}

static void on_instantiation(const struct call *call)
{
    const cuGraphInstantiateWithFlags_params *a = call->arguments; /* every form starts with these two */
    if (!call->is_entry)
        cuo_after_instantiation(*call->result ? NULL : *a->phGraphExec);
    else if (cuo_load(&follows_launches))
        cuo_before_instantiation(call->context, a->hGraph);
}

static void on_graph_launch(const struct call *call)
{
    const cuGraphLaunch_params *a = call->arguments;
    if (!call->is_entry)
        cuo_watch_pause_if_idle();
    else if (cuo_load(&follows_launches))
        cuo_before_graph_launch(a->hGraph, stream_of(call, a->hStream));
}

static void on_graph_update(const struct call *call)
{
    const cuGraphExecUpdate_v2_params *a = call->arguments;
    if (!call->is_entry && !*call->result)
        cuo_graph_updated(call->context, a->hGraphExec, a->hGraph);
}

static void on_child_change(const struct call *call)
{
    const cuGraphExecChildGraphNodeSetParams_params *a = call->arguments;
    if (!call->is_entry && !*call->result)
        cuo_graph_updated(call->context, a->hGraphExec, a->childGraph);
}

static void on_any_node_change(const struct call *call)
{
    const cuGraphExecNodeSetParams_params *a = call->arguments;
    if (call->is_entry || *call->result)
        return;
    const CUgraphNodeParams *node = a->nodeParams;
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        cuo_graph_node_changed(call->context, a->hGraphExec, a->hNode,
                               node->kernel.func ? node->kernel.func : (CUfunction)node->kernel.kern);
    else if (node->type == CU_GRAPH_NODE_TYPE_GRAPH)
        cuo_graph_updated(call->context, a->hGraphExec, node->graph.graph);
}

static void on_node_change(const struct call *call)
{
    const cuGraphExecKernelNodeSetParams_v2_params *a = call->arguments;
    if (!call->is_entry && !*call->result) /* the first version has no `kern`, and must have a `func` */
        cuo_graph_node_changed(call->context, a->hGraphExec, a->hNode,
                               a->nodeParams->func ? a->nodeParams->func : (CUfunction)a->nodeParams->kern);
}

static void on_graph_end(const struct call *call)
{
    if (call->is_entry)
        cuo_graph_forget(((cuGraphExecDestroy_params *)call->arguments)->hGraphExec);
}

/* The first that matches. Each also stands for its forms that end in _v2, _ptsz and the like. */
static const struct handler {
    const char *glob;
    enum watched kind;
    void (*handle)(const struct call *call);
} handlers[] = {{"cuModuleLoad", WATCH_LOADS, on_module_file},
                {"cuModuleLoadData", WATCH_LOADS, on_module},
                {"cuModuleLoadFatBinary", WATCH_LOADS, on_module},
                {"cuModuleLoadDataEx", WATCH_LOADS, on_module_with_options},
                {"cuLibraryLoadData", WATCH_LOADS, on_library},
                {"cuLibraryLoadFromFile", WATCH_LOADS, on_library_file},
                {"cuModuleUnload", WATCH_KERNELS, on_unload},
                {"cuLibraryUnload", WATCH_KERNELS, on_unload},
                {"cuModuleGetFunction", WATCH_KERNELS, on_module_lookup},
                {"cuLibraryGetKernel", WATCH_KERNELS, on_library_lookup},
                {"cuModuleEnumerateFunctions", WATCH_KERNELS, on_enumeration},
                {"cuLibraryEnumerateKernels", WATCH_KERNELS, on_enumeration},
                {"cuLaunchKernel", WATCH_LAUNCHES, on_launch},
                {"cuLaunchCooperativeKernel", WATCH_LAUNCHES, on_launch},
                {"cuLaunchKernelEx", WATCH_LAUNCHES, on_launch_with_config},
                {"cuGraphLaunch", WATCH_LAUNCHES, on_graph_launch},
                {"cuGraphInstantiate*", WATCH_KERNELS, on_instantiation},
                {"cuGraphExecUpdate", WATCH_KERNELS, on_graph_update},
                {"cuGraphExecKernelNodeSetParams", WATCH_KERNELS, on_node_change},
                {"cuGraphExecNodeSetParams", WATCH_KERNELS, on_any_node_change},
                {"cuGraphExecChildGraphNodeSetParams", WATCH_KERNELS, on_child_change},
                {"cuGraphExecDestroy", WATCH_KERNELS, on_graph_end},
                {"cu*Synchronize", WATCH_WAITS, on_wait},
                {"cuStreamQuery", WATCH_WAITS, on_possible_wait},
                {"cuEventQuery", WATCH_WAITS, on_possible_wait},
                {"cuMemcpy*Async", WATCH_WAITS, on_possible_wait},
                {"cuMemcpy*", WATCH_WAITS, on_wait},
                {"cuMemFree", WATCH_WAITS, on_wait},
                {"cuMemFreeHost", WATCH_WAITS, on_wait},
                {"cuCtxDestroy", WATCH_WAITS, on_wait},
                {"cuDevicePrimaryCtxReset", WATCH_WAITS, on_wait},
                {"cuDevicePrimaryCtxRelease", WATCH_WAITS, on_wait},
                {NULL, 0, NULL}};

static struct {
    const struct handler *handler;
    bool per_thread;
} by_id[CUO_MAX_CALLS];

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    const CUpti_CallbackData *call = data;
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        cuo_watch_new_context();
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        cuo_hook_forget(((const CUpti_ResourceData *)data)->context);
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !cuo_in_own_work) {
        cuo_in_own_work = true;
        by_id[id].handler->handle(&(struct call){(void *)call->functionParams, call->functionReturnValue, call->context,
                                                 call->callbackSite == CUPTI_API_ENTER, by_id[id].per_thread});
        cuo_in_own_work = false;
    }
}

static void register_handlers(void)
{
    for (CUpti_CallbackId id = 1; id < CUO_MAX_CALLS; id++) {
        const char *name = cuo_name_of_call(id);
        char stem[100];
        if (!name)
            continue;
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "_"), name);
        const struct handler *handler = handlers;
        while (handler->glob && fnmatch(handler->glob, stem, 0))
            handler++;
        by_id[id].handler = handler->glob ? handler : NULL;
        by_id[id].per_thread = strstr(name, "_ptsz");
        cuo_watch_set_kind(id, handler->kind);
    }
    cuo_set_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, true);
    cuo_set_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, true);
}

const char *cuo_intercept_start(bool flushes_after_waits)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *why = cuo_subscribe(on_callback), *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    if (why)
        return why;
    pthread_once(&once, register_handlers);
    if (flushes_after_waits) {
        flushes = true;
        launches_wait = blocking && *blocking == '1';
    }
    if (launches_wait)
        cuo_watch_every_launch();
    return NULL;
}

void cuo_intercept_enable(bool grafts_code, bool follows)
{
    cuo_store(&grafts, grafts_code);
    cuo_store(&follows_launches, follows);
}
