/* Binds and tags the kernels of graphs. The graphs themselves are never changed. */
#ifndef CUO_BUILTIN_LAUNCH_GRAPHS_H
#define CUO_BUILTIN_LAUNCH_GRAPHS_H

#include "builtin/hook/hooks.h"

/*
 * Prepares the graph's kernels, and waits for a kernel that reads the launch number. It can return with the hook's
 * launch_lock held, so cuo_after_instantiation must follow on the same thread.
 */
void cuo_before_instantiation(CUcontext context, CUgraph graph);

/* Waits for the launch number again, and records the instance. `instance` is NULL if the instantiation failed. */
void cuo_after_instantiation(CUgraphExec instance);

/* Sends the instance's launch tags, if the routes or its kernels have changed since they were last sent. */
void cuo_before_graph_launch(CUgraphExec instance, CUstream stream);

/* Records that the instance has been updated from `graph`, and prepares that graph's kernels. */
void cuo_graph_updated(CUcontext context, CUgraphExec instance, CUgraph graph);

/* Records that one of the instance's nodes now launches `function`, and prepares the function. */
void cuo_graph_node_changed(CUcontext context, CUgraphExec instance, CUgraphNode node, CUfunction function);

/* Frees the instance's record, if it has one. */
void cuo_graph_forget(CUgraphExec instance);

#endif
