/* Packs an output's filter as cuout/detail/filter.h reads it. */
#include "config/rule.h"

#include "util/error.h"

#include <cuout/detail/filter.h>

const unsigned cuo_last_block[3] = {0x7fffffff, 0xffff, 0xffff}, cuo_last_thread[3] = {1023, 1023, 63};

struct box {
    unsigned first[3], last[3];
};

static int read_box(struct box *box, const cuout_range *ranges, const unsigned *most, const char *name)
{
    for (int i = 0; i < 3; i++) {
        unsigned first = ranges[i].first, count = ranges[i].count;
        if (first > most[i])
            return cuo_fail(CUOUT_ERR_INVALID,
                            "%s[%d] starts at %u; it takes a first index from 0 to %u, which is CUDA's last there",
                            name, i, first, most[i]);
        box->first[i] = first;
        box->last[i] = !count || count > most[i] - first ? most[i] : first + count - 1;
    }
    return CUOUT_OK;
}

static cuout_u64 pack_box(const struct box *box, cuout_u32 (*pack)(cuout_u32, cuout_u32, cuout_u32),
                          const unsigned *most)
{
    cuout_u32 lacking = pack(most[0], most[1], most[2]) - pack(box->last[0], box->last[1], box->last[2]);
    return (cuout_u64)lacking << 32 | pack(box->first[0], box->first[1], box->first[2]);
}

int cuo_rule_set_level(cuout_rule *rule, int level)
{
    if (level < 0 || level > CUOUT_OFF)
        return cuo_fail(CUOUT_ERR_INVALID, "the level is %d; it takes CUOUT_TRACE to CUOUT_ERROR, or CUOUT_OFF", level);
    rule->threads = (rule->threads & ~(7ull << CUOUT_LEVEL_SHIFT)) | (cuout_u64)level << CUOUT_LEVEL_SHIFT;
    return CUOUT_OK;
}

int cuo_rule_make(cuout_rule *rule, const cuout_options *options)
{
    struct box blocks, threads;
    int status = read_box(&blocks, options->block, cuo_last_block, "block");
    if (status || (status = read_box(&threads, options->thread, cuo_last_thread, "thread")))
        return status;
    if (options->limit_per_second && !options->limit)
        return cuo_fail(
            CUOUT_ERR_INVALID,
            "limit_per_second is %d and limit is 0; the number goes in limit, and limit_per_second is a switch",
            options->limit_per_second);
    cuout_u32 last_x = blocks.last[0] == cuo_last_block[0] ? ~0u : blocks.last[0];
    *rule = (cuout_rule){.threads = pack_box(&threads, cuout_pack_thread, cuo_last_thread),
                         .near_blocks = pack_box(&blocks, cuout_pack_block, cuo_last_block),
                         .block_x = (cuout_u64)~last_x << 32 | blocks.first[0],
                         .block_yz = (cuout_u64) ~(blocks.last[1] | blocks.last[2] << 16) << 32 |
                                     (blocks.first[1] | blocks.first[2] << 16),
                         .limit = (cuout_u64)(options->limit_per_second != 0) << 32 | options->limit};
    if (rule->threads | rule->block_x | rule->block_yz | rule->limit)
        rule->threads |= CUOUT_DETAIL_NARROWED;
    return cuo_rule_set_level(rule, options->level);
}
