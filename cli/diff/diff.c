/* cuout diff: reads two runs, pairs their sites and launches, compares each thread's messages, and reports. */
#include "diff.h"

#include "../complain.h"
#include "launches.h"
#include "load.h"
#include "report.h"
#include "sites.h"
#include "threads.h"

enum { DEFAULT_FINDINGS = 3 }; /* so that the first is still on the screen when the report ends */

int run_diff(const struct request *request)
{
    static struct comparison comparison;
    failure_status = EXIT_TROUBLE;
    if (!strcmp(request->files[GOOD], "-") && !strcmp(request->files[BAD], "-"))
        refuse_usage("- can be given once");
    set_budget(request->parsed.options.sort_bytes ? request->parsed.options.sort_bytes : DEFAULT_BUDGET);
    comparison.request = request;
    comparison.findings.wanted = request->has_top ? request->top : DEFAULT_FINDINGS;
    load_runs(request, comparison.runs, comparison.is_incomplete);
    pair_sites(&comparison);
    pair_launches(&comparison);
    compare_threads(&comparison);
    bool differs = show_report(&comparison);
    if (comparison.is_incomplete[GOOD] || comparison.is_incomplete[BAD])
        return EXIT_TROUBLE;
    return differs ? EXIT_DIFFERENT : EXIT_SAME;
}
