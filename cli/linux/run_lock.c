/* run_lock.h for Linux. */
#include "../run_lock.h"

#include "os/job.h"
#include "os/os.h"
#include "util/path_pattern.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the descriptors that shells and scripts pick, and below 1024, the usual limit on open files. */
enum { FIRST_DESCRIPTOR = 1000, DESCRIPTORS_END = 1024 };

/*
 * The lock is on a byte that no file reaches. It is apart from the flock that decides a file's ownership, except on
 * NFS and SMB, where flock(2) says that a flock is a lock on every byte.
 */
static struct flock run_lock(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)1 << 62, .l_len = 1};
}

void take_run_lock(const char *path)
{
    struct flock lock = run_lock(F_RDLCK);
    int fd;
    if (cuo_file_open(path, &fd))
        return;
    if (!fcntl(fd, F_OFD_SETLK, &lock))
        fcntl(fd, F_DUPFD, FIRST_DESCRIPTOR); /* the copy shares the lock, and has no FD_CLOEXEC */
    close(fd);
}

bool is_run_locked(int fd)
{
    struct flock lock = run_lock(F_WRLCK);
    return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

static bool is_one_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Looks at both descriptors and variables, since Python's subprocess drops the former, and `env -i` the latter. */
bool is_own_runs_file(int fd)
{
    struct stat file, other;
    if (fstat(fd, &file))
        return false;
    for (int high = FIRST_DESCRIPTOR; high < DESCRIPTORS_END; high++)
        if (!fcntl(high, F_GETFD) && !fstat(high, &other) && is_one_file(&file, &other)) /* no FD_CLOEXEC: inherited */
            return true;
    struct buffer path = {0};
    const char *pattern = cuo_run_start() ? cuo_variable("CUOUT_OUTPUT") : NULL;
    bool is_output = pattern && !cuo_expand_path(pattern, &path, &(bool){0}) && !stat(path.bytes, &other) &&
                     is_one_file(&file, &other);
    cuo_buffer_free(&path);
    return is_output;
}
