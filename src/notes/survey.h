/*
 * Sorts a snapshot's warps into contexts, launches and groups, with the likeliest suspects first.
 *
 * Nothing tells a stuck warp from one that has finished, and a seat keeps its notes until another warp takes it. So the
 * order rests on one idea: most warps are well, and those end alike and at about the same time.
 */
#ifndef CUO_NOTES_SURVEY_H
#define CUO_NOTES_SURVEY_H

#include "notes/snapshot.h"

enum { CUO_NOTE_ARGUMENTS = CUOUT_NOTE_BYTES / sizeof(uint32_t) };

/* Returns -1, 0 or 1, as a comparison for qsort does. */
#define CUO_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Which warps to survey. Zeroed, it passes all. Host threads ignore the blocks, and are in no launch. */
struct note_filter {
    uint64_t block_x, block_yz; /* as in a cuout_rule */
    bool has_launch;
    int64_t launch;
};

/* What the members of a group have in common. It has no padding. */
struct likeness {
    uint64_t site;                       /* its label's hash, which is the same in every process, or zero */
    uint64_t shared;                     /* a bit for each argument that has one value in the whole group */
    uint64_t values[CUO_NOTE_ARGUMENTS]; /* of those arguments; zero for the others */
};

/* A warp or a host thread, by its latest note. */
struct member {
    const struct noter *noter;
    const struct note *note;
    uint64_t arguments[CUO_NOTE_ARGUMENTS]; /* the bits of each, or a hash of a 16-byte one; zero past the last */
    struct likeness likeness;
};

struct warp_group {
    const struct member *members; /* oldest first */
    size_t count, blocks;
    size_t weight; /* orders groups that have equally many blocks */
    bool is_stale; /* it is apart from a larger group only because its notes are much older */
};

/* The warps of one launch that are still in their seats, or the host's threads. */
struct launch_survey {
    const struct warp_group *groups; /* smallest first */
    size_t group_count, warps, blocks;
    uint64_t oldest, newest;          /* of its warps' latest notes, by the writers' clock */
    const struct warp_group *telling; /* the group that sets it apart from other launches */
    int suspicion;
};

struct context_survey {
    const struct noter *noter;            /* any of its own, for the device and the context */
    const struct launch_survey *launches; /* the one with the newest note, and then the most suspect first */
    size_t launch_count;
    bool differs; /* from the process's other devices */
};

/* Starts zeroed, and points into its snapshot. Free it with cuo_survey_free. */
struct survey {
    const struct notes_snapshot *snapshot;
    struct context_survey *contexts; /* by device, with the host's threads last */
    size_t context_count;
    struct member *members;
    struct warp_group *groups;
    struct launch_survey *launches;
};

/* Returns false if there is no memory. */
bool cuo_survey_make(struct survey *survey, const struct notes_snapshot *snapshot, const struct note_filter *filter);
void cuo_survey_free(struct survey *survey);

/* Compares two struct member for qsort: by block, with x last, and then by warp. */
int cuo_compare_places(const void *left, const void *right);

#endif
