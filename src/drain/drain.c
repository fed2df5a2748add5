/* The thread that reads every ring, watches the sinks' timeouts, and sets its own pace. */
#include "drain/drain.h"

#include "drain/dispatch.h"
#include "drain/held_back.h"
#include "drain/shared_check.h"
#include "drain/unflushed.h"
#include "output/diagnostics.h"
#include "output/life_cycle.h"
#include "output/overflow.h"
#include "output/table.h"
#include "output/totals.h"
#include "output/workers.h"

/* A GPU cannot wake a thread, so the drain polls: flat out just after a frame, then ever more seldom. */
#define SPIN_TIME (250 * CUO_US)
#define SHORTEST_SLEEP (20 * CUO_US)
#define LONGEST_SLEEP (3 * CUO_MS)
#define REVIEW_PERIOD CUO_MS
#define TRIM_TIME (1000 * CUO_MS)
#define BLOCKED_TIME (3000 * CUO_MS)
#define USUAL_HOLE_TIME (5 * CUO_MS) /* even a call whose time has run out waits this long for a hole to fill */

static struct drain {
    cuo_thread thread;
    cuo_cond wake;
    uint64_t scans_wanted; /* atomic */
    uint64_t scans_done;
    bool is_held_up; /* atomic: a scan has waited USUAL_HOLE_TIME or more for a hole to fill */
    bool sweep_wanted, sweeping, stopping;
    /* Only the drain thread uses these. */
    bool ahead_of_workers;
    bool must_read_all; /* a flush or a finish waits for the current scan */
    bool is_thorough;   /* the current scan covers the whole of each ring, which one for a flush alone does not */
} drain;

/*
 * Reads and dispatches frames, and returns true if there were any. A scan reads until it has caught up, which is
 * bounded because no cell is freed meanwhile. Any other pass stops sooner, so that serve() can free cells.
 */
static bool read_frames(struct source *source, bool scanning, uint64_t now)
{
    struct frame frames[CUO_FRAMES_AT_ONCE];
    size_t total = 0;
    do {
        size_t count = cuo_ring_read(&source->ring, frames, CUO_FRAMES_AT_ONCE);
        if (count) {
            cuo_dispatch(source, frames, count, now);
            cuo_check_flood(&source->ring, &frames[count - 1]);
        }
        for (size_t i = 0; i < count; i++)
            total += frames[i].run_length;
    } while (!source->ring.caught_up && (scanning || total < (size_t)8 * CUO_FRAMES_AT_ONCE));
    return total;
}

/* Sets how far a replayed ring can be read. Returns false if some of its frames must be left alone. */
static bool review_replay(struct source *source, uint64_t now)
{
    source->has_outgrown_replay |= cuo_replay_needs_room(&source->ring);
    if (cuo_replay_clear_repeats(&source->ring) && source->has_outgrown_replay && !source->has_reported_replay) {
        source->has_reported_replay = true;
        cuo_lock_outputs();
        cuo_notify(
            CUOUT_ERR_LIMIT,
            "kernels have filled the ring of %zu KiB under Nsight Compute, whose replays can then lose or garble "
            "messages; raise CUOUT_RING_SIZE, or give ncu --replay-mode application",
            source->holds.ring_bytes >> 10);
        cuo_unlock_outputs();
    }
    bool reads_all = source->has_outgrown_replay || drain.must_read_all;
    source->ring.read_limit = reads_all ? CUO_NEVER : 0;
    if (!reads_all)
        cuo_replay_watch(&source->replay, &source->ring, now);
    return reads_all;
}

/*
 * Reads the finished frames that lie behind holes, and returns true if there were any. Nearly every hole is filled
 * within microseconds, so the cursor usually reaches the horizon long before the ring's settling time is over.
 */
static bool read_past_holes(struct source *source, uint64_t now)
{
    struct ring *ring = &source->ring;
    struct horizon horizon = cuo_ring_find_horizon(ring, drain.is_thorough);
    bool moved = false;
    for (uint64_t began = cuo_now(), waited;
         cuo_ring_is_settling(ring, horizon) && (waited = cuo_now() - began) < ring->settling_time; cuo_yield()) {
        cuo_store(&drain.is_held_up, waited >= USUAL_HOLE_TIME);
        moved |= read_frames(source, true, now);
    }
    cuo_store(&drain.is_held_up, false);
    cuo_ring_look_ahead(ring, horizon, now);
    return read_frames(source, true, now) || moved;
}

/*
 * Does the same for a scan that nobody waits for. While the ring settles, this leaves its horizon to a later scan, so
 * that no other ring waits.
 */
static bool read_past_settled_holes(struct source *source, uint64_t now)
{
    struct ring *ring = &source->ring;
    bool moved = false;
    if (cuo_ring_is_settling(ring, source->horizon)) {
        if (now < source->settled_at)
            return false;
        cuo_ring_look_ahead(ring, source->horizon, now);
        moved = read_frames(source, true, now);
    }
    source->horizon = cuo_ring_find_horizon(ring, drain.is_thorough);
    source->settled_at = cuo_now() + ring->settling_time;
    if (cuo_ring_is_settling(ring, source->horizon))
        return moved;
    cuo_ring_look_ahead(ring, source->horizon, now);
    return read_frames(source, true, now) || moved;
}

/* Returns true if any frame was read, or any cell freed. */
static bool serve(struct source *source, bool scanning, uint64_t now)
{
    bool looks_ahead = scanning && (!source->is_replayed || review_replay(source, now));
    bool moved = read_frames(source, scanning, now);
    if (looks_ahead)
        moved |= drain.must_read_all ? read_past_holes(source, now) : read_past_settled_holes(source, now);
    if (source->is_replayed && !source->has_outgrown_replay)
        source->ring.read_limit = 0;
    cuo_unflushed_note_pass(source, moved);
    return cuo_ring_free_before(&source->ring, cuo_load(&source->holds.first_position)) || moved;
}

/*
 * Notes which rings are dead, and which outputs have reached their finish. All their frames are published already, so
 * this scan will read the last of them, and end_scan can end them.
 */
static void begin_scan(bool flushing, bool is_due)
{
    drain.sweeping = drain.sweep_wanted;
    drain.sweep_wanted = false;
    bool ends_something = drain.sweeping;
    for (struct source *source = cuo_sources(); source; source = source->next) {
        if (source->stage == SOURCE_DEAD) {
            source->stage = SOURCE_SWEEPING;
            source->ring.settling_time = 0; /* no store is still on its way once CUDA has ended the context */
            ends_something = true;
        }
    }
    CUO_FOR_EACH (link, cuo_finishing_outputs()) {
        struct output *out = CUO_OWNER(link, struct output, life.finishing);
        if (out->life.finish_source->stage != SOURCE_LIVE || cuo_load(out->life.finish_position) != CUO_NEVER) {
            cuo_output_reach_finish(out);
            ends_something = true;
        }
    }
    drain.must_read_all = flushing || ends_something;
    drain.is_thorough = is_due || ends_something;
}

static void report_unfinished(const struct source *source)
{
    unsigned long long count = cuo_ring_count_unfinished(&source->ring);
    cuo_count_unfinished(count);
    if (count && source->decoder.device >= 0)
        cuo_notify(CUOUT_ERR_LOST,
                   "%llu or more warps on device %d were stopped inside a call, so their last messages are missing",
                   count, source->decoder.device);
}

/*
 * Reports a frame that stays unfinished. Its cells cannot be taken back, since a warp that is only held up would write
 * to them later.
 */
static void report_blockage(struct source *source)
{
    bool still = source->blocked_at == source->ring.cursor && cuo_ring_is_blocked(&source->ring);
    source->blocked_at = source->ring.cursor;
    source->blocked_scans = still ? source->blocked_scans + 1 : 0;
    if (source->blocked_scans == BLOCKED_TIME / CUO_RING_HOLE_TIMEOUT)
        cuo_notify(CUOUT_ERR_TIMEOUT,
                   "a full ring has waited %d s for one call to finish; its kernel has faulted or is stopped in a "
                   "debugger, or the ring was overwritten",
                   (int)(BLOCKED_TIME / CUO_MS / 1000));
}

static void report_damage(struct source *source)
{
    if (source->ring.damaged && !source->damage_reported)
        cuo_notify_and_defer(cuo_fail(
            CUOUT_ERR_DAMAGED,
            "the ring of %s was overwritten, so messages may be missing or wrong; look for a write out of bounds",
            source->holds.is_device ? "a device" : "host code"));
    cuo_count_damaged(source->ring.damaged - source->damage_reported);
    source->damage_reported = source->ring.damaged;
}

static void end_scan(bool flushing)
{
    for (struct source *source = cuo_sources(); flushing && source; source = source->next)
        cuo_held_back_read_host(source);
    CUO_FOR_EACH (link, cuo_deferring_outputs())
        cuo_output_after_scan(CUO_OWNER(link, struct output, deferring), flushing);
    CUO_FOR_EACH (link, cuo_finishing_outputs()) {
        struct output *out = CUO_OWNER(link, struct output, life.finishing);
        if (out->life.stage == OUTPUT_DUE || out->life.finish_source->stage >= SOURCE_SWEEPING)
            cuo_output_end_at_finish(out);
    }
    for (struct source *source = cuo_sources(), *next; source; source = next) {
        next = source->next;
        source->holds.is_full = cuo_ring_is_full(&source->ring);
        report_damage(source);
        if (!flushing)
            report_blockage(source);
        if (source->stage == SOURCE_SWEEPING || (drain.sweeping && source->stage == SOURCE_LIVE))
            report_unfinished(source);
        if (source->stage == SOURCE_SWEEPING)
            source->stage = SOURCE_SWEPT;
        if (source->stage == SOURCE_SWEPT && cuo_list_is_empty(&source->holds.batches))
            cuo_source_remove(source);
    }
}

static void review(uint64_t now)
{
    CUO_FOR_EACH (link, cuo_busy_outputs())
        cuo_overflow_review(CUO_OWNER(link, struct output, backlog.busy), now);
    cuo_workers_review(now);
    cuo_workers_wake(now);
    drain.ahead_of_workers = cuo_workers_are_behind();
}

/* Sleeps for longer the longer the rings have been `quiet`. Returns false when it is time to stop. */
static bool sleep_while_quiet(uint64_t quiet, uint64_t now)
{
    uint64_t length = quiet / 8 < SHORTEST_SLEEP  ? SHORTEST_SLEEP
                      : quiet / 8 > LONGEST_SLEEP ? LONGEST_SLEEP
                                                  : quiet / 8;
    cuo_lock_outputs();
    if (quiet >= TRIM_TIME)
        cuo_workers_trim();
    if (drain.scans_wanted == drain.scans_done && !drain.stopping)
        cuo_wait_until(&drain.wake, &cuo_outputs_lock, now + length);
    bool stopping = drain.stopping;
    cuo_unlock_outputs();
    return !stopping;
}

static void *run(void *unused)
{
    uint64_t active_at = 0, next_review = 0, next_scan = cuo_now() + CUO_RING_HOLE_TIMEOUT;
    for (bool running = true; running;) {
        uint64_t now = cuo_now(), wanted = cuo_load(&drain.scans_wanted);
        bool flushing = wanted != drain.scans_done, scanning = flushing || now >= next_scan, moved = flushing;
        if (scanning) {
            cuo_lock_outputs();
            begin_scan(flushing, now >= next_scan);
            cuo_unlock_outputs();
            next_scan = drain.is_thorough ? now + CUO_RING_HOLE_TIMEOUT : next_scan;
        }
        for (struct source *source = cuo_sources(); source; source = cuo_load(&source->next))
            moved |= serve(source, scanning, now);
        if (scanning || now >= next_review) {
            cuo_lock_outputs();
            if (scanning)
                end_scan(flushing);
            review(now);
            drain.scans_done = wanted;
            if (flushing)
                cuo_signal_progress();
            cuo_unlock_outputs();
            next_review = now + REVIEW_PERIOD;
        }

        now = cuo_now();
        active_at = moved ? now : active_at;
        /* With work piled up, polling would only take a core and the lock from the workers. */
        if (drain.ahead_of_workers || now - active_at >= SPIN_TIME)
            running = sleep_while_quiet(now - active_at, now);
        else if (!moved)
            cuo_yield();
    }
    return unused;
}

int cuo_drain_start(void)
{
    drain = (struct drain){.wake = CUO_COND_INIT};
    cuo_shared_check_reset();
    int error = cuo_thread_start(&drain.thread, "cuout-drain", run, NULL);
    return error ? cuo_fail(CUOUT_ERR_MEMORY, "cannot start a thread: %s", strerror(error)) : CUOUT_OK;
}

void cuo_drain_stop(void)
{
    cuo_lock_outputs();
    drain.stopping = true;
    cuo_signal(&drain.wake);
    cuo_unlock_outputs();
    cuo_thread_join(drain.thread);
    cuo_lock_outputs();
    while (cuo_sources())
        cuo_source_remove(cuo_sources());
    cuo_unlock_outputs();
}

int cuo_drain_scan_until(uint64_t deadline)
{
    uint64_t ticket = cuo_add(&drain.scans_wanted, 1) + 1;
    cuo_signal(&drain.wake);
    while (drain.scans_done < ticket) {
        uint64_t now = cuo_now();
        if (now >= deadline && cuo_load(&drain.is_held_up))
            return cuo_fail(CUOUT_ERR_TIMEOUT, "timed out waiting for a warp to finish a call that it has begun");
        cuo_await_quick_progress(now < deadline ? deadline : now + CUO_MS);
    }
    return CUOUT_OK;
}

void cuo_drain_scan(void)
{
    cuo_drain_scan_until(CUO_NEVER);
}

void cuo_drain_retire(struct source *source)
{
    source->stage = SOURCE_DEAD;
    cuo_drain_scan();
}

void cuo_drain_sweep(void)
{
    drain.sweep_wanted = true;
    cuo_drain_scan();
}
