/*
 * A side is the part of a test program that one release's headers compiled. A case runs on all the sides that its
 * program was linked with, be they host code, simulated warps or kernels.
 */
#ifndef SIDE_H
#define SIDE_H

#include "call.h"

#include <cuout.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The build says which headers it means a file to have, so that a wrong include path cannot pass for compatibility. */
#if defined(WANTED_MINOR) && CUOUT_VERSION_MINOR != WANTED_MINOR
#error "this file has the headers of another release"
#endif

/* One launch, in which every thread makes one call in each of some rounds. */
struct grid {
    int call; /* an enum call */
    cuout_handle handle;
    int stream; /* below STREAMS. The grids of one stream run in turn, whichever sides launch them. */
    int first_thread, first_round, rounds;
};
enum { STREAMS = 2 };

struct side {
    void (*start)(void);                                    /* attaches; may be NULL */
    int (*call)(int call, cuout_handle handle, int number); /* from one thread; waits, and returns the status */
    /* `blocks`, `launch` and `wait` are set only for a side that has warps. */
    int blocks; /* in a grid */
    void (*launch)(struct grid grid);
    void (*wait)(void); /* for all sides' grids */
};

/* The sides, in the order in which they were linked. */
extern struct side sides[];
extern int side_count;

/* Each side calls this before main. */
void add_side(struct side side);

/* Starts cuout with its smallest ring, and then each side. */
void start_sides(void);

#ifdef __cplusplus
}
#endif
#endif
