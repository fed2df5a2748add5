/*
 * On Windows a program and the library can each have a C runtime of their own, with its own FILEs, descriptors and
 * exit handlers. So whatever touches those is compiled into the caller. <cuout.h> includes this.
 */
#ifndef CUOUT_DETAIL_WINDOWS_H
#define CUOUT_DETAIL_WINDOWS_H

#include <io.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A FILE, and the functions that may touch it. */
typedef struct cuout_detail_stream_of {
    FILE *file;
    void *(*hold)(FILE *file); /* locks and flushes the FILE, and returns its HANDLE */
    void (*release)(FILE *file);
} cuout_detail_stream_of;

/* What the library needs of the program's C runtime: its atexit, its stdout and its stderr. */
typedef struct cuout_detail_runtime {
    int (*at_exit)(void (*call)(void));
    cuout_detail_stream_of out, err;
} cuout_detail_runtime;

CUOUT_API int cuout_detail_open_stream(cuout_output **out, const cuout_detail_stream_of *stream,
                                       const cuout_options *options);
CUOUT_API int cuout_detail_open_fd(cuout_output **out, int fd, void *handle, const cuout_options *options);
CUOUT_API void cuout_detail_meet_runtime(const cuout_detail_runtime *runtime);
CUOUT_API void *cuout_detail_find_in_driver(const char *symbol); /* NULL unless nvcuda.dll is loaded already */

/* MSVC's long double is a double, and the library's is not. */
CUOUT_API int cuout_detail_vfprintf_at_msvc(cuout_handle handle, const char *file, int line, const char *format,
                                            va_list arguments);
CUOUT_API int cuout_detail_vflog_at_msvc(cuout_handle handle, const char *file, int line, int level, const char *format,
                                         va_list arguments);
#ifdef _MSC_VER
#define cuout_vfprintf_at cuout_detail_vfprintf_at_msvc
#define cuout_vflog_at cuout_detail_vflog_at_msvc
#endif

/*
 * Returns the HANDLE of a descriptor, or NULL if it is negative. A GUI program's stdout has a negative descriptor, for
 * which _get_osfhandle would end the process.
 */
static inline void *cuout_detail_handle_of(int fd)
{
    return fd < 0 ? NULL : (void *)_get_osfhandle(fd);
}

static inline void *cuout_detail_lock_stream(FILE *file)
{
    _lock_file(file);
    fflush(file);
    return cuout_detail_handle_of(_fileno(file));
}

static inline void cuout_detail_unlock_stream(FILE *file)
{
    _unlock_file(file);
}

static inline int cuout_open_stdio(cuout_output **out, FILE *file, const cuout_options *options)
{
    cuout_detail_stream_of stream = {file, cuout_detail_lock_stream, cuout_detail_unlock_stream};
    return cuout_detail_open_stream(out, &stream, options);
}

static inline int cuout_open_fd(cuout_output **out, int fd, const cuout_options *options)
{
    return cuout_detail_open_fd(out, fd, cuout_detail_handle_of(fd), options);
}

/*
 * A DLL's exit handlers run after Windows has ended cuout's threads, so the last flush must be an exit handler of the
 * program's. Before main, each file therefore passes its cuout_detail_runtime to the library.
 */
#if !defined(CUOUT_DISABLE) && !defined(CUOUT_BUILDING_DLL) && !defined(CUOUT_BUILDING_STATIC)
static int cuout_detail_at_exit(void (*call)(void))
{
    return atexit(call);
}

static void cuout_detail_introduce(void)
{
    cuout_detail_runtime runtime = {cuout_detail_at_exit,
                                    {stdout, cuout_detail_lock_stream, cuout_detail_unlock_stream},
                                    {stderr, cuout_detail_lock_stream, cuout_detail_unlock_stream}};
    cuout_detail_meet_runtime(&runtime);
}

#ifndef _MSC_VER
__attribute__((constructor(101))) static void cuout_detail_introduction(void)
{
    cuout_detail_introduce();
}
#elif defined(__cplusplus)
[[maybe_unused]] static const bool cuout_detail_introduced = (cuout_detail_introduce(), true);
#else
/* The runtime calls what this section points to before main. The linker keeps one copy, and is told not to drop it. */
#pragma section(".CRT$XCU", read)
#pragma comment(linker, "/include:cuout_detail_introduction")
__declspec(allocate(".CRT$XCU")) __declspec(selectany) void (*cuout_detail_introduction)(void) = cuout_detail_introduce;
#endif
#endif

#ifdef __cplusplus
}
#endif
#endif
