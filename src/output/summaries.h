/* Decides which messages an output holds back, and when it writes a summary of them. */
#ifndef CUO_OUTPUT_SUMMARIES_H
#define CUO_OUTPUT_SUMMARIES_H

#include "encode/rate_limiter.h"
#include "output/output.h"

/* Leaves in `group` only the messages that are to be shown. */
void cuo_summaries_admit(struct output *out, struct message_group *group, const struct kernel_clues *sender);

/* Adds a limiter for the group's site and `caller_hash`, unless there is one or the output has ended. */
void cuo_summaries_add_limiter(struct output *out, const struct message_group *group, uint64_t caller_hash);

/* Queues the summaries that are due. */
void cuo_summaries_add(struct output *out, enum flush_reason reason);

/* Lets every site of the once form print again, at a start or in a forked child. */
void cuo_summaries_reset(void);

#endif
