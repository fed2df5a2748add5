/* Holds messages, and gives them back by context, launch, block, thread and then the order in which they came. */
#ifndef CUO_ENCODE_SORT_H
#define CUO_ENCODE_SORT_H

#include "render/rendered.h"

/* Starts zeroed. It holds no memory after a release. */
struct sorter {
    struct buffer keys, records;
    size_t last_origin; /* its place in the records, where there are any */
};

/* False where there is no memory. */
bool cuo_sorter_add(struct sorter *sorter, const struct entry *entry);
/* With what the sort itself will need. */
size_t cuo_sorter_bytes(const struct sorter *sorter);
void cuo_sorter_flush(struct sorter *sorter, struct outlet *outlet);

#endif
