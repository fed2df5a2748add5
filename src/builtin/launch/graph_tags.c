/*
 * An instance's kernels get their launch numbers in the order that their nodes were made, and the driver takes other
 * numbers in between: in a chain, one at the start and one for each memcpy or memset (all measured). So a kernel's
 * number is uncertain by as many numbers as cannot be explained. A number that two kernels could have gets the label
 * that all of the graph's kernels agree on.
 */
#include "builtin/launch/graph_tags.h"

#include "builtin/route/routes.h"

/* Returns the label that the graph's kernels agree on. Only kernels that print count towards the name. */
static struct label common_label(const struct graph *graph)
{
    struct label common = {0, 0, 0};
    bool has_name = false, has_output = false, names_differ = false, outputs_differ = false;
    const struct node *node;
    for (size_t i = 0; (node = cuo_graph_node(graph, i)); i++) {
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

/* Tags the launch numbers from `*done` up to `end`, both counted from the graph's first, and advances `*done`. */
static void tag_up_to(struct graph *graph, CUstream stream, struct label label, uint64_t *done, uint64_t end)
{
    if (end <= *done)
        return;
    if (cuo_hook_send_tag(graph->hook, stream, label,
                          (cuout_launch_tag){.first = graph->first + *done, .count = end - *done}))
        graph->tagged_version = 0;
    *done = end;
}

void cuo_tag_graph(struct graph *graph, CUstream stream)
{
    uint64_t kernels = graph->nodes.size / sizeof(struct node), done = 0, reach = 0;
    bool exact = graph->is_chain && graph->count == 1 + kernels + graph->copies;
    bool ordered = graph->in_order && graph->count >= kernels;
    struct label label = ordered ? (struct label){0, 0, 0} : common_label(graph), common = label;
    bool has_common = false;
    for (size_t i = 0; ordered && i < kernels; i++) {
        const struct node *node = cuo_graph_node(graph, i);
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
        reach = least + 1 + (exact ? 0 : graph->count - kernels); /* just past the kernel's last possible number */
    }
    tag_up_to(graph, stream, label, &done, graph->count);
}
