/*
 * Gets the reader past holes and damage. A hole is a frame that is reserved but not published. The cursor stops at a
 * hole, and a look-ahead finds the finished frames behind it.
 */
#include "ring/headers.h"

enum { REACH_CELLS = CUO_RING_REACH_BYTES / CUOUT_CELL_BYTES };

/* Returns the position just after the last set commit byte from `start` up to `end`, or `start` if there is none. */
static uint64_t after_last_set(const struct ring *shared_ring, uint64_t start, uint64_t end)
{
    const struct ring ring = *shared_ring; /* which stays in registers across the atomic loads */
    while (end > start) {
        if (end % CUO_COMMIT_STRIDE == 0 && cuo_stride_is_clear(&ring, end - CUO_COMMIT_STRIDE))
            end -= CUO_COMMIT_STRIDE;
        else if (!cuo_load(cuo_ring_commit_at(&ring, end - 1)))
            end--;
        else
            return end;
    }
    return start;
}

/* Returns the position after the frame at `position`, and after the holes that follow it and have their headers. */
static uint64_t after_known_holes(const struct ring *ring, uint64_t position)
{
    struct frame frame;
    for (uint64_t first = position; position < cuo_ring_window_end(ring); position += frame.cells)
        if ((position != first && cuo_load(cuo_ring_commit_at(ring, position))) ||
            !cuo_ring_peek(ring, position, &frame))
            break;
    return position;
}

/*
 * Does what after_last_set does from the cursor on, but stops where REACH_CELLS show no sign of a frame. No cell is
 * scanned twice, or a producer that goes on printing would draw the scan after it.
 */
static uint64_t after_last_in_reach(const struct ring *ring)
{
    uint64_t end = ring->cursor, limit = cuo_ring_window_end(ring);
    for (uint64_t last = end, scanned = end;; last = end - 1) {
        uint64_t reach = after_known_holes(ring, last) + REACH_CELLS;
        reach = reach < limit ? reach : limit;
        uint64_t found = after_last_set(ring, scanned, reach);
        if (found == scanned)
            return end;
        end = found;
        scanned = reach;
    }
}

/*
 * Returns true if the commit byte at `position` can be one of a headerless frame's digits, the rest of which may be on
 * their way. Too many digits in a row are a stray write. So is one at the cursor, or one by itself at a valid frame.
 */
static bool may_be_digit(const struct ring *ring, uint64_t position)
{
    uint64_t first = position;
    for (; cuo_is_digit(cuo_load(cuo_ring_commit_at(ring, first))); first--)
        if (first == ring->cursor || position - first == CUOUT_HEADERLESS_CELLS - 1)
            return false;
    struct frame frame;
    bool is_alone = position - first == 1 && !cuo_is_digit(cuo_load(cuo_ring_commit_at(ring, position + 1)));
    return first != position && !(is_alone && cuo_ring_peek(ring, position, &frame));
}

/* Returns true if the frame at `position` covers others, or may have done so before it was overwritten. */
static bool may_cover(const struct ring *ring, uint64_t position)
{
    struct frame frame;
    return (cuo_load(cuo_ring_commit_at(ring, position)) && !may_be_digit(ring, position) &&
            !cuo_ring_peek(ring, position, &frame)) ||
           cuo_has_cover(ring, position);
}

/* Returns where the cover ends, from the frames that have been read and those with commit bytes before `end`. */
static uint64_t find_cover_end(const struct ring *ring, uint64_t end)
{
    for (uint64_t position = end; ring->is_device && position > ring->cursor;) {
        position -= 1 + (position - 1) % CUOUT_COVER_PERIOD;
        if (position >= ring->cursor && position + CUOUT_COVER_CELLS > ring->cover_end && may_cover(ring, position))
            return position + CUOUT_COVER_CELLS;
    }
    return ring->cover_end;
}

/* Returns the position just after the last frame from `start` up to `end` that sets no commit byte, or `start`. */
static uint64_t after_last_unannounced(const struct ring *shared_ring, uint64_t start, uint64_t end)
{
    const struct ring ring = *shared_ring;
    while (end > start && !cuo_has_unannounced(&ring, end - 1))
        end--;
    return end > start ? end : start;
}

/*
 * A call that happened before another has issued its stores before the other reserves. So once a frame has been seen,
 * the frames that must precede it, or any frame before it, are at most on their way.
 */
struct horizon cuo_ring_find_horizon(const struct ring *ring, bool is_thorough)
{
    uint64_t limit = cuo_ring_window_end(ring);
    struct horizon horizon = {.announced = CUO_NEVER};
    if (ring->cursor < limit && cuo_load(cuo_ring_commit_at(ring, ring->cursor)) == CUOUT_ANNOUNCED)
        horizon.announced = ring->cursor;
    horizon.end = is_thorough || ring->cells <= REACH_CELLS ? after_last_set(ring, ring->cursor, limit)
                                                            : after_last_in_reach(ring);
    uint64_t cover_end = find_cover_end(ring, horizon.end);
    horizon.end = after_last_unannounced(ring, horizon.end, cover_end < limit ? cover_end : limit);
    if (ring->cursor < horizon.end && ring->cursor < cover_end && cuo_has_bare_stamp(ring, ring->cursor))
        horizon.announced = ring->cursor;
    return horizon;
}

bool cuo_ring_is_settling(const struct ring *ring, struct horizon horizon)
{
    return ring->settling_time && ring->cursor < horizon.end &&
           (horizon.end > ring->settled_end || ring->cursor == horizon.announced);
}

/*
 * Moves the cursor past lasting damage. A set commit byte with no valid header is either a stray write, which the real
 * frame will mend, or a frame that has been overwritten. After CUO_RING_HOLE_TIMEOUT, the cursor goes on to the next
 * valid frame or, if there is none, to a frame that waits for room.
 */
static void skip_damage(struct ring *ring, struct horizon horizon, uint64_t now)
{
    struct frame frame;
    uint64_t end = cuo_ring_window_end(ring), position = ring->cursor;
    unsigned char *commit = cuo_ring_commit_at(ring, position), value = position < end ? cuo_load(commit) : 0;
    if (!value || (value == CUOUT_ANNOUNCED && position != horizon.announced) || cuo_ring_peek(ring, position, &frame))
        return;
    if (value == CUOUT_ANNOUNCED)
        cuo_store(commit, CUO_SEEN); /* so that no later look-ahead waits for it again */
    if (ring->stuck_at != position) {
        ring->stuck_at = position;
        ring->stuck_since = now;
        ring->damaged++;
    }
    if (now - ring->stuck_since < CUO_RING_HOLE_TIMEOUT)
        return;
    do
        position = cuo_next_set(ring, position + 1, end);
    while (position < end && !cuo_ring_peek(ring, position, &frame));
    uint64_t waiting = cuo_load(&ring->host_control->waiting);
    if (position < end)
        ring->cursor = position;
    else if (waiting > ring->cursor && waiting <= end)
        ring->cursor = waiting;
}

/*
 * Sets the commit byte of each whole frame before the horizon that sets none itself. Does so too for a frame at the
 * cursor that was sent and is still not whole, so that it counts as damage.
 */
static void announce_bare(struct ring *ring, struct horizon horizon)
{
    for (uint64_t position = ring->cursor; position < horizon.end && position < ring->cover_end; position++)
        if (!cuo_load(cuo_ring_commit_at(ring, position)) &&
            (position == horizon.announced || cuo_has_unannounced(ring, position)))
            cuo_store(cuo_ring_commit_at(ring, position), CUOUT_ANNOUNCED);
}

/*
 * A look-ahead goes from the far end back to the cursor. A call that happened before another has the lower position,
 * and was published first, or as a small frame has had its settling time. So if a look-ahead sees a frame, it goes on
 * to see every frame that must precede that one.
 */
void cuo_ring_look_ahead(struct ring *ring, struct horizon horizon, uint64_t now)
{
    ring->checked_end = 0;
    /* A cover can have come since the horizon was found, and the cursor may be about to skip the frame that has it. */
    ring->cover_end = find_cover_end(ring, horizon.end);
    announce_bare(ring, horizon);
    skip_damage(ring, horizon, now);
    bool stray = false;
    ring->ahead = ring->ahead_end = ring->cursor;
    for (uint64_t position = horizon.end; (position = after_last_set(ring, ring->cursor, position)) > ring->cursor;) {
        struct frame frame;
        unsigned char *commit = cuo_ring_commit_at(ring, --position), value = cuo_load(commit);
        if (!value || (value == CUO_TAKEN && ring->taken_ahead) || may_be_digit(ring, position) ||
            (value == CUOUT_ANNOUNCED && !cuo_read_announced(ring, position, &frame)))
            continue;
        stray |= value > CUO_SEEN && value != CUOUT_ANNOUNCED;
        cuo_store(commit, CUO_SEEN);
        if (ring->ahead_end <= position)
            ring->ahead_end = position + 1;
    }
    ring->damaged += stray;
    ring->settled_end = horizon.end > ring->settled_end ? horizon.end : ring->settled_end;
}

uint64_t cuo_ring_count_unfinished(const struct ring *ring)
{
    uint64_t count = 0, end = cuo_ring_window_end(ring);
    for (uint64_t position = ring->cursor; position < end;) {
        struct frame frame;
        unsigned char commit = cuo_load(cuo_ring_commit_at(ring, position));
        if (cuo_ring_peek(ring, position, &frame)) {
            count += !commit;
            position += frame.cells;
        } else {
            bool is_begun = commit == CUOUT_ANNOUNCED ||
                            (!commit && position < ring->cover_end && cuo_has_bare_stamp(ring, position));
            position = cuo_next_set(ring, position + 1, end);
            count += is_begun || (!commit && position < end);
        }
    }
    return count;
}
