/* Simulated rings and warps: a thread for each lane, and the calls at which lanes meet. */
#include "simulator.h"

#include "attach/rules.h"
#include "drain/drain.h"
#include "lane.h"

cuout_device_control *open_ring(bool watchdog)
{
    struct source *source;
    OK(cuo_source_create_for_cpu(&source, DEVICE, watchdog));
    cuo_lock_outputs();
    cuo_source_add(source);
    cuo_rules_fill(source);
    cuo_unlock_outputs();
    return source->control;
}

void retire_ring(cuout_device_control *control)
{
    cuo_lock_outputs();
    struct source *source = cuo_sources();
    while (source->control != control)
        source = source->next;
    cuo_drain_retire(source);
    cuo_unlock_outputs();
}

size_t sites_bytes(void)
{
    return cuo_sites_bytes();
}

struct lane_thread {
    struct lane lane;
    struct warp *warp;
    pthread_t thread;
    cuo_cond released;
    uint32_t waiting_with; /* a mask, or zero */
    int waiting_in;        /* which primitive */
    uint64_t offered, gathered[LANES];
};

struct crew {
    cuo_native_mutex lock;
    int misuses;
    struct lane_thread lanes[LANES];
};

static _Thread_local struct lane_thread *me;

/* Waits until all of `lanes` are here with the same mask, and gives the value that each of them brought. */
static const uint64_t *meet(uint32_t lanes, int primitive, uint64_t value)
{
    struct crew *crew = me->warp->crew;
    uint32_t here = 0;
    cuo_native_lock(&crew->lock);
    crew->misuses += !(lanes >> me->lane.index & 1) || lanes & ~me->warp->lanes;
    me->waiting_with = lanes;
    me->waiting_in = primitive;
    me->offered = value;
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        here |= crew->lanes[__builtin_ctz(rest)].waiting_with == lanes ? rest & -rest : 0;
    for (uint32_t rest = here == lanes ? lanes : 0; rest; rest &= rest - 1) {
        struct lane_thread *peer = &crew->lanes[__builtin_ctz(rest)];
        for (int i = 0; i < LANES; i++)
            peer->gathered[i] = lanes >> i & 1 ? crew->lanes[i].offered : 0;
        crew->misuses += peer->waiting_in != primitive;
        peer->waiting_with = 0;
        cuo_signal(&peer->released);
    }
    while (me->waiting_with)
        cuo_native_wait_until(&me->released, &crew->lock, CUO_NEVER);
    cuo_native_unlock(&crew->lock);
    return me->gathered;
}

enum { SHARE, VOTE, MATCH, SYNC };

static uint32_t lanes_with(uint32_t lanes, int primitive, uint64_t offered, uint64_t wanted)
{
    const uint64_t *values = meet(lanes, primitive, offered);
    uint32_t found = 0;
    for (int i = 0; i < LANES; i++)
        found |= (uint32_t)(values[i] == wanted) << i;
    return found & lanes;
}

struct lane *this_lane(void)
{
    return &me->lane;
}

uint32_t warp_share(uint32_t lanes, uint64_t value, unsigned from)
{
    return (uint32_t)meet(lanes, SHARE, value)[from];
}

uint32_t warp_vote(uint32_t lanes, bool yes)
{
    return lanes_with(lanes, VOTE, yes, 1);
}

uint32_t warp_match(uint32_t lanes, uint64_t value)
{
    return lanes_with(lanes, MATCH, value, value);
}

void warp_sync(uint32_t lanes)
{
    meet(lanes, SYNC, 0);
}

bool lives_to_commit(void)
{
    for (; LOAD(me->warp->fate) == STALLS; sleep_ms(1))
        STORE(me->warp->stalled, 1);
    return LOAD(me->warp->fate) == RUNS;
}

void lane_use_ring(cuout_device_control *control)
{
    me->lane.control = control;
}

void lane_use_level(unsigned level)
{
    me->lane.level = level;
}

void lane_use_copy(unsigned copy)
{
    me->lane.copy = copy;
}

static void *run_lane(void *lane)
{
    me = lane;
    me->warp->kernel(me->warp->block, me->lane.index);
    return NULL;
}

void launch(struct warp *warp)
{
    struct crew *crew = warp->crew = malloc(sizeof *crew);
    if (!crew)
        abort();
    *crew = (struct crew){.lock = CUO_NATIVE_MUTEX_INIT};
    for (unsigned i = 0; i < LANES; i++)
        crew->lanes[i] = (struct lane_thread){{warp->control, CUOUT_INFO, i, warp->lanes, warp->block, warp->launch,
                                               warp->copy, warp->grid, warp->extra_width, warp->extra_height},
                                              warp,
                                              .released = CUO_COND_INIT};
    for (unsigned i = 0; i < LANES; i++)
        if (warp->lanes >> i & 1)
            assert_int_equal(pthread_create(&crew->lanes[i].thread, NULL, run_lane, &crew->lanes[i]), 0);
}

void join(struct warp *warp)
{
    for (unsigned i = 0; i < LANES; i++)
        if (warp->lanes >> i & 1)
            pthread_join(warp->crew->lanes[i].thread, NULL);
    assert_int_equal(warp->crew->misuses, 0);
    free(warp->crew);
}

void run(struct warp warp)
{
    launch(&warp);
    join(&warp);
}

void launch_and_await_stall(struct warp *warp, struct warp stalling)
{
    *warp = stalling;
    launch(warp);
    EVENTUALLY(LOAD(warp->stalled));
}

void resume_and_join(struct warp *warp)
{
    STORE(warp->fate, RUNS);
    join(warp);
}
