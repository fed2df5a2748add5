/* Counts the memory of cuout diff, and refuses to go past its cap. */
#include "budget.h"

#include "../complain.h"
#include "os/huge_buffer.h"

enum { MAX_STEP = 1 << 20, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, MAX_ARENA_STEP = 16 * HUGE_PAGE_BYTES };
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

static size_t step_of(const struct arena *arena)
{
    return arena->total / 8 < MAX_ARENA_STEP ? arena->total / 8 : MAX_ARENA_STEP;
}

static size_t in_huge_pages(size_t size)
{
    return (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
}

static void *touch_pages(void *user)
{
    const struct spare *spare = user;
    for (size_t at = 0; at < spare->size; at += PAGE_BYTES)
        spare->memory[at] = 0;
    return NULL;
}

/* In a virtual machine, the first touch of memory can take longer than all the rest of reading a file (measured). */
static void prepare_spare(struct arena *arena)
{
    struct spare *spare = &arena->spare;
    spare->size = in_huge_pages(step_of(arena));
    spend(spare->size);
    need_memory(spare->memory = cuo_map(spare->size, true));
    if (cuo_thread_start(&spare->thread, "cuout-diff", touch_pages, spare)) {
        cuo_unmap(spare->memory, spare->size);
        refund(spare->size);
        *spare = (struct spare){0};
    }
}

static struct spare take_spare(struct arena *arena)
{
    if (arena->spare.memory)
        cuo_thread_await(arena->spare.thread);
    struct spare spare = arena->spare;
    arena->spare = (struct spare){0};
    return spare;
}

void trim_arena(struct arena *arena)
{
    struct spare spare = take_spare(arena);
    if (spare.memory)
        cuo_unmap(spare.memory, spare.size);
    refund(spare.size);
}

void grow_arena(struct arena *arena, size_t bytes)
{
    if (arena->spare.size < ARENA_MARGIN + bytes)
        trim_arena(arena);
    struct spare step = take_spare(arena);
    if (!step.memory) {
        bool is_huge = step_of(arena) >= HUGE_PAGE_BYTES || arena->total >= huge_from();
        step.size = ARENA_MARGIN + bytes + step_of(arena);
        step.size = is_huge ? in_huge_pages(step.size) : step.size;
        spend(step.size);
        need_memory(step.memory = is_huge ? cuo_map(step.size, true) : calloc(1, step.size));
    }
    *arena = (struct arena){step.memory + ARENA_MARGIN, step.size - ARENA_MARGIN, .total = arena->total + step.size};
    if (arena->total >= huge_from())
        prepare_spare(arena);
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
