/*
 * The runtime's shared state.
 *
 * The drain thread reads frames from each source's ring and queues them, in batches, on their outputs. Workers render
 * batches in parallel, which frees the ring, and write each output's pages in order, one worker at a time. Pages that
 * wait for a slow sink are the output's backlog. When that is full its batches stay unrendered and hold the ring, or
 * are dropped.
 *
 * Everything here is under `cuo.lock` unless it says otherwise. Nobody holds that lock in a sink's write, CUDA or
 * the program's code, or to render more than one call.
 */
#ifndef CUO_STATE_H
#define CUO_STATE_H

#include "capture/layout.h"
#include "config/settings.h"
#include "decode/builtin.h"
#include "encode/rate_limiter.h"
#include "encode/reorder.h"
#include "ring/clock.h"
#include "ring/ring.h"
#include "runtime/marks.h"
#include "sink/sink.h"
#include "util/list.h"

struct context;
struct CUevent_st;

/* A ring, and whoever writes to it. */
struct source {
    struct source *next; /* atomic: the drain walks these without the lock, and is alone in removing them */
    struct ring ring;    /* the drain's, but for its board's news and its finish positions */
    struct site_ids ids; /* the drain's */
    struct clock clock;  /* the drain's */
    int device;          /* -1 for host code */
    bool watchdog;
    cuout_device_control *control; /* for host code; a device's is in its context */

    uint32_t posted[CUOUT_OUTPUT_SLOTS]; /* the version of each rule that its port has */
    struct buffer counts;                /* see counts.c */
    struct marks marks;
    struct builtin_memo builtin;

    struct link holders; /* the batches that still need the ring, by position */
    uint64_t held;       /* the first one's position, or CUO_NEVER; atomic */
    enum { SOURCE_LIVE, SOURCE_DEAD, SOURCE_SWEEPING, SOURCE_SWEPT } life;
    uint64_t damage_told;
    bool told_version;   /* a refusal from code that needs a later wire has been reported */
    uint64_t blocked_at; /* the drain's: a position, and for how many scans in a row it has blocked the ring */
    unsigned blocked_scans;
};

struct batch {
    struct batch *next;
    enum { BATCH_QUEUED, BATCH_RENDERING, BATCH_RENDERED } stage;
    uint64_t number; /* in order of making, over all outputs; the rest of a split batch keeps it */
    uint64_t made_at;
    uint64_t messages;

    struct source *source; /* until it is rendered */
    struct link holding;
    uint64_t position; /* of its first frame */
    struct buffer groups;
    size_t frame_bytes;
    bool bulk;   /* its frames are only copied, so it takes more of them */
    bool sealed; /* it takes no more */

    struct rendered_buffer rendered;
    bool releases, ends_lines; /* see cuo_reorder_flush, which follows this page */
};

/* What a capture file has been told. */
struct notes {
    struct capture_counts counts;
    uint64_t accepted; /* at the last sync or end */
    bool ended;
};

struct output {
    uint32_t id; /* also the value of its cuout_output pointer, so that a closed one is harmless; 0 for the notices */
    struct sink *sink;
    struct policy policy;  /* fixed, but for its rule */
    uint32_t rule_version; /* zero for a rule that has always passed everything */
    struct hash_table limiters;
    struct reorder_stage *reorder; /* or NULL. It is the writing worker's. */
    struct notes notes;            /* see notes.c */
    struct link keeping;           /* while it has tallies, a press or notes, which may owe it text */
    bool is_reordering;            /* atomic: its writer is busy outside the sink */
    bool told_overflow;
    cuout_stats stats;
    struct saved_error failure; /* sticky */
    bool lost;
    uint64_t damage_before; /* the total when it was opened */

    struct batch *first, *last;
    struct batch *unrendered; /* the first that is queued */
    struct link busy;         /* while it has batches */
    size_t backlog;
    bool writing;
    uint64_t lingers_until; /* see cuo_backlog_can_write. Whoever waits for its text zeroes it. */
    struct output *awaited; /* the one whose full backlog its callback is waiting for */
    const char *shedding;   /* why new frames are dropped, while they are */
    uint64_t progress_seen; /* of the sink */
    uint64_t still_for;     /* how long it has been watched since that changed, or since its write began */
    uint64_t watched_at;
    uint64_t full_since; /* when its backlog first held a ring that is under a watchdog, or 0 */

    unsigned users; /* calls that are using it without the lock */
    bool closing;
    struct context *context; /* where its handle was used, unless `anywhere` */
    bool anywhere;
    bool unmarked; /* see CUOUT_USE_IGNORE_TAGS */

    enum { OUTPUT_OPEN, OUTPUT_FINISHING, OUTPUT_DUE, OUTPUT_ENDED } life;
    bool has_said_end;            /* to its reader, who will look for no more */
    struct link finishing;        /* while finishing or due */
    struct source *finish_source; /* whose ring has the finish position */
    struct context *finish_context;
    struct CUevent_st *finish_event;
};

extern struct runtime {
    cuo_mutex lock;
    cuo_cond progress;        /* a scan or a batch is done, or an output has one user fewer */
    struct settings settings; /* fixed while it runs */

    struct source *sources;
    struct source *host_sources[CUO_HOST_RINGS]; /* atomic */

    struct output *outputs[CUOUT_OUTPUT_SLOTS];
    uint32_t output_status[CUOUT_OUTPUT_SLOTS]; /* atomic; each ring's board has a copy */
    struct output *initial, *current;           /* defaults */
    struct output notices;
    struct link busy, finishing, keeping;
    uint32_t rule_versions;
    bool has_limits; /* atomic: some output has had one */
    uint64_t batches_made;
    size_t batches_queued;
    uint64_t calls_from_callbacks; /* atomic; counts each once it is published */
    unsigned failed_outputs;
    uint32_t closed_outputs; /* atomic */

    cuout_stats totals;          /* of closed outputs, and of none */
    struct saved_error incident; /* for the next flush to report */
    bool exiting;                /* atomic */
} cuo;

/* The output whose sink this thread is in. The program's code only sees it set in a callback. */
extern _Thread_local struct output *cuo_in_sink;

static inline uint32_t cuo_slot_of(uint32_t id)
{
    return id % CUOUT_OUTPUT_SLOTS;
}

static inline uint64_t cuo_messages_in(const struct message_group *run)
{
    return (uint64_t)run->count * (run->followers + 1);
}

/* The open output with this id, where 0 is the default; or NULL. */
static inline struct output *cuo_output_of(uint32_t id)
{
    struct output *out = id ? cuo.outputs[cuo_slot_of(id)] : cuo.current;
    return out && (!id || out->id == id) ? out : NULL;
}

#endif
