/* A page: rendered messages, in order, that no longer need the ring. */
#ifndef CUO_RENDER_RENDERED_H
#define CUO_RENDER_RENDERED_H

#include "decode/site.h"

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

/* Starts zeroed but for its two switches, and is released by cuo_rendered_free. */
struct rendered_buffer {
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

static inline size_t cuo_rendered_count(const struct rendered_buffer *rendered)
{
    return rendered->ends.size / sizeof(uint32_t);
}

/* The text of the first `count` messages, NULs and all. */
static inline size_t cuo_rendered_end(const struct rendered_buffer *rendered, size_t count)
{
    return count ? ((const uint32_t *)(const void *)rendered->ends.bytes)[count - 1] : 0;
}

/* How many messages lie whole within the first `bytes`. */
size_t cuo_rendered_count_within(const struct rendered_buffer *rendered, size_t bytes);
size_t cuo_rendered_footprint(const struct rendered_buffer *rendered);

/* How full a page is, so that a step that fails part way can be undone. */
struct rendered_size {
    size_t text, ends, origins, arguments;
};

static inline struct rendered_size cuo_rendered_size(const struct rendered_buffer *rendered)
{
    return (struct rendered_size){rendered->text.size, rendered->ends.size, rendered->origins.size,
                                  rendered->arguments.size};
}

void cuo_rendered_truncate(struct rendered_buffer *rendered, struct rendered_size before);

/* These are false where there is no memory. */
bool cuo_rendered_add_origin(struct rendered_buffer *rendered, struct origin origin,
                             const struct span *file); /* NULL: the site's file */
bool cuo_rendered_close_entry(struct rendered_buffer *rendered,
                              const struct entry *entry); /* once its text has been appended */
bool cuo_rendered_copy(struct rendered_buffer *to,
                       const struct rendered_buffer *from); /* into a zeroed page, with no room to spare */

void cuo_rendered_clear(struct rendered_buffer *rendered);
void cuo_rendered_free(struct rendered_buffer *rendered);

/* Walks a separate page. Starts zeroed, and an entry lasts until the next. */
struct rendered_cursor {
    size_t index, next_origin, next_arguments;
    struct origin origin;
    const char *file;
};
bool cuo_rendered_next(const struct rendered_buffer *rendered, struct rendered_cursor *cursor, struct entry *entry);

/* Sets the fields of a message that say which thread `lane` is. */
void cuo_locate_lane(const cuout_header *header, uint32_t lane, cuout_message *message);
cuout_message cuo_message_of(const struct entry *entry);

#endif
