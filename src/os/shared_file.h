/*
 * Files that one process maps and writes while others map and read them. An "error number" is an argument for
 * cuo_strerror. Windows can only read such a file.
 */
#ifndef CUO_OS_SHARED_FILE_H
#define CUO_OS_SHARED_FILE_H

#include "os/os.h"

/*
 * Creates a file that does not exist yet, for its owner alone, and holds it for as long as `*fd` is open. Returns 0 or
 * an error number.
 */
int cuo_shared_file_create(const char *path, int *fd);

/* Opens a file for reading, with no wait even if it is a named pipe. Returns 0 or an error number. */
int cuo_shared_file_open(const char *path, int *fd);

/* Returns true if the process that created the file still holds it. `fd` is from cuo_shared_file_open. */
bool cuo_shared_file_is_held(int fd);

/* Returns the free space of the file system that has `fd`, or UINT64_MAX if that is unknown or has no limit. */
uint64_t cuo_shared_file_room(int fd);

/* Allocates a range of a file, so that no store to a mapping of it can fail. Returns 0 or an error number. */
int cuo_shared_file_allocate(int fd, uint64_t offset, size_t bytes);

/* Maps a range of a file. A forked child does not inherit the mapping. Returns 0 or an error number. */
int cuo_shared_file_map(int fd, uint64_t offset, size_t bytes, bool is_writable, void **mapping);
void cuo_shared_file_unmap(void *mapping, size_t bytes);

/* Gets a file's path, its name, and when it was last changed, since 1970. Returns false to end the listing. */
typedef bool cuo_file_visitor(void *user, const char *path, const char *name, uint64_t changed_ns);

/* Visits each regular file in `folder` that this user owns, and no link. Returns 0 or an error number. */
int cuo_list_own_files(const char *folder, cuo_file_visitor *visit, void *user);

/* Visits each file that a process has open, by a path that reaches into its container. The times are zero. */
void cuo_list_open_files(unsigned process, cuo_file_visitor *visit, void *user);

#endif
