/*
 * Gathers the calls that each warp made from each site in each pair of launches, and compares each thread's messages
 * in the order that it sent them. How the warp's lanes were grouped into calls does not matter.
 */
#include "threads.h"

#include "decode/row.h"

/* Neighbouring blocks share an entry of the table. They run at about the same time, so most look-ups hit the cache. */
enum { PAGE_BLOCKS = 8 };

struct page {
    struct page_key {
        uint64_t first_block;
        uint32_t launch_pair, site_pair;
        uint64_t first_thread;
    } key;
    uint32_t first_calls[PAGE_BLOCKS][SIDES]; /* each is a call's number plus one, or zero */
};

#define PAGES ((struct hash_shape){sizeof(struct page), sizeof(struct page_key)})

typedef const struct call *call_pointer;

/* Some calls from each run, in order. */
struct calls {
    const call_pointer *all[SIDES];
    size_t counts[SIDES];
};

struct walk {
    struct comparison *comparison;
    struct hash_table pages;
    uint32_t *next_calls[SIDES]; /* for each call: the number, plus one, of its warp's next from that site, or zero */
    struct list of_warp[PAGE_BLOCKS][SIDES], of_lane[SIDES];
    struct site_pair *site;
};

static void link_calls(struct walk *walk, int side)
{
    const struct recording *run = &walk->comparison->runs[side];
    uint32_t *next = walk->next_calls[side] = allocate_counted(call_count(run), sizeof *next);
    struct page *page = NULL;
    for (uint32_t number = (uint32_t)call_count(run); number; number--) {
        const struct call *call = call_at(run, number - 1);
        struct page_key key = {call->block / PAGE_BLOCKS, launch_at(run, call->launch)->pair,
                               source_of(run, call)->pair, call->first_thread};
        if (!page || memcmp(&page->key, &key, sizeof key) != 0)
            page = find_or_add(&walk->pages, PAGES, &key, NULL);
        uint32_t *first = &page->first_calls[call->block % PAGE_BLOCKS][side];
        next[number - 1] = *first;
        *first = number;
    }
}

static void note(struct walk *walk, struct finding finding)
{
    const struct call *good = finding.messages[GOOD].call, *bad = finding.messages[BAD].call;
    struct site_pair *site = walk->site;
    if (good)
        finding.good_time = good->time;
    else if (bad)
        finding.good_time = walk->comparison->good_starts[bad->launch];
    if (!(site->differing + site->only_in[GOOD] + site->only_in[BAD]) || is_earlier(&finding, &site->first))
        site->first = finding;
    ++*(good && bad ? &site->differing : &site->only_in[good ? GOOD : BAD]);
    if (is_in_both_runs(site))
        add_finding(&walk->comparison->findings, &finding);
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

/* Follows all of a page's lists at once, so that their cache misses overlap. */
static void gather(struct walk *walk, struct page page)
{
    for (int block = 0; block < PAGE_BLOCKS; block++)
        walk->of_warp[block][GOOD].buffer.size = walk->of_warp[block][BAD].buffer.size = 0;
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (int block = 0; block < PAGE_BLOCKS; block++) {
            for (int side = GOOD; side < SIDES; side++) {
                uint32_t *number = &page.first_calls[block][side];
                if (!*number)
                    continue;
                call_pointer call = call_at(&walk->comparison->runs[side], *number - 1);
                __builtin_prefetch(call);
                __builtin_prefetch((const char *)(call + 1) + CUOUT_CHUNK_BYTES - 1);
                *(call_pointer *)extend(&walk->of_warp[block][side], sizeof(call_pointer)) = call;
                *number = walk->next_calls[side][*number - 1];
                has_more |= *number != 0;
            }
        }
    }
}

static void compare_page(struct walk *walk, const struct page *page)
{
    walk->site = site_pair_at(walk->comparison, page->key.site_pair);
    gather(walk, *page);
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

void compare_threads(struct comparison *comparison)
{
    struct walk walk = {.comparison = comparison};
    link_calls(&walk, GOOD);
    link_calls(&walk, BAD);
    for (size_t i = walk.pages.count; i--;) /* about the order of the good run, so few findings need keeping */
        compare_page(&walk, cuo_hash_at(&walk.pages, PAGES, i));
    cuo_hash_free(&walk.pages);
    for (int side = GOOD; side < SIDES; side++) {
        free_counted(walk.next_calls[side], call_count(&comparison->runs[side]), sizeof(uint32_t));
        for (int block = 0; block < PAGE_BLOCKS; block++)
            cuo_buffer_free(&walk.of_warp[block][side].buffer);
        cuo_buffer_free(&walk.of_lane[side].buffer);
    }
}
