/* Applies an output's filter on the host, to messages that no device has tested against it. */
#ifndef CUO_DECODE_FILTER_H
#define CUO_DECODE_FILTER_H

#include "decode/group.h"

/* Leaves out the lanes that do not pass. Returns false if none is left. It does not apply the rule's rate limit. */
bool cuo_filter_group(const cuout_rule *rule, struct message_group *group);

#endif
