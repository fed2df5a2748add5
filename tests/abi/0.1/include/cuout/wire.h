/*
 * The wire: what a call site and the host agree on. Programs do not use this header themselves.
 *
 * A ring is an array of 64-byte cells in host memory, with one commit byte per cell beside it. Positions count cells
 * from the ring's start and never wrap. The lanes of a warp that are at one site with one handle send one frame:
 *
 *   1. The first lane adds the frame's size to `head`, which reserves its cells and fixes its place in the order.
 *   2. It waits until the frame ends at or before `limit`. The host raises the board's limit as it frees cells; one
 *      waiting warp polls that, and copies it to `limit` for the others.
 *   3. All lanes write. A frame that starts near the end runs on into spare cells after it, so it is never split.
 *   4. The first lane sets the commit byte of the frame's first cell, with a system-scope release.
 *
 * The host clears commit bytes before it hands their cells out again. Payload is never written there, so a set byte
 * means a whole frame even behind an unfinished one.
 *
 * A frame is a header, the lanes' rows, and then their strings, all in 16-byte chunks. A row holds one call's
 * arguments: a chunk for each string, then the other values, each aligned to its size. Rows are interleaved (chunk 0
 * of every lane, then chunk 1), so that each store of a warp is one contiguous write on the link.
 *
 * What is fixed about a site travels once per ring, as a definition; its messages carry only its id.
 */
#ifndef CUOUT_WIRE_H
#define CUOUT_WIRE_H

#include "types.h"

#ifdef __CUDACC__
#define CUOUT_BOTH __host__ __device__
#else
#define CUOUT_BOTH
#endif

#ifdef __cplusplus
#define CUOUT_PURE CUOUT_BOTH constexpr
#define CUOUT_ALIGN(bytes) alignas(bytes)
#define CUOUT_MAY_IDLE [[maybe_unused]]
#else
#define CUOUT_PURE static inline
#define CUOUT_ALIGN(bytes) _Alignas(bytes)
#define CUOUT_MAY_IDLE
#endif

typedef unsigned int cuout_u32; /* NVRTC has no <stdint.h> */
typedef unsigned long long cuout_u64;

#define CUOUT_WIRE_MAGIC 0x63756f01u /* the low byte is the wire's version */

enum {
    CUOUT_CHUNK_BYTES = 16,
    CUOUT_CELL_CHUNKS = 4,
    CUOUT_CELL_BYTES = 64,
    CUOUT_HEADER_CHUNKS = 4,
    CUOUT_COMMITTED = 1,
    CUOUT_OUTPUT_SLOTS = 1 << 14,              /* an output's id modulo this is its slot; slot 0 is the default */
    CUOUT_MAX_VALUES = CUOUT_MAX_ARGUMENTS + 3 /* a file, a line and a format can come before the arguments */
};

typedef struct cuout_chunk {
    CUOUT_ALIGN(16) cuout_u32 word[4];
} cuout_chunk;

/* `bytes` is no more than a ring has. */
CUOUT_PURE cuout_u32 cuout_chunks_for(cuout_u32 bytes)
{
    return (bytes + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;
}

CUOUT_PURE int cuout_lane_is_alone(cuout_u32 lanes)
{
    return !(lanes & (lanes - 1));
}

enum cuout_frame_kind {
    CUOUT_FRAME_MESSAGE = 1,
    CUOUT_FRAME_DEFINITION = 2, /* one row: see cuout_definition_chunk */
    CUOUT_FRAME_REFUSAL = 3,    /* no rows: the lanes' calls sent nothing, and `site` is their status */
    CUOUT_FRAME_COUNT = 4,      /* one row: a cuout_count's `held` as words 0 and 1, then its index and generation */
    CUOUT_FRAME_RECORD = 5,     /* a row is a record, padded to whole chunks, and `level` is the records' size */
    CUOUT_FRAME_BUILTIN = 6,    /* detail/builtin.h has these two */
    CUOUT_FRAME_MARK = 7
};

typedef struct cuout_header {
    cuout_u32 seal; /* see cuout_seal */
    cuout_u32 cells;
    cuout_u32 output;
    cuout_u32 site;

    cuout_u32 lanes; /* a bit for each lane that has a row */
    cuout_u32 kind;
    cuout_u32 thread; /* the linear index of the warp's lane 0 in its block */
    cuout_u32 shape;  /* blockDim.x | blockDim.y << 16; zero for host code */

    cuout_u64 time;
    cuout_u64 launch;

    cuout_u32 block_x;
    cuout_u32 block_yz; /* y | z << 16 */
    cuout_u32 multiprocessor;
    cuout_u32 level;
} cuout_header;

/* Ties what the reader steers by to the frame's position, so that it can tell a header from stale or stray bytes. */
CUOUT_PURE cuout_u32 cuout_seal(cuout_u32 position, const cuout_header *header)
{
    return position * 0x9e3779b1u + header->cells * 0x85ebca6bu + header->output * 0xc2b2ae35u +
           header->site * 0x27d4eb2fu + header->lanes * 0x165667b1u + header->kind * 0x2545f491u +
           (cuout_u32)header->time * 0x7feb352du + (cuout_u32)(header->time >> 32) * 0x846ca68bu +
           header->level * 0x9e3779b9u;
}

/* A site's argument types are a string of these. A capital letter is an array of the small letter's type. */
enum cuout_type {
    CUOUT_TYPE_END = 0,
    CUOUT_TYPE_I8 = 'a', /* these four only in arrays */
    CUOUT_TYPE_U8 = 'c',
    CUOUT_TYPE_I16 = 'g',
    CUOUT_TYPE_U16 = 'k',
    CUOUT_TYPE_I32 = 'i',
    CUOUT_TYPE_U32 = 'u',
    CUOUT_TYPE_I64 = 'l',
    CUOUT_TYPE_U64 = 'm',
    CUOUT_TYPE_I128 = 'n',
    CUOUT_TYPE_U128 = 'o',
    CUOUT_TYPE_E4M3 = 'x',
    CUOUT_TYPE_E5M2 = 'y',
    CUOUT_TYPE_F16 = 'h',
    CUOUT_TYPE_BF16 = 'b',
    CUOUT_TYPE_F32 = 'f',
    CUOUT_TYPE_F64 = 'd',
    CUOUT_TYPE_LONG_DOUBLE = 'e', /* the host's own */
    CUOUT_TYPE_POINTER = 'p',
    CUOUT_TYPE_STRING = 's'
};

CUOUT_PURE char cuout_array_of(char element)
{
    return (char)(element - 'a' + 'A');
}

CUOUT_PURE int cuout_is_array(char type)
{
    return type >= 'A' && type <= 'Z';
}

/* An array travels as a string does, with its length in bytes. "String" means either in what follows. */
CUOUT_PURE int cuout_is_string(char type)
{
    return type == CUOUT_TYPE_STRING || cuout_is_array(type);
}

/* In a row. */
CUOUT_PURE cuout_u32 cuout_type_bytes(char type)
{
    switch (type) {
    case CUOUT_TYPE_I64:
    case CUOUT_TYPE_U64:
    case CUOUT_TYPE_F64:
    case CUOUT_TYPE_POINTER:
        return 8;
    case CUOUT_TYPE_I128:
    case CUOUT_TYPE_U128:
    case CUOUT_TYPE_LONG_DOUBLE:
        return 16;
    default:
        return cuout_is_string(type) ? 16 : 4;
    }
}

/*
 * A string's chunk: words 0 and 1 are its address (for %p, and to tell NULL from ""). At the site, word 2 is the most
 * that may be read and word 3 the size of a character, or zero for an array. In a frame they are its length, and its
 * first chunk there.
 */
enum { CUOUT_STRING_LENGTH = 2, CUOUT_STRING_UNIT = 3, CUOUT_STRING_START = 3, CUOUT_STRING_WHOLE = 0x7fffffff };

CUOUT_BOTH static inline cuout_chunk cuout_string_chunk(const void *text, cuout_u32 unit)
{
    cuout_chunk chunk = {{(cuout_u32)(cuout_u64)text, (cuout_u32)((cuout_u64)text >> 32), CUOUT_STRING_WHOLE, unit}};
    return chunk;
}

/* A count that is absurd, or negative, comes out longer than any frame. */
CUOUT_MAY_IDLE CUOUT_BOTH static inline cuout_chunk cuout_array_chunk(const void *elements, cuout_u64 count,
                                                                      cuout_u32 element_bytes)
{
    cuout_chunk chunk = cuout_string_chunk(elements, 0);
    if (count < CUOUT_STRING_WHOLE / element_bytes)
        chunk.word[CUOUT_STRING_LENGTH] = (cuout_u32)count * element_bytes;
    return chunk;
}

/* Walks a row. Start it with cuout_first_place, and give cuout_next_place each type in turn for its byte offset. */
typedef struct cuout_place {
    cuout_u32 string;
    cuout_u32 value;
} cuout_place;

CUOUT_PURE cuout_place cuout_first_place(cuout_u32 strings)
{
    cuout_place place = {0, strings * CUOUT_CHUNK_BYTES};
    return place;
}

CUOUT_PURE cuout_u32 cuout_next_place(cuout_place *place, char type)
{
    cuout_u32 bytes = cuout_type_bytes(type);
    if (cuout_is_string(type)) {
        place->string += bytes;
        return place->string - bytes;
    }
    place->value = ((place->value + bytes - 1) & ~(bytes - 1)) + bytes;
    return place->value - bytes;
}

typedef struct cuout_layout {
    unsigned char chunks;  /* in a row */
    unsigned char strings; /* the first chunks */
    unsigned char scan;    /* the call must read its format to know how much of a string to copy, or how wide it is */
} cuout_layout;

CUOUT_PURE cuout_layout cuout_lay_out(const char *types)
{
    cuout_layout layout = {0, 0, 1};
    for (const char *type = types; *type; type++)
        if (cuout_is_string(*type))
            layout.strings++;
    cuout_place place = cuout_first_place(layout.strings);
    for (const char *type = types; *type; type++)
        cuout_next_place(&place, *type);
    layout.chunks = (unsigned char)((place.value + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES);
    return layout;
}

enum cuout_site_flag {
    CUOUT_SITE_LOCATED = 1,    /* the first two values are a file and a line */
    CUOUT_SITE_RUN_FORMAT = 2, /* the next value is the format, which is not a literal */
    CUOUT_SITE_ASSERT = 4,
    CUOUT_SITE_CHECK = 8,
    CUOUT_SITE_LINE = 16, /* the text ends in a newline, which is added if need be */
    CUOUT_SITE_ONCE = 32,
    CUOUT_SITE_RECORD = 64, /* it has no format and no values */
    CUOUT_SITE_FAILURE = CUOUT_SITE_ASSERT | CUOUT_SITE_CHECK
};

/* How many values come before the format's arguments. */
CUOUT_PURE cuout_u32 cuout_leading_values(cuout_u32 flags)
{
    return (flags & CUOUT_SITE_LOCATED ? 2u : 0u) + (flags & CUOUT_SITE_RUN_FORMAT ? 1u : 0u);
}

typedef struct cuout_site {
    CUOUT_ALIGN(16) cuout_u64 state; /* ring's tag << 32 | id << 1 | whether the definition is published */
    cuout_u64 spent;                 /* under CUOUT_SITE_ONCE: the tag of the ring that has had its message */
    const char *format;              /* NULL under CUOUT_SITE_RUN_FORMAT */
    const char *file;
    const char *expression; /* of an assert */
    int line;
    cuout_u32 flags;
    char types[CUOUT_MAX_VALUES + 2]; /* one spare, so that plain C can show an argument too many */
} cuout_site;

/* A definition's row: five strings, then the line and flags as words 0 and 1. */
enum cuout_definition_chunk {
    CUOUT_DEFINE_FORMAT,
    CUOUT_DEFINE_FILE,
    CUOUT_DEFINE_FUNCTION,
    CUOUT_DEFINE_EXPRESSION,
    CUOUT_DEFINE_TYPES,
    CUOUT_DEFINE_NUMBERS,
    CUOUT_DEFINE_CHUNKS
};

/* News of a slot: the id of its latest output, with these in place of the slot's own bits. */
enum cuout_news { CUOUT_NEWS_OPEN = 1, CUOUT_NEWS_LOST = 2, CUOUT_NEWS_ENDED = 4 };

/* What a call on `output` returns. News of the slot's earlier owner, or none yet, holds nothing against it. */
CUOUT_PURE int cuout_verdict(cuout_u32 news, cuout_u32 output)
{
    cuout_u32 slot_bits = CUOUT_OUTPUT_SLOTS - 1;
    int age = (int)((news & ~slot_bits) - (output & ~slot_bits));
    if (!news || age < 0)
        return CUOUT_OK;
    if (age > 0 || news & CUOUT_NEWS_ENDED)
        return CUOUT_ERR_HANDLE;
    return news & CUOUT_NEWS_LOST ? CUOUT_ERR_LOST : CUOUT_OK;
}

/* In host memory. The host writes all but `waiting`. */
typedef struct cuout_board {
    CUOUT_ALIGN(128) cuout_u64 limit;
    CUOUT_ALIGN(128) cuout_u64 waiting; /* the last frame to lie across the limit: where to go on after total damage */
    CUOUT_ALIGN(128) cuout_u32 news[CUOUT_OUTPUT_SLOTS];
} cuout_board;

/* An output's filter, as detail/filter.h reads it. The host writes it. All zeros pass everything. */
typedef struct cuout_rule {
    CUOUT_ALIGN(16) cuout_u64 threads; /* a box of packed indices, and the level */
    cuout_u64 near_blocks;             /* a box that holds the blocks, as closely as 32 bits can */
    cuout_u64 block_x;                 /* the blocks exactly: the first, and the last one's complement << 32 */
    cuout_u64 block_yz;                /* the same with y | z << 16 */
    cuout_u64 limit;                   /* messages from each site | whether that is per second << 32 */
    cuout_u64 owner;                   /* the output's id | a generation << 32, which is new with each limit */
} cuout_rule;

/* What one site has done under one limit. The host is told of it when it is taken, and each time `held` doubles. */
typedef struct cuout_count {
    cuout_u64 key;    /* the site's id << 32 | the generation; zero while it is free */
    cuout_u64 second; /* when `calls` last started from zero */
    cuout_u64 calls;
    cuout_u64 held;
} cuout_count;

enum { CUOUT_COUNTS = 4096, CUOUT_COUNT_PLACES = 8 /* where a key may lie */ };

/* The producers' end of a ring. It is in device memory, because PCIe has no atomics on the host's. */
typedef struct cuout_port {
    CUOUT_ALIGN(128) cuout_u32 magic; /* zero while there is no ring */
    cuout_u32 tag;                    /* differs from ring to ring, and is never zero */
    cuout_u32 cells;                  /* a power of two; a frame has at most a quarter of them */
    cuout_chunk *data;
    unsigned char *commits;
    cuout_board *board;

    CUOUT_ALIGN(128) cuout_u64 head;
    CUOUT_ALIGN(128) cuout_u64 limit;
    cuout_u64 sites;                                      /* ids given out */
    CUOUT_ALIGN(128) cuout_u64 heard[CUOUT_OUTPUT_SLOTS]; /* the millisecond of the last look << 32 | the news seen */
    cuout_rule rules[CUOUT_OUTPUT_SLOTS];
    cuout_count counts[CUOUT_COUNTS];
} cuout_port;

/* A handle is its port's address over its output's id. With no address it means the port that the code is bound to. */
enum { CUOUT_PORT_ALIGNMENT_BITS = 16 };

/* Each module has one of these, under this name. The host writes `port`. */
#define CUOUT_BINDING_NAME "cuout_binding_v1"
typedef struct cuout_binding {
    cuout_u64 port;
    cuout_u64 missed; /* calls that found no ring */
} cuout_binding;

#endif
