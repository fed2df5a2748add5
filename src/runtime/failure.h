/* The first failed assert, and the first failed check. Under the lock. */
#ifndef CUO_FAILURE_H
#define CUO_FAILURE_H

#include "runtime/state.h"

void cuo_failures_keep_if_first(struct message_group group);
const cuout_message *cuo_failures_first(void);
void cuo_failures_forget(void);

#endif
