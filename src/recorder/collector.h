/*
 * Moves spans from tracks in host memory into the default output, and keeps the clocks of notes. A thread does that
 * from the first use of a recorder on. Nothing here calls CUDA.
 */
#ifndef CUO_RECORDER_COLLECTOR_H
#define CUO_RECORDER_COLLECTOR_H

#include "notes/store.h"
#include "recorder/tracks.h"
#include "util/list.h"

/* Something that the collector looks after: tracks, or a table of notes. */
struct watch {
    struct link link;
    struct tracks *tracks;
    const struct own_table *notes;
    struct clock clock; /* of the notes */
};

/* Adds a watch, and starts the thread if need be. Without the thread, spans move only when cuo_collect is called. */
void cuo_collector_add(struct watch *watch);
/* Looks at a watch one last time, and removes it. */
void cuo_collector_remove(struct watch *watch);
/* Starts the thread again after cuo_collector_stop, unless it is running. */
void cuo_collector_resume(void);

/* Queues every span that has arrived, and brings the notes' clocks up to date. */
void cuo_collect(void);
/* Queues the spans of tracks that have no watch. */
void cuo_collect_tracks(struct tracks *tracks);

/* Returns true if the default output is a capture file that is open. Takes the outputs' lock. */
bool cuo_default_takes_spans(void);

/* Ends the thread, and waits for it. */
void cuo_collector_stop(void);
/* In a forked child: forgets every watch, and the thread. */
void cuo_collector_after_fork(void);

#endif
