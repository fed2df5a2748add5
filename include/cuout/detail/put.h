/* The steps that reserve, write and publish one frame. producer.h says what the including file must supply. */
#ifndef CUOUT_DETAIL_PUT_H
#define CUOUT_DETAIL_PUT_H

#include "row.h"

/* Says that a condition is seldom true, so that the compiler lays out the usual case with no jump. */
#if defined(__GNUC__) || defined(__CUDACC_RTC__)
#define CUOUT_DETAIL_RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define CUOUT_DETAIL_RARELY(condition) (condition)
#endif

CUOUT_DETAIL_BEGIN

/* A draft: one lane's state for the frame that it is sending. producer.h says why it is volatile. */
typedef volatile struct cuout_draft_state {
    union {
        cuout_header fields;
        cuout_chunk chunks[CUOUT_HEADER_CHUNKS];
    } header;
    cuout_device_control *control;
    cuout_chunk *frame;    /* the frame in the ring, once its cells are free */
    cuout_u32 text_before; /* chunks of strings that belong to lower lanes */
    cuout_u32 text_total;  /* chunks of strings in the frame */

    /* What cuout_put_bytes copies, and where to. */
    const char *from;
    cuout_u32 size;   /* the characters left to copy */
    cuout_u32 unit;   /* the bytes in a character */
    cuout_u32 to;     /* the index in the frame of the next chunk to write */
    cuout_u32 stride; /* the distance in chunks from one written chunk to the next */
} cuout_draft;

/* Returns the most chunks that a frame can have after its header. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_max_body(const cuout_device_control *control)
{
    return control->cells / 4 * CUOUT_CELL_CHUNKS - CUOUT_HEADER_CHUNKS;
}

/* Returns the size in cells of a frame with `body` chunks after its header. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_cells_for(cuout_u32 body)
{
    return (CUOUT_HEADER_CHUNKS + body + CUOUT_CELL_CHUNKS - 1) / CUOUT_CELL_CHUNKS;
}

/* Returns how many of `lanes` come before this lane. It is zero for the first lane. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_index_among(cuout_u32 lanes)
{
    return cuout_lanes_count(lanes & cuout_lanes_below());
}

/* Returns true if `chunks` of row and strings for each of `lanes` would fit in `room` chunks. */
CUOUT_DETAIL_INLINE int cuout_can_share(cuout_u32 lanes, cuout_u32 chunks, cuout_u32 room)
{
    return (cuout_u64)cuout_lanes_count(lanes) * chunks <= room;
}

/* Returns the character at `at`, which has `unit` bytes, as one byte. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_character(const char *at, cuout_u32 unit)
{
    if (unit == 1)
        return (unsigned char)*at;
    const wchar_t *wide = (const wchar_t *)(const void *)at;
    return (cuout_u32)*wide < 0x80 ? (cuout_u32)*wide : '?'; /* the C locale has nothing past ASCII */
}

/*
 * Replaces the bound in a string's chunk with the string's length, and returns the chunks that the string needs. Stops
 * reading once the string is longer than `room` chunks.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_measure_string(cuout_chunk *string, cuout_u32 room)
{
    const char *at = cuout_string_address(string);
    cuout_u32 unit = string->word[CUOUT_STRING_UNIT], max_length = at ? string->word[CUOUT_STRING_LENGTH] : 0;
    cuout_u32 too_long = room * CUOUT_CHUNK_BYTES + 1, length = unit ? 0 : max_length;
    max_length = max_length < too_long ? max_length : too_long;
    CUOUT_DETAIL_ROLLED
    for (; length < max_length && cuout_character(at, unit); at += unit)
        length++;
    string->word[CUOUT_STRING_LENGTH] = length;
    return cuout_chunks_for(length);
}

/* Sets up the draft for cuout_put_bytes to copy a measured string, and stores the string's start in its chunk. */
CUOUT_DETAIL_INLINE void cuout_choose_string(cuout_draft *draft, cuout_chunk *string)
{
    draft->from = cuout_string_address(string);
    draft->size = string->word[CUOUT_STRING_LENGTH];
    draft->unit = string->word[CUOUT_STRING_UNIT] ? string->word[CUOUT_STRING_UNIT] : 1;
    string->word[CUOUT_STRING_START] = draft->to;
}

/* Returns `size` characters, from 1 to 16, as a chunk that is padded with zeros. Reads nothing past them. */
CUOUT_DETAIL_INLINE cuout_chunk cuout_read_chunk(const char *from, cuout_u32 size, cuout_u32 unit)
{
    if (unit == 1 && cuout_lane_can_load(from, size))
        return cuout_lane_load_chunk(from, size);
    cuout_chunk chunk = {{0, 0, 0, 0}};
    CUOUT_DETAIL_ROLLED
    do {
        chunk.word[3] = chunk.word[3] << 8 | chunk.word[2] >> 24;
        chunk.word[2] = chunk.word[2] << 8 | chunk.word[1] >> 24;
        chunk.word[1] = chunk.word[1] << 8 | chunk.word[0] >> 24;
        chunk.word[0] = chunk.word[0] << 8 | cuout_character(from + (cuout_u64)--size * unit, unit);
    } while (size);
    return chunk;
}

/* Copies draft->size characters into the frame, and moves draft->to past them. */
CUOUT_DETAIL_INLINE void cuout_put_bytes(cuout_draft *draft)
{
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 left; (left = draft->size) != 0;) {
        cuout_u32 size = left < CUOUT_CHUNK_BYTES ? left : (cuout_u32)CUOUT_CHUNK_BYTES, unit = draft->unit;
        const char *from = draft->from;
        draft->size = left - size;
        draft->from = from + (cuout_u64)size * unit;
        cuout_chunk chunk = cuout_read_chunk(from, size, unit);
        cuout_u32 to = draft->to;
        cuout_lane_store_chunk(draft->frame + to, chunk);
        draft->to = to + draft->stride;
    }
}

/*
 * Turns the draft's `text_total` from this lane's chunks of strings into the whole frame's, and sets `text_before`. All
 * the frame's lanes call this.
 */
CUOUT_DETAIL_INLINE void cuout_add_up_text(cuout_draft *draft)
{
    cuout_u32 lanes = draft->header.fields.lanes, own = draft->text_total, text_sum = 0;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 rest = lanes; rest; rest &= rest - 1) {
        cuout_u32 lane = cuout_lanes_first(rest);
        if (lane == cuout_lane_index())
            draft->text_before = text_sum;
        text_sum += cuout_lanes_share(lanes, own, lane);
    }
    draft->text_total = text_sum;
}

/*
 * Sleeps once, and may copy `room_end` from the host control block to the device control block. `start` is the waiting
 * frame's position, and `sleeps` counts its calls of this function.
 *
 * Thousands of warps polling the host would choke the link, so only the frame that lies across `room_end` (`is_across`)
 * polls every time. The other frames poll now and then, in case that frame's warp has been preempted. Their sleeps grow
 * slowly, to 16 us: with sleeps that double, a flood of records was an eighth slower (measured on an H100).
 */
CUOUT_DETAIL_INLINE void cuout_sleep_and_poll(cuout_draft *draft, cuout_u64 start, int is_across, cuout_u32 sleeps)
{
    int polls = is_across || sleeps % 1024 == 0;
    cuout_lane_sleep(256 + 16 * (polls ? 0 : sleeps < 1024 ? sleeps : 1024));
    if (!polls)
        return;
    cuout_device_control *control = draft->control;
    cuout_host_control *host_control = control->host_control;
    if (is_across && sleeps % 64 == 0)
        cuout_lane_store_waiting(host_control, start);
    cuout_lane_atomic_max(&control->room_end, cuout_lane_load_room_end(host_control));
}

/* The position of reserved cells, and `room_end` as last read. The cells are free if they end at or before it. */
typedef struct cuout_reservation {
    cuout_u64 start, room_end;
} cuout_reservation;

/*
 * Reserves the next `cells` of the ring. Does not wait for them to be free. The address comes from the stack: if ptxas
 * sees that it is the same in every lane, it shares the atomic with a shuffle, which waits for it at once (measured).
 */
CUOUT_DETAIL_INLINE cuout_reservation cuout_reserve(cuout_draft *draft, cuout_u32 cells)
{
    cuout_device_control *control = draft->control;
    cuout_reservation taken;
    taken.room_end = cuout_lane_load(&control->room_end);
    taken.start = cuout_lane_add(&control->head, cells);
    return taken;
}

/* Waits until the frame's cells are free, and returns their position. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_wait_for_room(cuout_draft *draft, cuout_reservation taken)
{
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 sleeps = 1; CUOUT_DETAIL_RARELY(taken.start + draft->header.fields.cells > taken.room_end);
         sleeps++) {
        cuout_sleep_and_poll(draft, taken.start, taken.start <= taken.room_end, sleeps);
        taken.room_end = cuout_lane_load(&draft->control->room_end);
    }
    return (cuout_u32)taken.start;
}

/* Returns a header in which only the fields that identify the caller are set. */
CUOUT_DETAIL_INLINE cuout_header cuout_caller(void)
{
    cuout_header header = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    cuout_lane_locate(&header);
    return header;
}

/* Sets the fields of the draft's header that identify the caller: its thread, block, launch and multiprocessor. */
CUOUT_DETAIL_INLINE void cuout_set_caller(cuout_draft *draft)
{
    volatile cuout_header *header = &draft->header.fields;
    cuout_header caller = cuout_caller();
    header->thread = caller.thread;
    header->shape = caller.shape;
    header->launch = caller.launch;
    header->block_x = caller.block_x;
    header->block_yz = caller.block_yz;
    header->multiprocessor = caller.multiprocessor;
}

/* Sets the time in the draft's header, and the checksum that the header would have at position zero. */
CUOUT_DETAIL_INLINE void cuout_set_time_and_checksum(cuout_draft *draft)
{
    volatile cuout_header *header = &draft->header.fields;
    cuout_header covered = {0, 0, 0, 0, 0, 0, 0, 0, cuout_lane_time(), 0, 0, 0, 0, 0};
    header->time = covered.time;
    covered.cells = header->cells;
    covered.output = header->output;
    covered.site = header->site;
    covered.lanes = header->lanes;
    covered.kind = header->kind;
    covered.level = header->level;
    header->checksum = cuout_header_checksum(0, &covered);
}

/*
 * Returns a header's checksum at `position`, given its `checksum` at position zero. A checksum is a sum of products,
 * with one term for the position.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_checksum_at(cuout_u32 position, cuout_u32 checksum)
{
    cuout_header nothing = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    return checksum + cuout_header_checksum(position, &nothing);
}

CUOUT_DETAIL_INLINE cuout_chunk *cuout_frame_at(cuout_chunk *data, cuout_u32 ring_cells, cuout_u32 position)
{
    return data + (cuout_u64)(position & (ring_cells - 1)) * CUOUT_CELL_CHUNKS;
}

CUOUT_DETAIL_INLINE cuout_chunk cuout_header_chunk(cuout_draft *draft, cuout_u32 index)
{
    return ((const struct cuout_draft_state *)draft)->header.chunks[index];
}

/* Returns the address of the frame's commit byte. */
CUOUT_DETAIL_INLINE unsigned char *cuout_commit_of(cuout_draft *draft)
{
    const cuout_device_control *control = draft->control;
    return control->commits + (cuout_u32)((const char *)draft->frame - (const char *)control->data) / CUOUT_CELL_BYTES;
}

/*
 * Copies the first lane's checksum to all the frame's lanes, and returns the first lane's position. They all call this.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_share_position(cuout_draft *draft, cuout_u32 position)
{
    cuout_u32 lanes = draft->header.fields.lanes, checksum = draft->header.fields.checksum;
    checksum = cuout_lanes_share(lanes, checksum, cuout_lanes_first(lanes));
    position = cuout_lanes_share(lanes, position, cuout_lanes_first(lanes));
    cuout_lanes_sync(lanes); /* without it a lane could write before the first one has seen the room free */
    draft->header.fields.checksum = checksum;
    return position;
}

/*
 * Writes the header. All the frame's lanes call this together. With four or more lanes the header leaves in one store,
 * and so in one packet. The first lane writes chunk 2, which has the time, because the checksum covers that lane's
 * time.
 */
CUOUT_DETAIL_INLINE void cuout_put_header(cuout_draft *draft)
{
    cuout_u32 lanes = draft->header.fields.lanes;
    CUOUT_DETAIL_ROLLED
    for (cuout_u32 i = cuout_index_among(lanes); i < CUOUT_HEADER_CHUNKS; i += cuout_lanes_count(lanes))
        cuout_lane_store_chunk(draft->frame + (i ^ 2), cuout_header_chunk(draft, i ^ 2));
}

/*
 * Reserves a frame with `body` chunks after its header, waits until its cells are free, and writes the header. All the
 * frame's lanes call this together.
 */
CUOUT_DETAIL_INLINE void cuout_begin_frame(cuout_draft *draft, cuout_u32 body)
{
    volatile cuout_header *header = &draft->header.fields;
    cuout_u32 cells = cuout_cells_for(body), position = 0;
    header->cells = cells;
    cuout_set_time_and_checksum(draft);
    if (!cuout_index_among(header->lanes))
        position = cuout_wait_for_room(draft, cuout_reserve(draft, cells));
    header->checksum = cuout_checksum_at(position, header->checksum);
    position = cuout_share_position(draft, position);
    const cuout_device_control *control = draft->control;
    draft->frame = cuout_frame_at(control->data, control->cells, position);
    cuout_put_header(draft);
}

/* Publishes the frame. All its lanes call this, and none returns before it is published. */
CUOUT_DETAIL_INLINE void cuout_end_frame(cuout_draft *draft)
{
    cuout_u32 lanes = draft->header.fields.lanes;
    cuout_lanes_sync(lanes); /* without it the release would not cover the other lanes' stores */
    if (!cuout_index_among(lanes))
        cuout_lane_commit(cuout_commit_of(draft), CUOUT_COMMITTED);
    cuout_lanes_sync(lanes); /* without it another lane could trap, or let a later call overtake this one */
}

CUOUT_DETAIL_END

#endif
