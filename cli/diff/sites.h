/* Finds each site's partner in the other run. */
#ifndef CLI_DIFF_SITES_H
#define CLI_DIFF_SITES_H

#include "comparison.h"

/* Fills in `site_pairs`, and each source site's `pair`. */
void pair_sites(struct comparison *comparison);

#endif
