/* A source is a ring that the drain reads, with what the host knows about its producers. */
#ifndef CUO_DRAIN_SOURCE_H
#define CUO_DRAIN_SOURCE_H

#include "config/settings.h"
#include "decode/decoder.h"
#include "output/batches.h"
#include "output/status.h"
#include "ring/replay.h"

enum source_stage {
    SOURCE_LIVE,
    SOURCE_DEAD,     /* nothing will write to the ring again */
    SOURCE_SWEEPING, /* it was dead when the current scan began */
    SOURCE_SWEPT     /* all of it has been read; it is freed once no batch holds it */
};

struct source {
    struct source *next; /* atomic: the drain walks the list without the lock, and is alone in removing from it */
    cuout_device_control *control; /* if it is in host memory; a device's is in its struct context */
    struct ring_holds holds;
    struct status_copy statuses;
    uint32_t rule_versions[CUOUT_OUTPUT_SLOTS]; /* attach/rules.c: of the rules that its producers have */
    struct buffer counters;                     /* held_back.c */
    enum source_stage stage;                    /* drain.c */
    bool has_reported_version;                  /* refusals.c: some of its code needs a later wire */
    uint64_t unread_from;                       /* unflushed.c, atomic: the ring's cursor after the last pass */

    /*
     * The drain thread's. Other threads only pin the ring, write its statuses and finish positions, and call
     * cuo_decoder_forget_tags.
     */
    struct ring ring;
    struct decoder decoder;
    bool is_replayed;         /* a profiler may be running its kernels several times */
    bool has_outgrown_replay; /* and one of them has filled the ring */
    bool has_reported_replay;
    struct replay_watch replay;
    struct horizon horizon; /* that of the last scan that nobody waited for */
    uint64_t settled_at;    /* when its settling time is over */
    uint64_t damage_reported;
    uint64_t blocked_at;    /* the position of an unfinished frame */
    unsigned blocked_scans; /* for how many scans in a row that frame has blocked the ring */
};

/* Makes later sources follow these settings, which must last, and forgets the earlier ones. Needs no lock. */
void cuo_sources_reset(const struct settings *in_force);

/*
 * Creates a source, for `device` or with -1 for host code. `has_watchdog` is whether the device's kernels are timed.
 * The second form puts the device control block in host memory. Both need no lock, and return 0 or an error.
 */
int cuo_source_create(struct source **source, int device, bool has_watchdog);
int cuo_source_create_for_cpu(struct source **source, int device, bool has_watchdog);
/* Frees a source that was never added. Needs no lock. */
void cuo_source_destroy(struct source *source);

/* Makes the drain read a source, which then belongs to the drain. */
void cuo_source_add(struct source *source);
/* For the drain: takes a source off the list, and frees it. */
void cuo_source_remove(struct source *source);
/* Returns the head of the list. The drain needs no lock for this. */
struct source *cuo_sources(void);

/*
 * Between these calls, any thread may walk the list with no lock, and no source that it finds is freed. A visit must
 * not wait for anything. The second call takes what the first returned, and orders the visit's loads before later ones.
 */
unsigned cuo_sources_begin_visit(void);
void cuo_sources_end_visit(unsigned visit);
/* In a forked child: forgets the visits of the parent's threads. */
void cuo_sources_after_fork(void);

#endif
