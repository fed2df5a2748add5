/* Finds the whole blocks in a capture file, whatever lies between them. */
#ifndef CUO_BLOCKS_H
#define CUO_BLOCKS_H

#include "capture/layout.h"
#include "util/buffer.h"

#include <stdio.h>

/* Starts zeroed but for `fd`, `name`, `non_blocking`, `follows`, `copy` and `is_fed`. Free its window afterwards. */
struct blocks {
    int fd;
    const char *name;
    bool non_blocking; /* return CUOUT_ERR_TIMEOUT if a read would wait */
    bool follows;      /* return CUOUT_ERR_TIMEOUT at the end, since the file may grow */
    FILE *copy;        /* if set, gets every byte that is read, so that a pipe can be read again */
    bool is_fed;       /* there is no file: bytes come from cuo_blocks_feed, and CUOUT_ERR_TIMEOUT follows them */

    struct buffer window; /* the bytes from `offset` on start at `at` */
    size_t at;
    uint64_t offset;
    uint64_t bad_from, wasted; /* where the present damage began, and the bytes checksummed in vain */
    bool in_damage, found_any;
    bool has_next; /* the damage that was reported last has a whole block after it, which the next call returns */
};

/*
 * Reads the next whole block, whose body is aligned and lasts until the next call. Returns 0 or CUOUT_END. Reading can
 * go on after CUOUT_ERR_DAMAGED or CUOUT_ERR_TIMEOUT; any other failure is final.
 */
int cuo_blocks_next(struct blocks *blocks, struct block_header *header, char **body);

/* Adds bytes for `is_fed`, once a read has timed out. Returns 0 or CUOUT_ERR_MEMORY. */
int cuo_blocks_feed(struct blocks *blocks, struct span bytes);

#endif
