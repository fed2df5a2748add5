/* What cuout records about a CUDA graph: its kernels in order, and how far that order predicts their launch numbers. */
#ifndef CUO_BUILTIN_LAUNCH_GRAPH_RECORD_H
#define CUO_BUILTIN_LAUNCH_GRAPH_RECORD_H

#include "builtin/hook/hooks.h"
#include "util/buffer.h"

/* A kernel node, or a conditional node, whose kernels cannot be listed. */
struct node {
    CUgraphNode handle;
    struct kernel *kernel; /* NULL if it is not known */
    uint64_t copies;       /* the number of memcpy and memset nodes before it */
};

struct graph {
    CUgraphExec instance; /* the key in graphs.c's tree */
    struct hook *hook;
    struct buffer nodes;     /* of struct node, in the order that they were made */
    uint64_t copies;         /* the number of memcpy and memset nodes */
    bool in_order;           /* each node was made after its dependencies, and none contains other nodes */
    bool is_chain;           /* each node depends on the node before it, and on no other */
    uint64_t first, count;   /* of the instance's launch numbers */
    uint64_t tagged_version; /* cuo_routes_version when it was last tagged, or zero */
};

/* Lists a graph's kernels and prepares each, which can wait for running kernels. Returns NULL if it cannot. */
struct graph *cuo_read_graph(CUcontext context, CUgraph handle);

/* `graph` may be NULL. */
void cuo_free_graph(struct graph *graph);

/* Returns NULL for an index past the last node. */
static inline struct node *cuo_graph_node(const struct graph *graph, size_t index)
{
    return index < graph->nodes.size / sizeof(struct node) ? (struct node *)(void *)graph->nodes.bytes + index : NULL;
}

#endif
