/* cuout: standard output for CUDA kernels. Valid as C11 and C++17; under nvcc and NVRTC it adds the device side. */
#ifndef CUOUT_H
#define CUOUT_H

#define CUOUT_VERSION_MAJOR 0
#define CUOUT_VERSION_MINOR 2
#define CUOUT_VERSION_PATCH 0

#include "cuout/types.h" /* the statuses, the limits and cuout_handle */

/*
 * The calls that print, in device code and host code alike. Each takes a format and its arguments, and gives 0,
 * CUOUT_FILTERED or a negative status. With CUOUT_ERR_LOST this message was still sent: the output has lost others.
 * An argument can be one of CUDA's vectors, or cuout_array(pointer, count): its conversion then takes each element.
 */
#define cuout_printf(...) CUOUT_DETAIL_PRINT_DEFAULT(0, CUOUT_INFO, __VA_ARGS__)
#define cuout_fprintf(handle, ...) CUOUT_DETAIL_PRINT(0, handle, CUOUT_INFO, __VA_ARGS__)

/* One line, which gets a newline unless it ends in one. */
#define cuout_log(level, ...) CUOUT_DETAIL_PRINT_DEFAULT(CUOUT_DETAIL_SITE_LINE, level, __VA_ARGS__)
#define cuout_flog(handle, level, ...) CUOUT_DETAIL_PRINT(CUOUT_DETAIL_SITE_LINE, handle, level, __VA_ARGS__)

/* Only the first call here that passes the output's filters, among all threads and launches. */
#define cuout_log_once(level, ...) \
    CUOUT_DETAIL_PRINT_DEFAULT(CUOUT_DETAIL_SITE_LINE | CUOUT_DETAIL_SITE_ONCE, level, __VA_ARGS__)
#define cuout_flog_once(handle, level, ...) \
    CUOUT_DETAIL_PRINT(CUOUT_DETAIL_SITE_LINE | CUOUT_DETAIL_SITE_ONCE, handle, level, __VA_ARGS__)

/* For a wrapper function, which passes on its caller's file and line. */
#define cuout_fprintf_at(handle, file, line, ...) CUOUT_DETAIL_PRINT_AT(0, handle, CUOUT_INFO, file, line, __VA_ARGS__)
#define cuout_flog_at(handle, file, line, level, ...) \
    CUOUT_DETAIL_PRINT_AT(CUOUT_DETAIL_SITE_LINE, handle, level, file, line, __VA_ARGS__)

/* Where the condition is false: reports it to the default output, then traps (aborts, on the host). Ignores NDEBUG. */
#define cuout_assert(condition, ...)      \
    (!CUOUT_DETAIL_ENABLED || (condition) \
         ? (void)0                        \
         : cuout_detail_trap(CUOUT_DETAIL_FAIL(CUOUT_DETAIL_SITE_ASSERT, #condition, __VA_ARGS__)))

/* The same report with no trap. Gives 1 where the condition holds, else 0. */
#define cuout_check(condition, ...) \
    cuout_detail_value(             \
        (condition)                 \
            ? 1                     \
            : (CUOUT_DETAIL_ENABLED ? CUOUT_DETAIL_FAIL(CUOUT_DETAIL_SITE_CHECK, #condition, __VA_ARGS__) : 0) * 0)

/* cuout_write(handle, pointer, size) sends one record of raw bytes. No filter, limit or CUOUT_DISABLE holds it back. */
#define cuout_write(...) CUOUT_DETAIL_WRITE(__VA_ARGS__)

#ifndef __CUDACC_RTC__
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUlib_st;    /* CUlibrary, cudaLibrary_t */
struct CUmod_st;    /* CUmodule */
struct CUstream_st; /* CUstream, cudaStream_t */

typedef struct cuout_output cuout_output; /* a destination, owned by the host */

#define CUOUT_FOREVER (-1) /* as a time in milliseconds */

/* Hears what cuout would otherwise say on stderr. It runs as an output's callback does, under the same rules. */
typedef void (*cuout_error_callback)(void *user, int status, const char *text);

/* The structs below start with their size so that they can grow. A zero field means its default. */

typedef struct cuout_config {
    size_t struct_size;
    size_t ring_bytes;    /* per context: 64 KiB to 1 GiB, rounded up to a power of two. 16 MiB. */
    int workers;          /* threads that render at once, up to 256. Two fewer than the cores, from 1 to 12. */
    int watchdog_wait_ms; /* how long a sink may hold a kernel on a GPU that has a display watchdog. 500. */
    cuout_error_callback on_error;
    void *on_error_user;
} cuout_config;
#define CUOUT_CONFIG_INIT                         \
    {                                             \
        sizeof(cuout_config), 0, 0, 0, NULL, NULL \
    }

/* What an output does when its sink lags and its backlog is full. */
enum cuout_overflow { CUOUT_WAIT = 0, CUOUT_DROP = 1 };

/* CUOUT_BY_NAME is text, but for a path that ends in .jsonl or .cuout. A capture needs a path, FILE or descriptor. */
enum cuout_format { CUOUT_BY_NAME = 0, CUOUT_TEXT = 1, CUOUT_JSONL = 2, CUOUT_CAPTURE = 3 };

/* CUOUT_COLOR_AUTO colours on a terminal, unless NO_COLOR is set. */
enum cuout_color { CUOUT_COLOR_AUTO = 0, CUOUT_COLOR_NEVER = 1, CUOUT_COLOR_ALWAYS = 2 };

/* Indices along one dimension. A count of zero means from `first` on, and so a zeroed range means all. */
typedef struct cuout_range {
    unsigned first, count;
} cuout_range;

#define CUOUT_DEFAULT_PREFIX "[{time} {level} {file}:{line} block {block} thread {thread}] "

typedef struct cuout_options {
    size_t struct_size;
    int overflow;         /* a cuout_overflow */
    int timeout_ms;       /* how long the sink may stand still. 10,000 for a callback or queue, else CUOUT_FOREVER. */
    size_t backlog_bytes; /* text that may wait for the sink. 32 MiB. */
    size_t memory_bytes;  /* the most that a memory output or a queue holds. 1 GiB. */

    /* The filter, which runs on the device. */
    int level;             /* the least cuout_level that passes. All do. */
    cuout_range block[3];  /* blockIdx.x, y and z. Host code passes both of these. */
    cuout_range thread[3]; /* threadIdx */
    unsigned limit;        /* messages from each site. None. */
    int limit_per_second;  /* non-zero: that many each second, not in all */

    int format;          /* a cuout_format */
    const char *prefix;  /* a pattern such as CUOUT_DEFAULT_PREFIX, which is copied. None. */
    int color;           /* a cuout_color, for the prefix's level */
    int append;          /* non-zero: a path keeps what it holds */
    int whole_lines;     /* non-zero: joins each thread's pieces up to its newline */
    int sorted;          /* non-zero: holds text until a sync or close, and orders it by launch, block and thread */
    size_t sort_bytes;   /* the most that those two hold. 1 GiB. */
    size_t record_bytes; /* non-zero: it takes only records of this size, and a read gives as many as fit */
} cuout_options;
#define CUOUT_OPTIONS_INIT                                                                                       \
    {                                                                                                            \
        sizeof(cuout_options), CUOUT_WAIT, 0, 0, 0, 0, {{0, 0}, {0, 0}, {0, 0}}, {{0, 0}, {0, 0}, {0, 0}}, 0, 0, \
            CUOUT_BY_NAME, NULL, CUOUT_COLOR_AUTO, 0, 0, 0, 0, 0                                                 \
    }

/* accepted = delivered + dropped + pending at every moment. After a flush, only text to sort or join is pending. */
typedef struct cuout_stats {
    size_t struct_size;
    unsigned long long accepted;      /* messages that have come out of a ring */
    unsigned long long delivered;     /* ... and reached the sink whole */
    unsigned long long dropped;       /* ... and never will */
    unsigned long long pending;       /* ... and are on their way */
    unsigned long long bytes;         /* in the delivered messages */
    unsigned long long refused;       /* calls that sent nothing: past a limit, or with a NULL format */
    unsigned long long format_errors; /* markers printed where a format and its arguments disagree */
    unsigned long long held_back;     /* calls past a limit, and failed asserts, that were counted and not shown */
    /* These belong to no output, and only cuout_get_totals gives them. */
    unsigned long long stale;      /* messages for a closed or foreign handle; they count as dropped too */
    unsigned long long unattached; /* calls made where cuout was not attached */
    unsigned long long unfinished; /* places where a fault or exit cut a call short (a lower bound) */
    unsigned long long damaged;    /* places where a ring was overwritten */
    /* Since 0.2. Each output has this, as well as the totals. */
    unsigned long long newer; /* messages that need a newer cuout, and were skipped; they count as dropped too */
} cuout_stats;
#define CUOUT_STATS_INIT                                           \
    {                                                              \
        sizeof(cuout_stats), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 \
    }

/* A summary is cuout's count of what a site held back. */
enum cuout_kind {
    CUOUT_KIND_TEXT = 0,
    CUOUT_KIND_ASSERT = 1,
    CUOUT_KIND_CHECK = 2,
    CUOUT_KIND_SUMMARY = 3,
    CUOUT_KIND_RECORD = 4
};

/* The text or record of one call, and where it came from. Only cuout makes these. */
typedef struct cuout_message {
    size_t struct_size;
    const char *bytes; /* followed by a NUL */
    size_t size;
    const char *file;
    const char *function;
    int line;
    int kind;                   /* a cuout_kind */
    int device;                 /* CUDA's ordinal; -1 for host code */
    unsigned multiprocessor;    /* %smid */
    unsigned block[3];          /* blockIdx */
    unsigned thread[3];         /* threadIdx; for host code, thread[0] numbers the threads from 1 */
    unsigned long long launch;  /* %gridid: counts a context's launches, and repeats across a graph's replays */
    unsigned long long time_ns; /* of the call, since 1970 by the host's clock; at most a few milliseconds late */
    unsigned long long device_time_ns; /* the same by the device's own clock, for exact intervals */
    int level;                         /* a cuout_level */
    int rank;                          /* of the process among its job's; -1 where it has none */
} cuout_message;

/* Calls are serial and in order, on a thread of cuout's. A non-zero return is the output's sticky error. */
typedef int (*cuout_callback)(void *user, const cuout_message *message);

/* The bytes of many calls, one after another. Only cuout makes these. */
typedef struct cuout_batch {
    size_t struct_size;
    const void *bytes; /* aligned as by malloc, so records of one type are an array of it */
    size_t size;
    size_t count;
    const unsigned *ends; /* for each of `count`, the offset just past it */
} cuout_batch;

/* Under the same rules as a cuout_callback. */
typedef int (*cuout_batch_callback)(void *user, const cuout_batch *batch);

/* Each call returns 0 or a negative status, and is thread-safe. NULL for a config or options means the defaults. */

/* Returns the version of the library that is loaded, such as "0.2.0". It can be later than CUOUT_VERSION_*. */
CUOUT_API const char *cuout_version(void);

/* What the calling thread's last failure was, and what to do about it. */
CUOUT_API const char *cuout_last_error(void);

/* Optional, and touches no GPU. Counted: each needs a cuout_shutdown. The first configuration wins. */
CUOUT_API int cuout_init(const cuout_config *config);
/*
 * Flushes. The last one also waits for launched work, closes every output and stops cuout's threads. Using cuout
 * before any cuout_init counts as one, so a library's own pair stops nothing. A program may leave it out.
 */
CUOUT_API int cuout_shutdown(void);

/*
 * The one call needed: after choosing a device, before launching. While the process holds CUDA code that needs a newer
 * cuout, the attach calls and cuout_get_handle do their work for all other code, and then return CUOUT_ERR_VERSION, as
 * cuout_sync does.
 */
CUOUT_API int cuout_attach(void);
/* For NVRTC and driver-API code that prints without a handle. Both attach the current context too. */
CUOUT_API int cuout_attach_module(struct CUmod_st *module);
CUOUT_API int cuout_attach_library(struct CUlib_st *library);

/* Returns when what is published has reached its sink. Waits for no kernel, and calls no CUDA. */
CUOUT_API int cuout_flush(void);
CUOUT_API int cuout_flush_timeout(int timeout_ms);
/* Waits for the stream, then flushes, also where the kernel faulted. */
CUOUT_API int cuout_sync(struct CUstream_st *stream);
CUOUT_API int cuout_sync_timeout(struct CUstream_st *stream, int timeout_ms);

/*
 * Each output is released by cuout_close. A FILE or descriptor is borrowed: the caller closes it afterwards. In a path,
 * %r is the rank, %h the host, %p the process and %% a percent sign.
 */
CUOUT_API int cuout_open_path(cuout_output **out, const char *path, const cuout_options *options);
#ifdef _WIN32 /* where a FILE or descriptor means something only to the caller's own C runtime */
static inline int cuout_open_stdio(cuout_output **out, FILE *file, const cuout_options *options);
static inline int cuout_open_fd(cuout_output **out, int fd, const cuout_options *options);
CUOUT_API int cuout_open_win32_handle(cuout_output **out, void *handle, const cuout_options *options);
#else
CUOUT_API int cuout_open_stdio(cuout_output **out, FILE *file, const cuout_options *options);
CUOUT_API int cuout_open_fd(cuout_output **out, int fd, const cuout_options *options);
#endif
/* Text for OutputDebugString. Anywhere but on Windows it gives CUOUT_ERR_INVALID. */
CUOUT_API int cuout_open_debugger(cuout_output **out, const cuout_options *options);
CUOUT_API int cuout_open_memory(cuout_output **out, const cuout_options *options);
CUOUT_API int cuout_open_callback(cuout_output **out, cuout_callback callback, void *user,
                                  const cuout_options *options);
CUOUT_API int cuout_open_batch_callback(cuout_output **out, cuout_batch_callback callback, void *user,
                                        const cuout_options *options);
CUOUT_API int cuout_open_queue(cuout_output **out, const cuout_options *options);

/* Ends the output in stream order, without waiting. It stays readable. */
CUOUT_API int cuout_finish(cuout_output *out, struct CUstream_st *stream);
/*
 * Waits for the output's finish or, with none, for launched work; reports sink errors and loss. After
 * CUOUT_ERR_TIMEOUT or CUOUT_ERR_STATE the output is still open. After anything else it is gone.
 */
CUOUT_API int cuout_close(cuout_output *out);
CUOUT_API int cuout_close_timeout(cuout_output *out, int timeout_ms);

/* For the current context, attaching it. The handle works in host code too, and also where there is no GPU. */
CUOUT_API int cuout_get_handle(cuout_output *out, cuout_handle *handle);
/* Waits for launched work, then switches. NULL is the initial default. */
CUOUT_API int cuout_set_default(cuout_output *out);
CUOUT_API int cuout_get_default(cuout_output **out);

/* Both hold from the next launch at the latest. The second takes only the filter's fields from the options. */
CUOUT_API int cuout_set_level(cuout_output *out, int level);
CUOUT_API int cuout_set_filter(cuout_output *out, const cuout_options *options);

/* Flushes the output and shows all its text, followed by a NUL, until the next view, clear or close. */
CUOUT_API int cuout_memory_view(cuout_output *out, const char **bytes, size_t *size);
/* Discards what the last view showed and keeps what has come since; with no view since the last clear, everything. */
CUOUT_API int cuout_memory_clear(cuout_output *out);

/*
 * Takes a queue's next record or message, or with record_bytes as many as fit. Gives CUOUT_ERR_TIMEOUT where none came
 * in time, and CUOUT_END once the queue is finished and empty. With CUOUT_ERR_LIMIT, `*size` is the capacity needed.
 */
CUOUT_API int cuout_read(cuout_output *out, void *buffer, size_t capacity, size_t *size, int timeout_ms);
/*
 * A descriptor that polls as readable while a read would not wait. It is the queue's: only poll it, until the close.
 * On Windows it is an event, to be waited for as (HANDLE)(intptr_t)fd.
 */
CUOUT_API int cuout_get_poll_fd(cuout_output *out, int *fd);

CUOUT_API int cuout_get_stats(cuout_output *out, cuout_stats *stats);
CUOUT_API int cuout_get_totals(cuout_stats *stats); /* over all outputs, closed ones too */

/* The first failed cuout_assert; with none, the first failed cuout_check; else NULL. Valid until shutdown. */
CUOUT_API int cuout_get_failure(const cuout_message **failure);

/* Reading a capture file. A reader is for one thread at a time, and starts neither cuout's threads nor CUDA. */
typedef struct cuout_reader cuout_reader;

/* Where the file came from, and its counts, as far as it has been read. Only cuout makes these. */
typedef struct cuout_capture_info {
    size_t struct_size;
    const char *host, *program; /* of the latest run in the file */
    unsigned process;
    int rank;                                                            /* -1 where it had none */
    unsigned long long start_ns;                                         /* since 1970, by that host's clock */
    unsigned long long dropped, refused, held_back, unfinished, damaged; /* as in cuout_stats */
    /* Since 0.2. */
    unsigned long long newer;       /* as in cuout_stats: messages that the job's own cuout skipped */
    unsigned long long newer_parts; /* blocks and entries that this reader skipped because they need a newer cuout */
} cuout_capture_info;

/* A reader is released by cuout_reader_close. */
CUOUT_API int cuout_reader_open(cuout_reader **reader, const char *path);
/*
 * The message lasts until the next call. Gives CUOUT_END after the last. CUOUT_ERR_DAMAGED tells of a part that is
 * damaged or missing, and reading can go on after it; any other failure is final. Parts that need a newer cuout are
 * skipped, and then the call after the last message returns CUOUT_ERR_VERSION in place of CUOUT_END.
 */
CUOUT_API int cuout_reader_next(cuout_reader *reader, const cuout_message **message);
CUOUT_API int cuout_reader_get_info(cuout_reader *reader, const cuout_capture_info **info); /* until the next call */
CUOUT_API int cuout_reader_close(cuout_reader *reader);

/* For a variadic wrapper in host code. As with vfprintf, the format alone says what the arguments are. */
CUOUT_API int cuout_vfprintf_at(cuout_handle handle, const char *file, int line, const char *format, va_list arguments);
CUOUT_API int cuout_vflog_at(cuout_handle handle, const char *file, int line, int level, const char *format,
                             va_list arguments);

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
static inline struct CUstream_st *cuout_detail_stream(struct CUstream_st *stream)
{
    return stream ? stream : (struct CUstream_st *)0x2; /* CU_STREAM_PER_THREAD */
}
#define cuout_sync(stream) cuout_sync(cuout_detail_stream(stream))
#define cuout_sync_timeout(stream, timeout_ms) cuout_sync_timeout(cuout_detail_stream(stream), timeout_ms)
#define cuout_finish(out, stream) cuout_finish(out, cuout_detail_stream(stream))
#endif

#ifdef __cplusplus
}
#endif

#ifdef _WIN32
#include "cuout/detail/windows.h"
#endif
#endif /* __CUDACC_RTC__ */

#ifdef __cplusplus
#include "cuout/detail/site.hpp"
#else
#include "cuout/detail/site.h"
#endif

#endif
