/*
 * The producer's half of the protocol in wire.h, written once for GPUs, CPU threads and the tests' simulated warps.
 *
 * Whoever includes this supplies CUOUT_INLINE (how a function is declared) and the cuout_lane_ and cuout_lanes_
 * primitives. device.cuh has the list, with what each must guarantee.
 */
#ifndef CUOUT_DETAIL_PRODUCER_H
#define CUOUT_DETAIL_PRODUCER_H

#include "limit.h"
#include "put.h"

/*
 * One lane publishes the site's definition and then marks the site, so a message never precedes its definition.
 * Warps that get here together all publish it, under one id. Gives the id, or zero if the definition is too large.
 */
CUOUT_INLINE cuout_u32 cuout_define_site(const cuout_call *call)
{
    cuout_port *port = call->port;
    cuout_site *site = call->site;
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
    row[CUOUT_DEFINE_FUNCTION] = cuout_string_chunk(call->function, 1);
    row[CUOUT_DEFINE_EXPRESSION] = cuout_string_chunk(site->expression, 1);
    row[CUOUT_DEFINE_TYPES] = cuout_string_chunk(site->types, 1);
    row[CUOUT_DEFINE_NUMBERS] = numbers;
    cuout_u32 text = cuout_measure_strings(row, CUOUT_DEFINE_NUMBERS, cuout_room(port));
    if (CUOUT_DEFINE_CHUNKS + text > cuout_room(port))
        return 0;
    cuout_label label = {CUOUT_FRAME_DEFINITION, 0, id, 0};
    cuout_layout layout = {CUOUT_DEFINE_CHUNKS, CUOUT_DEFINE_NUMBERS, 0};
    cuout_put_alone(port, label, row, layout, text);
    cuout_lane_swap_if(&call->site->state, state, state | 1);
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

/* What the calls of a frame return. All its `lanes` call this. */
CUOUT_INLINE int cuout_learn_verdict(cuout_port *port, cuout_u32 output, cuout_u32 lanes, cuout_u64 heard)
{
    cuout_u32 first = cuout_lanes_first(lanes), news = 0;
    if (cuout_lane_index() == first)
        news = cuout_hear(port, output, heard);
    return cuout_verdict(cuout_lanes_share(lanes, news, first), output);
}

/* Publishes what cuout_begin_alone began, and gives what the call returns. */
CUOUT_INLINE int cuout_end_alone(cuout_port *port, const cuout_chunk *frame, cuout_u32 output, cuout_u64 heard)
{
    cuout_lane_commit(cuout_commit_of(port, frame));
    return cuout_verdict(cuout_hear(port, output, heard), output);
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

/* The site's id, where this ring is known to have its definition; else zero. */
CUOUT_INLINE cuout_u32 cuout_known_id(const cuout_port *port, const cuout_site *site)
{
    cuout_u64 state = cuout_lane_peek(&site->state);
    return state >> 32 == port->tag && state & 1 ? (cuout_u32)state >> 1 : 0;
}

/* The id of this lane's site, with its definition published; else zero. All of `warp` call this. */
CUOUT_INLINE cuout_u32 cuout_site_id(const cuout_call *call, cuout_u32 warp)
{
    cuout_u32 id = cuout_known_id(call->port, call->site);
    CUOUT_ROLLED
    for (cuout_u32 rest = cuout_lanes_vote(warp, !id); rest;) {
        cuout_u32 first = cuout_lanes_first(rest);
        if (cuout_lane_index() == first)
            id = cuout_define_site(call);
        cuout_u32 defined = cuout_lanes_share(warp, id, first);
        cuout_u32 peers =
            cuout_lanes_match(warp, (cuout_u64)call->site) & cuout_lanes_match(warp, (cuout_u64)call->port);
        if (peers >> first & 1)
            id = defined;
        rest &= ~cuout_lanes_share(warp, peers, first);
    }
    return id;
}

/* Lanes can arrive from different sites, and with different handles and levels. These can share this lane's frame. */
CUOUT_INLINE cuout_u32 cuout_lanes_alike(cuout_u32 warp, const cuout_port *port, cuout_label label)
{
    return cuout_lanes_match(warp, (cuout_u64)label.site << 32 | label.output) &
           cuout_lanes_match(warp, (cuout_u64)port << 16 | label.level); /* a port starts a page; a size has 28 bits */
}

/* Measures the call's strings, or makes it a refusal. Gives the chunks that the strings need. */
CUOUT_INLINE cuout_u32 cuout_size_up(cuout_call *call)
{
    cuout_share *share = &call->share;
    int status = call->status;
    if (!status && share->layout.scan)
        status = cuout_scan_row(call->site, call->row, share->layout.strings);
    cuout_u32 room = cuout_room(call->port);
    cuout_u32 text = status ? 0 : cuout_measure_strings(call->row, share->layout.strings, room);
    if (!status && share->label.site && share->layout.chunks + text <= room)
        return text;
    share->layout.chunks = 0;
    share->label.kind = CUOUT_FRAME_REFUSAL;
    share->label.site = (cuout_u32)(status ? status : CUOUT_ERR_LIMIT);
    return 0;
}

/* Any call at all. All of `warp` call this. */
CUOUT_INLINE int cuout_send_any(cuout_call *call, cuout_u32 warp)
{
    cuout_share *share = &call->share;
    int passes = !cuout_is_filtered(call) || cuout_passes(call);
    warp = cuout_lanes_vote(warp, passes);
    if (!passes)
        return CUOUT_FILTERED;
    share->label.site = cuout_site_id(call, warp);
    warp = cuout_apply_limits(call, warp);
    if (!(warp >> cuout_lane_index() & 1))
        return CUOUT_FILTERED;
    cuout_u32 text = cuout_size_up(call);
    share->lanes = cuout_lanes_alike(warp, call->port, share->label);
    cuout_divide_frame(share, warp, text, cuout_room(call->port));

    /* Groups take turns. One that held a reservation while its warp waited for room for another would never end. */
    CUOUT_ROLLED
    for (cuout_u32 rest = warp, turn = 0; rest; rest &= ~turn) {
        turn = cuout_lanes_share(warp, share->lanes, cuout_lanes_first(rest));
        if (turn == share->lanes)
            cuout_put_frame(call->port, *share);
    }
    if (share->label.kind == CUOUT_FRAME_REFUSAL)
        return (int)share->label.site;
    cuout_u64 heard = cuout_lane_load(&call->port->heard[share->label.output % CUOUT_OUTPUT_SLOTS]);
    return cuout_learn_verdict(call->port, share->label.output, share->lanes, heard);
}

/*
 * Sends one call, together with whichever lanes of the warp are here too. A `status` other than zero refuses the
 * call, and the host is told of that. The caller has checked cuout_may_pass. Changes the string chunks of `row`.
 *
 * The usual call is sent from here: a known site with only numbers, no limit, and the whole warp in one frame. One
 * lane by itself takes a shorter way still.
 */
CUOUT_INLINE int cuout_send(cuout_port *port, cuout_u32 output, cuout_u32 level, cuout_site *site, const char *function,
                            cuout_chunk *row, cuout_layout layout, int status)
{
    const cuout_rule *rule = &port->rules[output % CUOUT_OUTPUT_SLOTS];
    cuout_u64 narrowed =
        cuout_lane_peek(&rule->limit) | cuout_lane_peek(&rule->block_x) | cuout_lane_peek(&rule->block_yz);
    cuout_u32 warp = cuout_lanes_active(), id = cuout_known_id(port, site);
    cuout_u32 special = (site->flags & CUOUT_SITE_ONCE) | layout.strings | layout.scan | (cuout_u32)status |
                        (cuout_u32)(cuout_lanes_count(warp) * layout.chunks > cuout_room(port));
    cuout_share share = {{CUOUT_FRAME_MESSAGE, output, narrowed | special ? 0 : id, level}, row, layout, warp, 0, 0};
    if (cuout_lane_is_alone(warp) && share.label.site) {
        cuout_u64 heard = cuout_lane_load(&port->heard[output % CUOUT_OUTPUT_SLOTS]);
        cuout_chunk *frame = cuout_begin_alone(port, share.label, warp, layout.chunks);
        CUOUT_ROLLED
        for (cuout_u32 i = 0; i < layout.chunks; i++)
            cuout_lane_store_chunk(frame + CUOUT_HEADER_CHUNKS + i, row[i]);
        return cuout_end_alone(port, frame, output, heard);
    }
    if (cuout_lane_is_alone(warp) || cuout_lanes_alike(warp, port, share.label) != warp || !share.label.site) {
        cuout_call call = {share, port, site, function, row, status};
        return cuout_send_any((cuout_call *)cuout_lane_stow(&call), warp);
    }
    cuout_u64 heard = cuout_lane_load(&port->heard[output % CUOUT_OUTPUT_SLOTS]);
    share.layout.strings = 0; /* as it is already; the compiler cannot tell that through the match */
    cuout_put_frame(port, share);
    return cuout_learn_verdict(port, output, warp, heard);
}

#endif
