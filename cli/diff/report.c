/* Prints the earliest differences, the counts by site, the sites that only one run has, and the totals. */
#include "report.h"

#include "../show.h"
#include "../table.h"
#include "describe.h"

/* The report's lists, in order. */
enum section { WITH_DIFFERENCES, IN_ONE_RUN, WITH_NO_DIFFERENCE };

static enum section section_of(const struct site_pair *site)
{
    return !is_in_both_runs(site) ? IN_ONE_RUN : has_finding(site) ? WITH_DIFFERENCES : WITH_NO_DIFFERENCE;
}

/* is_earlier is an order only among the findings that the bad run has, and among those that it lacks. */
static int compare_sites(const void *left, const void *right)
{
    const struct site_pair *a = left, *b = right;
    bool lacks_a = !a->first.messages[BAD].call, lacks_b = !b->first.messages[BAD].call;
    if (section_of(a) != section_of(b) || section_of(a) == WITH_NO_DIFFERENCE)
        return ORDER(section_of(a), section_of(b));
    return lacks_a != lacks_b ? ORDER(lacks_a, lacks_b)
                              : is_earlier(&b->first, &a->first) - is_earlier(&a->first, &b->first);
}

static void show_rest(size_t count, size_t shown, const char *what)
{
    if (count > shown)
        show("and %zu more %s%s (--top shows more)\n", count - shown, what, plural(count - shown));
}

static void show_findings(const struct comparison *comparison, const struct list *ranked)
{
    size_t count = ITEM_COUNT(struct finding, *ranked);
    for (size_t i = 0; i < count; i++) {
        show("%zu. ", i + 1);
        show_finding(comparison, ITEMS(struct finding, *ranked) + i);
        show("\n");
    }
    if (count && comparison->findings.count > count) {
        show_rest((size_t)comparison->findings.count, count, "difference");
        show("\n");
    }
}

static void show_counts(const struct comparison *comparison, const struct site_pair *sites, size_t count)
{
    show("By site\n%10s %10s %10s %10s %10s\n", "differ", "compared", "most ulps", "only good", "only bad");
    for (const struct site_pair *site = sites;
         site < sites + count && (size_t)(site - sites) < comparison->request->top; site++) {
        show("%10llu %10llu ", (unsigned long long)site->differing, (unsigned long long)site->compared);
        if (site->most_ulps > 9999999999u)
            show("%10.3g", (double)site->most_ulps);
        else
            show(site->most_ulps ? "%10llu" : "         -", (unsigned long long)site->most_ulps);
        show(" %10llu %10llu  ", (unsigned long long)site->only_in[GOOD], (unsigned long long)site->only_in[BAD]);
        show_source(source_at(&comparison->runs[BAD], site->sources[BAD]), true);
        show("\n");
    }
    show_rest(count, comparison->request->top, "site");
    show("\n");
}

/* `first` is the earliest difference at a site of both runs, or NULL. */
static void show_lone_sites(const struct comparison *comparison, const struct site_pair *sites, size_t count,
                            const struct finding *first)
{
    show("Sites that only one run has\n");
    for (const struct site_pair *site = sites;
         site < sites + count && (size_t)(site - sites) < comparison->request->top; site++) {
        int side = site->sources[BAD] == NONE ? GOOD : BAD;
        const struct recording *run = &comparison->runs[side];
        show("%10llu only in the %s run: ", (unsigned long long)site->only_in[side], side_names[side]);
        show_source(source_at(run, site->sources[side]), false);
        show("\n           first%s at ", first && is_earlier(&site->first, first) ? ", before difference 1," : "");
        show_place(run, site->first.messages[side]);
        show(": ");
        show_message(run, site->first.messages[side]);
    }
    show_rest(count, comparison->request->top, "site");
    show("\n");
}

static void show_totals(const struct comparison *comparison, const struct site_pair *total)
{
    unsigned long long compared = total->compared, differing = total->differing;
    if (differing)
        show("%llu of %llu message%s differ%s", differing, compared, plural(compared), differing == 1 ? "s" : "");
    else if (compared)
        show("No difference%s in %llu message%s", comparison->request->tolerance.is_given ? " past the tolerance" : "",
             compared, plural(compared));
    else
        show(total->only_in[GOOD] || total->only_in[BAD] ? "The runs have no message in common"
                                                         : "Neither run has a message to compare");
    for (int side = GOOD; side < SIDES; side++)
        if (total->only_in[side])
            show("; only the %s run has %llu more", side_names[side], (unsigned long long)total->only_in[side]);
    show(".\n");
    if (comparison->agrees_in_any_order && has_finding(total))
        show("The runs have the same launches in another order. If threads race to launch them, use --any-order.\n");
    if (comparison->any_order && comparison->reordered_launches)
        show("%zu launches came in another order, and were matched by their values.\n", comparison->reordered_launches);
    for (int side = GOOD; side < SIDES; side++)
        if (comparison->is_incomplete[side])
            show("The comparison is incomplete: the %s run's file lacks some of what the run sent.\n",
                 side_names[side]);
}

bool show_report(struct comparison *comparison)
{
    struct site_pair *sites = ITEMS(struct site_pair, comparison->site_pairs), total = {0};
    size_t count = ITEM_COUNT(struct site_pair, comparison->site_pairs), counts[WITH_NO_DIFFERENCE + 1] = {0};
    if (count)
        qsort(sites, count, sizeof *sites, compare_sites);
    for (size_t i = 0; i < count; i++) {
        counts[section_of(&sites[i])]++;
        total.compared += sites[i].compared;
        total.differing += sites[i].differing;
        total.only_in[GOOD] += sites[i].only_in[GOOD];
        total.only_in[BAD] += sites[i].only_in[BAD];
    }
    struct list ranked = rank_findings(&comparison->findings);
    show_findings(comparison, &ranked);
    if (counts[WITH_DIFFERENCES] && comparison->request->top)
        show_counts(comparison, sites, counts[WITH_DIFFERENCES]);
    if (counts[IN_ONE_RUN] && comparison->request->top)
        show_lone_sites(comparison, sites + counts[WITH_DIFFERENCES], counts[IN_ONE_RUN],
                        ITEMS(struct finding, ranked));
    show_totals(comparison, &total);
    cuo_buffer_free(&ranked.buffer);
    return counts[WITH_DIFFERENCES] || counts[IN_ONE_RUN];
}
