/* The folder of notes files: their names, finding them, and clearing up old ones. */
#ifndef CUO_NOTES_FOLDER_H
#define CUO_NOTES_FOLDER_H

#include "util/buffer.h"

#include <stdint.h>

enum { CUO_NOTES_PATH_BYTES = 4096 };

/* One of this user's notes files. */
struct notes_file {
    char *path;
    unsigned process; /* by its name */
    uint64_t time;    /* when it was last changed, since 1970; a note does not count as a change */
    bool is_held;     /* its job is running */
};

/* Makes a path in `folder` for a new file of this process's. Returns false if it is too long. */
bool cuo_notes_new_path(char path[CUO_NOTES_PATH_BYTES], const char *folder);

/*
 * Fills an empty buffer with a struct notes_file for each of this user's, newest first. Returns 0, CUOUT_ERR_IO or
 * CUOUT_ERR_MEMORY. Free the buffer with cuo_notes_free_list in any case.
 */
int cuo_notes_list(const char *folder, struct buffer *files);
void cuo_notes_free_list(struct buffer *files);

/*
 * Finds the file that a process has open, or else the one in `folder` that has its id: a running job's, or the newest.
 * Returns 0, CUOUT_ERR_IO or CUOUT_ERR_MEMORY.
 */
int cuo_notes_find(const char *folder, unsigned process, char path[CUO_NOTES_PATH_BYTES]);

/* Of this user's files whose jobs have ended, removes those with no note from the last day, and all but the newest 32.
 */
void cuo_notes_clear_up(const char *folder);

#endif
