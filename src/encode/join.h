/* Joins each thread's pieces into whole lines. */
#ifndef CUO_ENCODE_JOIN_H
#define CUO_ENCODE_JOIN_H

#include "render/rendered.h"
#include "util/list.h"

/* Starts zeroed. It holds no memory after a release. */
struct joiner {
    struct line **buckets;
    size_t capacity, count;
    struct link lines; /* that are unfinished, oldest first */
    size_t bytes;
};

/* Passes on each line that `entry` finishes. False where there is no memory; it then passes the rest on as it is. */
bool cuo_joiner_add(struct joiner *joiner, const struct entry *entry, struct outlet *outlet);

/* Passes on the unfinished lines, each with a newline. */
void cuo_joiner_flush(struct joiner *joiner, struct outlet *outlet);

#endif
