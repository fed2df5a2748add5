/* cuout diff: reads two runs, pairs their sites and launches, compares each thread's messages, and reports. */
#include "diff.h"

#include "../complain.h"
#include "launches.h"
#include "load.h"
#include "report.h"
#include "sites.h"
#include "threads.h"

enum { DEFAULT_FINDINGS = 3 }; /* so that the first is still on the screen when the report ends */

/* Compares the runs as --any-order would, and then puts `comparison` back as it was. */
static bool agrees_in_any_order(struct comparison *comparison)
{
    bool agrees = true;
    comparison->any_order = true;
    pair_launches(comparison);
    compare_threads(comparison);
    for (size_t i = 0; i < ITEM_COUNT(struct site_pair, comparison->site_pairs); i++) {
        struct site_pair *site = site_pair_at(comparison, i);
        agrees &= !has_finding(site);
        *site = (struct site_pair){.sources = {site->sources[GOOD], site->sources[BAD]}};
    }
    clear_findings(&comparison->findings);
    comparison->any_order = false;
    pair_launches(comparison);
    return agrees;
}

int run_diff(const struct request *request)
{
    static struct comparison comparison;
    failure_status = EXIT_TROUBLE;
    if (!strcmp(request->files[GOOD], "-") && !strcmp(request->files[BAD], "-"))
        refuse_usage("- can be given once");
    set_budget(request->parsed.options.sort_bytes ? request->parsed.options.sort_bytes : DEFAULT_BUDGET);
    comparison.request = request;
    comparison.findings.wanted = request->has_top ? request->top : DEFAULT_FINDINGS;
    comparison.any_order = request->any_order;
    if (!load_runs(request, comparison.runs, comparison.is_incomplete))
        return EXIT_TROUBLE;
    pair_sites(&comparison);
    pair_launches(&comparison);
    if (comparison.reordered_launches && !comparison.any_order)
        comparison.agrees_in_any_order = agrees_in_any_order(&comparison);
    compare_threads(&comparison);
    bool differs = show_report(&comparison);
    if (comparison.is_incomplete[GOOD] || comparison.is_incomplete[BAD])
        return EXIT_TROUBLE;
    return differs ? EXIT_DIFFERENT : EXIT_SAME;
}
