/* run_lock.h for Windows, which has no `cuout run`, so no file is ever a run's. */
#include "../run_lock.h"

bool is_run_locked(int fd)
{
    (void)fd;
    return false;
}

bool is_own_runs_file(int fd)
{
    (void)fd;
    return false;
}
