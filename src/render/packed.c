/* Copies a run of records that lie in their frames just as they will in the rendered buffer. */
#include "decode/row.h"
#include "render/render.h"

bool cuo_can_render_packed(const struct message_group *run, const struct rendered_buffer *rendered)
{
    return run->record_bytes == CUO_PACKED_RECORD_BYTES && !rendered->separate;
}

bool cuo_render_packed(const struct message_group *run, struct rendered_buffer *rendered)
{
    size_t bytes = (size_t)run->count * CUO_PACKED_RECORD_BYTES, stride = run->frame_bytes;
    size_t frames = run->run_length, records = frames * run->count;
    if (!cuo_buffer_reserve(&rendered->text, frames * bytes) ||
        !cuo_buffer_reserve(&rendered->ends, (records + 3) * sizeof(uint32_t)))
        return false;
    typedef uint32_t four_ends __attribute__((vector_size(16)));
    four_ends ends = (four_ends){1, 2, 3, 4} * CUO_PACKED_RECORD_BYTES + (uint32_t)rendered->text.size;
    char *out = rendered->ends.bytes + rendered->ends.size;
    for (size_t i = 0; i < records; i += 4, ends += 4 * CUO_PACKED_RECORD_BYTES)
        memcpy(out + i * sizeof(uint32_t), &ends, sizeof ends);
    rendered->ends.size += records * sizeof(uint32_t);

    const char *rows = cuo_first_row(run, 1).first_chunk;
    if (stride == bytes) { /* with no headers between them, one long copy is faster (measured) */
        memcpy(rendered->text.bytes + rendered->text.size, rows, frames * bytes);
        rendered->text.size += frames * bytes;
        return true;
    }
    /* The buffer is prefetched, since another core had it last. Prefetching the ring does not help (measured). */
    for (; frames; frames--, rows += stride, rendered->text.size += bytes) {
        cuo_buffer_prefetch(&rendered->text, bytes);
        memcpy(rendered->text.bytes + rendered->text.size, rows, bytes);
    }
    return true;
}
