/* Writes a track as <cuout/detail/track.cuh> does, one store at a time, so that a test can hold any of them back. */
#ifndef TRACK_WRITER_H
#define TRACK_WRITER_H

#include "decode/label.h"
#include "notes/chunk.h"

struct track_writer {
    cuout_event *events; /* of this track */
    cuout_visit *visits; /* this track's first */
    uint32_t track_count, capacity;
    uint32_t visit, cursor;
    uint64_t clock;
};

static inline cuout_visit *present_visit(const struct track_writer *writer)
{
    return &writer->visits[(size_t)(writer->visit % CUOUT_VISITS) * writer->track_count];
}

static inline cuout_moment next_moment(struct track_writer *writer)
{
    writer->clock += 10;
    return (cuout_moment){writer->clock, writer->cursor, writer->visit, writer->clock, 0, writer->visit};
}

static inline void begin_visit(struct track_writer *writer, uint32_t block)
{
    writer->visit++;
    writer->cursor ^= 1;
    cuout_visit visit = {block, 0, 1, writer->visit, .start = next_moment(writer)};
    cuo_store_chunks(present_visit(writer), &visit, offsetof(cuout_visit, end));
}

static inline void end_visit(struct track_writer *writer)
{
    cuout_moment end = next_moment(writer);
    cuo_store_chunks(&present_visit(writer)->end, &end, sizeof end);
}

static inline cuout_event *next_event(const struct track_writer *writer)
{
    return &writer->events[writer->cursor / CUOUT_CURSOR_STEP % writer->capacity];
}

/* Returns the event's cursor. */
static inline uint32_t add_event(struct track_writer *writer, uint32_t id, uint32_t value)
{
    writer->clock += 10;
    cuout_event event = {writer->clock, id << CUOUT_EVENT_SITE_SHIFT | (writer->cursor & CUOUT_EVENT_CURSOR_BITS),
                         value};
    cuo_store_chunks(next_event(writer), &event, sizeof event);
    writer->cursor += CUOUT_CURSOR_STEP;
    return writer->cursor - CUOUT_CURSOR_STEP;
}

static inline void define_span(cuout_label *labels, uint32_t id, const char *name)
{
    cuout_label label;
    cuo_label_make(&label, (struct label_strings){"u", name, "kernel.cu"}, 7);
    cuo_store_chunks(&labels[id], &label, sizeof label);
}

#endif
