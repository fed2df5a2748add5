/* Copies each output's filter rule to the producers. */
#ifndef CUO_ATTACH_RULES_H
#define CUO_ATTACH_RULES_H

#include "drain/source.h"

/* These return once the next launch in every attached context will see the rule. Slot 0 is the default output's. */
void cuo_rules_copy(uint32_t slot);
void cuo_rules_copy_all(void);
/* After a change of default: copies its rule, and makes producers forget the old default's status. */
void cuo_rules_copy_default(void);

/* Copies every rule to a new source whose device control block is in host memory. Needs the outputs' lock. */
void cuo_rules_fill(struct source *source);

void cuo_rules_after_fork(void);

#endif
