/* The body of a capture file's BLOCK_TIMELINE, which is a list of fields. docs/capture.md specifies it. */
#ifndef CUO_CAPTURE_TIMELINE_LAYOUT_H
#define CUO_CAPTURE_TIMELINE_LAYOUT_H

#include "capture/layout.h"

#include <cuout/detail/recorder.h>

/* FIELD_CONTEXT: whose the following fields are. It comes first, and forgets the labels before it. */
struct stored_context {
    uint32_t context;      /* as in an entry's header; zero for host code */
    int32_t device;        /* -1 for host code */
    uint64_t clock_offset; /* added to a device time, gives a time since 1970 that is late by a little, and not early */
    uint32_t kilohertz;    /* the nominal rate of the events' clock */
    uint32_t flags;
};

enum { CUO_EVENTS_CROSS_THE_LINK = 1 }; /* the warps wrote straight to host memory */

/* FIELD_LABEL: an id, and then the label that the following fields mean by it. */
struct stored_label {
    uint32_t id, unused;
};

/*
 * FIELD_VISIT: a visit to a track, and then some of its events, as cuout_event. A visit that was still going on comes
 * again with its later events, and last with its end. A track's visits come in order.
 */
struct stored_visit {
    uint32_t track, number;
    uint32_t block_x, block_yz; /* for a host thread, block_x is its number */
    int32_t launch;
    uint16_t multiprocessor, warp;
    uint64_t start_clock, start_time;
    uint64_t end_clock, end_time; /* zero while it has not ended */
    uint32_t cursor;              /* of the first event that follows; each of the others is one step on */
    uint32_t lost;                /* how many of its events just before that one were overwritten */
};

/* FIELD_TIMELINE_LOSSES: what has been lost since the last such field, beyond the visits' own `lost`. */
struct stored_losses {
    uint64_t visits, events; /* visits that were overwritten, and their events */
    uint64_t trackless;      /* cuout_timelines that found no free track, and recorded nothing */
};

/* FIELD_NOTE: a warp's latest note at one site. A later snapshot of the notes can repeat it. */
struct stored_note {
    uint32_t label; /* an id, or zero if the site is not known */
    uint32_t has_values;
    uint32_t block_x, block_yz; /* for a host thread, block_x is its id in the system */
    int32_t launch;
    uint16_t multiprocessor, warp;
    uint64_t device_time;
    uint32_t values[4];
};

_Static_assert(sizeof(struct stored_visit) == 64 && sizeof(struct stored_note) == 48, "these are written as they are");

#endif
