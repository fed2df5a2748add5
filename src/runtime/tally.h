/* Decides which messages an output holds back, and when it says so. Under the lock. */
#ifndef CUO_TALLY_H
#define CUO_TALLY_H

#include "runtime/state.h"

#include "encode/rate_limiter.h"

/* Lowers item->count to the number of its messages that are to be shown. */
void cuo_tallies_admit(struct output *out, struct message_group *group);
/* The tally of the item's site, for what a producer has held back. NULL where the output has ended. */
struct rate_limiter *cuo_tallies_open(struct output *out, const struct message_group *group);

/* Each of these does what the one before it does, and more. */
enum occasion {
    AT_SCAN,  /* failures that have gone quiet */
    AT_FLUSH, /* all failures, whose counts start afresh; limits whose counts are exact, and have doubled */
    AT_SYNC,  /* the same where they are not exact, since no better will come */
    AT_END    /* everything */
};
void cuo_tallies_sum_up(struct output *out, enum occasion occasion);

void cuo_tallies_restart(struct output *out);
void cuo_tallies_forget_once(void);

#endif
