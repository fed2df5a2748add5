/*
 * The producer's half of the protocol in wire.h, written once for GPUs, CPU threads and the tests' simulated warps.
 *
 * Whoever includes this supplies CUOUT_INLINE and CUOUT_HELPER (how a small and a large function are declared) and
 * the cuout_lane_ and cuout_lanes_ primitives. device.cuh has the list, with what each must guarantee.
 */
#ifndef CUOUT_DETAIL_PRODUCER_H
#define CUOUT_DETAIL_PRODUCER_H

#include "conversion.h"
#include "row.h"

/* One lane's part in a frame. */
typedef struct cuout_share {
    const cuout_chunk *row;
    cuout_layout layout;
    cuout_u32 lanes;
    cuout_u32 text_before; /* chunks of strings that belong to lower lanes */
    cuout_u32 text_total;
} cuout_share;

CUOUT_INLINE cuout_u32 cuout_chunks_for(cuout_u32 bytes)
{
    return (bytes + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;
}

/* The chunks that a frame can have after its header. */
CUOUT_INLINE cuout_u32 cuout_room(const cuout_port *port)
{
    return port->cells / 4 * CUOUT_CELL_CHUNKS - CUOUT_HEADER_CHUNKS;
}

CUOUT_INLINE cuout_u32 cuout_character(const cuout_chunk *string, cuout_u32 index)
{
    const void *text = cuout_string_address(string);
    if (string->word[CUOUT_STRING_UNIT] == 1)
        return ((const unsigned char *)text)[index];
    cuout_u32 wide = (cuout_u32)((const wchar_t *)text)[index];
    return wide < 0x80 ? wide : '?'; /* the C locale has nothing past ASCII */
}

/* Turns each string's limit into its length, and gives the chunks they need. Stops once that is past `room`. */
CUOUT_INLINE cuout_u32 cuout_measure_strings(cuout_chunk *row, cuout_u32 strings, cuout_u32 room)
{
    cuout_u32 chunks = 0;
    CUOUT_ROLLED
    for (cuout_u32 i = 0; i < strings && chunks <= room; i++) {
        cuout_u32 limit = cuout_string_address(&row[i]) ? row[i].word[CUOUT_STRING_LENGTH] : 0, length = 0;
        if (limit > room * CUOUT_CHUNK_BYTES)
            limit = room * CUOUT_CHUNK_BYTES + 1;
        CUOUT_ROLLED
        while (length < limit && cuout_character(&row[i], length))
            length++;
        row[i].word[CUOUT_STRING_LENGTH] = length;
        chunks += cuout_chunks_for(length);
    }
    return chunks;
}

/* Reads by the character: a wider load could run past the string's end. */
CUOUT_INLINE void cuout_copy_string(cuout_chunk *to, const cuout_chunk *string)
{
    cuout_u32 length = string->word[CUOUT_STRING_LENGTH];
    cuout_chunk chunk = {{0, 0, 0, 0}};
    CUOUT_ROLLED
    for (cuout_u32 at = 0; at < cuout_chunks_for(length) * CUOUT_CHUNK_BYTES; at += 4) {
        cuout_u32 word = 0;
        for (cuout_u32 i = 0; i < 4; i++)
            if (at + i < length)
                word |= cuout_character(string, at + i) << 8 * i;
        cuout_chunk next = {{chunk.word[1], chunk.word[2], chunk.word[3], word}};
        chunk = next;
        if (at % CUOUT_CHUNK_BYTES == 12)
            cuout_lane_store_chunk(to++, chunk);
    }
}

/*
 * Thousands of warps polling the host would choke the link, so only the frame that lies across the limit does. The
 * rest look now and then, in case that warp has been preempted.
 */
CUOUT_INLINE void cuout_wait_for_room(cuout_port *port, cuout_u64 start, cuout_u32 cells)
{
    for (cuout_u32 naps = 1;; naps++) {
        cuout_u64 limit = cuout_lane_load(&port->limit);
        if (start + cells <= limit)
            return;
        int polls = start <= limit || naps % 1024 == 0;
        if (start <= limit && naps % 64 == 0)
            cuout_lane_store_waiting(port->board, start);
        if (polls) {
            limit = cuout_lane_load_limit(port->board);
            cuout_lane_raise(&port->limit, limit);
            if (start + cells <= limit)
                return;
        }
        cuout_lane_nap(polls ? 256 : naps < 6 ? 256u << naps : 16384);
    }
}

/* With four lanes or more the header leaves in one store, and so in one packet. */
CUOUT_INLINE void cuout_put_header(cuout_chunk *frame, const cuout_header *h, cuout_u32 rank, cuout_u32 count)
{
    cuout_chunk a = {{h->seal, h->cells, h->output, h->site}};
    cuout_chunk b = {{h->lanes, h->kind, h->thread, h->shape}};
    cuout_chunk c = {
        {(cuout_u32)h->time, (cuout_u32)(h->time >> 32), (cuout_u32)h->launch, (cuout_u32)(h->launch >> 32)}};
    cuout_chunk d = {{h->block_x, h->block_yz, h->multiprocessor, 0}};
    if (count < CUOUT_HEADER_CHUNKS) {
        if (rank == 0) {
            cuout_lane_store_chunk(frame, a);
            cuout_lane_store_chunk(frame + 1, b);
            cuout_lane_store_chunk(frame + 2, c);
            cuout_lane_store_chunk(frame + 3, d);
        }
    } else if (rank < CUOUT_HEADER_CHUNKS) {
        for (int i = 0; i < 4; i++)
            a.word[i] = rank == 0 ? a.word[i] : rank == 1 ? b.word[i] : rank == 2 ? c.word[i] : d.word[i];
        cuout_lane_store_chunk(frame + rank, a);
    }
}

/* All of share.lanes call this together, and none returns before the frame is published. */
CUOUT_INLINE void cuout_put_frame(cuout_port *port, cuout_u32 kind, cuout_u32 output, cuout_u32 site, cuout_share share)
{
    cuout_u32 count = cuout_lanes_count(share.lanes);
    cuout_u32 rank = cuout_lanes_count(share.lanes & ((1u << cuout_lane_index()) - 1));
    cuout_u32 text = CUOUT_HEADER_CHUNKS + count * share.layout.chunks;
    cuout_u32 cells = (text + share.text_total + CUOUT_CELL_CHUNKS - 1) / CUOUT_CELL_CHUNKS;
    cuout_u64 time = cuout_lane_time(), start = 0;
    if (rank == 0) {
        cuout_u64 limit = cuout_lane_load(&port->limit);
        start = cuout_lane_add(&port->head, cells);
        if (start + cells > limit)
            cuout_wait_for_room(port, start, cells);
    }
    cuout_u32 position = cuout_lanes_share(share.lanes, (cuout_u32)start, cuout_lanes_first(share.lanes));
    cuout_lanes_sync(share.lanes); /* without it a lane could write before the first one has seen the room free */

    cuout_u32 cell = position & (port->cells - 1);
    cuout_chunk *frame = port->data + (cuout_u64)cell * CUOUT_CELL_CHUNKS;
    cuout_header header = {0, cells, output, site, share.lanes, kind, 0, 0, time, 0, 0, 0, 0, 0};
    header.seal = cuout_seal(position, &header);
    cuout_lane_locate(&header);
    cuout_put_header(frame, &header, rank, count);

    text += share.text_before;
    CUOUT_ROLLED
    for (cuout_u32 i = 0; i < share.layout.chunks; i++) {
        cuout_chunk chunk = share.row[i];
        if (i < share.layout.strings) {
            cuout_copy_string(frame + text, &chunk);
            chunk.word[CUOUT_STRING_START] = text;
            text += cuout_chunks_for(chunk.word[CUOUT_STRING_LENGTH]);
        }
        cuout_lane_store_chunk(frame + (CUOUT_HEADER_CHUNKS + i * count + rank), chunk);
    }

    cuout_lanes_sync(share.lanes); /* without it the release would not cover the other lanes' stores */
    if (rank == 0)
        cuout_lane_commit(port->commits + cell);
    cuout_lanes_sync(share.lanes); /* without it another lane could trap, or let a later call overtake this one */
}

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
    cuout_share share = {row, {CUOUT_DEFINE_CHUNKS, CUOUT_DEFINE_NUMBERS, 0}, 1u << cuout_lane_index(), 0, text};
    cuout_put_frame(port, CUOUT_FRAME_DEFINITION, 0, id, share);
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
 * call, and the host is told of that. Changes the string chunks of `row`.
 */
CUOUT_INLINE int cuout_send(cuout_port *port, cuout_u32 output, cuout_site *site, const char *function,
                            cuout_chunk *row, cuout_layout layout, int status)
{
    cuout_u32 warp = cuout_lanes_active(), id = cuout_site_id(port, site, function, warp);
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

    /* Lanes can arrive from different sites, and with different handles. */
    cuout_u32 alike = cuout_lanes_match(warp, (cuout_u64)id << 32 | output) & cuout_lanes_match(warp, (cuout_u64)port);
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
        cuout_put_frame(port, (int)id < 0 ? CUOUT_FRAME_REFUSAL : CUOUT_FRAME_MESSAGE, output, id, share);
        if (cuout_lane_index() == first)
            news = cuout_hear(port, output, heard);
        news = cuout_lanes_share(turn, news, first);
    }
    return (int)id < 0 ? (int)id : cuout_verdict(news, output);
}

#endif
