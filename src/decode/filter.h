/* Applies an output's filter on the host, to a frame that no device has held against it. */
#ifndef CUO_DECODE_FILTER_H
#define CUO_DECODE_FILTER_H

#include "render/render.h"

/* Leaves out the lanes that do not pass, and is false where none is left. Limits are tally.h's. */
bool cuo_filter_group(const cuout_rule *rule, struct message_group *group);

#endif
