/* Byte strings: a span borrows its bytes, and a buffer owns and grows them. */
#ifndef CUO_UTIL_BUFFER_H
#define CUO_UTIL_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct span {
    const char *bytes; /* NULL for a NULL string */
    size_t size;
};

/* A buffer starts zeroed, and is freed by cuo_buffer_free. */
struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Makes room for `more` bytes past the end. Returns false if there is no memory. */
static inline bool cuo_buffer_reserve(struct buffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->capacity - buffer->size >= more)
        return true;
    size_t needed = buffer->size + more, grown = buffer->capacity + buffer->capacity / 2 + 1;
    size_t capacity = grown > needed ? grown : needed;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): `grown` is at least 1 */
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

/* Prefetches the memory that lies a page after the next `size` bytes, for a caller that fills the buffer in pieces. */
static inline void cuo_buffer_prefetch(const struct buffer *buffer, size_t size)
{
    enum { AHEAD_BYTES = 4096, CACHE_LINE_BYTES = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)((uintptr_t)buffer->bytes + buffer->size + AHEAD_BYTES + at), 1, 2);
}

/* Appends `size` bytes. Returns false, with the buffer unchanged, if there is no memory. */
static inline bool cuo_buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!size)
        return true;
    if (!cuo_buffer_reserve(buffer, size))
        return false;
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

/* Appends a string without its NUL. Returns false if there is no memory. */
static inline bool cuo_buffer_append_text(struct buffer *buffer, const char *text)
{
    return cuo_buffer_append(buffer, text, strlen(text));
}

/* Returns the buffer's contents, which are valid until it grows or is freed. */
static inline struct span cuo_span_of(const struct buffer *buffer)
{
    return (struct span){buffer->bytes, buffer->size};
}

/* Frees the contents, and leaves an empty buffer that can be used again. */
static inline void cuo_buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    buffer->bytes = NULL;
    buffer->size = buffer->capacity = 0;
}

#endif
