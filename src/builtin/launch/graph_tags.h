/* Sends the launch tags for a graph's instance. */
#ifndef CUO_BUILTIN_LAUNCH_GRAPH_TAGS_H
#define CUO_BUILTIN_LAUNCH_GRAPH_TAGS_H

#include "builtin/launch/graph_record.h"

/*
 * Launches tags in `stream` that cover all of the instance's launch numbers, so that they replace all of its earlier
 * tags. It does not wait. If a launch fails, it clears `tagged_version`, so that the next replay tries again.
 */
void cuo_tag_graph(struct graph *graph, CUstream stream);

#endif
