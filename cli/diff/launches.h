/* Finds each launch's, and each host thread's, partner in the other run. */
#ifndef CLI_DIFF_LAUNCHES_H
#define CLI_DIFF_LAUNCHES_H

#include "comparison.h"

/* Sets each launch's `pair`, `good_starts` and `reordered_launches` afresh. The sites must have been paired. */
void pair_launches(struct comparison *comparison);

#endif
