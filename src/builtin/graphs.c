/*
 * Instantiating a graph takes a run of launch numbers, which its replays keep. A launch just before and one just after
 * show which they are. Kernels get theirs in the order that their nodes were made, and the driver takes others in
 * between: in a chain, one at the start and one for each copy or fill (all measured). So a kernel's number is known to
 * within as many as cannot be explained, and a number that two kernels could have gets what all of them agree on.
 */
#include "builtin/graphs.h"

#include "builtin/keys.h"
#include "builtin/routes.h"
#include "util/buffer.h"

struct node {
    CUgraphNode handle;
    struct kernel *kernel; /* NULL where it is not known */
    uint64_t copies;       /* and fills, before it */
};

struct graph {
    CUgraphExec instance; /* its key */
    struct hook *hook;
    struct buffer nodes;
    uint64_t copies;
    bool in_order; /* each node was made after those that it needs, and holds no others */
    bool is_chain;
    uint64_t first, count; /* of its launch numbers */
    uint64_t tagged_version;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *graphs;
static _Thread_local struct graph *pending;

static struct graph *find(CUgraphExec instance)
{
    struct graph **found = tfind(&(struct graph){.instance = instance}, &graphs, cuo_compare_keys);
    return found ? *found : NULL;
}

static struct node *node_at(const struct graph *graph, size_t index)
{
    return index < graph->nodes.size / sizeof(struct node) ? (struct node *)(void *)graph->nodes.bytes + index : NULL;
}

static void destroy(struct graph *graph)
{
    if (graph)
        cuo_buffer_free(&graph->nodes);
    free(graph);
}

static void free_nothing(void *node)
{
    (void)node;
}

/* `earlier` is a tree of the nodes before it, to which it is added. */
static void check_dependencies(struct graph *graph, CUgraphNode node, CUgraphNode before, void **earlier)
{
    size_t count = 0;
    CUgraphNode *dependencies =
        cu.GraphNodeGetDependencies(node, NULL, &count) ? NULL : calloc(count + 1, sizeof(CUgraphNode));
    bool known = dependencies && (!count || !cu.GraphNodeGetDependencies(node, dependencies, &count));
    for (size_t i = 0; known && i < count; i++)
        known = tfind(dependencies[i], earlier, cuo_compare_addresses);
    graph->in_order &= known && tsearch(node, earlier, cuo_compare_addresses);
    graph->is_chain &= known && count <= 1 && dependencies[0] == before;
    free(dependencies);
}

static void add_kernel(struct graph *graph, CUgraphNode handle)
{
    CUDA_KERNEL_NODE_PARAMS_v2 launch = {0};
    struct node node = {handle, NULL, graph->copies};
    if (!cu.GraphKernelNodeGetParams(handle, &launch)) {
        struct hook *hook = launch.ctx ? cuo_hook_of(launch.ctx) : graph->hook;
        node.kernel =
            hook ? cuo_prepare_function(hook, launch.func ? launch.func : (CUfunction)launch.kern, NULL) : NULL;
        graph->in_order &= hook == graph->hook;
    }
    graph->in_order &= cuo_buffer_append(&graph->nodes, &node, sizeof node);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has nested its graphs */
static void add_nodes(struct graph *graph, CUgraph handle)
{
    size_t count = 0;
    void *earlier = NULL;
    CUgraphNode *nodes = cu.GraphGetNodes(handle, NULL, &count) ? NULL : calloc(count + 1, sizeof(CUgraphNode));
    if (!nodes || (count && cu.GraphGetNodes(handle, nodes, &count)))
        count = 0;
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child;
        cu.GraphNodeGetType(nodes[i], &type);
        check_dependencies(graph, nodes[i], i ? nodes[i - 1] : NULL, &earlier);
        graph->copies += type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET;
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            add_kernel(graph, nodes[i]);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH && !cu.GraphChildGraphNodeGetGraph(nodes[i], &child))
            add_nodes(graph, child);
        else if (type > CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) /* a condition, whose kernels cannot be listed */
            cuo_buffer_append(&graph->nodes, &(struct node){nodes[i], NULL, 0}, sizeof(struct node));
        graph->in_order &= type != CU_GRAPH_NODE_TYPE_GRAPH && type <= CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
    }
    tdestroy(earlier, free_nothing);
    free(nodes);
}

static struct graph *read_graph(CUcontext context, CUgraph handle)
{
    struct hook *hook = cuo_hook_of(context);
    struct graph *graph = hook ? malloc(sizeof *graph) : NULL;
    if (graph) {
        *graph = (struct graph){.hook = hook, .in_order = true, .is_chain = true};
        add_nodes(graph, handle);
    }
    return graph;
}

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
    pending = read_graph(context, graph);
    if (pending && pending->nodes.size && cuo_needs_launch_tag(NULL) && cuo_prepare_launch_tags(pending->hook)) {
        pthread_mutex_lock(&pending->hook->launch_lock);
        pending->first = take_launch_number(pending->hook) + 1;
    } else {
        destroy(pending);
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
    pthread_mutex_unlock(&graph->hook->launch_lock);
    graph->instance = instance;
    graph->count = end - graph->first;
    cuo_graph_forget(instance); /* one that went with its context */
    pthread_mutex_lock(&lock);
    if (!instance || graph->first == 1 || end <= graph->first || !tsearch(graph, &graphs, cuo_compare_keys))
        destroy(graph);
    pthread_mutex_unlock(&lock);
}

/* What the graph's kernels agree on. Only those that print have a say in the name. */
static struct label common_label(const struct graph *graph)
{
    struct label common = {0, 0, 0};
    bool has_name = false, has_output = false, names_differ = false, outputs_differ = false;
    const struct node *node;
    for (size_t i = 0; (node = node_at(graph, i)); i++) {
        if (!cuo_needs_launch_tag(node->kernel))
            continue;
        struct label label = cuo_label_of(node->kernel);
        outputs_differ |= has_output && (label.output != common.output || label.flags != common.flags);
        common = (struct label){common.kernel, label.output, label.flags};
        has_output = true;
        if (node->kernel && !cuo_load(&node->kernel->prints))
            continue;
        names_differ |= has_name && label.kernel != common.kernel;
        common.kernel = label.kernel;
        has_name = true;
    }
    uint32_t kernel = names_differ ? 0 : common.kernel;
    common = outputs_differ ? cuo_label_of(NULL) : common;
    return (struct label){kernel, common.output, common.flags};
}

/* Marks the graph's numbers from *done up to `end`, both counted from its first. */
static void tag_up_to(struct graph *graph, CUstream stream, struct label label, uint64_t *done, uint64_t end)
{
    if (end <= *done)
        return;
    if (cuo_hook_send_tag(graph->hook, stream, label,
                          (cuout_launch_tag){.first = graph->first + *done, .count = end - *done}))
        graph->tagged_version = 0;
    *done = end;
}

/* The marks cover all its numbers, so that they replace all its earlier ones. */
static void cuo_tag_graph(struct graph *graph, CUstream stream)
{
    uint64_t kernels = graph->nodes.size / sizeof(struct node), done = 0, reach = 0;
    bool exact = graph->is_chain && graph->count == 1 + kernels + graph->copies;
    bool ordered = graph->in_order && graph->count >= kernels;
    struct label label = ordered ? (struct label){0, 0, 0} : common_label(graph), common = label;
    bool has_common = false;
    for (size_t i = 0; ordered && i < kernels; i++) {
        const struct node *node = node_at(graph, i);
        if (!cuo_needs_launch_tag(node->kernel))
            continue;
        struct label next = cuo_label_of(node->kernel);
        uint64_t least = exact ? 1 + i + node->copies : i;
        if (reach && !cuo_same_label(label, next)) {
            tag_up_to(graph, stream, label, &done, least);
            if (done < reach && !has_common) {
                common = common_label(graph);
                has_common = true;
            }
            tag_up_to(graph, stream, common, &done, reach);
        }
        label = next;
        reach = least + 1 + (exact ? 0 : graph->count - kernels); /* just past the last number that it could have */
    }
    tag_up_to(graph, stream, label, &done, graph->count);
}

/* CUDA lets only one thread at a time use an instance, so its record needs no lock once it is found. */
static struct graph *find_live(CUgraphExec instance)
{
    pthread_mutex_lock(&lock);
    struct graph *graph = find(instance);
    pthread_mutex_unlock(&lock);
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
    struct graph *update = read_graph(context, graph), *own = find_live(instance);
    struct node *node;
    for (size_t i = 0; own && (node = node_at(own, i)); i++)
        change_node(own, node, update && update->nodes.size == own->nodes.size ? node_at(update, i)->kernel : NULL);
    if (own)
        own->in_order &= update && update->in_order;
    destroy(update);
}

void cuo_graph_node_changed(CUcontext context, CUgraphExec instance, CUgraphNode node, CUfunction function)
{
    struct graph *graph = find_live(instance);
    struct hook *hook = graph ? graph->hook : cuo_hook_of(context);
    struct kernel *kernel = hook ? cuo_prepare_function(hook, function, NULL) : NULL;
    struct node *each;
    for (size_t i = 0; graph && (each = node_at(graph, i)); i++)
        if (each->handle == node)
            change_node(graph, each, kernel);
}

void cuo_graph_forget(CUgraphExec instance)
{
    pthread_mutex_lock(&lock);
    struct graph *graph = find(instance);
    if (graph)
        tdelete(graph, &graphs, cuo_compare_keys);
    pthread_mutex_unlock(&lock);
    destroy(graph);
}
