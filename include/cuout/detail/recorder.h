/*
 * The layouts that the flight recorder's notes and the timeline's spans share with the host. They are an addition to
 * wire 1 (wire.h): a library that lacks them leaves the device control block's `notes` and `timeline` zero.
 *
 * Neither uses the ring. A warp owns the memory that it writes, so an event is one 16-byte store, with no atomic, fence
 * or wait. Nothing orders two such stores, so each says by itself whether it belongs with the others.
 *
 * Two things rest on measurement, and the GPU tests repeat both. An aligned 16-byte store reaches host memory whole.
 * A store that has been issued still gets there if the kernel then faults, or the process is killed.
 */
#ifndef CUOUT_DETAIL_RECORDER_H
#define CUOUT_DETAIL_RECORDER_H

#include "../wire.h"

CUOUT_DETAIL_BEGIN

/* A warp's seat is its place in the hardware: %smid * CUOUT_SEATS_PER_SM + %warpid. */
enum { CUOUT_SEATS_PER_SM = 64 };

/*
 * A label is the definition of a note's or a span's site. The compiler builds it, and the site's first use copies its
 * `chunks` chunks to the host. Its text is three strings, each with a NUL: the type letters, the format or the span's
 * name, and the file. Zeros pad the last chunk.
 */
enum { CUOUT_LABEL_BYTES = 512, CUOUT_LABEL_TEXT_BYTES = CUOUT_LABEL_BYTES - CUOUT_CHUNK_BYTES };
enum { CUOUT_LABEL_FORMAT_BYTES = 255 };

typedef struct cuout_label {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 hash; /* see cuout_label_hash. It also shows that the label has arrived whole. */
    cuout_u32 line;
    cuout_u32 chunks;
    char text[CUOUT_LABEL_TEXT_BYTES];
} cuout_label;

/* Returns the hash of a label, which is never zero. `chunks` must be from 1 to a whole label's. */
CUOUT_DETAIL_PURE cuout_u64 cuout_label_hash(cuout_u32 line, cuout_u32 chunks, const char *text)
{
    cuout_u64 hash = cuout_caller_hash_seed(line);
    for (cuout_u32 i = 0; i < (chunks - 1) * CUOUT_CHUNK_BYTES; i++)
        hash = cuout_caller_hash_add(hash, text[i]);
    return hash | 1ull << 63;
}

/*
 * Gives sites their ids in one context, for as long as it lasts. It is in device memory. Sites with equal labels, such
 * as a template's instances, get the same id. Ids run from 1 to `capacity`, and all further sites share the next one.
 */
typedef struct cuout_label_table {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 labels; /* host memory: a cuout_label for each id. Entry 0 is the status. */
    cuout_u64 hashes;                        /* device memory: the hash that has each id, or zero. Entry 0 is unused. */
    cuout_u32 capacity;
    cuout_u32 id_scale; /* a site keeps its id times this */
} cuout_label_table;

/* What a recorder tells the host beside its labels. */
typedef struct cuout_recorder_status {
    cuout_u64 time;      /* of a recent first use of a site, from which the host learns the device's clock */
    cuout_u32 trackless; /* a recent value of cuout_timeline_control::trackless */
} cuout_recorder_status;

/*
 * Notes are a table of cells in host memory, with a row for each seat and a column for each site's id. It is stored
 * column by column. One more row takes the notes of any seat that the host did not expect.
 *
 * Column 0 has a cuout_occupant for each seat. A warp writes it before its first note, with the seat's next `turn`. A
 * note is the occupant's if its time, less the occupant's turn, is not before the occupant's start.
 */
typedef struct cuout_occupant {
    CUOUT_DETAIL_ALIGN(16) cuout_u32 block_x; /* for a host thread, its id in the system */
    cuout_u32 block_yz;                       /* y | z << 16 */
    cuout_u32 launch;                         /* the low half of %gridid */
    cuout_u32 turn_and_warp; /* turn << CUOUT_TURN_SHIFT | CUOUT_SEAT_IS_TAKEN | the warp in its block */

    cuout_u64 start;       /* %globaltimer, or for a host thread the time since 1970 */
    cuout_u32 launch_high; /* the high half of %gridid */
    cuout_u32 check;       /* `turn_and_warp` again */
} cuout_occupant;

enum { CUOUT_WARP_BITS = 0x1f, CUOUT_SEAT_IS_TAKEN = 0x20, CUOUT_TURN_SHIFT = 20 };
enum { CUOUT_NOTE_BYTES = 16 };

/* The values lie as in a message's row (wire.h). A site with at most 8 bytes of them writes only the first chunk. */
typedef struct cuout_note_cell {
    CUOUT_DETAIL_ALIGN(16) cuout_u32 time_low;
    cuout_u32 time_high; /* plus turn << CUOUT_TURN_SHIFT */
    cuout_u32 first_values[2];

    cuout_u32 checks[2]; /* cuout_note_check of each of `first_values`, and of `time_low` and then `time_high` */
    cuout_u32 last_values[2];
} cuout_note_cell;

CUOUT_DETAIL_PURE cuout_u32 cuout_note_check(cuout_u32 value, cuout_u32 time)
{
    return value + time * 0x9e3779b1u;
}

/* What the device control block's `notes` points to, in device memory. The table's scale is the size of a column. */
typedef struct cuout_notes_control {
    cuout_label_table table;
    cuout_u64 cells;
    cuout_u64 occupants; /* device memory: the first chunk of each row's cuout_occupant, to compare a warp with */
    cuout_u32 seats;
} cuout_notes_control;

/*
 * The timeline has a track for each seat. A cuout_timeline takes a free track, usually its seat's, and gives it back
 * when it ends: that is one visit. A track has a circular buffer of events, and one of visits. Writers never wait, so
 * the host counts what was overwritten before it came.
 *
 * A track's events are numbered from 0. A cursor is the next event's number times two, plus the low bit of the visit's
 * number. That bit keeps the next visit's events from a visit whose end has not yet arrived.
 */
typedef struct cuout_event {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 clock; /* %clock64, or for a host thread nanoseconds; never zero */
    cuout_u32 tag;                          /* the site's id << CUOUT_EVENT_SITE_SHIFT | the low bits of the cursor */
    cuout_u32 value;                        /* a span's payload, or for CUOUT_SPAN_END its begin's cursor */
} cuout_event;

enum {
    CUOUT_EVENT_SITE_SHIFT = 22,
    CUOUT_EVENT_CURSOR_BITS = (1 << CUOUT_EVENT_SITE_SHIFT) - 1,
    CUOUT_CURSOR_STEP = 2,
    CUOUT_TRACK_GAP = 4,     /* in events: see cuout_events_before */
    CUOUT_SPAN_SITES = 1000, /* the capacity of the timeline's cuout_label_table */
    CUOUT_SPAN_END = 1023,   /* in place of a site's id */
    CUOUT_VISITS = 64        /* in each track's buffer */
};

/*
 * Returns how many events lie before a track's buffer. A gap of one cache line follows each buffer. Without it, warps
 * that keep step all write to the same few sets of the host's cache, at a sixth of the rate (measured).
 */
CUOUT_DETAIL_PURE cuout_u64 cuout_events_before(cuout_u32 track, cuout_u32 capacity)
{
    return (cuout_u64)track * (capacity + CUOUT_TRACK_GAP);
}

/* A moment by both of a multiprocessor's clocks, and the track's cursor then. Each chunk has the visit's number. */
typedef struct cuout_moment {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 clock;
    cuout_u32 cursor;
    cuout_u32 visit;

    cuout_u64 time;  /* %globaltimer, or for a host thread the time since 1970 */
    cuout_u32 place; /* at the start, %smid << 16 | the warp in its block; at the end, zero */
    cuout_u32 visit_again;
} cuout_moment;

typedef struct cuout_visit {
    CUOUT_DETAIL_ALIGN(16) cuout_u32 block_x; /* for a host thread, its number in cuout_message::thread */
    cuout_u32 block_yz;
    cuout_u32 launch; /* the low half of %gridid */
    cuout_u32 visit;  /* counts the track's visits from 1 */
    cuout_moment start, end;
} cuout_visit;

/* A track's state, in device memory. */
typedef struct cuout_track {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 state; /* CUOUT_TRACK_IS_TAKEN | its visits so far << 32 | its cursor */
    cuout_visit *visit;                     /* the present one */
} cuout_track;

#define CUOUT_TRACK_IS_TAKEN (1ull << 63)

/* What the device control block's `timeline` points to, in device memory. */
typedef struct cuout_timeline_control {
    cuout_label_table table;
    cuout_u64 events; /* each track's buffer in turn: see cuout_events_before */
    cuout_u64 visits; /* visit number n of a track is entry n % CUOUT_VISITS * `track_count` + the track */
    cuout_u64 tracks; /* a cuout_track for each */
    cuout_u32 track_count;
    cuout_u32 track_events; /* the capacity of a track's buffer: a power of two */
    cuout_u32 trackless;    /* how many cuout_timelines have found no free track */
} cuout_timeline_control;

/*
 * A module that has a note, or a span, has a global of this name, so that the host sets memory aside only for
 * programs that use it. These are the mangled names of cuout_detail_uses<1> and <2> (label.hpp).
 */
#define CUOUT_DETAIL_NOTES_GLOBAL "_Z17cuout_detail_usesILj1EE"
#define CUOUT_DETAIL_TIMELINE_GLOBAL "_Z17cuout_detail_usesILj2EE"

CUOUT_DETAIL_END

#endif
