/* A page: rendered messages, in order, that no longer need the ring. */
#ifndef CUO_PAGE_H
#define CUO_PAGE_H

#include "render/site.h"

#include <cuout.h>

/* Where a run of messages came from. In a page, `file_bytes` of a located call's file follow it. */
struct origin {
    const struct site *site;
    cuout_header header; /* with a bit in `lanes` for each message of the run, and a level that is in range */
    uint64_t time;       /* by the host's clock */
    uint32_t ring;       /* its tag, which tells two contexts on one device apart */
    int device, rank;
    int line;
    uint32_t file_bytes;
    bool own; /* cuout's summary of a site, not a call's text */
};

/* Starts zeroed but for its two switches, and is released by cuo_page_free. */
struct page {
    struct buffer text;
    struct buffer ends;      /* a uint32_t for each message: where its text stops */
    struct buffer origins;   /* only where `separate` */
    struct buffer arguments; /* only where `typed`: each message's as JSON values with commas, and then a NUL */
    bool separate;           /* each message has an origin, and a NUL at its end */
    bool typed;
    uint64_t format_errors;
    uint64_t damaged;
    int status; /* of a notice */
};

/* One message of a separate page, or a line that was joined from some. */
struct entry {
    const struct origin *origin;
    uint32_t lane;
    const char *file;
    struct span text, arguments;
    uint64_t calls; /* how many it completes, for the counts */
};

/* Whatever takes entries next. */
struct outlet {
    void (*take)(struct outlet *outlet, const struct entry *entry);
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

/* How full a page is, so that a step that fails part way can be undone. */
struct page_mark {
    size_t text, ends, origins, arguments;
};

static inline struct page_mark cuo_page_mark(const struct page *page)
{
    return (struct page_mark){page->text.size, page->ends.size, page->origins.size, page->arguments.size};
}

void cuo_page_undo(struct page *page, struct page_mark mark);

/* These are false where there is no memory. */
bool cuo_page_add_origin(struct page *page, struct origin origin, const struct span *file); /* NULL: the site's file */
bool cuo_page_close_entry(struct page *page, const struct entry *entry); /* once its text has been appended */
bool cuo_page_copy(struct page *to, const struct page *from);            /* into a zeroed page, with no room to spare */

void cuo_page_clear(struct page *page);
void cuo_page_free(struct page *page);

/* Walks a separate page. Starts zeroed, and an entry lasts until the next. */
struct page_cursor {
    size_t index, next_origin, next_arguments;
    struct origin origin;
    const char *file;
};
bool cuo_page_next(const struct page *page, struct page_cursor *cursor, struct entry *entry);

/* Sets the fields of a message that say which thread `lane` is. */
void cuo_locate_lane(const cuout_header *header, uint32_t lane, cuout_message *message);
cuout_message cuo_message_of(const struct entry *entry);

#endif
