/* Rows of one size, in order of arrival, with a hash index over the key that each starts with. */
#ifndef CUO_UTIL_HASH_TABLE_H
#define CUO_UTIL_HASH_TABLE_H

#include "util/buffer.h"

#include <stdint.h>

/* A key is whole 64-bit words, with no padding. */
struct hash_shape {
    size_t bytes, key_bytes;
};

/* Starts zeroed, and is released by cuo_hash_free. */
struct hash_table {
    struct buffer all;
    size_t count;
    uint32_t *index; /* row numbers plus one */
    size_t capacity;
};

static inline void *cuo_hash_at(const struct hash_table *rows, struct hash_shape shape, size_t number)
{
    return number < rows->count ? rows->all.bytes + number * shape.bytes : NULL;
}

static inline uint32_t *cuo_place_of_key(const struct hash_table *rows, struct hash_shape shape, const void *key)
{
    uint64_t hash = 0, word;
    for (size_t at = 0; at < shape.key_bytes; at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash + word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    for (size_t at = hash * 0x9e3779b97f4a7c15u >> 32;; at++) {
        uint32_t *place = &rows->index[at & (rows->capacity - 1)];
        if (!*place || !memcmp(rows->all.bytes + (*place - 1) * shape.bytes, key, shape.key_bytes))
            return place;
    }
}

static inline void *cuo_hash_find(const struct hash_table *rows, struct hash_shape shape, const void *key)
{
    return rows->count ? cuo_hash_at(rows, shape, (size_t)*cuo_place_of_key(rows, shape, key) - 1) : NULL;
}

/* For a key that has no row. The row is zeroed after it, and the others can move. NULL where there is no memory. */
static inline void *cuo_hash_add(struct hash_table *rows, struct hash_shape shape, const void *key)
{
    if (!cuo_buffer_reserve(&rows->all, shape.bytes))
        return NULL;
    if (2 * rows->count >= rows->capacity) {
        size_t capacity = rows->capacity ? 2 * rows->capacity : 8;
        uint32_t *index = calloc(capacity, sizeof *index);
        if (!index)
            return NULL;
        free(rows->index);
        rows->index = index;
        rows->capacity = capacity;
        for (uint32_t i = 0; i < rows->count; i++)
            *cuo_place_of_key(rows, shape, rows->all.bytes + i * shape.bytes) = i + 1;
    }
    char *row = memcpy(memset(rows->all.bytes + rows->all.size, 0, shape.bytes), key, shape.key_bytes);
    rows->all.size += shape.bytes;
    *cuo_place_of_key(rows, shape, key) = (uint32_t)++rows->count;
    return row;
}

static inline void cuo_hash_free(struct hash_table *rows)
{
    cuo_buffer_free(&rows->all);
    free(rows->index);
}

#endif
