/* What <cuout/detail/track.cuh> does for a warp, for a host thread. Its clock counts nanoseconds. */
#include "recorder/host_tracks.h"

#include "decode/label.h"
#include "notes/chunk.h"
#include "os/os.h"
#include "recorder/collector.h"

enum { KILOHERTZ = 1000000 };

struct host_track {
    struct host_timeline *timeline;
    bool is_taken; /* atomic */
    uint32_t visits, cursor;
};

/* This is from calloc, so a forked child has it too, and only the pages that are used take memory. */
struct host_timeline {
    cuout_label labels[CUOUT_SPAN_SITES + 2];
    cuout_visit visits[CUOUT_VISITS][CUO_HOST_TRACKS];
    cuout_event events[CUO_HOST_TRACKS][CUO_HOST_TRACK_EVENTS + CUOUT_TRACK_GAP];
    struct track_position positions[CUO_HOST_TRACKS];
    struct host_track states[CUO_HOST_TRACKS];
    struct tracks tracks;
    struct watch watch;
    struct host_timeline *parents; /* keeps a forked child's copy of its parent's from counting as a leak */
};

static struct host_timeline *current; /* atomic */
static struct host_timeline *parents;

static struct host_timeline *find_timeline(void)
{
    struct host_timeline *found = cuo_load(&current), *fresh = found ? NULL : calloc(1, sizeof *fresh);
    if (!fresh)
        return found;
    fresh->tracks = (struct tracks){fresh->labels,
                                    *fresh->events,
                                    *fresh->visits,
                                    fresh->positions,
                                    CUO_HOST_TRACKS,
                                    CUO_HOST_TRACK_EVENTS,
                                    .context = {.device = -1, .kilohertz = KILOHERTZ}};
    fresh->watch.tracks = &fresh->tracks;
    if (!cuo_compare_and_swap(&current, &found, fresh)) {
        free(fresh);
        return found;
    }
    cuo_collector_add(&fresh->watch);
    return fresh;
}

static cuout_visit *visit_of(const struct host_track *track)
{
    return &track->timeline->visits[track->visits % CUOUT_VISITS][track - track->timeline->states];
}

static void store_moment(cuout_moment *to, const struct host_track *track)
{
    cuout_moment moment = {cuo_now(), track->cursor, track->visits, cuo_wall_time(), 0, track->visits};
    cuo_store_chunks(to, &moment, sizeof moment);
}

struct host_track *cuo_host_track_take(cuout_u32 thread)
{
    struct host_timeline *timeline = find_timeline();
    if (!timeline)
        return NULL;
    cuo_collector_resume();
    for (uint32_t tried = 0; tried < CUO_HOST_TRACKS; tried++) {
        struct host_track *track = &timeline->states[(thread + tried) % CUO_HOST_TRACKS];
        if (cuo_exchange(&track->is_taken, true))
            continue;
        track->timeline = timeline;
        track->visits++;
        track->cursor ^= 1;
        cuo_store_chunks(visit_of(track), &(cuout_visit){.block_x = thread, .visit = track->visits},
                         offsetof(cuout_visit, start));
        store_moment(&visit_of(track)->start, track);
        return track;
    }
    cuo_add(&((cuout_recorder_status *)(void *)timeline->labels)->trackless, 1);
    return NULL;
}

cuout_u32 cuo_host_track_add(struct host_track *track, const cuout_label *label, cuout_u32 value)
{
    struct host_timeline *timeline = track->timeline;
    uint32_t id = label ? cuo_label_find_or_add(timeline->labels, CUOUT_SPAN_SITES, label) : CUOUT_SPAN_END;
    uint32_t cursor = track->cursor, index = cursor / CUOUT_CURSOR_STEP % CUO_HOST_TRACK_EVENTS;
    cuout_event event = {cuo_now(), id << CUOUT_EVENT_SITE_SHIFT | (cursor & CUOUT_EVENT_CURSOR_BITS), value};
    cuo_store_chunks(&timeline->events[track - timeline->states][index], &event, sizeof event);
    track->cursor += CUOUT_CURSOR_STEP;
    return cursor;
}

void cuo_host_track_return(struct host_track *track)
{
    store_moment(&visit_of(track)->end, track);
    cuo_store(&track->is_taken, false);
}

void cuo_host_tracks_after_fork(void)
{
    if (!current)
        return;
    current->parents = parents;
    parents = current;
    current = NULL;
}
