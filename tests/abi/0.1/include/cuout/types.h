/* The public statuses, levels, limits and handle, which the wire needs as well as <cuout.h>. */
#ifndef CUOUT_TYPES_H
#define CUOUT_TYPES_H

enum cuout_status {
    CUOUT_FILTERED = 1, /* a level, filter or limit held the call back; only calls that print give this */
    CUOUT_OK = 0,
    CUOUT_ERR_INVALID = -1,    /* a bad argument, option or CUOUT_ variable */
    CUOUT_ERR_HANDLE = -2,     /* an output or handle that is closed, finished or from somewhere else */
    CUOUT_ERR_MEMORY = -3,     /* the system has no memory or thread to give */
    CUOUT_ERR_IO = -4,         /* a file, pipe or stream failed */
    CUOUT_ERR_NO_GPU = -5,     /* no driver, no device or no current context */
    CUOUT_ERR_CUDA = -6,       /* a CUDA call failed, or a kernel faulted */
    CUOUT_ERR_UNATTACHED = -7, /* device code printed where cuout was not attached */
    CUOUT_ERR_LIMIT = -8,      /* past a stated limit */
    CUOUT_ERR_LOST = -9,       /* the output has lost messages */
    CUOUT_ERR_TIMEOUT = -10,   /* a wait ran out; the call can be made again */
    CUOUT_ERR_CALLBACK = -11,  /* the output's callback returned non-zero */
    CUOUT_ERR_STATE = -12,     /* not allowed here: in a callback, on a capturing stream, or late in an exit */
    CUOUT_ERR_DAMAGED = -13,   /* something other than cuout wrote to a ring, or a capture file is not whole */
    CUOUT_END = -14            /* a queue or a capture file has no more to read */
};

/* CUOUT_OFF is for outputs, where it lets only asserts and records through. */
enum cuout_level { CUOUT_TRACE = 1, CUOUT_DEBUG, CUOUT_INFO, CUOUT_WARN, CUOUT_ERROR, CUOUT_OFF };

#define CUOUT_MAX_ARGUMENTS 64 /* after the format */
#define CUOUT_MAX_WIDTH 4096   /* of a field, and of a number's precision */

/* The kernel's FILE*, passed by value. Zero is the default output. */
typedef struct {
    unsigned long long bits;
} cuout_handle;

/* A program needs no dllimport to call a function, and so one header serves the DLL and the static library. */
#if defined(CUOUT_BUILDING_DLL)
#define CUOUT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32) && !defined(CUOUT_BUILDING_STATIC)
#define CUOUT_API __attribute__((visibility("default")))
#else
#define CUOUT_API
#endif

#endif
