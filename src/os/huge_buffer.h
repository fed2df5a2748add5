/* Grows a buffer that can become so large that faults on small pages would take longer than filling it. */
#ifndef CUO_OS_HUGE_BUFFER_H
#define CUO_OS_HUGE_BUFFER_H

#include "os/os.h"
#include "util/buffer.h"

/* As cuo_buffer_reserve, but a buffer that already holds `huge_from` bytes grows into huge pages. */
static inline bool cuo_buffer_reserve_huge(struct buffer *buffer, size_t more, size_t huge_from)
{
    if (buffer->size < huge_from || buffer->capacity - buffer->size >= more)
        return cuo_buffer_reserve(buffer, more);
    size_t capacity = buffer->size + buffer->size / 2 + more;
    char *bytes = cuo_realloc_huge(buffer->bytes, capacity);
    if (bytes)
        *buffer = (struct buffer){bytes, buffer->size, capacity};
    return bytes;
}

#endif
