/* Reserves, writes and publishes one frame. It needs what producer.h does. */
#ifndef CUOUT_DETAIL_PUT_H
#define CUOUT_DETAIL_PUT_H

#include "row.h"

/* What the lanes of a frame have in common. */
typedef struct cuout_label {
    cuout_u32 kind, output, site, level;
} cuout_label;

/* One lane's part in a frame. */
typedef struct cuout_share {
    cuout_label label;
    const cuout_chunk *row;
    cuout_layout layout;
    cuout_u32 lanes;
    cuout_u32 text_before; /* chunks of strings that belong to lower lanes */
    cuout_u32 text_total;
} cuout_share;

/* A call that is not the usual one. It stays in memory, as its registers would be charged to every kernel with a site.
 */
typedef struct cuout_call {
    cuout_share share;
    cuout_port *port;
    cuout_site *site;
    const char *function;
    cuout_chunk *row;
    int status;
} cuout_call;

/* The chunks that a frame can have after its header. */
CUOUT_INLINE cuout_u32 cuout_room(const cuout_port *port)
{
    return port->cells / 4 * CUOUT_CELL_CHUNKS - CUOUT_HEADER_CHUNKS;
}

CUOUT_INLINE cuout_u32 cuout_character(const cuout_chunk *string, cuout_u32 index)
{
    const void *text = cuout_string_address(string);
    if (string->word[CUOUT_STRING_UNIT] <= 1)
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
        if (!row[i].word[CUOUT_STRING_UNIT])
            length = limit;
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
    cuout_chunk d = {{h->block_x, h->block_yz, h->multiprocessor, h->level}};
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

/* This lane's place among `lanes`. */
CUOUT_INLINE cuout_u32 cuout_rank_in(cuout_u32 lanes)
{
    return cuout_lanes_count(lanes & ((1u << cuout_lane_index()) - 1));
}

/* Of a frame with `body` chunks after its header. */
CUOUT_INLINE cuout_u32 cuout_cells_for(cuout_u32 body)
{
    return (CUOUT_HEADER_CHUNKS + body + CUOUT_CELL_CHUNKS - 1) / CUOUT_CELL_CHUNKS;
}

/* Gives the position of `cells` that are this lane's to write. */
CUOUT_INLINE cuout_u32 cuout_reserve(cuout_port *port, cuout_u32 cells)
{
    cuout_u64 limit = cuout_lane_load(&port->limit), start = cuout_lane_add(&port->head, cells);
    if (start + cells > limit)
        cuout_wait_for_room(port, start, cells);
    return (cuout_u32)start;
}

CUOUT_INLINE cuout_chunk *cuout_frame_at(const cuout_port *port, cuout_u32 position)
{
    return port->data + (cuout_u64)(position & (port->cells - 1)) * CUOUT_CELL_CHUNKS;
}

CUOUT_INLINE cuout_header cuout_make_header(cuout_label label, cuout_u32 lanes, cuout_u32 cells, cuout_u32 position,
                                            cuout_u64 time)
{
    cuout_header header = {0, cells, label.output, label.site, lanes, label.kind, 0, 0, time, 0, 0, 0, 0, label.level};
    header.seal = cuout_seal(position, &header);
    cuout_lane_locate(&header);
    return header;
}

CUOUT_INLINE unsigned char *cuout_commit_of(const cuout_port *port, const cuout_chunk *frame)
{
    return port->commits + (cuout_u64)(frame - port->data) / CUOUT_CELL_CHUNKS;
}

/* Reserves a frame with `body` chunks after its header, and writes that. All of `lanes` call this together. */
CUOUT_INLINE cuout_chunk *cuout_begin_frame(cuout_port *port, cuout_label label, cuout_u32 lanes, cuout_u32 body)
{
    cuout_u32 cells = cuout_cells_for(body), first = cuout_lanes_first(lanes);
    cuout_u64 time = cuout_lane_time();
    cuout_u32 position = cuout_lanes_share(lanes, cuout_rank_in(lanes) ? 0 : cuout_reserve(port, cells), first);
    /* The seal covers the time, and another lane writes that. */
    time = (cuout_u64)cuout_lanes_share(lanes, (cuout_u32)(time >> 32), first) << 32 |
           cuout_lanes_share(lanes, (cuout_u32)time, first);
    cuout_lanes_sync(lanes); /* without it a lane could write before the first one has seen the room free */

    cuout_chunk *frame = cuout_frame_at(port, position);
    cuout_header header = cuout_make_header(label, lanes, cells, position, time);
    cuout_put_header(frame, &header, cuout_rank_in(lanes), cuout_lanes_count(lanes));
    return frame;
}

/*
 * The same for a lane that is alone, which then commits the frame itself. Nothing hides the latency of a rare call's
 * instructions and branches, so it has a straight path of its own.
 */
CUOUT_INLINE cuout_chunk *cuout_begin_alone(cuout_port *port, cuout_label label, cuout_u32 lanes, cuout_u32 body)
{
    cuout_u64 time = cuout_lane_time();
    cuout_u32 cells = cuout_cells_for(body), position = cuout_reserve(port, cells);
    cuout_chunk *frame = cuout_frame_at(port, position);
    cuout_header header = cuout_make_header(label, lanes, cells, position, time);
    cuout_put_header(frame, &header, 0, 1);
    return frame;
}

/* None of `lanes` returns before the frame is published. */
CUOUT_INLINE void cuout_end_frame(cuout_port *port, const cuout_chunk *frame, cuout_u32 lanes)
{
    unsigned char *commit = cuout_commit_of(port, frame);
    cuout_lanes_sync(lanes); /* without it the release would not cover the other lanes' stores */
    if (!cuout_rank_in(lanes))
        cuout_lane_commit(commit);
    cuout_lanes_sync(lanes); /* without it another lane could trap, or let a later call overtake this one */
}

/* All of share.lanes call this together. */
CUOUT_INLINE void cuout_put_frame(cuout_port *port, cuout_share share)
{
    cuout_u32 count = cuout_lanes_count(share.lanes), rank = cuout_rank_in(share.lanes);
    cuout_chunk *frame =
        cuout_begin_frame(port, share.label, share.lanes, count * share.layout.chunks + share.text_total);
    cuout_u32 text = CUOUT_HEADER_CHUNKS + count * share.layout.chunks + share.text_before;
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
    cuout_end_frame(port, frame, share.lanes);
}

/* A frame of one lane, whose strings have been measured at `text` chunks. */
CUOUT_INLINE void cuout_put_alone(cuout_port *port, cuout_label label, const cuout_chunk *row, cuout_layout layout,
                                  cuout_u32 text)
{
    cuout_share share = {label, row, layout, 1u << cuout_lane_index(), 0, text};
    cuout_put_frame(port, share);
}

#endif
