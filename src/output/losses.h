/* Counts and reports the messages that an output loses, and the failure of its sink. */
#ifndef CUO_OUTPUT_LOSSES_H
#define CUO_OUTPUT_LOSSES_H

#include "decode/refusal.h"
#include "output/output.h"

/* Remembers a refusal. Returns true if it is the output's first with that site and cause. */
bool cuo_note_refusal(struct output *out, const struct refusal *refusal);

#define CUO_NO_MEMORY "the system has no more memory"

/* Counts messages that came out of a ring and were never queued. `why` is NULL if the caller reports the cause. */
void cuo_drop_incoming(struct output *out, uint64_t messages, const char *why);
/* Counts messages that were queued and will not be delivered. */
void cuo_drop_pending(struct output *out, uint64_t messages, const char *why);

/* Keeps the thread's last error as the sink's failure, and reports it. */
void cuo_sink_failed(struct output *out, int status);

/* Returns what a close of the output would report: its sink's failure, else any loss, else 0. */
int cuo_output_outcome(const struct output *out);

/* Returns the deferred error and forgets it; if there is none, returns the failure of an open output's sink, or 0. */
int cuo_take_flush_error(void);

/* life_cycle.c calls these as an output enters and leaves the table, and before it refills the table. */
void cuo_losses_begin(struct output *out);
void cuo_losses_end(struct output *out);
void cuo_losses_reset(void);

#endif
