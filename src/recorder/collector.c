/* The thread, its list of watches, and the way from tracks to the default output. */
#include "recorder/collector.h"

#include "drain/first_failure.h"
#include "output/deliver.h"
#include "output/metadata.h"
#include "output/table.h"
#include "recorder/note_clock.h"
#include "recorder/reports.h"

/* A track holds about 2 ms of a busy warp's events, so the thread must come more often than that. */
#define BUSY_PAUSE (100 * CUO_US)
#define IDLE_PAUSE (1 * CUO_MS)
#define BUSY_FOR (100 * CUO_MS)
#define NOTES_PAUSE (10 * CUO_MS)
#define SAMPLE_PERIOD (1000 * CUO_MS)
enum { BLOCK_BYTES = 1 << 20 };

/* Held while a watch is read. */
static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_COLLECTOR);
static struct link watches = {&watches, &watches};
static unsigned watch_count; /* atomic */
static unsigned callers;     /* atomic: threads that wait for the lock, to which the collector's thread gives way */

static struct {
    cuo_thread id;
    cuo_cond wake;
    bool is_running, must_stop;
} thread = {.wake = CUO_COND_INIT};

static void take_lock(void)
{
    cuo_add(&callers, 1);
    cuo_lock(&lock);
    cuo_add(&callers, -1u);
}

bool cuo_default_takes_spans(void)
{
    cuo_lock_outputs();
    bool takes = cuo_takes_timeline(cuo_default_output());
    cuo_unlock_outputs();
    return takes;
}

static bool must_give_way(void)
{
    cuo_lock_outputs();
    bool is_full = cuo_backlog_is_full(cuo_default_output());
    cuo_unlock_outputs();
    return is_full || cuo_load(&callers);
}

/*
 * Returns true if there was anything new. With `can_wait`, it leaves events in their tracks while the backlog is full,
 * where the newest then overwrite the oldest. Otherwise the backlog can grow by the tracks' size.
 */
static bool collect_tracks(struct tracks *tracks, bool can_wait)
{
    struct buffer fields = {0};
    bool found = false;
    for (uint32_t left = tracks->count; left && !(can_wait && must_give_way());) {
        cuo_tracks_read(tracks, &left, BLOCK_BYTES, &fields);
        if (!fields.size)
            continue;
        found = true;
        cuo_lock_outputs();
        cuo_metadata_add_timeline(cuo_default_output(), cuo_span_of(&fields));
        cuo_unlock_outputs();
    }
    cuo_buffer_free(&fields);
    return found;
}

void cuo_collect_tracks(struct tracks *tracks)
{
    collect_tracks(tracks, false);
}

static void collect_now(struct watch *watch)
{
    if (watch->tracks)
        collect_tracks(watch->tracks, false);
    else
        cuo_update_note_clock(watch->notes, &watch->clock, false);
}

static bool has_failed_assert(void)
{
    cuo_lock_outputs();
    const cuout_message *failure = cuo_first_failure();
    bool has_failed = failure && failure->kind == CUOUT_KIND_ASSERT && failure->device >= 0;
    cuo_unlock_outputs();
    return has_failed;
}

static void *run(void *unused)
{
    (void)unused;
    uint64_t busy_until = 0, sample_at = 0;
    bool has_seen_assert = false;
    cuo_lock(&lock);
    while (!thread.must_stop) {
        uint64_t now = cuo_now(), pause = NOTES_PAUSE;
        bool samples = now >= sample_at;
        sample_at = samples ? now + SAMPLE_PERIOD : sample_at;
        CUO_FOR_EACH (link, &watches) {
            struct watch *watch = CUO_OWNER(link, struct watch, link);
            if (watch->notes)
                cuo_update_note_clock(watch->notes, &watch->clock, samples);
            else if (collect_tracks(watch->tracks, true))
                busy_until = now + BUSY_FOR;
            pause = watch->tracks ? IDLE_PAUSE : pause;
        }
        if (!has_seen_assert && (has_seen_assert = has_failed_assert())) /* the program may never ask cuout about it */
            cuo_report_notes(AFTER_DEVICE_ASSERT);
        cuo_wait_until(&thread.wake, &lock, cuo_now() + (now < busy_until ? BUSY_PAUSE : pause));
    }
    cuo_unlock(&lock);
    return NULL;
}

/* A callback can run after a shutdown has stopped the thread. */
static void start_thread(void)
{
    if (!thread.is_running && !thread.must_stop && !cuo_in_sink)
        cuo_store(&thread.is_running, !cuo_thread_start(&thread.id, "cuout-recorder", run, NULL));
}

void cuo_collector_add(struct watch *watch)
{
    take_lock();
    cuo_list_append(&watches, &watch->link);
    cuo_add(&watch_count, 1);
    start_thread();
    cuo_signal(&thread.wake);
    cuo_unlock(&lock);
}

void cuo_collector_resume(void)
{
    if (cuo_load(&thread.is_running))
        return;
    take_lock();
    start_thread();
    cuo_unlock(&lock);
}

void cuo_collector_remove(struct watch *watch)
{
    take_lock();
    collect_now(watch);
    cuo_list_remove(&watch->link);
    cuo_add(&watch_count, -1u);
    cuo_unlock(&lock);
}

void cuo_collect(void)
{
    if (!cuo_load(&watch_count))
        return;
    take_lock();
    CUO_FOR_EACH (link, &watches)
        collect_now(CUO_OWNER(link, struct watch, link));
    cuo_unlock(&lock);
}

void cuo_collector_stop(void)
{
    take_lock();
    bool stops = thread.is_running && !thread.must_stop;
    thread.must_stop |= stops;
    cuo_signal(&thread.wake);
    cuo_unlock(&lock);
    if (!stops)
        return;
    cuo_thread_join(thread.id);
    cuo_lock(&lock);
    cuo_store(&thread.is_running, false);
    thread.must_stop = false;
    cuo_unlock(&lock);
}

void cuo_collector_after_fork(void)
{
    lock = (cuo_mutex)CUO_MUTEX_INIT(LOCK_COLLECTOR);
    cuo_list_init(&watches);
    watch_count = callers = 0;
    thread.wake = (cuo_cond)CUO_COND_INIT;
    thread.is_running = thread.must_stop = false;
}
