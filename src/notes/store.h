/*
 * This process's own notes: its file, and the tables in it. Where there can be no file, the tables are in plain memory,
 * and only the process itself can read them. Any thread may call these functions, and none of them calls CUDA.
 */
#ifndef CUO_NOTES_STORE_H
#define CUO_NOTES_STORE_H

#include "notes/snapshot.h"

/* A table that is mapped. Its bytes are zeros at first, and a forked child does not inherit them. */
struct own_table {
    struct notes_table *entry;
    char *bytes;
    size_t size;
};

/*
 * Adds a table with `seats` rows, and as many sites as fit in `most_bytes`. The first call makes the file in `folder`,
 * and clears up old files there. Takes the place of a removed table of the same size, if there is one. With a NULL
 * `folder`, on Windows, and after cuo_notes_end, the table is in plain memory and that is no error.
 *
 * Returns 0, or an error with no table. Returns CUOUT_ERR_IO with a table that is in plain memory: the last error then
 * says why, for the caller to report.
 */
int cuo_notes_add_table(struct own_table *table, const char *folder, int device, uint32_t seats, size_t most_bytes);

/* Discards a table's notes. Nothing may be writing to it any more. */
void cuo_notes_remove_table(struct own_table *table);

/* Returns true once the process has had a table. Takes no lock. */
bool cuo_notes_exist(void);

/* Takes a snapshot of the process's own notes, which is empty if there are none. Returns 0 or CUOUT_ERR_MEMORY. */
int cuo_snapshot_of_process(struct notes_snapshot *snapshot);

/* Returns the file's path, or NULL if there is no file. */
const char *cuo_notes_path(void);

/* For an exit: removes the file, or with `keeps` records the exit in it. The tables stay mapped. */
void cuo_notes_end(bool keeps);

/* The lock that these functions take, for a fork to hold. */
extern cuo_mutex cuo_notes_lock;

/* In a forked child: forgets the parent's file and tables, and leaves cuo_notes_lock unlocked. */
void cuo_notes_after_fork(void);

#endif
