/*
 * Keeps a record for each instance of a graph. Instantiation takes a range of launch numbers, which the instance's
 * replays keep (measured). A launch just before the instantiation and one just after it show which range that is.
 */
#include "builtin/launch/graphs.h"

#include "builtin/base/fork.h"
#include "builtin/base/keys.h"
#include "builtin/hook/binding.h"
#include "builtin/hook/setup.h"
#include "builtin/launch/graph_tags.h"
#include "builtin/route/routes.h"

static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_GRAPHS);
static void *graphs;                        /* a tree, by instance */
static _Thread_local struct graph *pending; /* the graph that this thread is instantiating */

static struct graph *find(CUgraphExec instance)
{
    struct graph **found = tfind(&(struct graph){.instance = instance}, &graphs, cuo_compare_keys);
    return found ? *found : NULL;
}

/* Launches a kernel and waits for it. Returns its launch number, or zero if it fails. */
static uint64_t take_launch_number(struct hook *hook)
{
    uint64_t number = 0;
    cuo_hook_enter(hook);
    cuo_hook_query(hook, hook->get_launch_number, 1, &number);
    cuo_hook_leave(hook);
    return number;
}

void cuo_before_instantiation(CUcontext context, CUgraph graph)
{
    pending = cuo_read_graph(context, graph);
    if (pending && pending->nodes.size && cuo_needs_launch_tag(NULL) && cuo_prepare_launch_tags(pending->hook)) {
        cuo_lock(&pending->hook->launch_lock);
        pending->first = take_launch_number(pending->hook) + 1;
    } else {
        cuo_free_graph(pending);
        pending = NULL;
    }
}

void cuo_after_instantiation(CUgraphExec instance)
{
    struct graph *graph = pending;
    if (!graph)
        return;
    pending = NULL;
    uint64_t end = take_launch_number(graph->hook);
    cuo_unlock(&graph->hook->launch_lock);
    graph->instance = instance;
    graph->count = end - graph->first;
    cuo_graph_forget(instance); /* the handle may be that of an instance that went with its context */
    cuo_lock(&lock);
    if (!instance || graph->first == 1 || end <= graph->first || !tsearch(graph, &graphs, cuo_compare_keys))
        cuo_free_graph(graph);
    cuo_unlock(&lock);
}

/*
 * Returns the instance's record, or NULL if it has none or its context is gone. CUDA lets only one thread at a time use
 * an instance, so the record needs no lock once it is found.
 */
static struct graph *find_live(CUgraphExec instance)
{
    cuo_lock(&lock);
    struct graph *graph = find(instance);
    cuo_unlock(&lock);
    return graph && !cuo_load(&graph->hook->is_destroyed) ? graph : NULL;
}

void cuo_before_graph_launch(CUgraphExec instance, CUstream stream)
{
    struct graph *graph = find_live(instance);
    if (!graph || graph->tagged_version == cuo_routes_version() || cuo_stream_is_capturing(stream))
        return;
    graph->tagged_version = cuo_routes_version();
    cuo_tag_graph(graph, stream);
}

static void change_node(struct graph *graph, struct node *node, struct kernel *kernel)
{
    graph->tagged_version = node->kernel == kernel ? graph->tagged_version : 0;
    node->kernel = kernel;
}

void cuo_graph_updated(CUcontext context, CUgraphExec instance, CUgraph graph)
{
    struct graph *update = cuo_read_graph(context, graph), *own = find_live(instance);
    struct node *node;
    for (size_t i = 0; own && (node = cuo_graph_node(own, i)); i++)
        change_node(own, node,
                    update && update->nodes.size == own->nodes.size ? cuo_graph_node(update, i)->kernel : NULL);
    if (own)
        own->in_order &= update && update->in_order;
    cuo_free_graph(update);
}

void cuo_graph_node_changed(CUcontext context, CUgraphExec instance, CUgraphNode node, CUfunction function)
{
    struct graph *graph = find_live(instance);
    struct hook *hook = graph ? graph->hook : cuo_hook_of(context);
    struct kernel *kernel = hook ? cuo_prepare_function(hook, function, NULL) : NULL;
    struct node *each;
    for (size_t i = 0; graph && (each = cuo_graph_node(graph, i)); i++)
        if (each->handle == node)
            change_node(graph, each, kernel);
}

void cuo_graph_forget(CUgraphExec instance)
{
    cuo_lock(&lock);
    struct graph *graph = find(instance);
    if (graph)
        tdelete(graph, &graphs, cuo_compare_keys);
    cuo_unlock(&lock);
    cuo_free_graph(graph);
}

CUO_IN_FORKED_CHILD(after_fork)
{
    if (cuo_free_parents_lock(&lock))
        graphs = NULL;
}
