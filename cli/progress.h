/* A line on stderr that shows how much of the input has been read. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Redraws the line, if stderr is a terminal and the work has gone on for a while. `done` and `total` are in bytes, and
 * `total` is zero if it is not known.
 */
void show_progress(uint64_t done, uint64_t total);

/* Erases the line, if it is on the screen. */
void clear_progress(void);

bool progress_is_shown(void);

#endif
