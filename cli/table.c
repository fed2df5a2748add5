/* A hash index over one run of rows. */
#include "table.h"

#include "show.h"

void *row_at(const struct table *table, size_t number)
{
    return table->rows.bytes + number * table->row_bytes;
}

static uint32_t *place_of(const struct table *table, const struct key *key)
{
    uint64_t hash = (uint64_t)(uint32_t)key->rank << 32 | (uint32_t)key->device;
    for (int i = 0; i < 3; i++)
        hash = ((hash ^ hash >> 32) + (i < 2 ? key->words[i] : 0)) * 0x9e3779b97f4a7c15u;
    for (size_t at = hash >> 32;; at++) {
        uint32_t *place = &table->index[at & (table->capacity - 1)];
        if (!*place || !memcmp(row_at(table, *place - 1), key, sizeof *key))
            return place;
    }
}

static void grow(struct table *table)
{
    free(table->index);
    table->capacity = table->capacity ? 2 * table->capacity : 64;
    table->index = calloc(table->capacity, sizeof *table->index);
    need_memory(table->index);
    for (uint32_t i = 0; i < table->count; i++)
        *place_of(table, row_at(table, i)) = i + 1;
}

void *find_row(struct table *table, struct key key)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    uint32_t *place = place_of(table, &key);
    if (!*place && table->count < table->most_rows) {
        need_memory(cuo_buffer_reserve(&table->rows, table->row_bytes));
        memcpy(memset(row_at(table, table->count), 0, table->row_bytes), &key, sizeof key);
        table->rows.size += table->row_bytes;
        *place = (uint32_t)++table->count;
    }
    return *place ? row_at(table, *place - 1) : NULL;
}

void sort_rows(struct table *table, int (*compare)(const void *, const void *))
{
    if (table->count)
        qsort(table->rows.bytes, table->count, table->row_bytes, compare);
}

void free_table(struct table *table)
{
    cuo_buffer_free(&table->rows);
    free(table->index);
}

int compare_keys(const struct key *a, const struct key *b)
{
    return a->rank != b->rank           ? ORDER(a->rank, b->rank)
           : a->device != b->device     ? ORDER(a->device, b->device)
           : a->words[0] != b->words[0] ? ORDER(a->words[0], b->words[0])
                                        : ORDER(a->words[1], b->words[1]);
}
