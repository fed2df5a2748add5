/*
 * Tells whether a message comes from a kernel that its rate limiter has not met. Device code cannot learn its kernel's
 * name, so this goes by clues. Each kind of clue either has few values or is capped, so that a loop of launches cannot
 * pass for new kernels without end.
 */
#ifndef CUO_ENCODE_KERNEL_SET_H
#define CUO_ENCODE_KERNEL_SET_H

#include "decode/group.h"
#include "util/hash_table.h"

enum clue_kind { CLUE_NAME, CLUE_SITE_ID, CLUE_COPY, CLUE_GRID, CLUE_BLOCK, CLUE_KINDS };

/* The kernels that one rate limiter has met. Starts zeroed. Its clues are in a table that many sets share. */
struct kernel_set {
    uint64_t latest[CLUE_KINDS]; /* the clues of the latest message; zero for one that it lacks */
    uint32_t counts[CLUE_KINDS]; /* how many of each kind the table has for this set */
    uint32_t round;              /* the table's clues from earlier rounds do not count */
    bool is_used;
    bool has_untagged; /* a message had no kernel tag, and so can have come from any copy and grid */
};

/*
 * Adds the kernel of a message from `origin` to the set, which is known in the table `clues` by `number`. Returns true
 * if the set had kernels, and this seems to be another.
 */
bool cuo_kernel_set_add(struct kernel_set *set, struct hash_table *clues, uint32_t number, const struct origin *origin,
                        const struct kernel_clues *sender);

static inline void cuo_kernel_set_clear(struct kernel_set *set)
{
    *set = (struct kernel_set){.round = set->round + 1};
}

#endif
