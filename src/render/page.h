/* A page: rendered messages, in order, that no longer need the ring. */
#ifndef CUO_PAGE_H
#define CUO_PAGE_H

#include "render/site.h"

#include <cuout.h>

/* Where a run of messages came from. In a page, `file_bytes` of a located call's file follow it. */
struct origin {
    const struct site *site;
    cuout_header header; /* with a bit in `lanes` for each message of the run */
    int device;
    int line;
    size_t file_bytes;
};

/* Starts zeroed, and is released by cuo_page_free. */
struct page {
    struct buffer text;
    struct buffer ends;    /* a uint32_t for each message: where its text stops */
    struct buffer origins; /* only where `separate` */
    bool separate;         /* for a callback: each message has an origin, and a NUL at its end */
    uint64_t format_errors;
    uint64_t damaged;
    int status; /* of a notice */
};

static inline size_t cuo_page_count(const struct page *page)
{
    return page->ends.size / sizeof(uint32_t);
}

/* The text of the first `count` messages, NULs and all. */
static inline size_t cuo_page_end(const struct page *page, size_t count)
{
    return count ? ((const uint32_t *)(const void *)page->ends.bytes)[count - 1] : 0;
}

/* How many messages lie whole within the first `bytes`. */
size_t cuo_page_count_within(const struct page *page, size_t bytes);
size_t cuo_page_footprint(const struct page *page);

/* These three are false where there is no memory. A NULL `file` means the site's own. */
bool cuo_page_add_origin(struct page *page, struct origin origin, const struct span *file);
bool cuo_page_add_line(struct page *page, const char *line, const struct origin *origin); /* a message of cuout's own */
bool cuo_page_copy(struct page *to, const struct page *from); /* into a zeroed page, with no room to spare */
void cuo_page_clear(struct page *page);
void cuo_page_free(struct page *page);

/* Sets the fields of a message that say which thread `lane` is. */
void cuo_locate_lane(const cuout_header *header, uint32_t lane, cuout_message *message);

/* Walks a separate page. Starts zeroed. */
struct page_cursor {
    size_t index, next_origin;
    struct origin origin;
    const char *file;
};

bool cuo_page_next(const struct page *page, struct page_cursor *cursor, cuout_message *message);

#endif
