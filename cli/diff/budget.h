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
void refund(uint64_t bytes);

/* Returns zeroed memory for `count` items. Free it with free_counted, with the same sizes. */
void *allocate_counted(size_t count, size_t size);
void free_counted(void *memory, size_t count, size_t size);

/* The shape of a table whose entries start with a member named `key`. */
#define SHAPE_OF(Type) ((struct hash_shape){sizeof(Type), sizeof((Type *)NULL)->key})

void *add_counted(struct hash_table *table, struct hash_shape shape, const void *key);
void free_table(struct hash_table *table, struct hash_shape shape);

/* Returns the entry with `key`, which is added if need be, zeroed after its key. `is_new` can be NULL. */
static inline void *find_or_add(struct hash_table *table, struct hash_shape shape, const void *key, bool *is_new)
{
    void *entry = cuo_hash_find(table, shape, key);
    if (is_new)
        *is_new = !entry;
    return entry ? entry : add_counted(table, shape, key);
}

/* A buffer whose memory is counted as far as it has ever been filled, since the rest of it is never touched. */
struct list {
    struct buffer buffer;
    size_t counted;
};

void grow_list(struct list *list, size_t more);
void free_list(struct list *list);

/* Adds `bytes` to a list, which can move it, and returns their place. */
static inline void *extend(struct list *list, size_t bytes)
{
    if (list->buffer.size + bytes > list->counted)
        grow_list(list, bytes);
    list->buffer.size += bytes;
    return list->buffer.bytes + list->buffer.size - bytes;
}

/* Memory that is handed out in pieces, which never move and last until the process ends. Starts zeroed. */
struct arena {
    char *next;
    size_t left, total;
};

void grow_arena(struct arena *arena, size_t bytes);

/* Returns `bytes`, which must be a multiple of 8. The ARENA_MARGIN bytes before them can be read too. */
enum { ARENA_MARGIN = 64 };
static inline void *take_from(struct arena *arena, size_t bytes)
{
    if (bytes > arena->left)
        grow_arena(arena, bytes);
    arena->left -= bytes;
    arena->next += bytes;
    return arena->next - bytes;
}

#define ITEMS(Type, list) ((Type *)(void *)(list).buffer.bytes)
#define ITEM_COUNT(Type, list) ((list).buffer.size / sizeof(Type))

#endif
