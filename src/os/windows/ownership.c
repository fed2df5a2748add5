/* Decides on Windows whether a file is this process's to empty. */
#include "os/windows/win32.h"

/* Windows enforces its locks, so this one is on a byte that no file reaches. */
static OVERLAPPED *far_byte(OVERLAPPED *place)
{
    *place = (OVERLAPPED){.OffsetHigh = 0x7fffffff};
    return place;
}

/* False only where another has it. */
static bool try_lock(HANDLE file, DWORD how)
{
    OVERLAPPED place;
    return LockFileEx(file, how | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, far_byte(&place)) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

/* One rank can be done before another begins. */
static bool is_from_this_job(HANDLE file)
{
    FILETIME changed, started, unused;
    return GetFileTime(file, NULL, NULL, &changed) &&
           GetProcessTimes(GetCurrentProcess(), &started, &unused, &unused, &unused) &&
           cuo_time_of(changed) + 10000 * CUO_MS > cuo_time_of(started);
}

/* Each writer holds a shared lock while the file is open. There is no `cuout run` here, and so no `run_start`. */
int cuo_file_take_ownership(int fd, bool own_path, uint64_t run_start, enum ownership *ownership)
{
    (void)run_start;
    HANDLE file = cuo_handle_of(fd);
    struct identity identity;
    OVERLAPPED place;
    uint64_t size;
    *ownership = OWNERSHIP_SOLE;
    if (!cuo_file_identify(fd, &identity))
        return 0;
    own_path |= cuo_rank() < 0;
    bool alone = try_lock(file, LOCKFILE_EXCLUSIVE_LOCK);
    if (!alone ||
        (!own_path && cuo_file_size(fd, &size) && size && !cuo_file_is_own(identity, false) && is_from_this_job(file)))
        *ownership = OWNERSHIP_SHARED;
    int error = *ownership == OWNERSHIP_SOLE && !SetEndOfFile(file) ? cuo_system_error() : 0;
    if (cuo_rank() >= 0 && cuo_file_is_own(identity, *ownership == OWNERSHIP_SOLE))
        *ownership = OWNERSHIP_SOLE; /* if it is shared, then with this process, and there is nothing to tell */
    if (alone)
        UnlockFileEx(file, 0, 1, 0, far_byte(&place));
    /* The rank that is emptying it must finish before this one writes. Another program's lock is not waited out. */
    for (uint64_t deadline = cuo_deadline(5000); !try_lock(file, 0) && cuo_now() < deadline;)
        Sleep(1);
    return error;
}
