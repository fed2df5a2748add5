/*
 * Counts what each site has shown in one output, and holds back the rest: for a rate limit, or for repeated failures.
 *
 * Nothing is to hide all of one kernel's messages behind another's. So the site in a wrapper has a limiter for each
 * caller hash (wire.h), and a limiter that is used up still shows the first message of a kernel that is new to it.
 */
#ifndef CUO_ENCODE_RATE_LIMITER_H
#define CUO_ENCODE_RATE_LIMITER_H

#include "encode/kernel_set.h"

struct rate_limiter {
    struct limiter_key {
        const struct site *site; /* a site's `family` */
        uint64_t caller_hash;
    } key;
    struct origin last; /* of the latest message */
    char *caller;       /* the start of the file or format that the caller hash covers, or NULL */
    int caller_line;
    uint32_t formats; /* with caller hash zero: how many of the site's formats have limiters of their own */

    uint64_t shown;       /* messages that count towards the limit */
    uint64_t shown_since; /* for a limit per second: when `shown` last started from zero */
    uint64_t held;        /* messages that were held back since the last summary */
    uint64_t summarised;  /* messages that earlier summaries have counted */
    unsigned inexact;     /* devices that may have held back more than they have reported */
    bool is_listed;       /* it is in `failing` or `doubled` */

    struct kernel_set kernels;
    uint64_t shown_launch; /* the launch of the latest message that was shown, in the ring `shown_ring_id` */
    uint32_t shown_ring_id;
    uint32_t later_launches; /* of a failing site: launches that have shown a failure past the limit */
    uint64_t flushes;        /* of a failing site: the table's `flushes` at the latest failure */

    /* output/summaries.c uses these to tell when a failing site has gone quiet. */
    uint64_t held_at_last_scan;
    int busy_scans;
};

/* One output's limiters. Starts zeroed. Free it with cuo_limiters_free. */
struct rate_limiters {
    struct hash_table all, clues;
    uint64_t flushes; /* adding to this lets every failing site show its first failures again */
    /* The numbers, as uint32_t, of the limiters whose summaries can be due before the output ends. */
    struct buffer failing; /* asserts and checks that have held any back */
    struct buffer doubled; /* other sites that have held back as many as all their summaries so far */
};

/* Returns limiters by number, in order of first use, and NULL past the last. */
struct rate_limiter *cuo_limiter_at(const struct rate_limiters *limiters, size_t number);
/* Returns a caller's limiter, adding it if need be, and notes the group's origin. Returns NULL with no memory. */
struct rate_limiter *cuo_limiter_of(struct rate_limiters *limiters, const struct message_group *group,
                                    uint64_t caller_hash);
/* Returns a caller's limiter, or NULL. */
struct rate_limiter *cuo_limiter_find(const struct rate_limiters *limiters, const struct site *site,
                                      uint64_t caller_hash);

struct rate {
    uint64_t limit;  /* packed as in cuout_rule */
    uint64_t second; /* a limit per second starts again after this many nanoseconds */
};

/*
 * Leaves in `group` only the messages that `rate` lets through, and returns how many that holds back. A message passes
 * if there is no memory to count it.
 */
uint32_t cuo_limiters_admit(struct rate_limiters *limiters, struct rate rate, struct message_group *group,
                            const struct kernel_clues *sender);

/* Counts `count` more messages as held back. */
void cuo_limiter_hold(struct rate_limiters *limiters, struct rate_limiter *limiter, uint64_t count);

/* Starts every count from zero, for a new rate limit. */
void cuo_limiters_restart(struct rate_limiters *limiters);

enum { CUO_SUMMARY_BYTES = 1200 };

/* Writes the line that says how many messages were held back, and resets that count. Returns the line's origin. */
struct origin cuo_limiter_summarise(struct rate_limiter *limiter, char line[CUO_SUMMARY_BYTES]);

void cuo_limiters_free(struct rate_limiters *limiters);

#endif
