/* Finds the calls that each warp made from each site in each pair of launches. */
#ifndef CLI_DIFF_PAGES_H
#define CLI_DIFF_PAGES_H

#include "recording.h"

/* Neighbouring blocks share an entry of the table. They run at about the same time, so most look-ups hit the cache. */
enum { PAGE_BLOCKS = 8 };

struct page {
    struct page_key {
        uint64_t block_group; /* a block's number, divided by PAGE_BLOCKS */
        uint32_t launch_pair, site_pair;
        uint64_t first_thread;
    } key;
    const struct call *first_calls[PAGE_BLOCKS]; /* each starts a chain of `next` */
};

#define PAGES SHAPE_OF(struct page)

/* Fills each run's table, whose pages then lie in about the reverse of the run's order. Sets each call's `next`. */
void make_pages(const struct recording runs[SIDES], struct hash_table pages[SIDES]);

void free_pages(struct hash_table pages[SIDES]);

#endif
