/* A warp's visit to a track of the timeline, on the GPU. recorder.h has the layouts that it writes. */
#ifndef CUOUT_DETAIL_TRACK_CUH
#define CUOUT_DETAIL_TRACK_CUH

#include "label.hpp"

CUOUT_DETAIL_BEGIN

/* What a thread keeps of its visit. It is all zeros in every lane but the one that records. */
struct cuout_visitor {
    void *track; /* a cuout_track, or in host code the library's own */
    cuout_u64 events;
    cuout_u32 index_bits; /* the bits of the cursor that choose an event in the track's buffer */
    cuout_u32 cursor;
};

#ifdef __CUDA_ARCH__
enum { CUOUT_TRACKS_TRIED = 256 };

CUOUT_DETAIL_INLINE void cuout_store_for_host(void *to, cuout_u32 a, cuout_u32 b, cuout_u32 c, cuout_u32 d)
{
    asm volatile("st.relaxed.sys.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "r"(a),
                 "r"(b), "r"(c), "r"(d)
                 : "memory");
}

CUOUT_DETAIL_INLINE void cuout_store_moment(cuout_moment *to, cuout_u64 clock, cuout_u64 time, cuout_u32 cursor,
                                            cuout_u32 visit, cuout_u32 place)
{
    cuout_store_for_host(&to->clock, (cuout_u32)clock, (cuout_u32)(clock >> 32), cursor, visit);
    cuout_store_for_host(&to->time, (cuout_u32)time, (cuout_u32)(time >> 32), place, visit);
}

/* Returns the timeline's control block in the warp's first lane that passes the default output's filter, or NULL. */
CUOUT_DETAIL_INLINE cuout_timeline_control *cuout_timeline_to_record()
{
    const cuout_device_control *control = (const cuout_device_control *)__ldg(&cuout_binding_v1.control);
    if (!control) {
        if (!cuout_lane_peek(&cuout_binding_v1.unattached_calls))
            cuout_lane_store(&cuout_binding_v1.unattached_calls, 1);
        return nullptr;
    }
    cuout_timeline_control *timeline = (cuout_timeline_control *)__ldg(&control->timeline);
    if (!timeline)
        return nullptr;
    bool passes = cuout_rule_passes(&control->rules[0], CUOUT_OFF);
    return passes && !(cuout_lanes_vote(cuout_lanes_active(), passes) & cuout_lanes_below()) ? timeline : nullptr;
}

/* Takes a free track, and sets `*state` to what its last visit left. Returns its index, or `track_count` with none. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_take_track(cuout_timeline_control *timeline, cuout_u64 *state)
{
    cuout_u32 multiprocessor, warp, count = __ldg(&timeline->track_count);
    asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%warpid;" : "=r"(multiprocessor), "=r"(warp));
    cuout_u32 index = warp * (count / CUOUT_SEATS_PER_SM) + multiprocessor;
    cuout_track *tracks = (cuout_track *)__ldg(&timeline->tracks);
    CUOUT_DETAIL_ROLLED
    for (int tried = 0; tried < CUOUT_TRACKS_TRIED; tried++, index += count / 2 + 1) {
        index -= index < count ? 0 : count;
        if (index >= count)
            continue;
        asm volatile("atom.relaxed.gpu.global.or.b64 %0, [%1], %2;"
                     : "=l"(*state)
                     : "l"(&tracks[index].state), "l"(CUOUT_TRACK_IS_TAKEN)
                     : "memory");
        if (!(*state & CUOUT_TRACK_IS_TAKEN))
            return index;
    }
    __builtin_assume(__isGlobal(timeline));
    ((volatile cuout_recorder_status *)timeline->table.labels)->trackless = atomicAdd(&timeline->trackless, 1) + 1;
    return count;
}

CUOUT_DETAIL_INLINE cuout_visitor cuout_visit_track(cuout_timeline_control *timeline)
{
    cuout_u64 state;
    cuout_u32 index = cuout_take_track(timeline, &state), count = __ldg(&timeline->track_count);
    if (index == count)
        return {};
    cuout_u32 number = (cuout_u32)(state >> 32) + 1, cursor = (cuout_u32)state ^ 1;
    cuout_u32 capacity = __ldg(&timeline->track_events);
    cuout_track *track = (cuout_track *)__ldg(&timeline->tracks) + index;
    cuout_visit *visit = (cuout_visit *)__ldg(&timeline->visits) + (number % CUOUT_VISITS * count + index);
    cuout_u64 events = __ldg(&timeline->events) + cuout_events_before(index, capacity) * sizeof(cuout_event);
    cuout_header where;
    cuout_lane_locate(&where);
    cuout_lane_store((cuout_u64 *)&track->visit, (cuout_u64)visit);
    cuout_store_for_host(visit, where.block_x, where.block_yz, (cuout_u32)where.launch, number);
    cuout_u64 time = cuout_lane_time();
    cuout_store_moment(&visit->start, clock64(), time, cursor, number, where.multiprocessor << 16 | where.thread / 32);
    return {track, events, (capacity - 1) * CUOUT_CURSOR_STEP, cursor};
}

CUOUT_DETAIL_INLINE cuout_visitor cuout_begin_visit()
{
    cuout_u32 lanes = cuout_lanes_active();
    cuout_timeline_control *timeline = cuout_timeline_to_record();
    cuout_visitor visitor = timeline ? cuout_visit_track(timeline) : cuout_visitor{};
    cuout_lanes_sync(lanes); /* or the recording lane runs the whole kernel apart from the others (measured) */
    return visitor;
}

CUOUT_DETAIL_INLINE void cuout_end_visit(const cuout_visitor *visitor)
{
    if (!visitor->index_bits)
        return;
    cuout_u64 time = cuout_lane_time(), clock = clock64();
    cuout_track *track = (cuout_track *)visitor->track;
    cuout_visit *visit = (cuout_visit *)cuout_lane_load((cuout_u64 *)&track->visit);
    cuout_u32 number = (cuout_u32)((cuout_lane_load(&track->state) & ~CUOUT_TRACK_IS_TAKEN) >> 32) + 1;
    cuout_store_moment(&visit->end, clock, time, visitor->cursor, number, 0);
    cuout_lane_store(&track->state, ((cuout_u64)number << 32 | visitor->cursor) & ~CUOUT_TRACK_IS_TAKEN);
}

/* Adds an event, and returns its cursor. A branch in place of the predicate costs twice as much (measured). */
CUOUT_DETAIL_INLINE cuout_u32 cuout_add_event(cuout_visitor *visitor, cuout_u32 scaled_id, cuout_u32 value)
{
    cuout_u32 cursor = visitor->cursor;
    cuout_u64 at =
        visitor->events + (cuout_u64)(cursor & visitor->index_bits) * (sizeof(cuout_event) / CUOUT_CURSOR_STEP);
    asm volatile("{.reg .pred $p; .reg .u64 $clock; .reg .u32 $low, $high; setp.ne.u32 $p, %1, 0;"
                 "mov.u64 $clock, %%clock64; mov.b64 {$low, $high}, $clock;"
                 "@$p st.relaxed.sys.global.v4.u32 [%0], {$low, $high, %2, %3};}" ::"l"(at),
                 "r"(visitor->index_bits), "r"(scaled_id | (cursor & CUOUT_EVENT_CURSOR_BITS)), "r"(value)
                 : "memory");
    visitor->cursor = cursor + CUOUT_CURSOR_STEP;
    return cursor;
}
#endif

CUOUT_DETAIL_END

#endif
