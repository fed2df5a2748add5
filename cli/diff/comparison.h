/* The state of one cuout diff, which each of its steps adds to. */
#ifndef CLI_DIFF_COMPARISON_H
#define CLI_DIFF_COMPARISON_H

#include "findings.h"

/* A site with its partner, or one that only one run has. */
struct site_pair {
    uint32_t sources[SIDES]; /* NONE in a run that lacks it */
    uint64_t compared, differing, most_ulps;
    uint64_t only_in[SIDES];
    struct finding first; /* has no messages while there is no difference */
};

struct comparison {
    const struct request *request;
    struct recording runs[SIDES];
    bool is_incomplete[SIDES];
    struct list site_pairs;    /* of struct site_pair */
    bool any_order;            /* launches can be paired by their contents */
    bool agrees_in_any_order;  /* `any_order` is off, and would leave no difference */
    size_t reordered_launches; /* that `any_order` pairs, or would pair, out of their order */
    uint64_t *good_starts;     /* for each of the bad run's launches: about when the good run had got as far */
    struct findings findings;
};

static inline struct site_pair *site_pair_at(const struct comparison *comparison, size_t number)
{
    return ITEMS(struct site_pair, comparison->site_pairs) + number;
}

static inline bool is_in_both_runs(const struct site_pair *pair)
{
    return pair->sources[GOOD] != NONE && pair->sources[BAD] != NONE;
}

static inline bool has_finding(const struct site_pair *pair)
{
    return pair->differing || pair->only_in[GOOD] || pair->only_in[BAD];
}

#endif
