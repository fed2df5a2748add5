/* The timeline's tracks for host threads, which write them as warps do. They last until the process ends. */
#ifndef CUO_RECORDER_HOST_TRACKS_H
#define CUO_RECORDER_HOST_TRACKS_H

#include <cuout/detail/recorder.h>

enum { CUO_HOST_TRACKS = 256, CUO_HOST_TRACK_EVENTS = 1 << 14 };

struct host_track;

/* Begins a visit for the thread with this number. Returns NULL, which counts as a loss, if every track is taken. */
struct host_track *cuo_host_track_take(cuout_u32 thread);

/* Adds a span's begin, or with no label an end, and returns the event's cursor. Takes no lock. */
cuout_u32 cuo_host_track_add(struct host_track *track, const cuout_label *label, cuout_u32 value);

/* Ends the visit. Takes no lock. */
void cuo_host_track_return(struct host_track *track);

/* In a forked child: leaves the parent's tracks to any cuout_timeline that still has one, and reads them no more. */
void cuo_host_tracks_after_fork(void);

#endif
