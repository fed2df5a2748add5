/* What the fuzzers' inputs mean. Both functions abort where the library breaks a promise, and give the text made. */
#ifndef DECODER_H
#define DECODER_H

#include <cuout/wire.h>
#include <stddef.h>
#include <stdint.h>

/* The format, a NUL, and then each argument: a wire type and VALUE_BYTES, which for a string are its characters. */
enum { VALUE_BYTES = 16 };
const char *decode_format(const uint8_t *input, size_t size);

/* The ring's position as a uint32_t, and then each cell from there on: a byte of these bits, and the cell's own. */
enum {
    CELL_COMMIT = 7,      /* its commit byte */
    CELL_CHECKSUM = 8,    /* mends its checksum, which no mutation would find */
    CELL_READ = 16,       /* the reader then runs, */
    CELL_LOOK_AHEAD = 32, /* looks past holes, */
    CELL_FILL_HOLE = 64,  /* and before that, the last checksummed cell that was left uncommitted is committed */
    CELL_SMALL = 128      /* announces it as a small frame, and mends that checksum over the cells as they are now */
    /* With both CELL_SMALL and CELL_CHECKSUM it is a bare frame, which is announced unless CELL_COMMIT is zero. */
    /* With CELL_SMALL alone and all of CELL_COMMIT, it is the last cell of a headerless frame. */
};
const char *decode_frames(const uint8_t *input, size_t size);

/* A capture file. It is read as it is, and again with its checksums mended, which no mutation would manage. */
const char *decode_capture(const uint8_t *input, size_t size);

#endif
