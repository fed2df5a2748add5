/* Runs of bytes: borrowed, and growing. */
#ifndef CUO_UTIL_BUFFER_H
#define CUO_UTIL_BUFFER_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct span {
    const char *bytes; /* NULL for a NULL string */
    size_t size;
};

/* Starts zeroed, and is released by cuo_buffer_free. */
struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Makes room for `more` bytes past the end. Like cuo_buffer_append, false where there is no memory. */
static inline bool cuo_buffer_reserve(struct buffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->capacity - buffer->size >= more)
        return true;
    size_t needed = buffer->size + more, grown = buffer->capacity + buffer->capacity / 2 + 1;
    size_t capacity = grown > needed ? grown : needed;
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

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

static inline bool cuo_buffer_append_text(struct buffer *buffer, const char *text)
{
    return cuo_buffer_append(buffer, text, strlen(text));
}

static inline struct span cuo_span_of(const struct buffer *buffer)
{
    return (struct span){buffer->bytes, buffer->size};
}

static inline void cuo_buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    buffer->bytes = NULL;
    buffer->size = buffer->capacity = 0;
}

#endif
