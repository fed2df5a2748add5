/* The thread that reads every ring, keeps the runtime's timers, and sets its own pace. */
#include "runtime/drain.h"

#include "runtime/backlog.h"
#include "runtime/counts.h"
#include "runtime/notes.h"
#include "runtime/route.h"
#include "runtime/source.h"
#include "runtime/tally.h"
#include "runtime/workers.h"

/* A GPU cannot wake a thread, so the drain polls: flat out just after a frame, then ever more seldom. */
#define SPIN_TIME (250 * CUO_US)
#define LEAST_NAP (20 * CUO_US)
#define MOST_NAP (3 * CUO_MS)
#define REVIEW_PERIOD CUO_MS
#define TRIM_TIME (1000 * CUO_MS)
#define BLOCKED_TIME (3000 * CUO_MS)

static struct drain {
    cuo_thread thread;
    cuo_cond wake;
    uint64_t scans_wanted; /* atomic */
    uint64_t scans_done;
    bool sweep_wanted, sweeping, stopping;
    bool ahead_of_workers; /* the drain's own */
} drain;

/* A scan reads until the ring is dry, which is bounded as no cell is freed meanwhile. Others stop sooner, to free some.
 */
static bool read_frames(struct source *source, bool scanning, uint64_t now)
{
    struct frame frames[CUO_FRAMES_AT_ONCE];
    size_t total = 0;
    do {
        size_t count = cuo_ring_read(&source->ring, frames, CUO_FRAMES_AT_ONCE);
        if (count)
            cuo_route(source, frames, count, now);
        for (size_t i = 0; i < count; i++)
            total += 1 + frames[i].followers;
    } while (!source->ring.caught_up && (scanning || total < (size_t)8 * CUO_FRAMES_AT_ONCE));
    return total;
}

static bool visit(struct source *source, bool scanning, uint64_t now)
{
    bool moved = read_frames(source, scanning, now);
    if (scanning) {
        cuo_ring_look_ahead(&source->ring, now);
        moved |= read_frames(source, scanning, now);
    }
    return cuo_ring_free_before(&source->ring, cuo_load(&source->held)) || moved;
}

/* What has come due before a scan begins can be closed off when it ends. */
static void begin_scan(void)
{
    drain.sweeping = drain.sweep_wanted;
    drain.sweep_wanted = false;
    for (struct source *source = cuo.sources; source; source = source->next)
        if (source->life == SOURCE_DEAD)
            source->life = SOURCE_SWEEPING;
    CUO_FOR_EACH (link, &cuo.finishing) {
        struct output *out = CUO_OWNER(link, struct output, finishing);
        if (out->finish_source->life != SOURCE_LIVE || cuo_load(cuo_finish_position(out)) != CUO_NEVER)
            out->life = OUTPUT_DUE;
    }
}

static void report_unfinished(const struct source *source)
{
    unsigned long long count = cuo_ring_count_unfinished(&source->ring);
    cuo.totals.unfinished += count;
    if (count && source->device >= 0)
        cuo_notify(CUOUT_ERR_LOST,
                   "%llu or more warps on device %d were stopped inside a call, so their last messages are missing",
                   count, source->device);
}

/* Its cells cannot be taken back, since a warp that is only held up would write to them later. */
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

static void end_scan(bool flushing)
{
    for (struct source *source = cuo.sources; flushing && source; source = source->next)
        cuo_counts_read_here(source);
    CUO_FOR_EACH (link, &cuo.keeping) {
        struct output *out = CUO_OWNER(link, struct output, keeping);
        cuo_tallies_sum_up(out, flushing ? AT_FLUSH : AT_SCAN);
        cuo_notes_add(out, out->life == OUTPUT_ENDED && out->notes.ended ? AT_END : AT_SCAN);
    }
    CUO_FOR_EACH (link, &cuo.finishing) {
        struct output *out = CUO_OWNER(link, struct output, finishing);
        if (out->life == OUTPUT_DUE || out->finish_source->life >= SOURCE_SWEEPING) {
            cuo_route_end(out);
            if (out->sink->end) /* the rest wait for their close, when the counts are exact */
                cuo_tallies_sum_up(out, AT_END);
            cuo_notes_add(out, AT_END);
            cuo_backlog_release(out, true);
        }
    }
    for (struct source **link = &cuo.sources, *source; (source = *link);) {
        cuo_route_report_damage(source);
        if (!flushing)
            report_blockage(source);
        if (source->life == SOURCE_SWEEPING || (drain.sweeping && source->life == SOURCE_LIVE))
            report_unfinished(source);
        if (source->life == SOURCE_SWEEPING)
            source->life = SOURCE_SWEPT;
        if (source->life == SOURCE_SWEPT && cuo_list_is_empty(&source->holders)) {
            cuo_store(link, source->next);
            cuo_source_destroy(source);
        } else {
            link = &source->next;
        }
    }
}

static void review(uint64_t now)
{
    CUO_FOR_EACH (link, &cuo.busy)
        cuo_backlog_review(CUO_OWNER(link, struct output, busy), now);
    cuo_workers_review(now);
    cuo_workers_wake(now);
    drain.ahead_of_workers = cuo.batches_queued > 2 * (size_t)cuo.settings.workers;
}

/* False when it is time to stop. */
static bool nap(uint64_t quiet, uint64_t now)
{
    uint64_t length = quiet / 8 < LEAST_NAP ? LEAST_NAP : quiet / 8 > MOST_NAP ? MOST_NAP : quiet / 8;
    cuo_lock(&cuo.lock);
    if (quiet >= TRIM_TIME)
        cuo_workers_trim();
    if (drain.scans_wanted == drain.scans_done && !drain.stopping)
        cuo_wait_until(&drain.wake, &cuo.lock, now + length);
    bool stopping = drain.stopping;
    cuo_unlock(&cuo.lock);
    return !stopping;
}

static void *run(void *unused)
{
    uint64_t active_at = 0, next_review = 0, next_scan = cuo_now() + CUO_RING_HOLE_TIMEOUT;
    for (bool running = true; running;) {
        uint64_t now = cuo_now(), wanted = cuo_load(&drain.scans_wanted);
        bool flushing = wanted != drain.scans_done, scanning = flushing || now >= next_scan, moved = flushing;
        if (scanning) {
            cuo_lock(&cuo.lock);
            begin_scan();
            cuo_unlock(&cuo.lock);
            next_scan = now + CUO_RING_HOLE_TIMEOUT;
        }
        for (struct source *source = cuo_load(&cuo.sources); source; source = cuo_load(&source->next))
            moved |= visit(source, scanning, now);
        if (scanning || now >= next_review) {
            cuo_lock(&cuo.lock);
            if (scanning)
                end_scan(flushing);
            review(now);
            drain.scans_done = wanted;
            if (flushing)
                cuo_broadcast(&cuo.progress);
            cuo_unlock(&cuo.lock);
            next_review = now + REVIEW_PERIOD;
        }

        now = cuo_now();
        active_at = moved ? now : active_at;
        /* With work piled up, polling would only take a core and the lock from the workers. */
        if (drain.ahead_of_workers || now - active_at >= SPIN_TIME)
            running = nap(now - active_at, now);
        else if (!moved)
            cuo_yield();
    }
    return unused;
}

int cuo_drain_start(void)
{
    drain = (struct drain){.wake = CUO_COND_INIT};
    int error = cuo_thread_start(&drain.thread, "cuout-drain", run, NULL);
    return error ? cuo_fail(CUOUT_ERR_MEMORY, "cannot start a thread: %s", strerror(error)) : CUOUT_OK;
}

void cuo_drain_stop(void)
{
    cuo_lock(&cuo.lock);
    drain.stopping = true;
    cuo_signal(&drain.wake);
    cuo_unlock(&cuo.lock);
    cuo_thread_join(drain.thread);
    for (struct source *source; (source = cuo.sources);) {
        cuo.sources = source->next;
        cuo_source_destroy(source);
    }
}

void cuo_drain_scan(void)
{
    uint64_t ticket = cuo_add(&drain.scans_wanted, 1) + 1;
    cuo_signal(&drain.wake);
    while (drain.scans_done < ticket)
        cuo_wait_until(&cuo.progress, &cuo.lock, CUO_NEVER);
}

void cuo_drain_retire(struct source *source)
{
    source->life = SOURCE_DEAD;
    cuo_drain_scan();
}

void cuo_drain_sweep(void)
{
    drain.sweep_wanted = true;
    cuo_drain_scan();
}
