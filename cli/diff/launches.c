/*
 * Pairs launches of the same kernel by their order. A message does not name its kernel, so launches count as one
 * kernel's if they share a site, directly or through other launches. Launch numbers only order them: any silent launch
 * shifts those numbers.
 */
#include "launches.h"

#include "align.h"
#include "hash.h"

struct pairing {
    struct comparison *comparison;
    uint32_t *parents;      /* for each pair of sites: another of the same kernel, or itself */
    uint32_t *sites[SIDES]; /* for each launch: one of its pairs of sites that both runs have, or NONE */
    uint32_t pair_count;
};

static uint32_t kernel_of(uint32_t *parents, uint32_t site)
{
    while (parents[site] != site)
        site = parents[site] = parents[parents[site]];
    return site;
}

static void join_sites(struct pairing *pairing, int side)
{
    const struct recording *run = &pairing->comparison->runs[side];
    uint32_t *sites = pairing->sites[side] = allocate_counted(run->launches.count, sizeof *sites);
    memset(sites, 0xff, run->launches.count * sizeof *sites);
    for (size_t i = 0; i < ITEM_COUNT(uint32_t, run->first_calls); i++) {
        const struct call *call = call_at(run, ITEMS(uint32_t, run->first_calls)[i]);
        uint32_t site = source_of(run, call)->pair, *known = &sites[call->launch];
        if (site == *known || !is_in_both_runs(site_pair_at(pairing->comparison, site)))
            continue;
        if (*known != NONE) {
            uint32_t kernel = kernel_of(pairing->parents, *known);
            pairing->parents[kernel_of(pairing->parents, site)] = kernel;
        }
        *known = site;
    }
}

/* Finds whether either run has several ranks, and whether either has several devices. */
static void count_places(const struct recording runs[SIDES], bool *has_ranks, bool *has_devices)
{
    *has_ranks = *has_devices = false;
    for (const struct recording *run = runs; run < runs + SIDES; run++) {
        int device = -1;
        for (size_t i = 0; i < run->contexts.count; i++) {
            const struct ring_key *key = &ENTRY(struct context, run->contexts, i)->key;
            *has_ranks |= key->rank != ENTRY(struct context, run->contexts, 0)->key.rank;
            *has_devices |= key->device >= 0 && device >= 0 && key->device != device;
            device = key->device >= 0 ? key->device : device;
        }
    }
}

/* Returns the launches that have a site in common with the other run. */
static struct candidates find_candidates(struct pairing *pairing)
{
    struct candidates all = {0};
    bool has_ranks, has_devices;
    count_places(pairing->comparison->runs, &has_ranks, &has_devices);
    for (int side = GOOD; side < SIDES; side++) {
        const struct recording *run = &pairing->comparison->runs[side];
        all.all[side] = allocate_counted(run->launches.count, sizeof(struct candidate));
        for (uint32_t i = 0; i < run->launches.count; i++) {
            const struct launch *launch = launch_at(run, i);
            const struct ring_key *context = context_of(run, launch);
            if (pairing->sites[side][i] == NONE)
                continue;
            uint64_t group = hash_word(kernel_of(pairing->parents, pairing->sites[side][i]), launch->key.kind);
            group = hash_word(group, has_ranks ? (uint32_t)context->rank : 0);
            group = hash_word(group, has_devices ? (uint32_t)context->device : 0);
            all.all[side][all.counts[side]++] =
                (struct candidate){group, launch->key.context, cuo_launch_order(launch->key.number), .number = i};
        }
    }
    sort_candidates(&all);
    return all;
}

/* Finds the digests of the candidates that have a choice of partners. */
static void find_digests(const struct comparison *comparison, struct candidates all, int side)
{
    const struct recording *run = &comparison->runs[side];
    struct candidate **candidates = allocate_counted(run->launches.count, sizeof(void *));
    bool has_any = false;
    for (struct candidates group; take_group(&all, &group);)
        for (size_t i = 0; group.counts[!side] && group.counts[GOOD] + group.counts[BAD] > 2 && i < group.counts[side];
             i++, has_any = true)
            candidates[group.all[side][i].number] = &group.all[side][i];
    for (size_t i = 0; has_any && i < call_count(run); i++) {
        const struct call *call = call_at(run, i);
        struct candidate *candidate = candidates[call->launch];
        uint32_t site = source_of(run, call)->pair;
        if (!candidate || !is_in_both_runs(site_pair_at(comparison, site)))
            continue;
        add_to_digest(&candidate->digest, run, call, site, &comparison->request->tolerance);
        candidate->opening = candidate->opening ? candidate->opening : candidate->digest.outline;
    }
    free_counted((void *)candidates, run->launches.count, sizeof(void *));
}

static struct launch *launch_of(const struct pairing *pairing, int side, const struct candidate *candidate)
{
    return launch_at(&pairing->comparison->runs[side], candidate->number);
}

/*
 * Returns true if the run with fewer launches seems to replay a graph where the other launches its kernels one by one:
 * it has as many messages in all, or a launch with at least twice as many as any of the other's.
 */
static bool has_replays(const struct pairing *pairing, const struct candidates *group)
{
    uint64_t totals[SIDES] = {0}, most[SIDES] = {0};
    for (int side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < group->counts[side]; i++) {
            uint64_t messages = launch_of(pairing, side, &group->all[side][i])->messages;
            totals[side] += messages;
            most[side] = messages > most[side] ? messages : most[side];
        }
    }
    int fewer = group->counts[GOOD] < group->counts[BAD] ? GOOD : BAD;
    return totals[GOOD] == totals[BAD] || most[fewer] >= 2 * most[!fewer];
}

/*
 * Pairs launches in order. Under `any_order`, another order wins if it gives every one a partner that is like it.
 * Partial evidence is not enough: a counter that skips a step would make later launches look like earlier ones.
 */
static void pair_as_many(struct comparison *comparison, const struct candidates *group)
{
    size_t count = group->counts[GOOD], alike = 0;
    while (alike < count && group->all[GOOD][alike].digest.exact == group->all[BAD][alike].digest.exact)
        alike++;
    for (enum evidence evidence = BY_EXACT_DIGEST; alike + 1 < count && evidence <= BY_OUTLINE; evidence++) {
        if (!pair_equals(group, evidence))
            break;
        unpair(group);
    }
    pair_in_order(group);
    for (size_t i = 0; i < count; i++)
        comparison->reordered_launches += group->all[GOOD][i].partner != &group->all[BAD][i];
    if (!comparison->any_order) {
        unpair(group);
        pair_in_order(group);
    }
}

static void set_pair(struct pairing *pairing, int side, const struct candidate *candidate)
{
    struct launch *launch = launch_of(pairing, side, candidate);
    launch->pair = pairing->pair_count;
    launch->is_paired = true;
}

/* Makes each run's launches count as one, so that each thread's messages are compared in the order of their file. */
static void merge_group(struct pairing *pairing, const struct candidates *group)
{
    for (int side = GOOD; side < SIDES; side++)
        for (size_t i = 0; i < group->counts[side]; i++)
            set_pair(pairing, side, &group->all[side][i]);
    pairing->pair_count++;
}

static void pair_group(struct pairing *pairing, const struct candidates *group)
{
    if (launch_of(pairing, GOOD, group->all[GOOD])->key.kind == HOST_THREAD) { /* their numbers say nothing */
        for (enum evidence evidence = BY_EXACT_DIGEST; evidence <= BY_OPENING; evidence++)
            pair_equals(group, evidence);
        pair_in_order(group);
    } else if (group->counts[GOOD] == group->counts[BAD]) {
        pair_as_many(pairing->comparison, group);
    } else if (has_replays(pairing, group)) {
        merge_group(pairing, group);
    } else {
        pair_with_gaps(group, OF_LAUNCHES);
    }
    for (const struct candidate *good = group->all[GOOD]; good < group->all[GOOD] + group->counts[GOOD]; good++) {
        if (!good->partner)
            continue;
        set_pair(pairing, GOOD, good);
        set_pair(pairing, BAD, good->partner);
        pairing->comparison->good_starts[good->partner->number] = launch_of(pairing, GOOD, good)->first_time;
        pairing->pair_count++;
    }
}

void pair_launches(struct comparison *comparison)
{
    struct recording *runs = comparison->runs;
    size_t site_count = ITEM_COUNT(struct site_pair, comparison->site_pairs);
    struct pairing pairing = {comparison, .parents = allocate_counted(site_count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < site_count; i++)
        pairing.parents[i] = i;
    comparison->reordered_launches = 0;
    for (int side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < runs[side].launches.count; i++) {
            launch_at(&runs[side], i)->pair = NONE;
            launch_at(&runs[side], i)->is_paired = false;
        }
    }
    join_sites(&pairing, GOOD);
    join_sites(&pairing, BAD);
    struct candidates all = find_candidates(&pairing);
    find_digests(comparison, all, GOOD);
    find_digests(comparison, all, BAD);
    if (comparison->good_starts)
        free_counted(comparison->good_starts, runs[BAD].launches.count, sizeof(uint64_t));
    uint64_t *starts = comparison->good_starts = allocate_counted(runs[BAD].launches.count, sizeof *starts);
    for (struct candidates rest = all, group; take_group(&rest, &group);)
        if (group.counts[GOOD] && group.counts[BAD])
            pair_group(&pairing, &group);
    for (size_t i = 1; i < runs[BAD].launches.count; i++)
        starts[i] = starts[i] ? starts[i] : starts[i - 1];

    for (int side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < runs[side].launches.count; i++)
            if (launch_at(&runs[side], i)->pair == NONE)
                launch_at(&runs[side], i)->pair = pairing.pair_count++;
        free_counted(all.all[side], runs[side].launches.count, sizeof(struct candidate));
        free_counted(pairing.sites[side], runs[side].launches.count, sizeof(uint32_t));
    }
    free_counted(pairing.parents, site_count, sizeof(uint32_t));
}
