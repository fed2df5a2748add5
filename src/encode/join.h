/* Joins each thread's pieces of text into whole lines. */
#ifndef CUO_ENCODE_JOIN_H
#define CUO_ENCODE_JOIN_H

#include "render/rendered.h"

#include "util/list.h"

/* Starts zeroed. It holds no memory after cuo_joiner_flush. */
struct joiner {
    struct line **buckets; /* the unfinished lines, by thread */
    size_t capacity, count;
    struct link lines; /* the unfinished lines again, oldest first */
    size_t bytes;      /* the memory that they take */
};

/* Passes on each line that `entry` finishes. If there is no memory, passes the rest on unjoined and returns false. */
bool cuo_joiner_add(struct joiner *joiner, const struct entry *entry, struct outlet *outlet);

/* Passes on the unfinished lines, each with a newline. */
void cuo_joiner_flush(struct joiner *joiner, struct outlet *outlet);

#endif
