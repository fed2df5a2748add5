/*
 * Each peer has traits: the sites that its warps are at, and the values that they agree on there. A peer is odd for
 * each trait that most have and it lacks, and for each of its own that most lack. An argument with no usual value, such
 * as the rank itself, makes nobody odd.
 */
#include "notes/odd_ones.h"

#include "util/hash_table.h"

enum { SITE = CUO_NOTE_ARGUMENTS, STATE, USUAL = 8 };

struct trait {
    uint64_t site, slot, value; /* the key; the slot is an argument's number, SITE or STATE, plus USUAL for a marker */
    size_t holders;
    const struct peer *last_holder;
};
static const struct hash_shape shape = {sizeof(struct trait), offsetof(struct trait, holders)};

struct poll {
    struct hash_table traits;
    size_t voters, usual_traits;
    bool is_counted, has_memory;
};

static bool is_usual(const struct poll *poll, const struct trait *trait)
{
    return 2 * trait->holders > poll->voters;
}

static struct trait *find_or_add(struct poll *poll, struct trait key)
{
    struct trait *trait = cuo_hash_find(&poll->traits, shape, &key);
    if (!trait && !(trait = cuo_hash_add(&poll->traits, shape, &key)))
        poll->has_memory = false;
    return trait;
}

/* The first pass counts a trait's holders, and the second scores the peer. */
static void visit_trait(struct poll *poll, struct peer *peer, uint64_t site, uint64_t slot, uint64_t value)
{
    struct trait *trait = find_or_add(poll, (struct trait){.site = site, .slot = slot, .value = value});
    if (!trait || trait->last_holder == peer)
        return;
    trait->last_holder = peer;
    if (!poll->is_counted)
        trait->holders++;
    else if (is_usual(poll, trait))
        peer->oddness--;
    else
        peer->oddness +=
            slot == SITE || cuo_hash_find(&poll->traits, shape, &(struct trait){.site = site, .slot = slot + USUAL});
}

static void visit_peer(struct poll *poll, struct peer *peer)
{
    peer->oddness = poll->usual_traits;
    visit_trait(poll, peer, 0, STATE, peer->state);
    for (size_t i = 0; i < peer->context_count; i++) {
        const struct launch_survey *launch = peer->contexts[i].launches;
        for (const struct warp_group *group = launch->groups; group < launch->groups + launch->group_count; group++) {
            const struct likeness *likeness = &group->members->likeness;
            visit_trait(poll, peer, likeness->site, SITE, 0);
            for (unsigned argument = 0; argument < CUO_NOTE_ARGUMENTS; argument++)
                if (likeness->shared >> argument & 1)
                    visit_trait(poll, peer, likeness->site, argument, likeness->values[argument]);
        }
    }
}

/* Marks each slot that has a usual value. */
static void close_count(struct poll *poll)
{
    for (size_t i = 0, count = poll->traits.count; i < count; i++) {
        struct trait *trait = cuo_hash_at(&poll->traits, shape, i);
        trait->last_holder = NULL;
        if (is_usual(poll, trait)) {
            poll->usual_traits++;
            find_or_add(poll, (struct trait){.site = trait->site, .slot = trait->slot + USUAL});
        }
    }
    poll->is_counted = true;
}

static int ascending(const void *left, const void *right)
{
    return CUO_ORDER(*(const size_t *)left, *(const size_t *)right);
}

bool cuo_find_odd_ones(struct peer *peers, size_t count)
{
    size_t *scores = calloc(count + 1, sizeof *scores), scored = 0;
    if (!scores)
        return false;
    struct poll poll = {.has_memory = true};
    for (struct peer *peer = peers; peer < peers + count; peer++) {
        if (peer->context_count) {
            poll.voters++;
            visit_peer(&poll, peer);
        }
    }
    close_count(&poll);
    for (struct peer *peer = peers; peer < peers + count; peer++) {
        if (peer->context_count) {
            visit_peer(&poll, peer);
            scores[scored++] = peer->oddness;
        }
    }
    qsort(scores, scored, sizeof *scores, ascending);
    size_t median = scores[scored ? (scored - 1) / 2 : 0];
    bool are_notes_usual = 2 * poll.voters >= count;
    for (struct peer *peer = peers; peer < peers + count; peer++)
        peer->oddness = !peer->context_count != !are_notes_usual        ? SIZE_MAX
                        : peer->context_count && peer->oddness > median ? peer->oddness - median
                                                                        : 0;
    free(scores);
    cuo_hash_free(&poll.traits);
    return poll.has_memory;
}
