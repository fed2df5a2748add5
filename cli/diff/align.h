/* Pairs the sites, or the launches, that two runs have several of, with their contents as evidence. */
#ifndef CLI_DIFF_ALIGN_H
#define CLI_DIFF_ALIGN_H

#include "values.h"

/* A site or a launch that needs a partner. */
struct candidate {
    uint64_t group;    /* only candidates of one group can be partners */
    uint64_t section;  /* for a launch: its context, which orders a group before `position` does */
    uint64_t position; /* a site's line, or a launch's number */
    struct digest digest;
    uint64_t opening; /* for a host thread: a hash of its first message */
    uint32_t number;  /* in its recording */
    struct candidate *partner;
};

/* Some candidates from each run, in order. */
struct candidates {
    struct candidate *all[SIDES];
    size_t counts[SIDES];
};

void sort_candidates(const struct candidates *candidates);

/* Moves the first group from the sorted `*rest` into `*group`. Returns false if there is none. */
bool take_group(struct candidates *rest, struct candidates *group);

/* These pair candidates that have no partner yet. */

/* Pairs the first with the first, and so on. */
void pair_in_order(const struct candidates *group);

/* Pairs those whose evidence of one kind is equal. Returns how many candidates are left with no partner. */
enum evidence { BY_EXACT_DIGEST, BY_OUTLINE, BY_OPENING, BY_POSITION };
size_t pair_equals(const struct candidates *group, enum evidence evidence);

/*
 * For a group with no partners yet. Pairs in order, but passes over extra ones of the run that has more where that is
 * clearly better.
 */
enum list_kind { OF_SITES, OF_LAUNCHES };
void pair_with_gaps(const struct candidates *group, enum list_kind kind);

void unpair(const struct candidates *group);

#endif
