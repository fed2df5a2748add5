/* Brings a trace the notes that its capture files lack, because their jobs are still running or were killed. */
#ifndef CLI_TRACE_NOTES_H
#define CLI_TRACE_NOTES_H

#include "timeline/timeline.h"

/* Starts zeroed but for `timeline`. */
struct trace_notes {
    struct timeline *timeline;
    struct buffer named; /* the notes files among the inputs */
    bool has_failed;     /* one of those could not be read, which has been reported */
};

/* The takes_file of struct input_hooks. Returns true for a notes file. */
bool take_notes_file(void *notes, const char *path);

/* The at_end of struct input_hooks. Adds the notes of the capture file's writers. */
void add_writers_notes(void *notes, const struct capture *capture);

/* Adds the named notes files that belong to no capture file, and frees them all. */
void add_other_notes(struct trace_notes *notes);

#endif
