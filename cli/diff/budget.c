/* Counts the memory of cuout diff, and refuses to go past its cap. */
#include "budget.h"

#include "../complain.h"
#include "os/huge_buffer.h"

enum { MAX_STEP = 1 << 20, HUGE_PAGE_BYTES = 2 << 20, MAX_ARENA_STEP = 16 * HUGE_PAGE_BYTES };
enum { LARGE_BYTES = 512 << 10, AMPLE_BUDGET = 64 * HUGE_PAGE_BYTES };

static uint64_t budget;
static uint64_t spent; /* atomic */

void set_budget(uint64_t bytes)
{
    budget = bytes;
}

uint64_t budget_left(void)
{
    uint64_t used = cuo_load(&spent);
    return used < budget ? budget - used : 0;
}

void exceed_budget(void)
{
    static int refusals;          /* atomic */
    while (cuo_add(&refusals, 1)) /* another thread is about to end the process */
        cuo_sleep(100 * CUO_MS);
    int unit = budget % (1 << 10) ? 0 : budget % (1 << 20) ? 1 : budget % (1 << 30) ? 2 : 3;
    complain("the comparison needs more than its memory budget of %llu%c; raise that with --memory, or compare a part "
             "with --launch, --kernel, --site, --block, --thread, --level or --rank",
             (unsigned long long)(budget >> 10 * unit), "BKMG"[unit]);
    _Exit(failure_status);
}

void spend(uint64_t bytes)
{
    if (bytes > budget || cuo_add(&spent, bytes) + bytes > budget)
        exceed_budget();
}

void refund(uint64_t bytes)
{
    cuo_add(&spent, -bytes);
}

void *allocate_counted(size_t count, size_t size)
{
    spend((uint64_t)count * size);
    void *memory = calloc(count ? count : 1, size);
    need_memory(memory);
    return memory;
}

void free_counted(void *memory, size_t count, size_t size)
{
    refund((uint64_t)count * size);
    free(memory);
}

static size_t cost_of_entry(struct hash_shape shape)
{
    return shape.bytes + 4 * sizeof(uint32_t); /* the index is at least a quarter full */
}

void *add_counted(struct hash_table *table, struct hash_shape shape, const void *key)
{
    spend(cost_of_entry(shape));
    void *entry = cuo_hash_add(table, shape, key);
    need_memory(entry);
    return entry;
}

void free_table(struct hash_table *table, struct hash_shape shape)
{
    refund(table->count * cost_of_entry(shape));
    cuo_hash_free(table);
}

/* Returns the size from which an arena or a list gets huge pages. None do if their unused ends could matter. */
static size_t huge_from(void)
{
    return budget_left() >= AMPLE_BUDGET ? LARGE_BYTES : SIZE_MAX;
}

void grow_arena(struct arena *arena, size_t bytes)
{
    size_t step = arena->total / 8 < MAX_ARENA_STEP ? arena->total / 8 : MAX_ARENA_STEP;
    bool is_huge = step >= HUGE_PAGE_BYTES || arena->total >= huge_from();
    size_t size = ARENA_MARGIN + bytes + step;
    size = is_huge ? (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES : size;
    spend(size);
    char *memory = is_huge ? cuo_map(size, true) : calloc(1, size);
    need_memory(memory);
    *arena = (struct arena){memory + ARENA_MARGIN, size - ARENA_MARGIN, arena->total + size};
}

void grow_list(struct list *list, size_t more)
{
    size_t step = list->counted / 4 < MAX_STEP ? list->counted / 4 : MAX_STEP;
    size_t wanted = list->buffer.size + more + step;
    spend(wanted - list->counted);
    need_memory(cuo_buffer_reserve_huge(&list->buffer, more + step, huge_from()));
    list->counted = wanted;
}

void free_list(struct list *list)
{
    refund(list->counted);
    cuo_buffer_free(&list->buffer);
    list->counted = 0;
}
