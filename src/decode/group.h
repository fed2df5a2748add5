/*
 * Decoded messages. The folders above decode/ see messages only through this header and row.h, which hide the layout
 * of the frame that they came in.
 */
#ifndef CUO_DECODE_GROUP_H
#define CUO_DECODE_GROUP_H

#include "decode/site.h"
#include "ring/frame.h"

#include <cuout.h>
#include <cuout/wire.h>

/* The messages of one warp at one site. Their values stay in the ring, or in the capture file's block. */
struct message_group {
    const void *frame; /* only decode/ looks inside */
    const struct site *site;
    uint64_t time; /* by the host's clock */
    uint32_t frame_bytes;
    uint32_t lanes;          /* a bit for each lane that has a row of values */
    uint32_t skipped;        /* those of `lanes` that a filter or a rate limit has left out */
    uint32_t count;          /* how many of the other lanes are messages, from the lowest; a rate limit lowers it */
    uint8_t level;           /* from CUOUT_TRACE to CUOUT_ERROR */
    enum header_form header; /* for decode/; in a capture file it is always HEADER_USUAL */
    uint32_t record_bytes;   /* the size of each record, or zero for text */
    uint32_t ring_id;        /* for host code: zero, or in a capture file its process */
    int device;              /* -1 for host code */
    int rank;                /* of the process, or -1 */
    uint32_t run_length;     /* above 1, this stands for that many groups that lie end to end */
};

/* What is known of the kernel that sent a group. Each field is zero if the group does not say. */
struct kernel_clues {
    const char *name; /* from a launch tag; it lasts until the process ends */
    uint64_t copy;    /* stands for one compiled copy of the site, which is the same in every context */
    uint32_t grid;    /* a hash of gridDim */
    uint32_t site_id; /* in a capture file, which has no `copy` for most messages: the site's id in its ring */
};

/* Where and when some messages of one group were sent. Unlike the group, it does not need the frame. */
struct origin {
    const struct site *site;
    uint64_t time; /* by the host's clock */
    uint64_t device_time, launch;
    uint32_t lanes; /* a bit for each message */
    uint32_t level;
    uint32_t first_thread; /* the linear index of lane 0 in its block, or a host thread's number */
    uint32_t block[3];
    uint32_t block_width, block_height; /* zero for host code */
    uint32_t multiprocessor;
    uint32_t ring_id; /* tells two contexts on one device apart */
    int device, rank;
    int line;
    uint32_t file_bytes; /* in a rendered buffer: the size of the file name that follows, if the call gave one */
    bool is_summary;     /* the text is cuout's count of what the site held back, and not a call's */
    bool lacks_values;   /* in a rendered buffer that keeps values: these messages have none */
};

/* Returns the number of messages in a group's whole run. */
static inline uint64_t cuo_messages_in(const struct message_group *run)
{
    return (uint64_t)run->count * run->run_length;
}

/* Moves `count` groups on in a run. Returns false, and does nothing, if that would be past the last. */
bool cuo_group_skip(struct message_group *run, uint32_t count);

static inline bool cuo_group_advance(struct message_group *run)
{
    return run->run_length > 1 && cuo_group_skip(run, 1);
}

/* Starts to load a group's values. The GPU wrote them, so no cache of this core has them. */
static inline void cuo_group_prefetch(const struct message_group *group)
{
    enum { CACHE_LINE_BYTES = 64, MAX_BYTES = 16 * CACHE_LINE_BYTES };
    for (size_t at = 0; at < (size_t)group->frame_bytes * group->run_length && at < MAX_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)group->frame + at);
}

/* For decode/: returns a copy of the header of the group's frame, in the usual form. */
cuout_header cuo_header_of(const struct message_group *group);

struct origin cuo_origin_of(const struct message_group *group);

/*
 * The tap's text travels as host code's, with CUOUT_UNKNOWN_INDEX as its multiprocessor. Its block's shape is never
 * known. If its thread is, the block counts as this wide and this high, and otherwise as zero.
 */
enum { CUO_TAPPED_BLOCK_SIDE = 1024 };

/* Returns true for text from the tap, whose device, launch and multiprocessor are unknown. */
static inline bool cuo_is_tapped(const struct origin *origin)
{
    return origin->device < 0 && origin->multiprocessor == CUOUT_UNKNOWN_INDEX;
}

/* Returns true for text from the tap whose block and thread are unknown too. */
static inline bool cuo_has_unknown_thread(const struct origin *origin)
{
    return cuo_is_tapped(origin) && !origin->block_width;
}

/*
 * Returns a number that sorts launches: those from the host in order, and then those from the device, whose %gridid
 * counts down from below zero (measured).
 */
static inline uint64_t cuo_launch_order(uint64_t launch)
{
    return launch > INT64_MAX ? launch ^ INT64_MAX : launch;
}

/* Returns a block's three indices as one number, which sorts by z, y and then x. */
static inline uint64_t cuo_block_number(const struct origin *origin)
{
    return (uint64_t)origin->block[2] << 48 | (uint64_t)origin->block[1] << 32 | origin->block[0];
}

/* Finds the threadIdx of one lane. */
static inline void cuo_thread_of(const struct origin *origin, uint32_t lane, unsigned index[3])
{
    uint32_t thread = origin->first_thread + lane, width = origin->block_width, height = origin->block_height;
    bool is_shaped = width && height && thread >= width; /* most blocks are one row, and need no division */
    index[0] = is_shaped ? thread % width : thread;
    index[1] = is_shaped ? thread / width % height : 0;
    index[2] = is_shaped ? thread / width / height : 0;
}

#endif
