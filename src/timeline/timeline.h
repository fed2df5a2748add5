/*
 * The spans and notes of some capture files, in memory. Give each file's reader cuo_timeline_take, read the files, and
 * call cuo_timeline_finish. Every time is then in nanoseconds since 1970, and below CUO_MAX_TIME.
 */
#ifndef CUO_TIMELINE_TIMELINE_H
#define CUO_TIMELINE_TIMELINE_H

#include "capture/reader.h"
#include "capture/timeline_layout.h"
#include "decode/label.h"

enum {
    CUO_MAX_SPANS = 1 << 25,
    CUO_MAX_VISITS = 1 << 22,
    CUO_MAX_TIMELINE_NOTES = 1 << 21,
    CUO_MAX_TIMELINE_LABELS = 0xffff,
    CUO_MAX_TIMELINE_CONTEXTS = 1 << 16
};
#define CUO_MAX_TIME (UINT64_C(1) << 63)

/* Some times, from the first to the last. Both are zero if there is none. */
struct time_range {
    uint64_t first, last;
};

static inline void cuo_widen(struct time_range *range, uint64_t time)
{
    range->first = range->first && range->first < time ? range->first : time;
    range->last = range->last > time ? range->last : time;
}

/* The process that wrote some contexts' blocks. */
struct timeline_writer {
    struct writer_key key;
    uint32_t gaps; /* how many stretches of its blocks the file lacks */
};

/* Ended visits, from which a clock's rate is measured. */
struct rate_pool {
    double cycles, nanoseconds;
    uint64_t visits;
    uint64_t waves, wave_end; /* how many of the visits came one after another, and when the last of those ended */
};

/* A CUDA context, or a process's host threads. */
struct timeline_context {
    struct context_key {
        struct writer_key writer;
        uint32_t id;
        int32_t device; /* -1 for host threads */
    } key;
    int rank;
    bool has_fields;               /* false if only messages have come from it */
    uint32_t kilohertz, flags;     /* of its latest block */
    uint64_t offset;               /* from the device's clock to the wall clock; zero if it is unknown */
    bool has_fine_clock;           /* the device's clock has been seen to move by less than a microsecond */
    uint64_t last_start, last_end; /* of the latest visits in the file */
    struct rate_pool pool;
    struct time_range messages, device_messages; /* by their own times, and by the device's clock */
};

/* A warp in one launch, or a host thread, whose number is `block_x`. */
struct warp_place {
    uint32_t context; /* its number in the timeline's `contexts` */
    uint32_t block_x, block_yz;
    int32_t launch;
    uint16_t multiprocessor, warp;
};

/* The life of one cuout_timeline. */
struct visit {
    struct warp_place place;
    uint32_t track;
    uint32_t first_span, last_span; /* numbers from 1 in the timeline's `spans`, or zero */
    uint32_t previous;              /* the track's visit before it, from 1, or zero */
    bool has_ended;                 /* the file has its end */
    bool is_running;                /* it has no end, and none can have been lost */
    uint64_t link_events;           /* how many of its events crossed the link */
    uint64_t start_clock, cycles;   /* `cycles` runs to its end, or else to its last event */
    uint64_t start_time, duration;  /* by the device's clock; `duration` is zero with no end */
    uint64_t start, stop;
    double cycle_ns;
};

enum span_state { SPAN_UNFINISHED, SPAN_FINISHED, SPAN_LOST };

struct timeline_span {
    uint64_t begin, end; /* in cycles from the start of its visit */
    uint32_t next;       /* the span of its visit that began next, from 1, or zero */
    uint32_t payload, depth;
    uint16_t label; /* from 1 in the timeline's `labels`, or zero for "(other spans)" */
    uint8_t state;
};

struct timeline_note {
    struct warp_place place; /* for a host thread, `block_x` is its id in the system */
    uint32_t label;
    uint64_t device_time;

    uint32_t values[4]; /* the key ends before these */
    bool has_values;
};

struct timeline_label {
    uint64_t hash;
    cuout_label *label;
    const char *name, *file;
    char type;     /* of a span's payload, or zero */
    bool overlaps; /* two of its spans were seen to overlap without nesting */
};

struct timeline_losses {
    uint64_t events, visits, trackless; /* as the job counted them */
    uint64_t spans;                     /* whose begin or end is missing */
    uint64_t stray_ends;                /* that match no begin, although none is missing */
    uint64_t unnamed;                   /* spans of sites past the limit */
    uint64_t beyond;                    /* parts that were left out at this reader's limits */
};

/* Starts zeroed but for `passes` and `filter`. Free it with cuo_timeline_free. */
struct timeline {
    /* If set, chooses the warps whose spans and notes are kept. */
    bool (*passes)(const void *filter, const struct timeline_context *context, const struct warp_place *place);
    const void *filter;

    struct hash_table writers, contexts, labels, notes;
    struct hash_table tracks, launches; /* only until the finish */
    struct buffer visits, spans;
    struct timeline_losses losses;
    bool has_blocks;

    /* cuo_timeline_finish sets these. */
    struct time_range messages;
    struct time_range recorded; /* of the spans, visits and notes */
    uint64_t zero;              /* when the first visit began, or else the first note, which can be far older */
    uint64_t end;               /* of both ranges: where unfinished spans stop */
    size_t span_count, unfinished_count;
    size_t nominal_count; /* of visits with spans whose times rest on the nominal rate */
    struct busiest_launch {
        struct warp_place place;
        double events_per_second;
    } busiest; /* of the launches whose events crossed the link */
};

/* The take_timeline of struct capture. */
int cuo_timeline_take(void *timeline, const struct capture *capture, struct span fields);

/* Widens the timeline to the event that `capture` has just read. Returns false if there is no memory. */
bool cuo_timeline_see_message(struct timeline *timeline, const struct capture *capture, const struct event *event);

/* Adds the notes of a process that is `writer` in a capture file. Returns false if there is no memory. */
struct notes_snapshot;
bool cuo_timeline_add_snapshot(struct timeline *timeline, struct writer_key writer,
                               const struct notes_snapshot *snapshot);

/* Works out every time and depth. Returns false if there is no memory. */
bool cuo_timeline_finish(struct timeline *timeline);

/* Calls `say` with each line that a user should see: with CUOUT_ERR_LOST for a loss, and with 0 for a remark. */
void cuo_timeline_report(const struct timeline *timeline, void (*say)(void *user, int status, const char *line),
                         void *user);

void cuo_timeline_free(struct timeline *timeline);

/* Returns the context that a message is from, or NULL if it has no fields. */
const struct timeline_context *cuo_context_of_message(const struct timeline *timeline, const struct capture *capture,
                                                      const struct origin *origin);

/* Returns a reading of a context's device clock as a time since 1970. */
static inline uint64_t cuo_wall_time_of(const struct timeline_context *context, uint64_t device_time)
{
    uint64_t time = device_time + context->offset;
    return !time ? 1 : time < CUO_MAX_TIME / 2 ? time : CUO_MAX_TIME / 2 - 1;
}

/* Returns the time that is `cycles` into a visit. */
static inline uint64_t cuo_time_in(const struct visit *visit, uint64_t cycles)
{
    double elapsed = (double)cycles * visit->cycle_ns + 0.5;
    return visit->start + (elapsed < (double)(CUO_MAX_TIME >> 3) ? (uint64_t)elapsed : CUO_MAX_TIME >> 3);
}

static inline uint64_t cuo_span_start(const struct visit *visit, const struct timeline_span *span)
{
    return cuo_time_in(visit, span->begin);
}

static inline uint64_t cuo_span_stop(const struct visit *visit, const struct timeline_span *span)
{
    return span->state == SPAN_FINISHED ? cuo_time_in(visit, span->end) : visit->stop;
}

/* Returns a span's payload, or NaN if it has none. */
double cuo_span_payload(const struct timeline *timeline, const struct timeline_span *span);

/* Returns a label by its number from 1. Zero gives "(other spans)", whose `label` is NULL. */
const struct timeline_label *cuo_label_at(const struct timeline *timeline, size_t number);

/* Returns a span by its number from 1, or NULL for zero. */
static inline struct timeline_span *cuo_span_at(const struct timeline *timeline, uint32_t number)
{
    return number ? (struct timeline_span *)(void *)timeline->spans.bytes + (number - 1) : NULL;
}

/* Loops over a visit's spans, in the order that they began. After the finish, none of them is SPAN_LOST. */
#define CUO_EACH_SPAN(span, timeline, visit)                                               \
    for (struct timeline_span * (span) = cuo_span_at(timeline, (visit)->first_span); span; \
         (span) = cuo_span_at(timeline, (span)->next))

static inline size_t cuo_visit_count(const struct timeline *timeline)
{
    return timeline->visits.size / sizeof(struct visit);
}

static inline struct visit *cuo_visit_at(const struct timeline *timeline, size_t number)
{
    return (struct visit *)(void *)timeline->visits.bytes + number;
}

static inline struct timeline_context *cuo_context_at(const struct timeline *timeline, size_t number)
{
    return (struct timeline_context *)(void *)timeline->contexts.all.bytes + number;
}

static inline struct timeline_note *cuo_note_at(const struct timeline *timeline, size_t number)
{
    return (struct timeline_note *)(void *)timeline->notes.all.bytes + number;
}

#endif
