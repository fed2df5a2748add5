/* The ways to pair two lists of candidates. */
#include "align.h"

#include "../table.h"

/* How many extra candidates in a row pair_with_gaps can pass over. It bounds the work for each pair. */
enum { MAX_GAP = 256 };

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->group != b->group         ? ORDER(a->group, b->group)
           : a->section != b->section   ? ORDER(a->section, b->section)
           : a->position != b->position ? ORDER(a->position, b->position)
                                        : ORDER(a->number, b->number);
}

void sort_candidates(const struct candidates *candidates)
{
    for (int side = GOOD; side < SIDES; side++)
        qsort(candidates->all[side], candidates->counts[side], sizeof(struct candidate), compare_candidates);
}

bool take_group(struct candidates *rest, struct candidates *group)
{
    if (!rest->counts[GOOD] && !rest->counts[BAD])
        return false;
    bool is_bad_first = !rest->counts[GOOD] || (rest->counts[BAD] && rest->all[BAD]->group < rest->all[GOOD]->group);
    uint64_t first = rest->all[is_bad_first ? BAD : GOOD]->group;
    for (int side = GOOD; side < SIDES; side++) {
        size_t count = 0;
        while (count < rest->counts[side] && rest->all[side][count].group == first)
            count++;
        group->all[side] = rest->all[side];
        group->counts[side] = count;
        rest->all[side] += count;
        rest->counts[side] -= count;
    }
    return true;
}

static void pair(struct candidate *a, struct candidate *b)
{
    a->partner = b;
    b->partner = a;
}

void unpair(const struct candidates *group)
{
    for (int side = GOOD; side < SIDES; side++)
        for (size_t i = 0; i < group->counts[side]; i++)
            group->all[side][i].partner = NULL;
}

void pair_in_order(const struct candidates *group)
{
    for (size_t i = 0, j = 0; i < group->counts[GOOD] && j < group->counts[BAD];) {
        if (group->all[GOOD][i].partner)
            i++;
        else if (group->all[BAD][j].partner)
            j++;
        else
            pair(&group->all[GOOD][i], &group->all[BAD][j]);
    }
}

/* A candidate with one piece of its evidence. */
struct claim {
    uint64_t evidence;
    struct candidate *candidate;
};

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return a->evidence != b->evidence ? ORDER(a->evidence, b->evidence) : ORDER(a->candidate, b->candidate);
}

size_t pair_equals(const struct candidates *group, enum evidence evidence)
{
    struct claim *claims[SIDES];
    size_t counts[SIDES] = {0};
    for (int side = GOOD; side < SIDES; side++) {
        claims[side] = allocate_counted(group->counts[side], sizeof(struct claim));
        for (struct candidate *at = group->all[side]; at < group->all[side] + group->counts[side]; at++) {
            uint64_t words[] = {[BY_EXACT_DIGEST] = at->digest.exact,
                                [BY_OUTLINE] = at->digest.outline,
                                [BY_OPENING] = at->opening,
                                [BY_POSITION] = at->position};
            if (!at->partner)
                claims[side][counts[side]++] = (struct claim){words[evidence], at};
        }
        qsort(claims[side], counts[side], sizeof(struct claim), compare_claims);
    }
    size_t left = counts[GOOD] + counts[BAD];
    for (size_t i = 0, j = 0; i < counts[GOOD] && j < counts[BAD];) {
        int order = ORDER(claims[GOOD][i].evidence, claims[BAD][j].evidence);
        if (!order) {
            pair(claims[GOOD][i].candidate, claims[BAD][j].candidate);
            left -= 2;
        }
        i += order <= 0;
        j += order >= 0;
    }
    for (int side = GOOD; side < SIDES; side++)
        free_counted(claims[side], group->counts[side], sizeof(struct claim));
    return left;
}

enum likeness { UNLIKE, SAME_POSITION, SAME_OUTLINE, SAME_VALUES };

/* `shift` is how far apart the positions of the previous pair were. */
static enum likeness likeness_of(const struct candidate *a, const struct candidate *b, uint64_t shift)
{
    return a->digest.exact == b->digest.exact       ? SAME_VALUES
           : a->digest.outline == b->digest.outline ? SAME_OUTLINE
           : b->position - a->position == shift     ? SAME_POSITION
                                                    : UNLIKE;
}

void pair_with_gaps(const struct candidates *group)
{
    int more = group->counts[BAD] > group->counts[GOOD] ? BAD : GOOD;
    struct candidate *next = group->all[more];
    size_t extra = group->counts[more] - group->counts[!more];
    uint64_t shift = 0;
    for (struct candidate *own = group->all[!more]; own < group->all[!more] + group->counts[!more]; own++, next++) {
        size_t best_gap = 0;
        enum likeness best = UNLIKE;
        for (size_t gap = 0; gap <= extra && gap <= MAX_GAP && best != SAME_VALUES; gap++) {
            enum likeness likeness = likeness_of(own, next + gap, shift);
            if (likeness > best) {
                best = likeness;
                best_gap = gap;
            }
        }
        next += best_gap;
        extra -= best_gap;
        shift = next->position - own->position;
        pair(own, next);
    }
}
