/* What the commands that show spans share: the filters, the report of losses, and words for places and times. */
#ifndef CLI_SPANS_H
#define CLI_SPANS_H

#include "request.h"
#include "timeline/timeline.h"

/* Returns an empty timeline that keeps what passes the request's filters. */
struct timeline timeline_for(const struct request *request);

/* Prints a finished timeline's losses and remarks on stderr. Returns true if it has lost anything. */
bool report_timeline(const struct timeline *timeline);

/* A few words, which need no escaping. */
struct phrase {
    char text[96];
};

/* Returns "block 3,1,0 warp 2", or for host code "thread 1". */
struct phrase name_of_warp(const struct timeline *timeline, const struct warp_place *place);

/* Returns a length of time to three digits, such as "1.25 us". `micro` is how to spell the u. */
struct phrase name_of_duration(uint64_t nanoseconds, const char *micro);

/* Returns a span's payload as a JSON value, or nothing if it has none. */
struct phrase payload_of(const struct timeline *timeline, const struct timeline_span *span);

/* Replaces `text` with a note's. */
void render_note(const struct timeline *timeline, const struct timeline_note *note, struct buffer *text);

/* The times that --from and --until choose. */
struct window {
    uint64_t from, until;
};

/* Returns the request's window on a finished timeline, whose ends are 0 and CUO_NEVER unless they are chosen. */
struct window window_of(const struct request *request, const struct timeline *timeline);

static inline bool is_in_window(struct window window, uint64_t start, uint64_t stop)
{
    return start <= window.until && stop >= window.from;
}

#endif
