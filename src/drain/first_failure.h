/* Keeps the first failed assert and the first failed check. */
#ifndef CUO_DRAIN_FIRST_FAILURE_H
#define CUO_DRAIN_FIRST_FAILURE_H

#include "decode/group.h"

/* Keeps the group's first message, unless there is one of its kind already. */
void cuo_first_failure_keep(struct message_group group, uint32_t output);
/* Returns the first failed assert, else the first failed check, else NULL. */
const cuout_message *cuo_first_failure(void);
/* Returns the id of the output that this failure was sent to. */
uint32_t cuo_first_failures_output(void);
void cuo_first_failure_reset(void);

#endif
