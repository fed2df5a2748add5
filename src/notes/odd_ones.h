/* Finds the ranks of a job, or the devices of a process, that are not where most of the others are. */
#ifndef CUO_NOTES_ODD_ONES_H
#define CUO_NOTES_ODD_ONES_H

#include "notes/survey.h"

/* A rank or a device. */
struct peer {
    const struct context_survey *contexts;
    size_t context_count; /* zero if it has no notes */
    unsigned state;       /* any number that is the same for peers that have fared alike */
    size_t oddness;       /* the result: zero unless it stands out, and greater the more that it does */
};

/* Compares the newest launch of each of the peers' contexts. Returns false if there is no memory. */
bool cuo_find_odd_ones(struct peer *peers, size_t count);

#endif
