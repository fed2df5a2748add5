/* The cap on the memory of cuout diff. Any thread can call these. */
#ifndef CLI_DIFF_BUDGET_H
#define CLI_DIFF_BUDGET_H

#include "util/hash_table.h"

#define DEFAULT_BUDGET (UINT64_C(4) << 30)

void set_budget(uint64_t bytes);
uint64_t budget_left(void);

/* Says that the budget is too small, and what to do about it, and exits. */
_Noreturn void exceed_budget(void);

/* Counts memory that is about to be used. Exits if it does not fit. */
void spend(uint64_t bytes);

/* Returns zeroed memory for `count` items. Free it with free_counted, with the same sizes. */
void *allocate_counted(size_t count, size_t size);
void free_counted(void *memory, size_t count, size_t size);

/* Returns the entry with `key`, which is added if need be, zeroed after its key. `is_new` can be NULL. */
void *find_or_add(struct hash_table *table, struct hash_shape shape, const void *key, bool *is_new);

/* A buffer whose memory is counted as far as it has ever been filled, since the rest of it is never touched. */
struct list {
    struct buffer buffer;
    size_t counted;
};

void grow_list(struct list *list, size_t more);

/* Adds `bytes` to a list, which can move it, and returns their place. */
static inline void *extend(struct list *list, size_t bytes)
{
    if (list->buffer.size + bytes > list->counted)
        grow_list(list, bytes);
    list->buffer.size += bytes;
    return list->buffer.bytes + list->buffer.size - bytes;
}

#define ITEMS(Type, list) ((Type *)(void *)(list).buffer.bytes)
#define ITEM_COUNT(Type, list) ((list).buffer.size / sizeof(Type))

#endif
