/* Finds a job's notes by what a user calls the job. */
#ifndef CUO_API_NOTES_JOB_H
#define CUO_API_NOTES_JOB_H

#include "notes/folder.h"
#include "notes/snapshot.h"

/* Gets the folder from CUOUT_NOTES_DIR, and reads no other variable. Returns 0 or CUOUT_ERR_INVALID. */
int cuo_notes_folder(char folder[CUO_NOTES_PATH_BYTES]);

/* Returns the process id that `job` is, or zero if it is a path. */
unsigned cuo_process_named(const char *job);

/* Takes a snapshot of the notes of `job`, which is a process id or a path. Returns as cuo_snapshot_of_file does. */
int cuo_snapshot_of_job(struct notes_snapshot *snapshot, const char *job);

#endif
