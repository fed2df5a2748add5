/*
 * Tells `cuout cat --follow` whether a `cuout run` is still going. The run's processes inherit a descriptor of the
 * capture file that holds a lock, and the system frees the lock when the last of them closes it or exits.
 */
#ifndef CLI_RUN_LOCK_H
#define CLI_RUN_LOCK_H

#include <stdbool.h>

/*
 * Locks the file at `path` through a read-only descriptor that survives exec. Leaves no descriptor if the file cannot
 * be read or locked, or if the limit on open files is too low: the program must run all the same. Linux only.
 */
void take_run_lock(const char *path);

/* Returns true if a run holds its lock on the file that `fd` has open. */
bool is_run_locked(int fd);

/* Returns true if this process is part of a run that writes the file that `fd` has open. */
bool is_own_runs_file(int fd);

#endif
