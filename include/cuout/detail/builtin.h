/*
 * What libcuout-builtin and libcuout agree on: two kinds of frame, and a few calls. Programs do not use this header.
 *
 * A CUOUT_FRAME_BUILTIN holds calls of CUDA's own printf. The rows are laid out by the types that the format asks for.
 * The header's `level` is the kernel's number, or zero if that is unknown, and its `site` has the format's id and
 * the bits below. A frame carries its format unless one that does has already been published in the ring.
 *
 * A CUOUT_FRAME_LAUNCH_TAG tells the host which kernel and output the next launches belong to. It comes from a kernel
 * of one thread, which is launched just before the tagged kernel, in the same stream. Its row is a cuout_launch_tag.
 * The header's `output` is the output for the launches' text, or zero if the tag does not redirect the text.
 */
#ifndef CUOUT_DETAIL_BUILTIN_H
#define CUOUT_DETAIL_BUILTIN_H

#include "conversion.h"
#include "entry.h"

CUOUT_DETAIL_BEGIN

/*
 * A bit of a built-in frame's `site`: the format may never come again, so the host keeps no site for it. Each row then
 * starts with the format.
 */
#define CUOUT_BUILTIN_TRANSIENT 0x80000000u

/*
 * A bit of a built-in frame's `site`, which only release 0.1 leaves clear. Its frames have no kernel number: their
 * `level` is the format's first chunk, and the rest of their `site` is the format's length.
 */
#define CUOUT_BUILTIN_NUMBERED 0x40000000u

/* A bit of a built-in frame's `site`: the frame carries the format, and its last chunk is the format's string chunk. */
#define CUOUT_BUILTIN_HAS_FORMAT 0x20000000u

/* How many ids there are. An id is in the low bits of `site`, and a transient format has none. */
enum { CUOUT_BUILTIN_IDS = 4096 };

/* The word of a refusal's row that has the kernel's number. Only CUDA's own printf sends anything but zero there. */
enum { CUOUT_REFUSAL_KERNEL = 3 };

/* CUDA passes a long as 64 bits on Linux, and a long double as a double. */
CUOUT_DETAIL_PURE char cuout_builtin_type(const cuout_conversion *c)
{
    int is_signed = c->letter == 'd' || c->letter == 'i' || c->letter == 'c';
    if (c->family == CUOUT_FAMILY_INTEGER && c->length && c->length != 'h' && c->length != 'H')
        return is_signed ? CUOUT_DETAIL_TYPE_I64 : CUOUT_DETAIL_TYPE_U64;
    if (c->family == CUOUT_FAMILY_INTEGER || c->family == CUOUT_FAMILY_CHARACTER)
        return is_signed ? CUOUT_DETAIL_TYPE_I32 : CUOUT_DETAIL_TYPE_U32;
    if (c->family == CUOUT_FAMILY_REAL)
        return CUOUT_DETAIL_TYPE_F64;
    return c->family == CUOUT_FAMILY_STRING ? CUOUT_DETAIL_TYPE_STRING : CUOUT_DETAIL_TYPE_POINTER;
}

/*
 * Returns true if a conversion of `family` decides the type of an argument that several name by its position. `type` is
 * what the earlier ones made it, or zero. The first decides, except that a pointer becomes a string for a later %s.
 */
CUOUT_DETAIL_PURE int cuout_decides_type(int family, char type)
{
    return !type || (type == CUOUT_DETAIL_TYPE_POINTER && family == CUOUT_FAMILY_STRING);
}

enum cuout_launch_tag_flag {
    CUOUT_LAUNCH_TAG_SITES = 1,      /* also redirect what cuout's own sites send to the default output */
    CUOUT_LAUNCH_TAG_DISCARD = 2,    /* discard the launches' built-in text */
    CUOUT_LAUNCH_TAG_ANY_KERNEL = 4, /* the route holds for any kernel of the launches, as a thread's does */
    /* Every flag that this release knows. Under any other flag, the launches' text needs a newer cuout. */
    CUOUT_DETAIL_LAUNCH_TAG_FLAGS = 2 * CUOUT_LAUNCH_TAG_ANY_KERNEL - 1
};

/*
 * The row of a launch tag. If `count` is not zero, the tag covers that many launches from `first`, which are those of a
 * graph. If `count` is zero, the tag covers all launches up to the next tag.
 */
typedef struct cuout_launch_tag {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 first; /* a launch's number, as in a header's `launch` */
    cuout_u64 count;
    cuout_u64 stream; /* any number that is unique to the stream; for a graph, how many replays came before */
    cuout_u32 kernel; /* from cuout_detail_name_kernel, or zero */
    cuout_u32 flags;
} cuout_launch_tag;

enum { CUOUT_LAUNCH_TAG_CHUNKS = sizeof(cuout_launch_tag) / CUOUT_CHUNK_BYTES };

/* A graph's kernels keep their launch numbers, so the host adds this to them for each earlier replay. */
#define CUOUT_LAUNCHES_PER_REPLAY 1000000000u

#define CUOUT_UNKNOWN_KERNEL "unknown"

/* The environment variables that `cuout run` sets for its processes, beyond the public ones. */
#define CUOUT_RUN_START "CUOUT_RUN_START"     /* when the run began, in nanoseconds since 1970 */
#define CUOUT_RUN_PATH "CUOUT_RUN_PATH"       /* the output's path, if it has %k in it */
#define CUOUT_RUN_KERNELS "CUOUT_RUN_KERNELS" /* globs of the kernels to show, one to a line */
#define CUOUT_RUN_NAMES "CUOUT_RUN_NAMES"     /* set if the output shows kernels' names */
#define CUOUT_RUN_TAP "CUOUT_RUN_TAP_ONLY"    /* set if only the tap is to be used */

/* How libcuout-builtin will use an output: the flags of cuout_detail_get_id. */
enum cuout_use {
    CUOUT_USE_RULE = 1,       /* copy the output's filter to the producers, which may call CUDA */
    CUOUT_USE_WAIT = 2,       /* any launch may print to the output, so its close waits for all launches */
    CUOUT_USE_IGNORE_TAGS = 4 /* no launch tag redirects or discards text that is bound for the output */
};

/* The blockIdx and threadIdx that a failed assert's text names. Each is within CUDA's limits. */
typedef struct cuout_detail_place {
    cuout_u32 block[3], thread[3];
} cuout_detail_place;

#ifndef __CUDACC__
struct cuout_options;
struct cuout_output;

/*
 * Attaches the current context, and stores the address of its device control block. Binds no translation unit: that
 * would call the CUDA runtime from inside one of the runtime's own calls. Returns a status.
 */
CUOUT_API int cuout_detail_get_port(cuout_u64 *control);
/*
 * Makes the calls of the dynamic loader that libcuout would otherwise make at its first use, when a constructor can
 * hold the loader's lock and wait for the calling thread. Starts neither cuout nor the driver. Not for inside cuInit.
 */
CUOUT_API void cuout_detail_finish_loading(void);

/*
 * Attaches the current context as cuout_detail_get_port does, and binds the module whose cuout_binding is at the device
 * address `binding`. Leaves a module that is bound already, which another copy of libcuout may own. Calls nothing in
 * the CUDA runtime. Returns a status.
 */
CUOUT_API int cuout_detail_bind(unsigned long long binding);
/*
 * Says that the context whose cuCtxGetId was `context_id` has been destroyed or reset. Delivers its text and frees its
 * ring, and cuout makes no more calls about it. Calls no CUDA, and never starts cuout. Ignores an unknown id.
 */
CUOUT_API void cuout_detail_context_ended(unsigned long long context_id);
/* Stores the id of `out`, and applies the cuout_use flags in `uses`. Returns a status. */
CUOUT_API int cuout_detail_get_id(struct cuout_output *out, int uses, cuout_u32 *id);
/* Returns true if the output with `id` is open. */
CUOUT_API int cuout_detail_is_open(cuout_u32 id);
/* Returns how many outputs have been closed. Takes no lock. */
CUOUT_API cuout_u32 cuout_detail_count_closed(void);
/*
 * Opens a path as `cuout run` opens its initial output: with the options in the environment, and shared by the run's
 * processes. The regular files that are opened in this way share 32 descriptors. Returns a status.
 */
CUOUT_API int cuout_detail_open_for_run(struct cuout_output **out, const char *path);

/*
 * Does as cuout_detail_print, for text that the driver has printed for a kernel. The message's device, launch and
 * multiprocessor are unknown, and so are its block and thread if `place` is NULL.
 */
CUOUT_API int cuout_detail_print_tapped(cuout_handle handle, int level, const cuout_detail_site *site,
                                        const char *function, const cuout_detail_place *place, const char *format, ...);

/* Stores the number that stands for a kernel's name in frames. Returns CUOUT_OK or CUOUT_ERR_MEMORY. */
CUOUT_API int cuout_detail_name_kernel(const char *name, cuout_u32 *kernel);

/*
 * Says where a numbered kernel's built-in text goes if its launch has no tag of its own. `output` and `flags` are as in
 * a tag. With CUOUT_LAUNCH_TAG_SITES they hold only for graphs and for launches from the device, since a program's
 * route must not move the text of earlier launches.
 */
CUOUT_API void cuout_detail_route_kernel(cuout_u32 kernel, cuout_u32 output, cuout_u32 flags);

/*
 * Attaches the current context as cuout_detail_get_port does, from inside a call of the CUDA runtime. Another thread's
 * attach can be waiting for that call, so this gives up with CUOUT_ERR_TIMEOUT after 100 ms. Returns CUOUT_ERR_STATE if
 * the call is libcuout's own. Once it has succeeded, neither cuout_detail_get_port nor cuout_detail_bind can wait so.
 */
CUOUT_API int cuout_detail_try_attach(void);

/* How much cuout_detail_settle does. Each value also does what the lower values do. */
enum cuout_settle {
    CUOUT_SETTLE_NOTHING, /* only fails if it is called from a callback */
    CUOUT_SETTLE_TEXT,    /* waits for launched work, and then flushes as cuout_sync does */
    CUOUT_SETTLE_TAGS     /* drops the launch tags so far, so that they cover no later launch */
};
/* Does what the cuout_settle value `what` says. Returns a status. */
CUOUT_API int cuout_detail_settle(int what);

/* What a CUDA call of the program's has just done, for cuout_detail_after_wait. */
enum cuout_wait {
    CUOUT_MAY_HAVE_WAITED, /* flush what is published, as cuout_flush does */
    CUOUT_HAS_WAITED,      /* flush as cuout_sync does after its own wait */
    CUOUT_HAS_FAULTED      /* flush as cuout_sync does after a fault */
};
/*
 * Flushes after the program has waited for a kernel, as the cuout_wait value `wait` says. Waits for the outputs.
 * Returns a status, which is CUOUT_ERR_STATE if the wait was made by cuout's own code or in a callback. Calls CUDA
 * only for CUOUT_HAS_FAULTED, so a CUDA host function may pass the other values.
 */
CUOUT_API int cuout_detail_after_wait(int wait);
/*
 * Returns true if a device may have published frames that no completed cuout_detail_after_wait has covered. Takes no
 * lock, calls no CUDA function, and never starts cuout.
 *
 * Without `after_wait`, it can miss frames behind an unfinished one. With `after_wait`, it also finds those, and text
 * that outputs have deferred. It then misses a frame only if the first unread frame still lacks the header that its
 * warp writes straight after reserving it, and no frame in the next 256 KiB has set its commit byte. After a fault,
 * which can leave a ring like that, flush without asking.
 */
CUOUT_API int cuout_detail_may_have_text(int after_wait);

/*
 * Sets whether the calling thread's calls leave out their waits for launched work, which would ruin a stream capture.
 * While they do, cuout_finish ends its output at once. Returns the previous setting.
 */
CUOUT_API int cuout_detail_skip_waits(int skips);
/*
 * Parses `text` as the value of the filter's variable `variable`, such as "CUOUT_BLOCK", into `*options`, which has
 * this release's size. Returns 0, or CUOUT_ERR_INVALID with an error that names `source`.
 */
CUOUT_API int cuout_detail_parse_filter(struct cuout_options *options, const char *variable, const char *text,
                                        const char *source);

/* The next two calls are libcuout-builtin's, for the Python package. */

/* Does as cuout_release_builtin, but waits for no launched work. */
CUOUT_API int cuout_detail_release_builtin_now(void);
/* Returns how many bytes of printf text have come through the tap since the process began. */
CUOUT_API cuout_u64 cuout_detail_count_tapped_bytes(void);
#endif

CUOUT_DETAIL_END

#endif
