/* A GPU made of threads, one for each lane, that runs the real producer into a ring that the real drain reads. */
#ifndef SIMULATOR_H
#define SIMULATOR_H

#include "support.h"

#include <cuout/detail/builtin.h>

enum { LANES = 32, DEVICE = 3 };
#define ALL_LANES 0xffffffffu

/*
 * Opens a ring, once cuout has started. The ring lasts until it is retired, as when its context dies, or until
 * shutdown.
 */
cuout_device_control *open_ring(bool watchdog);
void retire_ring(cuout_device_control *control);
size_t sites_bytes(void);

enum fate { RUNS, STALLS, DIES }; /* what a warp does when its frame is written and not yet committed */

struct warp {
    cuout_device_control *control;
    uint32_t lanes;
    void (*kernel)(unsigned block, unsigned lane); /* all its lanes must make the same number of calls */
    unsigned block;
    long long launch;
    unsigned copy, grid;                /* for the kernel tag: the number of the sites' inlined copy, and gridDim.x */
    unsigned extra_width, extra_height; /* added to the 8 and the 4 of its block's shape */
    int fate;                           /* atomic: a stalled warp goes on when this changes */
    int stalled;                        /* atomic */
    struct crew *crew;
};

void launch(struct warp *warp);
void join(struct warp *warp); /* asserts that no lane misused a primitive */
void run(struct warp warp);
/* Copies `stalling`, whose fate is STALLS, into *warp, and launches that. */
void launch_and_await_stall(struct warp *warp, struct warp stalling);
void resume_and_join(struct warp *warp);

/* For kernels. The site's types say what the arguments are, and can be 'i' and 's'. */
int lane_print(cuout_handle handle, cuout_detail_site *site, ...);
/* Sends a row that the kernel has packed, for a site whose format has braces. */
int lane_send(cuout_handle handle, cuout_detail_site *site, cuout_chunk *row);
int lane_write(cuout_handle handle, const void *bytes, size_t size);
struct hook_state;
int lane_vprintf(struct hook_state *state, const char *format, const void *arguments);
struct hook_literals;
/* Prints as a grafted module does, with its kernel's number and its literals. */
int lane_vprintf_from(struct hook_state *state, const char *format, const void *arguments, cuout_u32 kernel,
                      const struct hook_literals *literals);
void lane_put_launch_tag(cuout_u32 output, cuout_launch_tag tag);
void lane_use_ring(cuout_device_control *control);
void lane_use_level(unsigned level);
void lane_use_copy(unsigned copy);
/* NOLINTBEGIN(bugprone-macro-parentheses): a string that initialises an array */
#define SITE(format_, types_)                                                    \
    {                                                                            \
        .format = (format_), .file = __FILE__, .line = __LINE__, .types = types_ \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
