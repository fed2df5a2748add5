/*
 * The layout of a notes file: a header, and then a table for the host's threads and for each CUDA context. The GPU
 * writes straight into its table, as <cuout/detail/recorder.h> says. Only the release that wrote a file need read it.
 */
#ifndef CUO_NOTES_LAYOUT_H
#define CUO_NOTES_LAYOUT_H

#include "os/job.h"

#include <cuout/detail/recorder.h>

#define CUO_NOTES_MAGIC "\211CUONOTE"

enum {
    CUO_NOTES_VERSION = 1,
    CUO_NOTES_ALIGNMENT = 64 << 10, /* of the header's size and of each table: a multiple of any system's page */
    CUO_MAX_NOTE_TABLES = 256,
    CUO_MAX_NOTE_SITES = 4094,
    CUO_MAX_NOTE_SEATS = 1 << 20
};

/* How long after an occupant's start a note can be its own: half of what one turn adds to a time, or 26 days. */
#define CUO_LONGEST_STAY (UINT64_C(1) << (32 + CUOUT_TURN_SHIFT - 1))

/*
 * Describes one table. The table is `sites` + 2 labels, and then `sites` + 2 columns of `seats` + 1 cells. Label 0 is a
 * cuout_recorder_status, and column 0 has the occupants. The last label and column are for all sites past the limit,
 * and the last row is for all seats past it.
 */
struct notes_table {
    uint64_t offset; /* in the file */
    uint32_t seats, sites;
    int32_t device;   /* CUDA's ordinal, or -1 for the host's threads */
    uint32_t context; /* the id of its context's ring, which a capture file has too; atomic */
    uint64_t
        clock_offset; /* what is added to a note's time to get the time since 1970; zero until it is known; atomic */
    uint32_t has_faulted; /* a kernel of its context has; atomic */
    uint32_t is_ready;    /* zero until the other fields are set, and different for each use of the entry; atomic */
};

struct notes_header {
    char magic[8];
    uint32_t version;
    uint32_t process;
    int32_t rank;        /* -1 if it has none */
    uint32_t is_partial; /* some of the process's tables are in plain memory; atomic */
    uint64_t start_ns;   /* when the file was made, since 1970 */
    uint64_t exit_ns;    /* when the process exited and left the file behind, or zero; atomic */
    char host[CUO_HOST_BYTES], program[256];
    struct notes_table tables[CUO_MAX_NOTE_TABLES];
};

/* Copies an entry that can be changing. The copy is good if `is_ready` is the same afterwards, and not zero. */
static inline struct notes_table cuo_notes_copy_entry(const struct notes_table *entry)
{
    uint32_t is_ready = cuo_load(&entry->is_ready);
    return (struct notes_table){cuo_load(&entry->offset),      cuo_load(&entry->seats),
                                cuo_load(&entry->sites),       cuo_load(&entry->device),
                                cuo_load(&entry->context),     cuo_load(&entry->clock_offset),
                                cuo_load(&entry->has_faulted), is_ready};
}

static inline uint64_t cuo_notes_label_bytes(uint32_t sites)
{
    return ((uint64_t)sites + 2) * sizeof(cuout_label);
}

static inline uint64_t cuo_notes_column_bytes(uint32_t seats)
{
    return ((uint64_t)seats + 1) * sizeof(cuout_note_cell);
}

static inline uint64_t cuo_notes_table_bytes(uint32_t seats, uint32_t sites)
{
    return cuo_notes_label_bytes(sites) + ((uint64_t)sites + 2) * cuo_notes_column_bytes(seats);
}

/* Returns where a seat's cell for the site `id` lies in a table. The cell for id 0 is the seat's cuout_occupant. */
static inline uint64_t cuo_notes_cell_offset(const struct notes_table *table, uint32_t seat, uint32_t id)
{
    return cuo_notes_label_bytes(table->sites) + id * cuo_notes_column_bytes(table->seats) +
           seat * sizeof(cuout_note_cell);
}

#endif
