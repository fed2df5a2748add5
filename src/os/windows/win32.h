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

/*
 * Returns a HANDLE as a descriptor, which is negative for NULL and INVALID_HANDLE_VALUE. Windows promises that a HANDLE
 * survives being cut to 32 bits.
 */
static inline int cuo_fd_of(HANDLE handle)
{
    return handle ? (int)(intptr_t)handle : -1;
}

static inline HANDLE cuo_handle_of(int fd)
{
    return (HANDLE)(intptr_t)fd;
}

/* Converts a FILETIME to nanoseconds since 1970. */
uint64_t cuo_time_of(FILETIME time);

/* Returns GetLastError's value as an error number for cuo_strerror. */
int cuo_system_error(void);

/*
 * Converts UTF-8 to UTF-16, for the caller to free. Returns NULL, with the system error set, for bad UTF-8 or if there
 * is no memory.
 */
wchar_t *cuo_widen(const char *text);

/* Converts UTF-16 to UTF-8, for the caller to free. Returns NULL on failure. */
char *cuo_narrow(const wchar_t *text);

/* A debugger's monitor takes 4 KiB at a time. */
enum { CUO_PIECE_BYTES = 4000 };

/*
 * Converts up to CUO_PIECE_BYTES of `text` to UTF-16 with a NUL. Cuts a longer text after a line if it can. Returns the
 * number of bytes converted.
 */
size_t cuo_widen_piece(struct span text, wchar_t piece[CUO_PIECE_BYTES + 1]);

/* Opens a UTF-8 path with CreateFileW's `access` and `creation`. Returns 0, or an error number for cuo_strerror. */
int cuo_file_open_with(const char *path, DWORD access, DWORD creation, int *fd);

/* Gets the identity of a regular file. Returns false for anything else. */
bool cuo_file_identify(int fd, struct identity *identity);

/* Returns the program's stdout or stderr. `own` is the matching stream in cuout's C runtime. */
cuout_detail_stream_of cuo_standard_stream(FILE *own);

/* Flushes a stream, and returns its descriptor, or -1 if it is not open for writing. */
int cuo_stream_find_fd(const cuout_detail_stream_of *stream);

/* Sends `text` to the debugger in pieces, and atomically adds one to `*progress` after each. */
void cuo_tell_debugger(struct span text, uint64_t *progress);

#endif
