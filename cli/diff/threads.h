/* Compares what each thread sent from each site. */
#ifndef CLI_DIFF_THREADS_H
#define CLI_DIFF_THREADS_H

#include "comparison.h"

/* Fills in the findings, and the counts of each pair of sites. Sites and launches must have been paired. */
void compare_threads(struct comparison *comparison);

#endif
