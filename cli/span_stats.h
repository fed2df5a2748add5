/* The part of cuout stats that is about spans. */
#ifndef CLI_SPAN_STATS_H
#define CLI_SPAN_STATS_H

#include "timeline/timeline.h"

/* Prints a finished timeline's sites of spans, and its unfinished spans, with at most `top` rows of each. */
void show_span_stats(const struct timeline *timeline, size_t top);

#endif
