/* cuout stats. */
#ifndef CLI_STATS_H
#define CLI_STATS_H

#include "request.h"

/* Prints the counts of the request's capture files. Returns the exit status. */
int run_stats(const struct request *request);

#endif
