/* Decides which messages an output holds back, and when it writes a summary of them. */
#ifndef CUO_OUTPUT_SUMMARIES_H
#define CUO_OUTPUT_SUMMARIES_H

#include "encode/rate_limiter.h"
#include "output/output.h"

/* Lowers group->count to the number of its messages that are to be shown. */
void cuo_summaries_admit(struct output *out, struct message_group *group);

/* Returns the limiter of the group's site, adding it if need be. Returns NULL if the output has ended. */
struct rate_limiter *cuo_summaries_limiter(struct output *out, const struct message_group *group);

/* Queues the summaries that are due. */
void cuo_summaries_add(struct output *out, enum flush_reason reason);

/* Starts the output's counts afresh, for a new rate limit. */
void cuo_summaries_restart(struct output *out);
/* Lets every site of the once form print again, at a start or in a forked child. */
void cuo_summaries_reset(void);

#endif
