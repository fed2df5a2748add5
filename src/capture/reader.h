/* Reads a capture file's entries in order, and trusts no byte of them. */
#ifndef CUO_CAPTURE_READER_H
#define CUO_CAPTURE_READER_H

#include "capture/blocks.h"
#include "capture/sequence.h"
#include "os/job.h"
#include "render/render.h"

/* One thing that a capture file says. It lasts until the next is read. */
struct event {
    enum { EVENT_FRAME, EVENT_SUMMARY, EVENT_SYNC } kind;
    struct message_group group; /* for a summary it has no values, and for a sync it is not set */
    const char *summary;
    struct kernel_clues sender; /* of a frame of messages */
};

/* Starts zeroed but for the first fields of `blocks`. Free it with cuo_capture_free. It points into itself. */
struct capture {
    struct blocks blocks;
    cuout_capture_info info;
    char host[CUO_HOST_BYTES], program[513];
    unsigned starts; /* how many outputs have opened the file; `info` describes the last, or a later `cuout run` */

    /*
     * If set, gets the fields of each BLOCK_TIMELINE, and NULL bytes where blocks of `writer` are missing. It returns
     * 0, CUOUT_ERR_MEMORY, or CUOUT_ERR_DAMAGED for the reader to report.
     */
    int (*take_timeline)(void *timeline, const struct capture *capture, struct span fields);
    void *timeline;

    bool wants_tensors;       /* also gives the frames that have dumped tensors' elements */
    bool follows;             /* waits for more, as CUOUT_ERR_TIMEOUT, until every writer has ended */
    bool expects_writers;     /* with `follows`, waits even if every writer has ended, since another may come */
    struct sequence sequence; /* the writers of version 2 */
    struct buffer processes;  /* the writers of any other version that have not ended */
    bool has_ended;           /* the last block was an end, and no writer is left */
    bool told_cut;            /* the end of the file has been reported as damaged, which explains one missing end */
    bool told_processes;      /* `processes` has been reported at the end of the file */
    int failure;

    uint64_t newer_offset;  /* of the first block in which a part was skipped */
    unsigned newer_version; /* the latest format version of any such block */
    uint64_t newer_told;    /* `info.newer_parts` when it was last reported */

    struct block_header header;
    char *body;            /* of a block that has been checked and not yet used, or NULL */
    struct writer *writer; /* of the present block, if that is of version 2 */
    char *rest, *end;      /* the entries that are left in the present block */
    const struct site *sites[CUO_BLOCK_SITES];
};

/*
 * Reads the next event. Returns 0, or what cuo_blocks_next does, with CUOUT_ERR_DAMAGED also for blocks that are
 * missing, repeated or out of order. Returns CUOUT_ERR_VERSION to report parts that were skipped because they need a
 * newer cuout. That comes just before CUOUT_END, and before the first wait after a skip. Reading can go on after it.
 */
int cuo_capture_next(struct capture *capture, struct event *event);
/* Returns true if the file was written on this host, by processes that have all gone without ending it. */
bool cuo_capture_is_orphaned(const struct capture *capture);
void cuo_capture_free(struct capture *capture);

/* Returns the origin of an EVENT_SUMMARY. */
struct origin cuo_origin_of_summary(const struct event *event);

/* Replaces what a separate buffer held with a frame's or a summary's text. Returns false if there is no memory. */
bool cuo_render_event(struct renderer *renderer, const struct event *event, struct rendered_buffer *rendered);

#endif
