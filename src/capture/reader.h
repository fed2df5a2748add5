/* Reads a capture file's entries in order, and trusts no byte of them. */
#ifndef CUO_CAPTURE_READER_H
#define CUO_CAPTURE_READER_H

#include "capture/blocks.h"
#include "os/job.h"
#include "render/render.h"

/* It lasts until the next. */
struct event {
    enum { EVENT_FRAME, EVENT_SUMMARY, EVENT_SYNC } kind;
    struct message_group group; /* a summary's is only a header, and a sync has none */
    const char *summary;
};

/* Starts zeroed but for the first fields of `blocks`, and is released by cuo_capture_free. It points into itself. */
struct capture {
    struct blocks blocks;
    cuout_capture_info info;
    char host[CUO_HOST_BYTES], program[513];
    unsigned starts; /* of writers; `info` has the last one's */

    bool follows;          /* waits for more, as CUOUT_ERR_TIMEOUT, until every writer has ended */
    struct buffer writers; /* that have not ended */
    bool has_ended, told_cut;
    int failure;

    uint64_t newer_offset;  /* of the first block in which a part was skipped */
    unsigned newer_version; /* the latest format version of any such block */
    uint64_t newer_told;    /* `info.newer_parts` when it was last reported */

    struct block_header header;
    const char *rest, *end; /* of the present block */
    const struct site *sites[CUO_BLOCK_SITES];
};

/*
 * Fails as cuo_blocks_next does, or with CUOUT_ERR_VERSION, after which it can go on. That reports the parts that were
 * skipped because they need a newer cuout. It comes just before CUOUT_END, and before the first wait after a skip.
 */
int cuo_capture_next(struct capture *capture, struct event *event);
/* Was it written on this host, by processes that are all gone without ending it? */
bool cuo_capture_is_orphaned(const struct capture *capture);
void cuo_capture_free(struct capture *capture);

/* Where a summary came from. */
struct origin cuo_origin_of_summary(const struct event *event);

/* Puts a frame's or a summary's bare messages in place of what a separate `page` held. False where there is no memory.
 */
bool cuo_render_event(struct renderer *renderer, const struct event *event, struct rendered_buffer *rendered);

#endif
