/*
 * What libcuout-builtin and libcuout agree on: two kinds of frame, and a few calls. Programs do not use this header.
 *
 * A CUOUT_FRAME_BUILTIN holds calls of CUDA's printf. They have no site, so the frame brings their format: `level` is
 * its first chunk, and `site` its length. The rows are laid out by the types that the format asks for.
 *
 * A CUOUT_FRAME_LAUNCH_TAG comes from a kernel of one thread, launched just before another in its stream. It says whose
 * the next launches are. Its row is a cuout_launch_tag, and its `output` is where their text goes, or zero for no other
 * place.
 */
#ifndef CUOUT_DETAIL_BUILTIN_H
#define CUOUT_DETAIL_BUILTIN_H

#include "conversion.h"
#include "entry.h"

CUOUT_DETAIL_BEGIN

/* In `site`: the format may never come again, so the host keeps no site for it. Each row then starts with it. */
#define CUOUT_BUILTIN_TRANSIENT 0x80000000u

/* CUDA passes a long as 64 bits on Linux, and a long double as a double. */
CUOUT_DETAIL_PURE char cuout_builtin_type(const cuout_conversion *c)
{
    int is_signed = c->letter == 'd' || c->letter == 'i';
    if (c->family == CUOUT_FAMILY_INTEGER && c->length && c->length != 'h' && c->length != 'H')
        return is_signed ? CUOUT_DETAIL_TYPE_I64 : CUOUT_DETAIL_TYPE_U64;
    if (c->family == CUOUT_FAMILY_INTEGER || c->family == CUOUT_FAMILY_CHARACTER)
        return is_signed ? CUOUT_DETAIL_TYPE_I32 : CUOUT_DETAIL_TYPE_U32;
    if (c->family == CUOUT_FAMILY_REAL)
        return CUOUT_DETAIL_TYPE_F64;
    return c->family == CUOUT_FAMILY_STRING ? CUOUT_DETAIL_TYPE_STRING : CUOUT_DETAIL_TYPE_POINTER;
}

enum cuout_launch_tag_flag {
    CUOUT_LAUNCH_TAG_SITES = 1,   /* it also moves what cuout's own sites send to the default output */
    CUOUT_LAUNCH_TAG_DISCARD = 2, /* their built-in text is not wanted */
    CUOUT_DETAIL_LAUNCH_TAG_FLAGS =
        2 * CUOUT_LAUNCH_TAG_DISCARD - 1 /* under any other, their text needs a newer cuout */
};

/* With a count it is for those launches, which are a graph's. With none, it is for all up to the next mark. */
typedef struct cuout_launch_tag {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 first;
    cuout_u64 count;
    cuout_u64 stream; /* any number that is its stream's alone */
    cuout_u32 kernel; /* from cuout_detail_name_kernel, or zero */
    cuout_u32 flags;
} cuout_launch_tag;

enum { CUOUT_LAUNCH_TAG_CHUNKS = sizeof(cuout_launch_tag) / CUOUT_CHUNK_BYTES };

#define CUOUT_UNKNOWN_KERNEL "unknown"

/* What `cuout run` tells the processes under it, beyond the usual variables. */
#define CUOUT_RUN_START "CUOUT_RUN_START"     /* nanoseconds since 1970 */
#define CUOUT_RUN_PATH "CUOUT_RUN_PATH"       /* one with %k in it */
#define CUOUT_RUN_KERNELS "CUOUT_RUN_KERNELS" /* globs, one to a line */
#define CUOUT_RUN_NAMES "CUOUT_RUN_NAMES"     /* set where the output shows kernels' names */
#define CUOUT_RUN_TAP "CUOUT_RUN_TAP_ONLY"
#define CUOUT_RUN_PROFILER "CUOUT_RUN_PROFILER" /* what CUDA_INJECTION64_PATH named before */

enum cuout_use {
    CUOUT_USE_RULE = 1,       /* producers get its filter, which may call CUDA */
    CUOUT_USE_WAIT = 2,       /* any launch may print to it, so its close waits for all */
    CUOUT_USE_IGNORE_TAGS = 4 /* no mark moves or discards text that is bound for it */
};

#ifndef __CUDACC__
struct cuout_output;

/* Attaches the current context. Binds no unit: that would call the CUDA runtime from inside one of its own calls. */
CUOUT_API int cuout_detail_get_port(cuout_u64 *control);
CUOUT_API int cuout_detail_get_id(struct cuout_output *out, int uses, cuout_u32 *id);
CUOUT_API int cuout_detail_is_open(cuout_u32 id);
CUOUT_API cuout_u32 cuout_detail_count_closed(void); /* outputs; it takes no lock */
/* Opens a path as `cuout run` opens its initial output: with the variables' options, and shared within the run. */
CUOUT_API int cuout_detail_open_for_run(struct cuout_output **out, const char *path);

CUOUT_API int cuout_detail_name_kernel(const char *name, cuout_u32 *kernel);
/* Each does what the one before it does, and more. */
enum cuout_settle {
    CUOUT_SETTLE_NOTHING, /* fails inside a callback */
    CUOUT_SETTLE_TEXT,    /* waits for launched work, and then does as cuout_sync */
    CUOUT_SETTLE_TAGS     /* the marks so far hold for no later launch */
};
CUOUT_API int cuout_detail_settle(int what);
enum cuout_wait {
    CUOUT_MAY_HAVE_WAITED, /* what cuout_flush does */
    CUOUT_HAS_WAITED,      /* what cuout_sync does after its wait */
    CUOUT_HAS_FAULTED
};
/* CUOUT_ERR_STATE where cuout's own code made that wait. */
CUOUT_API int cuout_detail_after_wait(int wait);
#endif

CUOUT_DETAIL_END

#endif
