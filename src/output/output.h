/*
 * One output. Each part of it is kept by the files that its comment names. life_cycle.c sets the parts up and frees
 * them.
 *
 * The drain queues groups of messages on their output, in batches. Workers render batches in parallel, which frees the
 * ring, and write each output's batches in order, one worker at a time, unless the sink is parallel. Rendered batches
 * that wait for a slow sink are the output's backlog. When that is full, further batches stay unrendered and hold a
 * device's ring, or are dropped.
 */
#ifndef CUO_OUTPUT_OUTPUT_H
#define CUO_OUTPUT_OUTPUT_H

#include "config/policy.h"
#include "encode/rate_limiter.h"
#include "encode/reorder.h"
#include "output/lock.h"
#include "sink/sink.h"
#include "util/hash_table.h"

/* These belong to the folders above, and output/ only stores pointers to them. */
struct source;
struct context;
struct CUevent_st;

enum output_stage {
    OUTPUT_OPEN,
    OUTPUT_FINISHING, /* cuout_finish has put its end into a stream */
    OUTPUT_DUE,       /* the stream has reached that end, and the next scan of the rings ends the output */
    OUTPUT_ENDED      /* it takes no more messages */
};

/* The event that completes when a stream has reached an output's end. Zeroed if there is none. */
struct finish_event {
    struct context *context;
    unsigned long long context_id; /* the struct can have gone to a later context */
    struct CUevent_st *event;
};

/* life_cycle.c */
struct life_cycle {
    enum output_stage stage;
    bool is_closing;
    struct link finishing;        /* in cuo_finishing_outputs() */
    struct source *finish_source; /* while finishing or due: the ring that has the end's position */
    uint64_t *finish_position;    /* which the GPU writes; CUO_NEVER until then; atomic */
    struct finish_event finish;

    /* Which kernels can be printing to it, so that a close knows what to wait for. */
    struct context *context; /* where its handle is for, if it has one */
    bool in_any_context;
    bool ignores_tags; /* see CUOUT_USE_IGNORE_TAGS */
};

/* batches.c and backlog.c */
struct backlog {
    struct batch *first, *last;
    struct batch *unrendered; /* the first batch that no worker has taken */
    struct link busy;         /* in cuo_busy_outputs() */
    size_t bytes;             /* the memory of its rendered batches */
    size_t text_per_message;  /* in the batch that was rendered last */
    unsigned copies;          /* how many batches have a copy of their frames */
    unsigned writers;         /* how many of its batches are being written */
    uint64_t lingers_until;   /* a little text is not written before this time */
    bool has_told_end;        /* the sink knows that no more will come */
    bool has_reported_sort_overflow;
};

/* overflow.c */
struct overflow {
    const char *drop_reason;    /* while new messages are dropped */
    char reason_text[200];      /* for a `drop_reason` that has numbers in it */
    uint64_t progress_seen;     /* the sink's count, at the last look */
    uint64_t stalled_for;       /* how long the current write has been watched with no progress */
    uint64_t watched_at;        /* the time of the last look */
    uint64_t watchdog_wait;     /* how far ahead `watchdog_deadline` was set */
    uint64_t watchdog_deadline; /* when a kernel under a watchdog must stop waiting for this backlog, or 0 */
    struct output *awaited;     /* whose full backlog its callback waits for; parallel calls each set it every 10 ms */
    uint64_t copied_at;         /* when its batches' frames were last copied out of host code's ring */
    bool holds_callers;         /* host code must wait before it prints to this output */
};

/* losses.c */
struct losses {
    struct saved_error failure; /* of the sink, which then gets nothing more */
    bool has_dropped;
    struct hash_table refusals; /* struct refusal: the first of each site and cause */
    uint64_t damage_before;     /* the process's total when the output was opened */
};

/* metadata.c: what has been written, for an encoding that has metadata. */
struct metadata {
    struct loss_counts losses;
    uint64_t accepted; /* at the last sync or end */
    bool has_ended;
    bool has_lost_spans; /* for want of memory, which has been reported */
};

struct output {
    uint32_t id; /* also the value of its cuout_output pointer, so a closed one is harmless; 0 for the diagnostics */
    struct sink *sink;
    struct policy policy; /* fixed, but for its rule */
    cuout_stats stats;    /* each file adds what it sees happen */

    struct life_cycle life;
    struct backlog backlog;
    struct overflow overflow;
    struct losses losses;
    struct metadata metadata;
    unsigned users;                /* table.c: calls that are using the output without the lock */
    struct link deferring;         /* table.c: in cuo_deferring_outputs() */
    uint32_t rule_version;         /* filter.c: zero while the rule passes everything */
    struct rate_limiters limiters; /* summaries.c; drain/held_back.c adds to their counts */
    struct reorder_stage *reorder; /* deliver.c: NULL unless the output joins or sorts */
    struct numbering numbering;    /* deliver.c */
    struct line_watch lines;       /* deliver.c */
    bool is_reordering;            /* deliver.c: its writer is busy outside the sink; atomic */
};

/* Why deferred text is being let out. Each reason does what the one before it does, and more. */
enum flush_reason {
    AT_SCAN,  /* summaries of failures that have gone quiet */
    AT_FLUSH, /* summaries of all failures, and of rate limits whose counts are exact and have doubled */
    AT_SYNC,  /* also of counts that are not exact, since no better will come; sorted text */
    AT_END    /* everything, unfinished lines too */
};

static inline bool cuo_is_diagnostics(const struct output *out)
{
    return !out->id;
}

static inline bool cuo_backlog_is_full(const struct output *out)
{
    return out->backlog.bytes >= out->policy.backlog_bytes;
}

#endif
