/* Checks that a capture file has each writer's blocks once, in order, and through to an end, in bounded memory. */
#ifndef CUO_CAPTURE_SEQUENCE_H
#define CUO_CAPTURE_SEQUENCE_H

#include "capture/layout.h"
#include "util/hash_table.h"

enum { CUO_MAX_WRITERS = 1 << 16, CUO_MAX_GAPS = 1 << 10 };

/* What writes one sequence of blocks: an output in one process, or a `cuout run`. */
struct writer {
    struct writer_key {
        uint64_t id, process;
    } key;
    uint64_t next_number, next_message; /* what the trailer of its next block should have */
    uint64_t end_offset;                /* where its latest block ends */
    uint64_t next_stray; /* after a repeated or late block, the number that would continue that stretch; or else zero */
    bool stray_is_repeat; /* that stretch is of repeated blocks */
    bool has_ended;

    /* The reader fills these in from the writer's start. */
    uint32_t host_crc;
    uint64_t process_start; /* from cuo_process_start, or zero */
};

/* Starts zeroed. Free it with cuo_sequence_free. */
struct sequence {
    struct hash_table writers;
    size_t open_count;               /* of writers that have not ended */
    struct buffer gaps;              /* the ranges of blocks that have not come, and may still come late */
    bool has_forgotten_gaps;         /* there were over CUO_MAX_GAPS, so a late block can look like a repeated one */
    uint64_t gap_count;              /* of those that have been reported */
    uint64_t missing_messages;       /* in the blocks that have not come */
    size_t next_to_report, reported; /* how far cuo_sequence_end has got in `writers`, and how many it has named */
};

struct numbered_block {
    const struct block_header *header;
    struct block_trailer trailer;
    uint64_t offset;
};

/*
 * Checks the next block of the file `name`. Sets `*writer`, which lasts until the next call, or sets it to NULL if the
 * block must not be used. Returns 0, CUOUT_ERR_MEMORY, or CUOUT_ERR_DAMAGED, once for each stretch of blocks that is
 * missing, repeated or late.
 */
int cuo_sequence_check(struct sequence *sequence, const char *name, const struct numbered_block *block,
                       struct writer **writer);

/*
 * For the end of the file. Each call returns CUOUT_ERR_DAMAGED for another writer that has not ended, and then 0. It
 * leaves out a writer whose blocks stop at `cut_offset`, where the caller has reported that the file is cut short.
 */
int cuo_sequence_end(struct sequence *sequence, const char *name, uint64_t cut_offset);

/* Returns true if a writer that has not ended is still running, or is not on the host whose name has `host_crc`. */
bool cuo_sequence_may_grow(const struct sequence *sequence, uint32_t host_crc);

void cuo_sequence_free(struct sequence *sequence);

#endif
