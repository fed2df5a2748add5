/* The step that must see an output's bare pages in order: it joins, sorts, and then dresses what comes out. */
#ifndef CUO_PRESS_H
#define CUO_PRESS_H

#include "render/join.h"
#include "render/sort.h"
#include "render/style.h"

/* Starts zeroed but for its first four fields. It holds no memory after a release that ends lines. One thread uses it
 * at a time. */
struct press {
    const struct style *style;
    bool separate; /* the pages that it writes */
    /* Gives how many of the page's messages it took. */
    size_t (*write)(void *user, const struct page *page);
    void *user;

    /* These are for the caller to read and clear. The first two count calls. */
    uint64_t delivered, dropped;
    bool overflowed; /* it had to let text go early */

    struct joiner joiner;
    struct sorter sorter;
    struct outlet joined, sorted;
    struct page page;
    struct buffer calls; /* a uint64_t for each message on that page */
};

/* Each writes whatever is ready before it returns. */
void cuo_press_add(struct press *press, const struct page *bare);
/* Without `ends_lines` it keeps unfinished lines, since their threads may still be running. */
void cuo_press_release(struct press *press, bool ends_lines);

#endif
