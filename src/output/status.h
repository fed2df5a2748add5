/* Tells producers whether each output is open, has lost messages or has ended. Their calls return that. */
#ifndef CUO_OUTPUT_STATUS_H
#define CUO_OUTPUT_STATUS_H

#include "output/output.h"

/* A ring's copy of the statuses, in its host control block. */
struct status_copy {
    struct link link;
    uint32_t *statuses;
};

/* Fills in `statuses`, which has a word for each slot, and keeps it current until cuo_status_unsubscribe. */
void cuo_status_subscribe(struct status_copy *copy, uint32_t *statuses);
void cuo_status_unsubscribe(struct status_copy *copy);
/* Forgets every copy, at a start or in a forked child. */
void cuo_status_reset(void);

void cuo_publish_output_status(const struct output *out);

/* Returns what a call to the output with this id should: 0, CUOUT_ERR_LOST or CUOUT_ERR_HANDLE. Needs no lock. */
int cuo_call_status(uint32_t id);

#endif
