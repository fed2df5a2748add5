/* The ways to pair two lists of candidates. */
#include "align.h"

#include "../table.h"

#include <float.h>
#include <math.h>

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

/* Is zero only for the same values, and infinite if integers, strings or threads differ. */
static double distance_between(const struct candidate *a, const struct candidate *b)
{
    if (a->digest.exact == b->digest.exact)
        return 0;
    double gap = a->digest.reals.sum - b->digest.reals.sum;
    return a->digest.outline != b->digest.outline ? INFINITY : (gap < 0 ? -gap : gap) + DBL_MIN;
}

static bool seem_to_agree(const struct candidate *a, const struct candidate *b)
{
    return distance_between(a, b) <= a->digest.reals.slack + b->digest.reals.slack;
}

/* Returns true if `own` is much more like `one` than like `other`. */
static bool is_clearly_nearer(const struct candidate *own, const struct candidate *one, const struct candidate *other)
{
    enum { CLEAR_RATIO = 64 };
    return distance_between(own, one) * CLEAR_RATIO < distance_between(own, other) ||
           (seem_to_agree(own, one) && !seem_to_agree(own, other));
}

/* The choice of a partner for `own`, among `next` and those after it. */
struct choice {
    const struct candidate *own, *next;
    size_t most_gap;
    uint64_t shift; /* how far apart the positions of the previous pair were */
    bool is_first, is_last;
    enum list_kind kind;
};

static bool keeps_shift(const struct choice *choice, size_t gap)
{
    return choice->next[gap].position - choice->own->position == choice->shift;
}

/*
 * A launch that has gone wrong can look like a later one by chance, as when both have only zeros. So a gap before the
 * first pair must not spoil the second, and a later gap needs the launches' numbers, or a second pair with new values.
 */
static bool is_confirmed(const struct choice *choice, size_t gap)
{
    const struct candidate *after = choice->own + 1, *next = choice->next;
    if (choice->kind == OF_SITES)
        return true;
    if (choice->is_first)
        return choice->is_last || !is_clearly_nearer(after, next + 1, next + gap + 1);
    return keeps_shift(choice, gap) || (!choice->is_last && is_clearly_nearer(after, next + gap + 1, next + gap));
}

static size_t choose_gap(const struct choice *choice)
{
    const struct candidate *own = choice->own, *next = choice->next;
    size_t best = 0;
    for (size_t gap = 1; gap <= choice->most_gap && distance_between(own, next + best) > 0; gap++)
        if (is_clearly_nearer(own, next + gap, next + best) && is_confirmed(choice, gap))
            best = gap;
    /* Any silent launch shifts the first launch's number. */
    if (best || seem_to_agree(own, next) || (choice->is_first && choice->kind == OF_LAUNCHES))
        return best;
    for (size_t gap = 0; gap <= choice->most_gap; gap++)
        if (keeps_shift(choice, gap))
            return is_clearly_nearer(own, next, next + gap) ? 0 : gap;
    return 0;
}

void pair_with_gaps(const struct candidates *group, enum list_kind kind)
{
    int more = group->counts[BAD] > group->counts[GOOD] ? BAD : GOOD;
    struct candidate *own = group->all[!more], *next = group->all[more];
    size_t count = group->counts[!more], extra = group->counts[more] - count;
    uint64_t shift = 0;
    for (size_t i = 0; i < count; i++, own++, next++) {
        size_t gap = choose_gap(
            &(struct choice){own, next, extra < MAX_GAP ? extra : MAX_GAP, shift, i == 0, i + 1 == count, kind});
        next += gap;
        extra -= gap;
        shift = next->position - own->position;
        pair(own, next);
    }
}
