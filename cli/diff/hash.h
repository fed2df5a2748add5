/* A 64-bit hash for telling sites, launches and values apart. */
#ifndef CLI_DIFF_HASH_H
#define CLI_DIFF_HASH_H

#include "util/buffer.h"

#include <stdint.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash + 0x632be59bd9b4e019u) * 0x9e3779b97f4a7c15u;
    hash = ((hash ^ hash >> 29) + word) * 0xbf58476d1ce4e5b9u;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, struct span bytes)
{
    uint64_t word;
    size_t at = 0;
    for (; bytes.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes.bytes + at, sizeof word);
        hash = hash_word(hash, word);
    }
    for (word = 1; at < bytes.size; at++)
        word = word << 8 | (unsigned char)bytes.bytes[at];
    return hash_word(hash, word);
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, (struct span){text, strlen(text)});
}

#endif
