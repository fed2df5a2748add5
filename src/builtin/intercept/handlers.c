/* Takes each driver call's arguments apart, and passes them to the part that acts on the call. */
#include "builtin/intercept/handlers.h"

#include "builtin/hook/binding.h"
#include "builtin/intercept/flush_after_wait.h"
#include "builtin/launch/graphs.h"
#include "builtin/launch/launches.h"
#include "builtin/load/loads.h"

#include <cupti.h>
#include <fnmatch.h>
#include <stdlib.h>

static bool flushes;                  /* text is delivered after each wait */
static bool launches_wait;            /* CUDA_LAUNCH_BLOCKING makes each launch a wait */
static bool grafts, follows_launches; /* atomic */

static CUstream stream_of(const struct call *call, CUstream stream)
{
    return !stream && call->per_thread ? CU_STREAM_PER_THREAD : stream;
}

/*
 * Handles any load. If the driver refuses the grafted copy, `again` repeats the call with the original. Every load's
 * first argument is the place for its handle, and its second is the code.
 */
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
        cuo_watch(WATCH_KERNELS); /* resumes the watch on launches, to enlarge the driver's buffer */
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

/*
 * Handles a call that may not have waited: a query can be of anything, and an asynchronous copy waits only for pageable
 * memory.
 */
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

/* Handles the lookup of a kernel. cuLibraryGetKernel's arguments have the layout of cuModuleGetFunction's. */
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

/* cuLaunchKernel's arguments start with the layout of cuLaunchCooperativeKernel's. */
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
    const cuGraphInstantiateWithFlags_params *a = call->arguments; /* every form starts with phGraphExec and hGraph */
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

/* The first glob that matches a call's name wins. Each also covers the forms with a suffix, such as _v2 or _ptsz. */
static const struct handler handlers[] = {{"cuModuleLoad", WATCH_LOADS, on_module_file},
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

const struct handler *cuo_find_handler(const char *stem)
{
    const struct handler *handler = handlers;
    while (handler->glob && fnmatch(handler->glob, stem, 0))
        handler++;
    return handler;
}

void cuo_handlers_start(bool flushes_after_waits)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    if (flushes_after_waits) {
        flushes = true;
        launches_wait = blocking && *blocking == '1';
    }
    if (launches_wait)
        cuo_watch_every_launch();
}

void cuo_intercept_enable(bool grafts_code, bool follows)
{
    cuo_store(&grafts, grafts_code);
    cuo_store(&follows_launches, follows);
}
