/* Reads a ring's finished frames, in order, and hands their cells back. */
#include "ring/headers.h"

enum {
    PREFETCH_FRAMES = 128,
    PREFETCH_COMMITS = 1024,
    MAX_TEXT_RUN = 64, /* frames: a run is rendered whole, so it must not have much more text than a warp can send */
    TEXT_FRAME_CELLS = 2,
    RUN_FRAMES_AT_ONCE = 2048
};

CUO_MAY_RACE bool cuo_ring_peek(const struct ring *ring, uint64_t position, struct frame *frame)
{
    return cuo_read_announced(ring, position, frame) || cuo_read_header(ring, position, frame);
}

/*
 * Prefetches a header well after that at `chunks`. Each header is a cache miss, and frames tend to have the same size.
 * A prefetch past the ring's end is harmless.
 */
static inline void prefetch_header(const cuout_chunk *chunks, size_t cells)
{
    __builtin_prefetch((const char *)((uintptr_t)chunks + PREFETCH_FRAMES * cells * CUOUT_CELL_BYTES), 0, 2);
}

/* The frames after a run's first, which lie end to end, and are checked one after another. */
struct candidates {
    const cuout_chunk *chunks;
    const unsigned char *commit;
    uint64_t position, last; /* of the next one, and the greatest that one may have */
    uint32_t cells;
    unsigned char wanted; /* the commit byte that they must have */
};

static inline bool has_candidate(const struct candidates *next)
{
    prefetch_header(next->chunks, next->cells);
    return next->position <= next->last && cuo_load(next->commit) == next->wanted;
}

static inline void pass_candidate(struct candidates *next)
{
    next->chunks += (size_t)next->cells * CUOUT_CELL_CHUNKS;
    next->commit += next->cells;
    next->position += next->cells;
}

/* Passes the candidates that are like the run's first, and raises run->latest. Returns the position after them. */
static uint64_t pass_alike(struct candidates next, struct frame *run)
{
    cuout_header h = {
        .cells = run->cells, .output = run->output, .site = run->site, .kind = run->kind, .level = run->level};
    uint64_t launch = ((const volatile cuout_header *)run->chunks)->launch, latest = run->time;
    for (uint32_t lanes = run->lanes; has_candidate(&next); pass_candidate(&next)) {
        const volatile cuout_header *shared = (const void *)next.chunks;
        h.lanes = shared->lanes;
        h.time = shared->time;
        if (shared->cells != h.cells || shared->output != h.output || shared->site != h.site ||
            shared->kind != h.kind || shared->level != h.level ||
            (h.kind == CUOUT_FRAME_MESSAGE && shared->launch != launch) ||
            shared->checksum != cuout_header_checksum((uint32_t)next.position, &h) ||
            (h.lanes != lanes && cuo_lane_count(h.lanes) != cuo_lane_count(lanes)))
            break;
        latest = h.time > latest ? h.time : latest;
    }
    run->latest = latest;
    return next.position;
}

/* The same for small frames, which are from one launch even if they are records. */
static uint64_t pass_alike_small(struct candidates next, struct frame *run)
{
    cuout_small_header first, h;
    if (!cuo_check_small(run->chunks, run->position, run->cells, &first))
        return next.position;
    uint64_t latest = run->time;
    for (; has_candidate(&next); pass_candidate(&next)) {
        h = cuo_copy_small_header(next.chunks);
        if (h.output != first.output || h.site != first.site || h.launch != first.launch ||
            (h.call ^ first.call) >= CUOUT_SMALL_IS_RECORD ||
            h.checksum != cuo_small_checksum(next.chunks, next.position, &h, cuo_small_size(&first)))
            break;
        latest = h.time > latest ? h.time : latest;
    }
    run->latest = latest;
    return next.position;
}

/*
 * Reads a headerless frame's commit bytes with one load. A processor keeps a later store to those bytes after the
 * stores that the load saw. TSan knows that only from an acquire of each byte.
 */
static inline uint64_t load_eight(const unsigned char *commits)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned;
#ifdef CUO_UNDER_TSAN
    unsigned char acquired[sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof acquired; i++)
        acquired[i] = cuo_load(&commits[i]);
    commits = acquired;
#endif
    return *(const volatile unaligned *)commits;
}

/* The same for headerless frames, whose cells need not be read. One whose commit bytes wrap starts its own run. */
static uint64_t pass_alike_headerless(const struct ring *ring, struct candidates next, const struct frame *run)
{
    unsigned char commits[CUOUT_HEADERLESS_CELLS] = {next.wanted};
    for (uint32_t i = 1; i < CUOUT_HEADERLESS_CELLS; i++)
        commits[i] = (unsigned char)cuout_headerless_commit(cuout_descriptor_of(run->output, run->level), i);
    uint64_t wanted = load_eight(commits), wrap = (run->position | (ring->cells - 1)) + 1;
    for (; next.position <= next.last && next.position + CUOUT_HEADERLESS_CELLS <= wrap; pass_candidate(&next)) {
        __builtin_prefetch((const char *)((uintptr_t)next.commit + PREFETCH_COMMITS));
        if (cuo_load(next.commit) != next.wanted || load_eight(next.commit) != wanted) /* the first load acquires */
            break;
    }
    return next.position;
}

/* The same for bare frames. They need no commit byte, except after a look-ahead, which has set each one's. */
CUO_MAY_RACE static uint64_t pass_alike_bare(struct candidates next, const struct frame *run)
{
    uint32_t output = run->output, size = run->level;
    for (struct bare_header h; next.position <= next.last; pass_candidate(&next)) {
        prefetch_header(next.chunks, 1);
        unsigned char commit = cuo_load(next.commit);
        if (!cuo_check_bare(next.chunks, next.position, &h) || h.output != output || h.size != size ||
            (commit != next.wanted && (commit || h.is_announced || next.wanted == CUO_SEEN)))
            break;
    }
    return next.position;
}

uint64_t cuo_ring_pass_bare(const struct ring *ring, const struct frame *run, uint64_t position, uint64_t end)
{
    return pass_alike_bare((struct candidates){cuo_ring_frame_at(ring, position), cuo_ring_commit_at(ring, position),
                                               position, end - 1, 1, CUOUT_ANNOUNCED},
                           run);
}

/* Does for a bare frame what extend_run does, and notes how far the run covers. */
static void extend_bare_run(struct ring *ring, struct candidates next, struct frame *run)
{
    uint64_t end = next.position < ring->checked_end
                       ? (ring->checked_end <= next.last ? ring->checked_end : next.last + 1)
                       : pass_alike_bare(next, run);
    run->run_length = (uint32_t)(end - run->position);
    _Static_assert((int)CUO_RING_RUN_CELLS <= CUOUT_COVER_PERIOD, "a run has at most one frame that can cover");
    uint64_t period = (end - 1) - (end - 1) % CUOUT_COVER_PERIOD;
    if (period >= run->position && period + CUOUT_COVER_CELLS > ring->cover_end && cuo_has_cover(ring, period))
        ring->cover_end = period + CUOUT_COVER_CELLS;
}

/*
 * Adds to `run` the frames that make a run with its first, and have the commit byte `wanted`. A run does not wrap. A
 * run of messages is from one launch, since a launch has its own name and route.
 */
static void extend_run(struct ring *ring, struct frame *run, unsigned char wanted)
{
    bool has_few_lanes = run->cells == TEXT_FRAME_CELLS || (run->header == HEADER_SMALL && run->cells == 1);
    bool is_text = run->kind == CUOUT_FRAME_MESSAGE && has_few_lanes;
    if (!ring->is_device || (run->kind != CUOUT_FRAME_RECORD && !is_text))
        return;
    uint64_t last = cuo_ring_window_end(ring) - run->cells, before_wrap = run->position | (ring->cells - 1);
    uint64_t end = run->position + (is_text ? MAX_TEXT_RUN * run->cells : CUO_RING_RUN_CELLS);
    last = last < before_wrap ? last : before_wrap;
    struct candidates next = {run->chunks,   cuo_ring_commit_at(ring, run->position),
                              run->position, last < end ? last : end - 1,
                              run->cells,    wanted};
    pass_candidate(&next);
    if (run->header == HEADER_NONE) {
        run->run_length = (uint32_t)(pass_alike_headerless(ring, next, run) - run->position) / CUOUT_HEADERLESS_CELLS;
    } else if (run->is_bare) {
        extend_bare_run(ring, next, run);
    } else if (has_candidate(&next)) {
        end = run->header == HEADER_SMALL ? pass_alike_small(next, run) : pass_alike(next, run);
        run->run_length = (uint32_t)(end - run->position) / run->cells;
    }
}

/* Reads up to `capacity` of the frames that the last look-ahead found. Returns how many it read. */
static size_t read_ahead(struct ring *ring, struct frame *frames, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && (ring->ahead = cuo_next_set(ring, ring->ahead, ring->ahead_end)) < ring->ahead_end) {
        struct frame *frame = &frames[count];
        if (cuo_load(cuo_ring_commit_at(ring, ring->ahead)) != CUO_SEEN || !cuo_ring_peek(ring, ring->ahead, frame)) {
            ring->ahead++;
            continue;
        }
        extend_run(ring, frame, CUO_SEEN);
        for (uint32_t i = 0; i < frame->run_length; i++, ring->ahead += frame->cells)
            cuo_store(cuo_ring_commit_at(ring, ring->ahead), CUO_TAKEN);
        ring->taken_ahead += frame->run_length;
        count++;
    }
    return count;
}

size_t cuo_ring_read(struct ring *ring, struct frame *frames, size_t capacity)
{
    size_t count = read_ahead(ring, frames, capacity), in_runs = 0;
    uint64_t end = cuo_ring_window_end(ring) < ring->read_limit ? cuo_ring_window_end(ring) : ring->read_limit;
    while (count < capacity && in_runs < RUN_FRAMES_AT_ONCE && ring->cursor < end) {
        struct frame *frame = &frames[count];
        unsigned char commit = cuo_load(cuo_ring_commit_at(ring, ring->cursor));
        if (!commit && ring->is_device && cuo_has_unannounced(ring, ring->cursor))
            commit = CUOUT_ANNOUNCED;
        bool taken = commit == CUO_TAKEN && ring->taken_ahead;
        bool is_whole = commit == CUOUT_COMMITTED   ? cuo_read_header(ring, ring->cursor, frame)
                        : commit == CUOUT_ANNOUNCED ? cuo_read_announced(ring, ring->cursor, frame)
                                                    : taken && cuo_ring_peek(ring, ring->cursor, frame);
        if (!is_whole)
            break;
        prefetch_header(frame->chunks, frame->cells);
        if (!taken)
            extend_run(ring, frame, commit);
        in_runs += frame->run_length - 1;
        ring->cursor += (uint64_t)frame->cells * frame->run_length;
        ring->taken_ahead -= taken;
        count += !taken;
    }
    ring->caught_up = count < capacity && in_runs < RUN_FRAMES_AT_ONCE;
    return count;
}

bool cuo_ring_free_before(struct ring *ring, uint64_t position)
{
    if (position > ring->cursor)
        position = ring->cursor;
    bool moves = position > ring->freed;
    while (ring->freed < position) {
        uint64_t to_wrap = ring->cells - (ring->freed & (ring->cells - 1)), wanted = position - ring->freed;
        uint64_t cells = wanted < to_wrap ? wanted : to_wrap;
        memset(cuo_ring_commit_at(ring, ring->freed), 0, cells);
        ring->freed += cells;
    }
    /*
     * The store's release order keeps the clearing, and every read of the freed cells, before their next use. The store
     * also mends a stray write to `room_end`.
     */
    if (cuo_load(&ring->host_control->room_end) != cuo_ring_window_end(ring))
        cuo_store(&ring->host_control->room_end, cuo_ring_window_end(ring));
    return moves;
}

bool cuo_ring_is_blocked(const struct ring *ring)
{
    return ring->freed == ring->cursor && cuo_load(&ring->host_control->waiting) > ring->cursor;
}

bool cuo_ring_is_full(const struct ring *ring)
{
    return ring->freed < ring->cursor && cuo_load(&ring->host_control->waiting) >= ring->cursor;
}
