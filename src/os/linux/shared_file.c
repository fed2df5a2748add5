/* The shared files of shared_file.h, for Linux. A file is held by an flock, which means the same in any pid namespace.
 */
#include "os/shared_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

int cuo_shared_file_create(const char *path, int *fd)
{
    if ((*fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0)
        return errno;
    if (*fd <= STDERR_FILENO) { /* the program has closed that stream, and what it prints would land in the file */
        int low = *fd, error = (*fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0 ? errno : 0;
        close(low);
        if (error)
            return unlink(path), error;
    }
    while (flock(*fd, LOCK_EX) && errno == EINTR) /* only cuo_shared_file_is_held can be in the way, for an instant */
        continue;
    return 0;
}

int cuo_shared_file_open(const char *path, int *fd)
{
    return (*fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) < 0 ? errno : 0;
}

bool cuo_shared_file_is_held(int fd)
{
    if (flock(fd, LOCK_SH | LOCK_NB))
        return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}

uint64_t cuo_shared_file_room(int fd)
{
    struct statvfs system;
    return fstatvfs(fd, &system) || !system.f_blocks ? UINT64_MAX : (uint64_t)system.f_bavail * system.f_frsize;
}

int cuo_shared_file_allocate(int fd, uint64_t offset, size_t bytes)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + bytes > limit.rlim_cur)
        return EFBIG; /* where SIGXFSZ would end the program */
    /* A signal makes tmpfs undo a whole call, so under a profiler's timer one large call might never finish. */
    enum { STEP_BYTES = 256 << 10 };
    for (size_t done = 0; done < bytes;) {
        size_t step = bytes - done < STEP_BYTES ? bytes - done : STEP_BYTES;
        int error = posix_fallocate(fd, (off_t)(offset + done), (off_t)step);
        if (error && error != EINTR)
            return ftruncate(fd, (off_t)offset) ? errno : error;
        done += error ? 0 : step;
    }
    return 0;
}

int cuo_shared_file_map(int fd, uint64_t offset, size_t bytes, bool is_writable, void **mapping)
{
    void *mapped = mmap(NULL, bytes, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, fd, (off_t)offset);
    if (mapped == MAP_FAILED)
        return errno;
    madvise(mapped, bytes, MADV_DONTFORK); /* a child's copy of the mapping would hold the file too */
    *mapping = mapped;
    return 0;
}

void cuo_shared_file_unmap(void *mapping, size_t bytes)
{
    munmap(mapping, bytes);
}

int cuo_list_own_files(const char *folder, cuo_file_visitor *visit, void *user)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno;
    char path[PATH_MAX];
    struct stat file;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < (int)sizeof path && !lstat(path, &file) &&
            S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
            !visit(user, path, entry->d_name, cuo_nanoseconds(file.st_mtim)))
            break;
    closedir(listing);
    return 0;
}

void cuo_list_open_files(unsigned process, cuo_file_visitor *visit, void *user)
{
    char path[64], target[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%u/fd", process);
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        snprintf(path, sizeof path, "/proc/%u/fd/%.20s", process, entry->d_name);
        ssize_t size = readlink(path, target, sizeof target - 1);
        target[size < 0 ? 0 : size] = 0;
        char *name = strrchr(target, '/'), *remark = name ? strstr(name, " (deleted)") : NULL;
        if (remark)
            *remark = 0;
        if (name && !visit(user, path, name + 1, 0))
            break;
    }
    closedir(listing);
}
