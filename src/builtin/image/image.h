/* Makes a copy of device code in which printf goes through the relay. None of this calls CUDA. */
#ifndef CUO_IMAGE_H
#define CUO_IMAGE_H

#include "util/buffer.h"

#include <stdint.h>

enum { CUO_MAX_IMAGE_BYTES = 1 << 30 }; /* once it is decompressed */

enum graft_result {
    NO_PRINTF,  /* it has no printf, and there is no copy */
    GRAFTED,    /* there is a copy */
    LEFT_TO_TAP /* it may have a printf, and there is no copy */
};

struct grafting {
    const unsigned *architectures; /* of the devices, each once, and then a zero */
    /* Makes a cubin, or gives why not. `ptx` ends in a NUL. NULL where PTX is to be left to the driver. */
    const char *(*compile)(struct span ptx, unsigned architecture, struct span options, struct buffer *cubin);

    struct buffer copy;    /* these two start zeroed, and are the caller's to free */
    struct buffer kernels; /* the mangled names of those that can print, each with a NUL */
    const char *why;       /* it was left */
};

/* The size of an image that is known only by its start, and so must be trusted, as the driver trusts it. */
size_t cuo_image_extent(const char *start);
/* A cubin, a fatbin or PTX. */
enum graft_result cuo_graft_image(struct grafting *grafting, struct span image);

/* The parts of that. The first puts its copy in `to`, which starts empty. */
enum graft_result cuo_graft_cubin(struct grafting *grafting, struct span cubin, struct buffer *to);

static inline enum graft_result cuo_leave_to_tap(struct grafting *grafting, const char *why)
{
    grafting->why = why;
    return LEFT_TO_TAP;
}

/* A cubin runs on its own architecture, and on later ones of the same major number. */
static inline bool cuo_runs_on(unsigned code, unsigned device)
{
    return code / 10 == device / 10 && code <= device;
}

/* Fatbins that are built from device/. */
extern const unsigned long long cuo_relay_image[], cuo_hook_image[], cuo_self_test_image[];

#endif
