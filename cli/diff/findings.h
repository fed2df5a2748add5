/*
 * Keeps the earliest differences.
 *
 * A call returns only when its frame has its place in the ring. So within a context the order of the file is one in
 * which every cause comes before its effects, which neither a clock with coarse steps nor a count of calls can promise.
 * A call's time is adjusted to follow that order, and so only decides between the calls of different contexts.
 */
#ifndef CLI_DIFF_FINDINGS_H
#define CLI_DIFF_FINDINGS_H

#include "values.h"

/* Two messages that differ, or one that only one run has. */
struct finding {
    struct message messages[SIDES];
    uint64_t call_numbers[SIDES]; /* how many messages the thread had sent from this site in this launch, with this */
    uint64_t good_time;           /* of the good run's message, or about when that run would have sent it */
};

/* Starts zeroed but for `wanted`. */
struct findings {
    size_t wanted;
    /*
     * The earliest in the bad run, and the earliest of those that only the good run has. Each list can hold more than
     * are wanted.
     */
    struct shortlist {
        struct list kept;
        size_t sorted_count;
    } in_bad, only_in_good;
    bool has_dropped;
    struct finding first_dropped; /* of those that left `in_bad`, the earliest by the good run's order */
    uint64_t count;
};

/* Returns true if `a` comes before `b`: in the bad run if it has both, and otherwise in the good run. */
bool is_earlier(const struct finding *a, const struct finding *b);

void add_finding(struct findings *findings, const struct finding *finding);

/* Adds all that `part` has found, and clears it. */
void merge_findings(struct findings *findings, struct findings *part);

/* Forgets all findings, and frees their memory. */
void clear_findings(struct findings *findings);

/* Returns a list of struct finding: as many as are wanted, with the earliest first. */
struct list rank_findings(struct findings *findings);

#endif
