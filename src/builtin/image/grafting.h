/* The inputs and results of grafting, which all forms of image share. */
#ifndef CUO_BUILTIN_IMAGE_GRAFTING_H
#define CUO_BUILTIN_IMAGE_GRAFTING_H

#include "util/buffer.h"

enum { CUO_MAX_IMAGE_BYTES = 1 << 30 }; /* after decompression */

enum graft_result {
    NO_PRINTF,  /* the image has no printf, and there is no copy */
    GRAFTED,    /* there is a copy */
    LEFT_TO_TAP /* the image may have a printf, and there is no copy */
};

struct grafting {
    const unsigned *architectures; /* of the devices, each once, followed by a zero */
    /* Compiles `ptx`, which ends in a NUL. Returns NULL, or the reason for failure. If NULL, PTX is left to the tap. */
    const char *(*compile)(struct span ptx, unsigned architecture, struct span options, struct buffer *cubin);

    /* The results. The buffers start zeroed, and the caller frees them. */
    struct buffer copy;    /* the grafted image */
    struct buffer kernels; /* the mangled names of the kernels that can print, each with a NUL */
    const char *why;       /* the reason for LEFT_TO_TAP */
};

/* Records the reason, and returns LEFT_TO_TAP. */
static inline enum graft_result cuo_leave_to_tap(struct grafting *grafting, const char *why)
{
    grafting->why = why;
    return LEFT_TO_TAP;
}

#endif
