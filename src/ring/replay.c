/* Tells a profiler's finished passes from running ones, and removes what they repeat. */
#include "ring/replay.h"

#define STEADY_TIME (1000 * CUO_MS)

static bool peek_finished(const struct ring *ring, uint64_t position, struct frame *frame)
{
    return cuo_load(cuo_ring_commit_at(ring, position)) && cuo_ring_peek(ring, position, frame);
}

void cuo_replay_watch(struct replay_watch *watch, struct ring *ring, uint64_t now)
{
    struct frame frame;
    if (watch->end > ring->cursor && peek_finished(ring, watch->position, &frame) && frame.time == watch->time) {
        if (now - watch->seen_at >= STEADY_TIME)
            ring->read_limit = watch->end;
        return;
    }
    *watch = (struct replay_watch){0};
    for (uint64_t position = ring->cursor; peek_finished(ring, position, &frame); position += frame.cells)
        *watch = (struct replay_watch){position + frame.cells, position, frame.time, now};
}

bool cuo_replay_clear_repeats(struct ring *ring)
{
    struct frame frame;
    bool found = false;
    uint64_t first = ring->freed > ring->cells ? ring->freed - ring->cells : 0;
    for (uint64_t position = first; position < ring->freed; position++) {
        if (peek_finished(ring, position, &frame)) {
            cuo_store(cuo_ring_commit_at(ring, position), 0);
            found = true;
        }
    }
    return found;
}

bool cuo_replay_needs_room(const struct ring *ring)
{
    return cuo_load(&ring->host_control->waiting) > ring->cursor;
}
