/* The step that must see an output's bare pages in order: it joins, sorts, and then dresses what comes out. */
#ifndef CUO_ENCODE_REORDER_H
#define CUO_ENCODE_REORDER_H

#include "encode/join.h"
#include "encode/sort.h"
#include "encode/style.h"

/* Starts zeroed but for its first four fields. It holds no memory after a release that ends lines. One thread uses it
 * at a time. */
struct reorder_stage {
    const struct style *style;
    bool separate; /* the pages that it writes */
    /* Gives how many of the page's messages it took. */
    size_t (*write)(void *user, const struct rendered_buffer *rendered);
    void *user;

    /* These are for the caller to read and clear. The first two count calls. */
    uint64_t delivered, dropped;
    bool overflowed; /* it had to let text go early */

    struct joiner joiner;
    struct sorter sorter;
    struct outlet joined, sorted;
    struct rendered_buffer rendered;
    struct buffer calls; /* a uint64_t for each message on that page */
};

/* Each writes whatever is ready before it returns. */
void cuo_reorder_add(struct reorder_stage *reorder, const struct rendered_buffer *undecorated);
/* Without `ends_lines` it keeps unfinished lines, since their threads may still be running. */
void cuo_reorder_flush(struct reorder_stage *reorder, bool ends_lines);

#endif
