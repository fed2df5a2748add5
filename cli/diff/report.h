/* The report of cuout diff. */
#ifndef CLI_DIFF_REPORT_H
#define CLI_DIFF_REPORT_H

#include "comparison.h"

/* Prints the report, and leaves `site_pairs` in another order. Returns true if the runs differ. */
bool show_report(struct comparison *comparison);

#endif
