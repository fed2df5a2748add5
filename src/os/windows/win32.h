/* What the files that call Windows share. */
#ifndef CUO_WIN32_H
#define CUO_WIN32_H

#include "os/job.h"
#include "os/lock.h"

#include <cuout.h>

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#include <windows.h>

/* Windows promises that a HANDLE survives being cut to 32 bits. What stands for none becomes negative. */
static inline int cuo_fd_of(HANDLE handle)
{
    return handle ? (int)(intptr_t)handle : -1;
}

static inline HANDLE cuo_handle_of(int fd)
{
    return (HANDLE)(intptr_t)fd;
}

uint64_t cuo_time_of(FILETIME time); /* as cuo_wall_time counts */
int cuo_system_error(void);          /* GetLastError, for cuo_error_words */

/* Between UTF-8 and UTF-16. Each result is released by free. NULL, with a system error, for bad UTF-8 or no memory. */
wchar_t *cuo_widen(const char *text);
char *cuo_narrow(const wchar_t *text);

/* A debugger's monitor takes 4 KiB at a time. */
enum { CUO_PIECE_BYTES = 4000 };

/* Converts the first piece of a text, cut after a line if it can be, and gives the bytes that it took. Ends in a NUL.
 */
size_t cuo_widen_piece(struct span text, wchar_t piece[CUO_PIECE_BYTES + 1]);

int cuo_file_open_with(const char *path, DWORD access, DWORD creation, int *fd);
bool cuo_file_identify(int fd, struct identity *identity); /* false for anything but a plain file */

/* The program's stdout or stderr, given cuout's own. */
cuout_detail_stream_of cuo_standard_stream(FILE *own);
int cuo_stream_find_fd(const cuout_detail_stream_of *stream); /* negative where it is not open for writing */
void cuo_tell_debugger(struct span text, uint64_t *progress);

#endif
