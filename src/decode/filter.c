/* Applies an output's filter on the host, as a device would have. */
#include "decode/filter.h"

#include <cuout/detail/filter.h>

bool cuo_filter_group(const cuout_rule *rule, struct message_group *group)
{
    if (!(rule->threads | rule->block_x | rule->block_yz) ||
        group->site->wire.flags & (CUOUT_DETAIL_SITE_FAILURE | CUOUT_DETAIL_SITE_RECORD))
        return true;
    cuout_header header = cuo_origin_of(group).header;
    if (!cuout_level_passes(rule->threads, header.level))
        return false;
    if (group->device < 0)
        return true;
    if (!cuout_block_passes(rule->block_x, rule->block_yz, header.block_x, header.block_yz))
        return false;
    for (uint32_t rest = header.lanes; rest; rest &= rest - 1) {
        cuout_message at;
        cuo_locate_lane(&header, (uint32_t)__builtin_ctz(rest), &at);
        if (!cuout_in_box(rule->threads, cuout_pack_thread(at.thread[0], at.thread[1], at.thread[2]),
                          CUOUT_DETAIL_THREAD_GUARDS)) {
            group->skipped |= rest & -rest;
            group->count--;
        }
    }
    return group->count;
}
