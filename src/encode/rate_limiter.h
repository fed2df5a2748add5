/* What one site has shown and held back in one output: past a limit or, for an assert, past its first few failures. */
#ifndef CUO_ENCODE_RATE_LIMITER_H
#define CUO_ENCODE_RATE_LIMITER_H

#include "render/render.h"
#include "util/hash_table.h"

struct rate_limiter {
    struct origin last;
    uint64_t shown, shown_since; /* the second is a time, for a limit per second */
    uint64_t held;               /* and not yet summed up */
    uint64_t summed;
    unsigned unsure; /* devices that may have held back more than they have said */

    uint64_t held_at_last_scan; /* these two are the runtime's */
    int busy_scans;
};

/* An output's are rows, in order of first use. The first gives NULL past the end, and the second with no memory. */
struct rate_limiter *cuo_limiter_at(const struct hash_table *limiters, size_t index);
struct rate_limiter *cuo_limiter_of(struct hash_table *limiters, const struct message_group *group);
struct rate_limiter *cuo_limiter_find(const struct hash_table *limiters, const struct site *site);

/*
 * Lowers item->count to what `limit`, as a cuout_rule has it, lets through. Gives how many that holds back. A limit per
 * second opens again after `second`.
 */
uint32_t cuo_limiter_admit(struct rate_limiter *limiter, uint64_t limit, uint64_t second, struct message_group *group);

enum { CUO_SUMMARY_BYTES = 1024 };

/* Writes the line for what is held, and takes that as summed up. */
void cuo_limiter_summarise(struct rate_limiter *limiter, char line[CUO_SUMMARY_BYTES]);

#endif
