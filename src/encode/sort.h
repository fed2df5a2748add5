/* Holds messages, and passes them on sorted by context, launch, block, thread and then the order in which they came. */
#ifndef CUO_ENCODE_SORT_H
#define CUO_ENCODE_SORT_H

#include "render/rendered.h"

/* Starts zeroed. It holds no memory after cuo_sorter_flush. */
struct sorter {
    struct buffer keys, stored;
    size_t last_origin; /* where in `stored` the last origin lies */
};

/* Returns false if there is no memory. */
bool cuo_sorter_add(struct sorter *sorter, const struct entry *entry);
/* Returns the memory that the sorter holds, plus what sorting will need. */
size_t cuo_sorter_bytes(const struct sorter *sorter);
void cuo_sorter_flush(struct sorter *sorter, struct outlet *outlet);

#endif
