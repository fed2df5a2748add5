/* Watches each sink's progress, and decides between waiting and dropping when a backlog is full. */
#include "output/overflow.h"

#include "output/batches.h"
#include "output/losses.h"
#include "output/table.h"

/*
 * The drain looks at each sink every few milliseconds. After a longer gap the whole process was stopped, by a debugger,
 * a signal or the machine, and that time is not held against the sink.
 */
#define LONGEST_GAP (25 * CUO_MS)

bool cuo_sink_is_stalled(const struct output *out)
{
    return out->backlog.is_writing && out->overflow.stalled_for >= out->policy.timeout;
}

void cuo_overflow_restart_timeout(struct output *out, uint64_t now)
{
    out->overflow.stalled_for = 0;
    out->overflow.watched_at = now;
}

void cuo_overflow_caught_up(struct output *out)
{
    out->overflow.watchdog_deadline = 0;
}

static void watch_sink(struct output *out, uint64_t now)
{
    struct overflow *overflow = &out->overflow;
    uint64_t progress = cuo_load(&out->sink->progress);
    uint64_t gap = now > overflow->watched_at ? now - overflow->watched_at : 0;
    bool moved = progress != overflow->progress_seen || cuo_load(&out->is_reordering);
    overflow->stalled_for = moved ? 0 : overflow->stalled_for + (gap < LONGEST_GAP ? gap : LONGEST_GAP);
    overflow->progress_seen = progress;
    overflow->watched_at += gap;
}

/* Returns why an output whose backlog is full will not wait, or NULL if it will. */
static const char *reason_to_drop(struct output *out, uint64_t now)
{
    if (out->policy.drops)
        return "it cannot keep up, and its overflow is set to drop";
    if (cuo_sink_is_stalled(out))
        return "it has stood still for its timeout, with a full backlog";
    /* A watchdog times the whole kernel, so under one a sink that moves, but slowly, must run out of time too. */
    const struct batch *waiting = out->backlog.unrendered;
    uint64_t *deadline = &out->overflow.watchdog_deadline;
    if (!*deadline && waiting && waiting->ring->watchdog_wait != CUO_NEVER)
        *deadline = now + waiting->ring->watchdog_wait;
    if (*deadline && now >= *deadline)
        return "it cannot keep up, and the display's watchdog would kill a kernel that waited longer";
    return NULL;
}

void cuo_overflow_review(struct output *out, uint64_t now)
{
    watch_sink(out, now);
    const char *why = out->losses.failure.status ? "its sink has failed"
                      : cuo_backlog_is_full(out) ? reason_to_drop(out, now)
                                                 : NULL;
    out->overflow.drop_reason = why;
    if (why && out->backlog.unrendered)
        cuo_drop_pending(out, cuo_batches_remove_unrendered(out), why);
}

static bool waits_for(const struct output *out, const struct output *other)
{
    while (out && out != other)
        out = out->overflow.awaited;
    return out;
}

/*
 * Callbacks print through a ring of their own, which no backlog holds, since the frames that fill the program's ring
 * can be waiting for this very callback. So the wait is here, and is skipped if that backlog is waiting for the caller.
 */
void cuo_overflow_wait_in_callback(struct output *caller, uint32_t id)
{
    struct output *out;
    while ((out = cuo_output_of(id)) && cuo_backlog_is_full(out) && !out->overflow.drop_reason &&
           !waits_for(out, caller)) {
        caller->overflow.awaited = out;
        cuo_await_progress_of(out, cuo_now() + 10 * CUO_MS);
        caller->overflow.awaited = NULL;
    }
}
