/* A hash table of fixed-size entries, each of which starts with its key. The entries can be walked by number. */
#ifndef CUO_UTIL_HASH_TABLE_H
#define CUO_UTIL_HASH_TABLE_H

#include "util/buffer.h"

#include <stdint.h>

/* The size of an entry and of its key. A key is whole 64-bit words, with no padding. */
struct hash_shape {
    size_t bytes, key_bytes;
};

/* Starts zeroed. Free it with cuo_hash_free. */
struct hash_table {
    struct buffer all; /* the entries, in the order that they were added */
    size_t count;
    uint32_t *index; /* open addressing: each place has an entry's number plus one, or zero */
    size_t capacity; /* of the index; a power of two */
};

/* Returns the entry with this number, or NULL past the last. */
static inline void *cuo_hash_at(const struct hash_table *table, struct hash_shape shape, size_t number)
{
    return number < table->count ? table->all.bytes + number * shape.bytes : NULL;
}

/* Returns the place in the index that has `key`, or the empty one that it would get. */
static inline uint32_t *cuo_hash_place(const struct hash_table *table, struct hash_shape shape, const void *key)
{
    uint64_t hash = 0, word;
    for (size_t at = 0; at < shape.key_bytes; at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash + word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    for (size_t at = hash * 0x9e3779b97f4a7c15u >> 32;; at++) {
        uint32_t *place = &table->index[at & (table->capacity - 1)];
        if (!*place || !memcmp(table->all.bytes + (*place - 1) * shape.bytes, key, shape.key_bytes))
            return place;
    }
}

/* Returns the entry with this key, or NULL. */
static inline void *cuo_hash_find(const struct hash_table *table, struct hash_shape shape, const void *key)
{
    return table->count ? cuo_hash_at(table, shape, (size_t)*cuo_hash_place(table, shape, key) - 1) : NULL;
}

/* Adds a zeroed entry for a new key, which can move the others. Returns it, or NULL if there is no memory. */
static inline void *cuo_hash_add(struct hash_table *table, struct hash_shape shape, const void *key)
{
    if (!cuo_buffer_reserve(&table->all, shape.bytes))
        return NULL;
    if (2 * table->count >= table->capacity) {
        size_t capacity = table->capacity ? 2 * table->capacity : 8;
        uint32_t *index = calloc(capacity, sizeof *index);
        if (!index)
            return NULL;
        free(table->index);
        table->index = index;
        table->capacity = capacity;
        for (uint32_t i = 0; i < table->count; i++)
            *cuo_hash_place(table, shape, table->all.bytes + i * shape.bytes) = i + 1;
    }
    char *entry = memcpy(memset(table->all.bytes + table->all.size, 0, shape.bytes), key, shape.key_bytes);
    table->all.size += shape.bytes;
    *cuo_hash_place(table, shape, key) = (uint32_t)++table->count;
    return entry;
}

static inline void cuo_hash_free(struct hash_table *table)
{
    cuo_buffer_free(&table->all);
    free(table->index);
    *table = (struct hash_table){0};
}

#endif
