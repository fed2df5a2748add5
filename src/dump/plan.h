/* The one parameter of the kernel that dumps a tensor. This header is C, and CUDA C++ for the kernel. */
#ifndef CUO_DUMP_PLAN_H
#define CUO_DUMP_PLAN_H

#include "decode/tensor_frames.h"

enum {
    CUO_DUMP_THREADS = 256,
    CUO_MAX_DUMP_BLOCKS = 256,
    CUO_MAX_AXES = 33,           /* a complex number's parts are one more */
    CUO_SUMMARY_TEXT_BYTES = 528 /* the name, the type's name and the shape */
};

/* A part is an element, or half of a complex one. */
struct dump_plan {
    cuout_u64 control; /* the device control block */
    cuout_u64 data;
    cuout_u64 bytes; /* of all the elements */
    cuout_u32 output;
    cuout_u32 part_bytes;
    cuout_u32 part_type;  /* the type letter of an array of parts */
    cuout_u32 axis_count; /* at least one */
    struct {
        cuout_u64 size;
        long long stride; /* in parts */
    } axes[CUO_MAX_AXES]; /* innermost first. Dimensions that lie end to end are one axis. */

    /* The body of the summary's frame, in which the kernel fills in the numbers. */
    cuout_u32 summary_chunks;
    struct summary_row summary;
    char text[CUO_SUMMARY_TEXT_BYTES];
};

#endif
