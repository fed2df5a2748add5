/* Reads a timeline's tracks while warps write them, and turns what is new into the fields of a BLOCK_TIMELINE. */
#ifndef CUO_RECORDER_TRACKS_H
#define CUO_RECORDER_TRACKS_H

#include "capture/timeline_layout.h"
#include "ring/clock.h"
#include "util/buffer.h"

/* An event's tag must be able to tell several laps of its buffer apart. */
enum { CUO_MAX_TRACK_EVENTS = 1 << 18 };

/* How far one track has been read. */
struct track_position {
    uint32_t visits; /* that have been read to their end, or counted as lost */
    uint32_t cursor; /* of the next event */
    bool is_inside;  /* the start of the next visit has been read */
};

/* The caller sets the first six fields, and zeroes the rest. One thread reads at a time. */
struct tracks {
    const cuout_label *labels;
    cuout_event *events;
    cuout_visit *visits;
    struct track_position *positions;
    uint32_t count, capacity; /* of tracks, and of each one's events */

    struct stored_context context; /* the reader keeps its `clock_offset` */
    struct clock clock;
    uint32_t next;      /* the track at which reading goes on */
    uint32_t trackless; /* how many have been reported */
};

/*
 * Reads up to `*left` tracks, from where the last call stopped, and lowers `*left`. Stops early once it has about
 * `enough` bytes. Replaces the contents of `fields`, which is empty if nothing is new. With no memory, it leaves what
 * it has not read for the next call.
 */
void cuo_tracks_read(struct tracks *tracks, uint32_t *left, size_t enough, struct buffer *fields);

#endif
