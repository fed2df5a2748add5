/*
 * The producer's half of the protocol in wire.h, written once for GPUs, CPU threads and the tests' simulated warps.
 *
 * Whoever includes this supplies CUOUT_INLINE and CUOUT_HELPER (how a small and a large function are declared) and
 * the cuout_lane_ and cuout_lanes_ primitives. device.cuh has the list, with what each must guarantee.
 */
#ifndef CUOUT_DETAIL_PRODUCER_H
#define CUOUT_DETAIL_PRODUCER_H

#include "limit.h"
#include "put.h"

/*
 * One lane publishes the site's definition and then marks the site, so a message never precedes its definition.
 * Warps that get here together all publish it, under one id. Gives the id, or zero if the definition is too large.
 */
CUOUT_HELPER cuout_u32 cuout_define_site(cuout_port *port, cuout_site *site, const char *function)
{
    cuout_u64 state = cuout_lane_load(&site->state);
    while (state >> 32 != port->tag) {
        cuout_u64 fresh = (cuout_u64)port->tag << 32 | (cuout_u32)(cuout_lane_add(&port->sites, 1) + 1) << 1;
        cuout_u64 found = cuout_lane_swap_if(&site->state, state, fresh);
        state = found == state ? fresh : found;
    }
    cuout_u32 id = (cuout_u32)state >> 1;
    if (state & 1)
        return id;

    cuout_chunk row[CUOUT_DEFINE_CHUNKS];
    cuout_chunk numbers = {{(cuout_u32)site->line, site->flags, 0, 0}};
    row[CUOUT_DEFINE_FORMAT] = cuout_string_chunk(site->format, 1);
    row[CUOUT_DEFINE_FILE] = cuout_string_chunk(site->file, 1);
    row[CUOUT_DEFINE_FUNCTION] = cuout_string_chunk(function, 1);
    row[CUOUT_DEFINE_EXPRESSION] = cuout_string_chunk(site->expression, 1);
    row[CUOUT_DEFINE_TYPES] = cuout_string_chunk(site->types, 1);
    row[CUOUT_DEFINE_NUMBERS] = numbers;
    cuout_u32 text = cuout_measure_strings(row, CUOUT_DEFINE_NUMBERS, cuout_room(port));
    if (CUOUT_DEFINE_CHUNKS + text > cuout_room(port))
        return 0;
    cuout_label label = {CUOUT_FRAME_DEFINITION, 0, id, 0};
    cuout_layout layout = {CUOUT_DEFINE_CHUNKS, CUOUT_DEFINE_NUMBERS, 0};
    cuout_put_alone(port, label, row, layout, text);
    cuout_lane_swap_if(&site->state, state, state | 1);
    return id;
}

/* The news of an output. Only the first call in each millisecond fetches it over the link. */
CUOUT_INLINE cuout_u32 cuout_hear(cuout_port *port, cuout_u32 output, cuout_u64 heard)
{
    cuout_u32 slot = output % CUOUT_OUTPUT_SLOTS;
    cuout_u64 now = cuout_lane_time() >> 20 << 32, claimed = now | (cuout_u32)heard;
    if (heard == claimed || cuout_lane_swap_if(&port->heard[slot], heard, claimed) != heard)
        return (cuout_u32)heard;
    cuout_u32 news = cuout_lane_load_news(&port->board->news[slot]);
    if (news != (cuout_u32)heard)
        cuout_lane_swap_if(&port->heard[slot], claimed, now | news);
    return news;
}

/* Narrows share->lanes to this lane alone where together they would pass a frame's limit. All of `warp` call this. */
CUOUT_INLINE void cuout_divide_frame(cuout_share *share, cuout_u32 warp, cuout_u32 text, cuout_u32 room)
{
    cuout_u32 self = cuout_lane_index();
    CUOUT_ROLLED
    for (cuout_u32 rest = cuout_lanes_vote(warp, text != 0); rest; rest &= rest - 1) {
        cuout_u32 lane = cuout_lanes_first(rest), theirs = cuout_lanes_share(warp, text, lane);
        if (share->lanes >> lane & 1) {
            share->text_total += theirs;
            share->text_before += lane < self ? theirs : 0;
        }
    }
    if (cuout_lanes_count(share->lanes) * share->layout.chunks + share->text_total > room) {
        share->lanes = 1u << self;
        share->text_before = 0;
        share->text_total = text;
    }
}

/* The id of this lane's site, with its definition published; else zero. All of `warp` call this. */
CUOUT_INLINE cuout_u32 cuout_site_id(cuout_port *port, cuout_site *site, const char *function, cuout_u32 warp)
{
    cuout_u64 state = cuout_lane_peek(&site->state);
    cuout_u32 id = state >> 32 == port->tag && state & 1 ? (cuout_u32)state >> 1 : 0;
    CUOUT_ROLLED
    for (cuout_u32 rest = cuout_lanes_vote(warp, !id); rest;) {
        cuout_u32 first = cuout_lanes_first(rest);
        if (cuout_lane_index() == first)
            id = cuout_define_site(port, site, function);
        cuout_u32 defined = cuout_lanes_share(warp, id, first);
        cuout_u32 peers = cuout_lanes_match(warp, (cuout_u64)site) & cuout_lanes_match(warp, (cuout_u64)port);
        if (peers >> first & 1)
            id = defined;
        rest &= ~cuout_lanes_share(warp, peers, first);
    }
    return id;
}

/*
 * Sends one call, together with whichever lanes of the warp are here too. A `status` other than zero refuses the
 * call, and the host is told of that. The caller has checked cuout_may_pass. Changes the string chunks of `row`.
 */
CUOUT_INLINE int cuout_send(cuout_port *port, cuout_u32 output, cuout_u32 level, cuout_site *site, const char *function,
                            cuout_chunk *row, cuout_layout layout, int status)
{
    const cuout_rule *rule = &port->rules[output % CUOUT_OUTPUT_SLOTS];
    int filtered = !status && !(site->flags & CUOUT_SITE_FAILURE);
    cuout_u64 limit = cuout_lane_peek(&rule->limit);
    int passes = !filtered || cuout_passes(port, rule, site);
    cuout_u32 warp = cuout_lanes_vote(cuout_lanes_active(), passes);
    if (!passes)
        return CUOUT_FILTERED;
    cuout_u32 id = cuout_site_id(port, site, function, warp);
    warp = cuout_apply_limits(port, rule, filtered && id ? limit : 0, id, level, warp);
    if (!(warp >> cuout_lane_index() & 1))
        return CUOUT_FILTERED;
    if (!status && layout.scan)
        status = cuout_scan_row(site, row, layout.strings);
    cuout_u32 room = cuout_room(port), text = status ? 0 : cuout_measure_strings(row, layout.strings, room);
    if (!status && (!id || layout.chunks + text > room))
        status = CUOUT_ERR_LIMIT;
    if (status) {
        layout.chunks = 0;
        text = 0;
        id = (cuout_u32)status;
    }

    /* Lanes can arrive from different sites, and with different handles and levels. */
    cuout_u32 alike =
        cuout_lanes_match(warp, (cuout_u64)id << 32 | output) & cuout_lanes_match(warp, (cuout_u64)port | level);
    cuout_label label = {(cuout_u32)(status ? CUOUT_FRAME_REFUSAL : CUOUT_FRAME_MESSAGE), output, id, level};
    cuout_share share = {row, layout, alike, 0, 0};
    cuout_divide_frame(&share, warp, text, room);

    /* Groups take turns. One that held a reservation while its warp waited for room for another would never end. */
    cuout_u32 news = 0;
    CUOUT_ROLLED
    for (cuout_u32 rest = warp, turn = 0; rest; rest &= ~turn) {
        cuout_u32 first = cuout_lanes_first(rest);
        turn = cuout_lanes_share(warp, share.lanes, first);
        if (turn != share.lanes)
            continue;
        cuout_u64 heard = cuout_lane_load(&port->heard[output % CUOUT_OUTPUT_SLOTS]);
        cuout_put_frame(port, label, share);
        if (cuout_lane_index() == first)
            news = cuout_hear(port, output, heard);
        news = cuout_lanes_share(turn, news, first);
    }
    return (int)id < 0 ? (int)id : cuout_verdict(news, output);
}

#endif
