/* A copy of the notes of one process, taken while warps can still be writing them. */
#ifndef CUO_NOTES_SNAPSHOT_H
#define CUO_NOTES_SNAPSHOT_H

#include "notes/layout.h"
#include "util/buffer.h"

/* One warp's, or one host thread's, latest note at one site. */
struct note {
    const cuout_label *label; /* belongs to the snapshot; NULL for a site past the limit, or whose label is not whole */
    uint64_t device_time;     /* by the writer's clock */
    uint64_t time;            /* since 1970 by the host's clock, and never after the snapshot was taken */
    uint32_t values[4];       /* as in a message's row */
    bool has_values;          /* false if the note was caught between its two stores */
};

/* A warp or a host thread that has left notes, and that nothing has replaced in its seat. It can have finished. */
struct noter {
    int device; /* -1 for a host thread */
    uint32_t context;
    uint32_t multiprocessor;
    uint32_t block[3], warp; /* for a host thread, block[0] is its id in the system, and `warp` is zero */
    int64_t launch;
    bool has_faulted;              /* a kernel of its context has */
    size_t first_note, note_count; /* in the snapshot's `notes`, newest first; there is at least one */
};

/* Starts zeroed. Free it with cuo_snapshot_free. */
struct notes_snapshot {
    uint32_t process;
    int rank;
    char host[CUO_HOST_BYTES], program[256];
    uint64_t start_ns, exit_ns, taken_ns; /* since 1970 */
    struct buffer noters;                 /* struct noter */
    struct buffer notes;                  /* struct note */
    struct buffer labels;                 /* pointers to what the notes' labels lie in */
    bool is_running;                      /* the process still holds its file */
    bool is_partial;                      /* the process has more notes, which are not in its file */
    bool has_faulted;
    uint32_t passed_site_limit; /* the limit, if some table has more sites than that, or else zero */
    bool has_unknown_seats;     /* some warps' notes are missing, since a table has no row for their seats */
};

/*
 * Takes a snapshot of the notes file at `path`, which it does not trust. Returns 0, CUOUT_ERR_IO, CUOUT_ERR_INVALID if
 * it is no notes file, CUOUT_ERR_VERSION, CUOUT_ERR_DAMAGED or CUOUT_ERR_MEMORY. The snapshot must be freed in any
 * case.
 */
int cuo_snapshot_of_file(struct notes_snapshot *snapshot, const char *path);

/* Like cuo_snapshot_of_file, for a file's `size` bytes, which are aligned to a chunk. Errors call the file `name`. */
int cuo_snapshot_of_bytes(struct notes_snapshot *snapshot, const void *bytes, size_t size, const char *name);

/*
 * Adds the notes of the table at `bytes`, unless its entry is not ready, and sets `taken_ns`. The caller has checked
 * `shape`, which is its own copy of `*entry`. Returns false if there is no memory.
 */
bool cuo_snapshot_add_table(struct notes_snapshot *snapshot, const struct notes_table *entry,
                            const struct notes_table *shape, const char *bytes);

static inline size_t cuo_noter_count(const struct notes_snapshot *snapshot)
{
    return snapshot->noters.size / sizeof(struct noter);
}

static inline const struct noter *cuo_noter_at(const struct notes_snapshot *snapshot, size_t number)
{
    return (const struct noter *)(const void *)snapshot->noters.bytes + number;
}

/* Returns a noter's notes, newest first. */
static inline const struct note *cuo_notes_of(const struct notes_snapshot *snapshot, const struct noter *noter)
{
    return (const struct note *)(const void *)snapshot->notes.bytes + noter->first_note;
}

/* Returns the time of the newest note, or zero if there is none. */
uint64_t cuo_snapshot_last_time(const struct notes_snapshot *snapshot);

/* Appends a note's text, with no newline and no NUL, and not escaped. Returns false if there is no memory. */
bool cuo_note_text(const struct note *note, struct buffer *text);

void cuo_snapshot_free(struct notes_snapshot *snapshot);

#endif
