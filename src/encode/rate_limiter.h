/* Counts what one site has shown in one output, and holds back the rest: for a rate limit, or for repeated failures. */
#ifndef CUO_ENCODE_RATE_LIMITER_H
#define CUO_ENCODE_RATE_LIMITER_H

#include "decode/group.h"
#include "util/hash_table.h"

struct rate_limiter {
    struct origin last; /* of the latest message; its site is the key */
    uint64_t shown;
    uint64_t shown_since; /* for a limit per second: when `shown` last started from zero */
    uint64_t held;        /* messages that were held back since the last summary */
    uint64_t summarised;  /* messages that earlier summaries have counted */
    unsigned inexact;     /* devices that may have held back more than they have reported */

    /* output/summaries.c uses these to tell when a failing site has gone quiet. */
    uint64_t held_at_last_scan;
    int busy_scans;
};

/* Returns an output's limiters by number, in order of first use, and NULL past the last. */
struct rate_limiter *cuo_limiter_at(const struct hash_table *limiters, size_t index);
/* Returns the limiter of the group's site, adding it if need be, and notes the group's origin. NULL with no memory. */
struct rate_limiter *cuo_limiter_of(struct hash_table *limiters, const struct message_group *group);
/* Returns the site's limiter, or NULL. */
struct rate_limiter *cuo_limiter_find(const struct hash_table *limiters, const struct site *site);

/*
 * Lowers group->count to what `limit`, packed as in cuout_rule, lets through. Returns how many messages that holds
 * back. A limit per second starts again after `second` nanoseconds.
 */
uint32_t cuo_limiter_admit(struct rate_limiter *limiter, uint64_t limit, uint64_t second, struct message_group *group);

enum { CUO_SUMMARY_BYTES = 1024 };

/* Writes the line that says how many messages were held back, and resets that count. */
void cuo_limiter_summarise(struct rate_limiter *limiter, char line[CUO_SUMMARY_BYTES]);

#endif
