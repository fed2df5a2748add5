/* The phrases of a report: ages, places, notes and groups of warps. Text from a notes file is always escaped. */
#ifndef CUO_NOTES_PHRASES_H
#define CUO_NOTES_PHRASES_H

#include "notes/survey.h"

#include <cuout.h>

/* Appends to a buffer, with a NUL past its end. */
struct writer {
    struct buffer *text;
    bool has_memory; /* starts true, and stays false after the first failure */
};

void cuo_say(struct writer *writer, const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(2);
void cuo_say_escaped(struct writer *writer, const char *text);

/* Writes "1 warp" or "2 warps". */
void cuo_say_count(struct writer *writer, size_t count, const char *noun);

/* Writes nanoseconds as "32 ns", "1.9 s" or "14 min". */
void cuo_say_duration(struct writer *writer, uint64_t duration);

/* Writes "block 37 warp 1", or "thread 4182". */
void cuo_say_place(struct writer *writer, const struct noter *noter);

/* Writes a note's text, and its file and line. */
void cuo_say_note(struct writer *writer, const struct note *note);

/* Writes at most `most` ranges of a group's blocks with their warps, from the one that has the oldest note. */
void cuo_say_ranges(struct writer *writer, const struct warp_group *group, size_t most);

/* Returns "running", "killed", "exited after a fault" or the like. */
const char *cuo_state_of(const struct notes_snapshot *snapshot);

#endif
