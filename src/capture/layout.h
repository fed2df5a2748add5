/* The capture file's layout. docs/capture.md specifies it, and says what can be added without a new version. */
#ifndef CUO_LAYOUT_H
#define CUO_LAYOUT_H

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

#define CUO_CAPTURE_MAGIC "\211CUOUT\r\n"

enum {
    CUO_CAPTURE_VERSION = 2,
    CUO_MAX_BLOCK_BYTES = 516 << 20, /* the largest frame, the largest definition, and the entries before them */
    CUO_BLOCK_SITES = 256,
    CUO_ENTRY_ALIGNMENT = 16,
    CUO_FIELD_ALIGNMENT = 8,
    CUO_OPTIONAL = 0x8000 /* a bit of a kind or a tag: a reader that does not know it skips it with no report */
};

enum block_kind {
    BLOCK_START = 1,
    BLOCK_MESSAGES,
    BLOCK_COUNTS,
    BLOCK_SYNC,
    BLOCK_END,
    BLOCK_RUN,                        /* since version 2 */
    BLOCK_TIMELINE = CUO_OPTIONAL + 1 /* see timeline_layout.h */
};

static inline size_t cuo_padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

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

/*
 * The end of each body in version 2. It comes last so that the rest of the body can be checksummed in parallel, before
 * the block's place in the sequence is known.
 */
struct block_trailer {
    uint64_t writer;           /* random; with the header's process, it identifies the writer */
    uint64_t number;           /* how many blocks the writer wrote before this one */
    uint64_t earlier_messages; /* how many messages those blocks had */
    uint64_t messages;         /* how many this block has */
};

enum field_tag {
    FIELD_DROPPED = 1,
    FIELD_REFUSED,
    FIELD_HELD_BACK,
    FIELD_UNFINISHED,
    FIELD_DAMAGED,
    FIELD_NEWER,
    FIELD_HOST = CUO_OPTIONAL + 1,
    FIELD_PROGRAM,
    FIELD_RELEASE,
    FIELD_START_NS,
    FIELD_PROCESS_START,
    FIELD_CONTEXT, /* from here on, the fields of BLOCK_TIMELINE */
    FIELD_LABEL,
    FIELD_VISIT,
    FIELD_TIMELINE_LOSSES,
    FIELD_NOTE
};

struct field_header {
    uint32_t tag, size; /* the size of the value that follows, without its padding */
};

/* In version 1, the body of BLOCK_COUNTS, BLOCK_SYNC and BLOCK_END. */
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

/* A site's strings follow this, in the order of a definition's, each with a NUL. Fields can follow those. */
struct site_numbers {
    int32_t line;
    uint32_t flags;
};

_Static_assert(sizeof(struct block_header) == 32 && sizeof(struct entry_header) == 32, "these are written as they are");

#endif
