/* Chains each warp's calls from each site, in the order that it made them. */
#include "pages.h"

#include "parallel.h"

enum { RECENT_PAGES = 8192, CALLS_AHEAD = 32 };

struct chaining {
    const struct recording *run;
    struct hash_table *pages;
};

/*
 * The table's index is too large for the processor's cache, and the warps that run at one time have few pages. So
 * `recent` has the numbers of those, by a hash that keeps neighbours apart.
 */
static struct page *find_page(struct hash_table *pages, uint32_t recent[RECENT_PAGES], struct page_key key)
{
    uint64_t place = key.block_group + key.first_thread / 32 * 317 + (key.site_pair + key.launch_pair * 7u) * 1259u;
    uint32_t *number = &recent[place % RECENT_PAGES];
    struct page *page = cuo_hash_at(pages, PAGES, *number);
    if (page && page->key.block_group == key.block_group && page->key.launch_pair == key.launch_pair &&
        page->key.first_thread == key.first_thread && page->key.site_pair == key.site_pair)
        return page;
    struct page_key wanted = key;
    page = find_or_add(pages, PAGES, &wanted, NULL);
    *number = (uint32_t)(page - ENTRY(struct page, *pages, 0));
    return page;
}

static void *chain_calls(void *user)
{
    const struct chaining *chaining = user;
    const struct recording *run = chaining->run;
    struct hash_table pages = {0};
    uint32_t recent[RECENT_PAGES] = {0};
    for (size_t number = call_count(run); number--;) {
        struct call *call = ITEMS(struct call *, run->calls)[number];
        if (number >= CALLS_AHEAD)
            __builtin_prefetch(call_at(run, number - CALLS_AHEAD), 1);
        struct page *page = find_page(&pages, recent,
                                      (struct page_key){call->block / PAGE_BLOCKS, launch_at(run, call->launch)->pair,
                                                        source_of(run, call)->pair, call->first_thread});
        call->next = page->first_calls[call->block % PAGE_BLOCKS];
        page->first_calls[call->block % PAGE_BLOCKS] = call;
    }
    *chaining->pages = pages;
    return NULL;
}

void make_pages(const struct recording runs[SIDES], struct hash_table pages[SIDES])
{
    struct chaining sides[SIDES] = {{&runs[GOOD], &pages[GOOD]}, {&runs[BAD], &pages[BAD]}};
    run_in_parallel(chain_calls, sides, SIDES, sizeof *sides);
}

void free_pages(struct hash_table pages[SIDES])
{
    for (int side = GOOD; side < SIDES; side++)
        free_table(&pages[side], PAGES);
}
