/* Copies a run of records that lie in their frames just as they will on the page. */
#include "render/render.h"

bool cuo_render_packed(const struct message_group *run, struct rendered_buffer *rendered)
{
    enum { AHEAD_BYTES = 4096 }; /* in the page, which another core had last. The ring is best left alone (measured). */
    size_t bytes = (size_t)run->count * CUOUT_CHUNK_BYTES, stride = (size_t)run->cells * CUOUT_CELL_BYTES;
    size_t frames = (size_t)run->followers + 1, records = frames * run->count;
    if (!cuo_buffer_reserve(&rendered->text, frames * bytes) ||
        !cuo_buffer_reserve(&rendered->ends, (records + 3) * sizeof(uint32_t)))
        return false;
    typedef uint32_t four_ends __attribute__((vector_size(16)));
    four_ends ends = (four_ends){1, 2, 3, 4} * CUOUT_CHUNK_BYTES + (uint32_t)rendered->text.size;
    char *out = rendered->ends.bytes + rendered->ends.size;
    for (size_t i = 0; i < records; i += 4, ends += 4 * CUOUT_CHUNK_BYTES)
        memcpy(out + i * sizeof(uint32_t), &ends, sizeof ends);
    rendered->ends.size += records * sizeof(uint32_t);

    const char *rows = (const char *)(run->chunks + CUOUT_HEADER_CHUNKS);
    for (; frames; frames--, rows += stride, rendered->text.size += bytes) {
        char *to = rendered->text.bytes + rendered->text.size;
        for (size_t at = 0; at < bytes; at += CUOUT_CELL_BYTES)
            __builtin_prefetch((const char *)((uintptr_t)to + AHEAD_BYTES + at), 1, 2);
        memcpy(to, rows, bytes);
    }
    return true;
}
