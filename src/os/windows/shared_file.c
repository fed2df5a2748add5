/* The shared files of shared_file.h, for Windows, which makes none but can read one that was copied from Linux. */
#include "os/shared_file.h"

#include "os/windows/win32.h"

#include <errno.h>

int cuo_shared_file_create(const char *path, int *fd)
{
    (void)path;
    *fd = -1;
    return ENOSYS;
}

int cuo_shared_file_open(const char *path, int *fd)
{
    return cuo_file_open(path, fd);
}

bool cuo_shared_file_is_held(int fd)
{
    (void)fd;
    return false;
}

uint64_t cuo_shared_file_room(int fd)
{
    (void)fd;
    return UINT64_MAX;
}

int cuo_shared_file_allocate(int fd, uint64_t offset, size_t bytes)
{
    (void)fd, (void)offset, (void)bytes;
    return ENOSYS;
}

int cuo_shared_file_map(int fd, uint64_t offset, size_t bytes, bool is_writable, void **mapping)
{
    HANDLE section =
        CreateFileMappingW(cuo_handle_of(fd), NULL, is_writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL);
    if (!section)
        return cuo_system_error();
    *mapping = MapViewOfFile(section, is_writable ? FILE_MAP_WRITE : FILE_MAP_READ, (DWORD)(offset >> 32),
                             (DWORD)offset, bytes);
    int error = *mapping ? 0 : cuo_system_error();
    CloseHandle(section);
    return error;
}

void cuo_shared_file_unmap(void *mapping, size_t bytes)
{
    (void)bytes;
    UnmapViewOfFile(mapping);
}

int cuo_list_own_files(const char *folder, cuo_file_visitor *visit, void *user)
{
    (void)folder, (void)visit, (void)user;
    return 0;
}

void cuo_list_open_files(unsigned process, cuo_file_visitor *visit, void *user)
{
    (void)process, (void)visit, (void)user;
}
