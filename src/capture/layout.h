/* The capture file's layout. docs/capture.md specifies it; a change to either needs a new version. */
#ifndef CUO_LAYOUT_H
#define CUO_LAYOUT_H

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

#define CUO_CAPTURE_MAGIC "\211CUOUT\r\n"

enum {
    CUO_CAPTURE_VERSION = 1,
    CUO_MAX_BLOCK_BYTES = 516 << 20, /* the largest frame, the largest definition, and the entries before them */
    CUO_BLOCK_SITES = 256,
    CUO_ENTRY_ALIGNMENT = 16
};

enum block_kind { BLOCK_START = 1, BLOCK_MESSAGES, BLOCK_COUNTS, BLOCK_SYNC, BLOCK_END };

struct block_header {
    char magic[8];
    uint16_t version, kind;
    uint32_t size; /* of the body */
    uint32_t process;
    int32_t rank;
    uint32_t body_crc, header_crc;
};

static inline uint32_t cuo_crc(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

static inline uint32_t cuo_header_crc(const struct block_header *header)
{
    return cuo_crc(header, offsetof(struct block_header, header_crc));
}

/* The body of BLOCK_COUNTS, BLOCK_SYNC and BLOCK_END: what the writer has lost since its last such block. */
struct capture_counts {
    uint64_t dropped, refused, held_back, unfinished, damaged, newer;
};

enum entry_kind { ENTRY_SITE = 1, ENTRY_FRAME, ENTRY_SUMMARY };

struct entry_header {
    uint32_t kind, size; /* of what follows */
    uint32_t site, count;
    uint64_t time;
    uint32_t context;
    int32_t device;
};

/* A site's strings follow this, in the order of a definition's, each with a NUL. */
struct site_numbers {
    int32_t line;
    uint32_t flags;
};

_Static_assert(sizeof(struct block_header) == 32 && sizeof(struct entry_header) == 32, "these are written as they are");

#endif
