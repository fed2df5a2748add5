/* cuout stats --values: the range of each argument of each site, and of each dumped tensor. */
#ifndef CLI_VALUE_STATS_H
#define CLI_VALUE_STATS_H

#include "table.h"

/* Starts zeroed. */
struct value_stats {
    struct table sites, tensors;
    unsigned long long beyond; /* dumps whose names did not fit in the table */
};

void add_values(struct value_stats *stats, const struct message_group *group);

/*
 * Shows the first `top` sites and tensors, and frees the tables. Those with a NaN or an infinity come first.
 * `show_site` prints a site's line.
 */
void show_values(struct value_stats *stats, size_t top, void (*show_site)(const struct site *));

#endif
