/* Finds the whole blocks in a capture file, whatever lies between them. */
#ifndef CUO_BLOCKS_H
#define CUO_BLOCKS_H

#include "capture/layout.h"
#include "util/buffer.h"

/* Starts zeroed but for its first four fields. Free its window afterwards. */
struct blocks {
    int fd;
    const char *name;
    bool non_blocking; /* gives CUOUT_ERR_TIMEOUT where a read would wait */
    bool follows;      /* and at the end too, since the file may grow */

    struct buffer window; /* the bytes from `offset` on start at `at` */
    size_t at;
    uint64_t offset;
    uint64_t bad_from, wasted; /* where the present damage began, and the bytes checksummed in vain */
    bool in_damage, found_any;
};

/*
 * The next whole block, whose body is aligned and lasts until the next call. Else CUOUT_END; CUOUT_ERR_DAMAGED or
 * CUOUT_ERR_TIMEOUT, after which it can go on; or a failure that is final.
 */
int cuo_blocks_next(struct blocks *blocks, struct block_header *header, const char **body);

#endif
