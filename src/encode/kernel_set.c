/* Remembers the clues to the kernels that have called a site. */
#include "encode/kernel_set.h"

enum { MAX_SHAPES = 8 }; /* of grids, and of blocks: one kernel can be launched with any number of them */

struct clue {
    uint32_t set, kind;
    uint64_t value;
    uint64_t round; /* plus one */
};

#define CLUES ((struct hash_shape){sizeof(struct clue), offsetof(struct clue, round)})

/* Adds one of the set's `latest` clues to the table. Returns true if it is new, and there is room for it. */
static bool add_clue(struct kernel_set *set, struct hash_table *clues, uint32_t number, enum clue_kind kind)
{
    struct clue key = {number, kind, set->latest[kind], set->round + 1ull};
    bool is_shape = kind == CLUE_GRID || kind == CLUE_BLOCK, is_from_tag = kind == CLUE_GRID || kind == CLUE_COPY;
    if (!key.value || (is_shape && set->counts[kind] == MAX_SHAPES) || (is_from_tag && set->has_untagged))
        return false;
    struct clue *clue = cuo_hash_find(clues, CLUES, &key);
    clue = clue ? clue : cuo_hash_add(clues, CLUES, &key);
    if (!clue || clue->round == key.round)
        return false;
    clue->round = key.round;
    set->counts[kind]++;
    return true;
}

bool cuo_kernel_set_add(struct kernel_set *set, struct hash_table *clues, uint32_t number, const struct origin *origin,
                        const struct kernel_clues *sender)
{
    uint64_t own[CLUE_KINDS] = {[CLUE_NAME] = (uintptr_t)sender->name,
                                [CLUE_SITE_ID] = sender->site_id,
                                [CLUE_COPY] = sender->copy,
                                [CLUE_GRID] = sender->grid,
                                [CLUE_BLOCK] = 1 + ((uint64_t)origin->block_height << 32 | origin->block_width)};
    bool is_new = false;
    set->has_untagged |= !sender->copy;
    for (enum clue_kind kind = 0; kind < CLUE_KINDS; kind++) {
        bool differs = set->is_used && own[kind] != set->latest[kind];
        if (differs) /* the first clue enters the table only now, since most sets never get a second */
            add_clue(set, clues, number, kind);
        set->latest[kind] = own[kind];
        is_new |= differs && add_clue(set, clues, number, kind);
    }
    set->is_used = true;
    return is_new;
}
