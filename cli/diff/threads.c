/*
 * Compares each thread's messages from each site, in the order that it sent them. How a warp's lanes were grouped into
 * calls does not matter.
 */
#include "threads.h"

#include "decode/row.h"
#include "pages.h"
#include "parallel.h"

typedef const struct call *call_pointer;

/* Some calls from each run, in order. */
struct calls {
    const call_pointer *all[SIDES];
    size_t counts[SIDES];
};

/* One of the parts that are compared in parallel. Their number is fixed, so that no report depends on the machine. */
struct walk {
    _Alignas(128) const struct comparison *comparison; /* keeps each part's cache lines to itself */
    const struct hash_table *pages;
    size_t part;
    struct site_pair *sites, *site; /* the part's own counts, and those of the current page */
    struct findings findings;
    struct list of_warp[PAGE_BLOCKS][SIDES], of_lane[SIDES];
};

static void keep_earliest(struct site_pair *site, const struct finding *finding)
{
    if (!has_finding(site) || is_earlier(finding, &site->first))
        site->first = *finding;
}

static void note(struct walk *walk, struct finding finding)
{
    const struct call *good = finding.messages[GOOD].call, *bad = finding.messages[BAD].call;
    struct site_pair *site = walk->site;
    if (good)
        finding.good_time = good->time;
    else if (bad)
        finding.good_time = walk->comparison->good_starts[bad->launch];
    keep_earliest(site, &finding);
    ++*(good && bad ? &site->differing : &site->only_in[good ? GOOD : BAD]);
    if (is_in_both_runs(site))
        add_finding(&walk->findings, &finding);
}

static bool agree(const struct walk *walk, const struct calls *calls, uint32_t lane, size_t good, size_t bad,
                  struct mismatch *mismatch)
{
    struct message messages[SIDES] = {{calls->all[GOOD][good], lane}, {calls->all[BAD][bad], lane}};
    return messages_agree(walk->comparison->runs, messages, &walk->comparison->request->tolerance, mismatch);
}

static void compare_message(struct walk *walk, const struct calls *calls, uint32_t lane, size_t at)
{
    struct mismatch mismatch;
    if (agree(walk, calls, lane, at, at, &mismatch))
        return;
    if (mismatch.most_ulps > walk->site->most_ulps)
        walk->site->most_ulps = mismatch.most_ulps;
    note(walk, (struct finding){{{calls->all[GOOD][at], lane}, {calls->all[BAD][at], lane}}, {at + 1, at + 1}, 0});
}

/*
 * Compares one lane's messages. If one run has more, they are taken to be one stretch, which lies as early as it can
 * while the messages before it and after it agree. So a step that one run skips does not put all later steps out of
 * line. A stretch between the first and the last message needs two different values after it: one value that repeats,
 * such as zero, is as likely to be from a run that went wrong and ended early.
 */
static void compare_lane(struct walk *walk, const struct calls *calls, uint32_t lane)
{
    int more = calls->counts[BAD] > calls->counts[GOOD] ? BAD : GOOD;
    size_t common = calls->counts[!more], extra = calls->counts[more] - common, head = 0, tail = 0;
    struct mismatch mismatch;
    while (extra && head < common && agree(walk, calls, lane, head, head, &mismatch))
        head++;
    while (extra && head + tail < common &&
           agree(walk, calls, lane, calls->counts[GOOD] - 1 - tail, calls->counts[BAD] - 1 - tail, &mismatch))
        tail++;
    size_t alike = 1;
    while (alike < tail && agree(walk, calls, lane, calls->counts[GOOD] - 1, calls->counts[BAD] - 1 - alike, &mismatch))
        alike++;
    if (head && alike == tail)
        tail = 0;
    walk->site->compared += common;
    for (size_t at = head; at < common - tail; at++)
        compare_message(walk, calls, lane, at);
    for (size_t at = common - tail; at < common - tail + extra; at++) {
        struct finding finding = {0};
        finding.messages[more] = (struct message){calls->all[more][at], lane};
        finding.call_numbers[more] = at + 1;
        note(walk, finding);
    }
}

/* Compares a warp's calls whole, if both runs grouped its lanes alike. Returns false if they did not. */
static bool compare_in_step(struct walk *walk, const struct calls *calls)
{
    size_t count = calls->counts[GOOD];
    if (count != calls->counts[BAD])
        return false;
    uint32_t lanes = calls->all[GOOD][0]->lanes;
    for (size_t at = 0; at < count; at++)
        if (calls->all[GOOD][at]->lanes != lanes || calls->all[BAD][at]->lanes != lanes)
            return false;
    walk->site->compared += count * cuo_lane_count(lanes);
    for (size_t at = 0; at < count; at++)
        if (!calls_are_identical(walk->comparison->runs, calls->all[GOOD][at], calls->all[BAD][at]))
            for (uint32_t rest = lanes; rest; rest &= rest - 1)
                compare_message(walk, calls, (uint32_t)__builtin_ctz(rest), at);
    return true;
}

static void compare_warp(struct walk *walk, const struct calls *calls)
{
    if (compare_in_step(walk, calls))
        return;
    /* Each lane's calls get a stretch of `of_lane`, as in a counting sort. */
    size_t counts[SIDES][32] = {0}, ends[SIDES][32];
    uint32_t lanes = 0;
    for (int side = GOOD; side < SIDES; side++) {
        size_t total = 0;
        for (size_t at = 0; at < calls->counts[side]; lanes |= calls->all[side][at++]->lanes)
            for (uint32_t rest = calls->all[side][at]->lanes; rest; rest &= rest - 1)
                counts[side][__builtin_ctz(rest)]++;
        for (int lane = 0; lane < 32; total += counts[side][lane++])
            ends[side][lane] = total;
        walk->of_lane[side].buffer.size = 0;
        call_pointer *sorted = extend(&walk->of_lane[side], (total + 1) * sizeof(call_pointer));
        for (size_t at = 0; at < calls->counts[side]; at++)
            for (uint32_t rest = calls->all[side][at]->lanes; rest; rest &= rest - 1)
                sorted[ends[side][__builtin_ctz(rest)]++] = calls->all[side][at];
    }
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        struct calls own;
        for (int side = GOOD; side < SIDES; side++) {
            own.counts[side] = counts[side][lane];
            own.all[side] = ITEMS(call_pointer, walk->of_lane[side]) + ends[side][lane] - counts[side][lane];
        }
        compare_lane(walk, &own, lane);
    }
}

/* Asks for a call, if there is one, and its first values. */
static void prefetch_call(call_pointer call)
{
    if (!call)
        return;
    __builtin_prefetch(call);
    __builtin_prefetch((const char *)(call + 1) + CUOUT_CHUNK_BYTES - 1);
}

/* Follows all the chains of both runs' pages at once, so that their cache misses overlap. A page can be NULL. */
static void gather(struct walk *walk, const struct page *pages[SIDES])
{
    call_pointer next[PAGE_BLOCKS][SIDES];
    for (int block = 0; block < PAGE_BLOCKS; block++) {
        for (int side = GOOD; side < SIDES; side++) {
            walk->of_warp[block][side].buffer.size = 0;
            next[block][side] = pages[side] ? pages[side]->first_calls[block] : NULL;
            prefetch_call(next[block][side]);
        }
    }
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (int block = 0; block < PAGE_BLOCKS; block++) {
            for (int side = GOOD; side < SIDES; side++) {
                call_pointer call = next[block][side];
                if (!call)
                    continue;
                *(call_pointer *)extend(&walk->of_warp[block][side], sizeof(call_pointer)) = call;
                prefetch_call(next[block][side] = call->next);
                has_more = true;
            }
        }
    }
}

static void compare_pages(struct walk *walk, const struct page *good, const struct page *bad)
{
    walk->site = &walk->sites[(good ? good : bad)->key.site_pair];
    gather(walk, (const struct page *[]){good, bad});
    for (int block = 0; block < PAGE_BLOCKS; block++) {
        struct calls calls;
        for (int side = GOOD; side < SIDES; side++) {
            calls.all[side] = ITEMS(call_pointer, walk->of_warp[block][side]);
            calls.counts[side] = ITEM_COUNT(call_pointer, walk->of_warp[block][side]);
        }
        if (calls.counts[GOOD] || calls.counts[BAD])
            compare_warp(walk, &calls);
    }
}

/* Takes the pages in about the order of their run, so that few findings need keeping. */
static void *compare_part(void *user)
{
    struct walk *walk = user;
    for (int side = GOOD; side < SIDES; side++) {
        size_t count = walk->pages[side].count;
        for (size_t i = walk->part; i < count; i += MAX_PARTS) {
            const struct page *page = cuo_hash_at(&walk->pages[side], PAGES, count - 1 - i);
            const struct page *partner = cuo_hash_find(&walk->pages[!side], PAGES, &page->key);
            if (side == GOOD)
                compare_pages(walk, page, partner);
            else if (!partner)
                compare_pages(walk, NULL, page);
        }
    }
    for (int side = GOOD; side < SIDES; side++) {
        for (int block = 0; block < PAGE_BLOCKS; block++)
            free_list(&walk->of_warp[block][side]);
        free_list(&walk->of_lane[side]);
    }
    return NULL;
}

static void add_counts(struct site_pair *site, const struct site_pair *part)
{
    if (has_finding(part))
        keep_earliest(site, &part->first);
    site->compared += part->compared;
    site->differing += part->differing;
    site->most_ulps = part->most_ulps > site->most_ulps ? part->most_ulps : site->most_ulps;
    for (int side = GOOD; side < SIDES; side++)
        site->only_in[side] += part->only_in[side];
}

void compare_threads(struct comparison *comparison)
{
    size_t site_count = ITEM_COUNT(struct site_pair, comparison->site_pairs);
    struct hash_table pages[SIDES];
    struct walk walks[MAX_PARTS];
    make_pages(comparison->runs, pages);
    for (size_t part = 0; part < MAX_PARTS; part++) {
        walks[part] = (struct walk){comparison, pages, part, allocate_counted(site_count, sizeof(struct site_pair)),
                                    .findings.wanted = comparison->findings.wanted};
        for (size_t i = 0; i < site_count; i++)
            walks[part].sites[i] = *site_pair_at(comparison, i);
    }
    run_in_parallel(compare_part, walks, MAX_PARTS, sizeof *walks);
    for (struct walk *walk = walks; walk < walks + MAX_PARTS; walk++) {
        for (size_t i = 0; i < site_count; i++)
            add_counts(site_pair_at(comparison, i), &walk->sites[i]);
        merge_findings(&comparison->findings, &walk->findings);
        free_counted(walk->sites, site_count, sizeof *walk->sites);
    }
    free_pages(pages);
}
