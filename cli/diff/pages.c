/* Chains each warp's calls from each site, in the order that it made them. */
#include "pages.h"

#include "parallel.h"

struct chaining {
    const struct recording *run;
    struct hash_table *pages;
};

static void *chain_calls(void *user)
{
    const struct chaining *chaining = user;
    const struct recording *run = chaining->run;
    struct hash_table pages = {0};
    for (size_t number = call_count(run); number--;) {
        struct call *call = ITEMS(struct call *, run->calls)[number];
        struct page_key key = {call->block / PAGE_BLOCKS, launch_at(run, call->launch)->pair,
                               source_of(run, call)->pair, call->first_thread};
        struct page *page = find_or_add(&pages, PAGES, &key, NULL);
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
