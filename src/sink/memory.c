/* The sink that keeps text in memory. New text goes to a second buffer, so a write never moves what a view shows. */
#include "sink/sink.h"

cuo_mutex cuo_memory_lock = CUO_MUTEX_INIT(LOCK_MEMORY_SINKS);

struct memory_sink {
    struct sink sink;
    struct buffer shown; /* the text of the last view */
    struct buffer fresh; /* the text written since the last view */
    size_t max_bytes;
    bool viewed; /* there has been a view since the last clear */
    bool full;   /* refuse every write until the next clear, so that the text has no gap */
};

static int write_rendered(struct sink *sink, const struct rendered_buffer *rendered, size_t *taken)
{
    struct memory_sink *memory = (struct memory_sink *)sink;
    cuo_lock(&cuo_memory_lock);
    *taken = memory->full
                 ? 0
                 : cuo_rendered_count_within(rendered, memory->max_bytes - memory->shown.size - memory->fresh.size);
    bool stored = cuo_buffer_append(&memory->fresh, rendered->text.bytes, cuo_rendered_end(rendered, *taken));
    if (!stored)
        *taken = 0;
    memory->full = *taken < cuo_rendered_count(rendered);
    cuo_unlock(&cuo_memory_lock);
    if (!stored)
        return cuo_fail(CUOUT_ERR_LIMIT, "the system has no more memory for it");
    if (*taken < cuo_rendered_count(rendered))
        return cuo_fail(CUOUT_ERR_LIMIT,
                        "it is full at %zu bytes; clear it sooner, or raise memory_bytes (in Python, the budget)",
                        memory->max_bytes);
    return CUOUT_OK;
}

static int close_memory(struct sink *sink)
{
    struct memory_sink *memory = (struct memory_sink *)sink;
    cuo_buffer_free(&memory->shown);
    cuo_buffer_free(&memory->fresh);
    return CUOUT_OK;
}

int cuo_sink_open_memory(struct sink **sink, size_t max_bytes)
{
    struct memory_sink *memory = malloc(sizeof *memory);
    if (!memory)
        return cuo_out_of_memory();
    *memory = (struct memory_sink){.sink = {.write = write_rendered, .close = close_memory, .name = "a memory output"},
                                   .max_bytes = max_bytes};
    *sink = &memory->sink;
    return CUOUT_OK;
}

int cuo_memory_check(const struct sink *sink)
{
    if (sink->write == write_rendered)
        return CUOUT_OK;
    return cuo_fail(CUOUT_ERR_INVALID,
                    "this output goes to %.700s; only one from cuout_open_memory can be viewed or cleared", sink->name);
}

int cuo_memory_view(struct sink *sink, const char **bytes, size_t *size)
{
    struct memory_sink *memory = (struct memory_sink *)sink;
    cuo_lock(&cuo_memory_lock);
    if (!memory->shown.size) {
        cuo_buffer_free(&memory->shown);
        memory->shown = memory->fresh;
        memory->fresh = (struct buffer){0};
    }
    bool has_room = cuo_buffer_reserve(&memory->shown, memory->fresh.size + 1);
    if (has_room) {
        cuo_buffer_append(&memory->shown, memory->fresh.bytes, memory->fresh.size);
        cuo_buffer_free(&memory->fresh);
        memory->shown.bytes[memory->shown.size] = 0;
        memory->viewed = true;
        *bytes = memory->shown.bytes;
        *size = memory->shown.size;
    }
    cuo_unlock(&cuo_memory_lock);
    return has_room ? CUOUT_OK : cuo_out_of_memory();
}

void cuo_memory_clear(struct sink *sink)
{
    struct memory_sink *memory = (struct memory_sink *)sink;
    cuo_lock(&cuo_memory_lock);
    cuo_buffer_free(&memory->shown);
    if (!memory->viewed) /* a view followed by a clear must not lose the text that came between them */
        cuo_buffer_free(&memory->fresh);
    memory->viewed = memory->full = false;
    cuo_unlock(&cuo_memory_lock);
}
