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
 *
 * This is wire 1. Programs embed it, so its magic, sizes and offsets never change, and every later library serves it.
 * Code from later headers can also meet an earlier library, so it may add to the wire in only two ways.
 *
 * An addition that an earlier library can skip needs no new wire. That library counts the calls as lost, and says that
 * they need a newer cuout.
 *   - A new frame kind keeps the commit byte and the header's `seal`, `cells` and `output`, and has a bit in `lanes`
 *     for each call. It defines no site that frames of the earlier kinds use.
 *   - A new site flag or type letter keeps the definition's five strings, and the rules of the earlier flags. A type
 *     letter is printable ASCII, and word 3 of CUOUT_DEFINE_NUMBERS stays zero. The seal does not cover a definition's
 *     body, so these rules are what tells a later definition from an overwritten one.
 *   - A new refusal status, or a new flag of a mark (detail/builtin.h), needs nothing more.
 *
 * Any other addition is a new wire, with the next number. All wires share one ring and one head, so that order holds.
 *   - A call uses a later wire only if the port's `wires` has its bit. If not, the call falls back to an earlier wire,
 *     or sends a CUOUT_FRAME_REFUSAL with CUOUT_ERR_VERSION as its `site` and CUOUT_DETAIL_RELEASE as its `level`. That
 *     is how a module with only a handle, which the library never sees, makes itself known.
 *   - Code that cannot fall back says so before it runs: in its cuout_detail_unit (detail/entry.h), and with a global
 *     for each wire up to the one that it needs (CUOUT_DETAIL_WIRE_GLOBAL). It still has a cuout_binding, and is still
 *     bound.
 */
#ifndef CUOUT_WIRE_H
#define CUOUT_WIRE_H

#include "detail/site_layout.h"

CUOUT_DETAIL_BEGIN

typedef unsigned int cuout_u32; /* NVRTC has no <stdint.h> */
typedef unsigned long long cuout_u64;

enum { CUOUT_WIRE_MAGIC = 0x63756f01 }; /* the low byte is the wire's version */

/* The oldest wire that the code in these headers can print through. */
#define CUOUT_DETAIL_NEEDED_WIRE 1

/* These headers' release as one number: 1.2.3 is 1002003. The three parts are in <cuout.h>. */
#define CUOUT_DETAIL_RELEASE (CUOUT_VERSION_MAJOR * 1000000u + CUOUT_VERSION_MINOR * 1000u + CUOUT_VERSION_PATCH)

enum {
    CUOUT_CHUNK_BYTES = 16,
    CUOUT_CELL_CHUNKS = 4,
    CUOUT_CELL_BYTES = 64,
    CUOUT_HEADER_CHUNKS = 4,
    CUOUT_COMMITTED = 1,
    CUOUT_OUTPUT_SLOTS = 1 << 14 /* an output's id modulo this is its slot; slot 0 is the default */
};

typedef struct cuout_chunk {
    CUOUT_DETAIL_ALIGN(16) cuout_u32 word[4];
} cuout_chunk;

/* `bytes` is no more than a ring has. */
CUOUT_DETAIL_PURE cuout_u32 cuout_chunks_for(cuout_u32 bytes)
{
    return (bytes + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;
}

CUOUT_DETAIL_PURE int cuout_lane_is_alone(cuout_u32 lanes)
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
    CUOUT_FRAME_LAUNCH_TAG = 7,
    CUOUT_DETAIL_LAST_FRAME_KIND = CUOUT_FRAME_LAUNCH_TAG
};

typedef struct cuout_header {
    cuout_u32 checksum; /* see cuout_header_checksum */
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
CUOUT_DETAIL_PURE cuout_u32 cuout_header_checksum(cuout_u32 position, const cuout_header *header)
{
    return position * 0x9e3779b1u + header->cells * 0x85ebca6bu + header->output * 0xc2b2ae35u +
           header->site * 0x27d4eb2fu + header->lanes * 0x165667b1u + header->kind * 0x2545f491u +
           (cuout_u32)header->time * 0x7feb352du + (cuout_u32)(header->time >> 32) * 0x846ca68bu +
           header->level * 0x9e3779b9u;
}

CUOUT_DETAIL_PURE char cuout_array_of(char element)
{
    return (char)(element - 'a' + 'A');
}

CUOUT_DETAIL_PURE int cuout_is_array(char type)
{
    return type >= 'A' && type <= 'Z';
}

/* An array travels as a string does, with its length in bytes. "String" means either in what follows. */
CUOUT_DETAIL_PURE int cuout_is_string(char type)
{
    return type == CUOUT_DETAIL_TYPE_STRING || cuout_is_array(type);
}

/* In a row. */
CUOUT_DETAIL_PURE cuout_u32 cuout_type_bytes(char type)
{
    switch (type) {
    case CUOUT_DETAIL_TYPE_I64:
    case CUOUT_DETAIL_TYPE_U64:
    case CUOUT_DETAIL_TYPE_F64:
    case CUOUT_DETAIL_TYPE_POINTER:
        return 8;
    case CUOUT_DETAIL_TYPE_I128:
    case CUOUT_DETAIL_TYPE_U128:
    case CUOUT_DETAIL_TYPE_LONG_DOUBLE:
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

CUOUT_DETAIL_BOTH static inline cuout_chunk cuout_string_chunk(const void *text, cuout_u32 unit)
{
    cuout_chunk chunk = {{(cuout_u32)(cuout_u64)text, (cuout_u32)((cuout_u64)text >> 32), CUOUT_STRING_WHOLE, unit}};
    return chunk;
}

/* A count that is absurd, or negative, comes out longer than any frame. */
CUOUT_DETAIL_MAYBE_UNUSED CUOUT_DETAIL_BOTH static inline cuout_chunk
cuout_array_chunk(const void *elements, cuout_u64 count, cuout_u32 element_bytes)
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

CUOUT_DETAIL_PURE cuout_place cuout_first_place(cuout_u32 strings)
{
    cuout_place place = {0, strings * CUOUT_CHUNK_BYTES};
    return place;
}

CUOUT_DETAIL_PURE cuout_u32 cuout_next_place(cuout_place *place, char type)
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

CUOUT_DETAIL_PURE cuout_layout cuout_lay_out(const char *types)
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

/* How many values come before the format's arguments. */
CUOUT_DETAIL_PURE cuout_u32 cuout_leading_values(cuout_u32 flags)
{
    return (flags & CUOUT_DETAIL_SITE_LOCATED ? 2u : 0u) + (flags & CUOUT_DETAIL_SITE_RUN_FORMAT ? 1u : 0u);
}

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
enum cuout_output_status { CUOUT_OUTPUT_IS_OPEN = 1, CUOUT_OUTPUT_HAS_LOST = 2, CUOUT_OUTPUT_HAS_ENDED = 4 };

/* What a call on `output` returns. News of the slot's earlier owner, or none yet, holds nothing against it. */
CUOUT_DETAIL_PURE int cuout_call_status(cuout_u32 output_status, cuout_u32 output)
{
    cuout_u32 slot_bits = CUOUT_OUTPUT_SLOTS - 1;
    int age = (int)((output_status & ~slot_bits) - (output & ~slot_bits));
    if (!output_status || age < 0)
        return CUOUT_OK;
    if (age > 0 || output_status & CUOUT_OUTPUT_HAS_ENDED)
        return CUOUT_ERR_HANDLE;
    return output_status & CUOUT_OUTPUT_HAS_LOST ? CUOUT_ERR_LOST : CUOUT_OK;
}

/* In host memory. The host writes all but `waiting`. */
typedef struct cuout_host_control {
    CUOUT_DETAIL_ALIGN(128) cuout_u64 room_end;
    CUOUT_DETAIL_ALIGN(128)
    cuout_u64 waiting; /* the last frame to lie across the limit: where to go on after total damage */
    CUOUT_DETAIL_ALIGN(128) cuout_u32 output_status[CUOUT_OUTPUT_SLOTS];
} cuout_host_control;

/* An output's filter, as detail/filter.h reads it. The host writes it. All zeros pass everything. */
typedef struct cuout_rule {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 threads; /* a box of packed indices, the level, and CUOUT_DETAIL_NARROWED */
    cuout_u64 near_blocks;                    /* a box that holds the blocks, as closely as 32 bits can */
    cuout_u64 block_x;                        /* the blocks exactly: the first, and the last one's complement << 32 */
    cuout_u64 block_yz;                       /* the same with y | z << 16 */
    cuout_u64 limit;                          /* messages from each site | whether that is per second << 32 */
    cuout_u64 owner;                          /* the output's id | a generation << 32, which is new with each limit */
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
typedef struct cuout_device_control {
    CUOUT_DETAIL_ALIGN(128) cuout_u32 magic; /* zero while there is no ring */
    cuout_u32 ring_id;                       /* differs from ring to ring, and is never zero */
    cuout_u32 cells;                         /* a power of two; a frame has at most a quarter of them */
    cuout_u32 wires; /* bit n - 1 is set if the host serves wire n. Release 0.1 leaves it zero. */
    cuout_chunk *data;
    unsigned char *commits;
    cuout_host_control *host_control;

    CUOUT_DETAIL_ALIGN(128) cuout_u64 head;
    CUOUT_DETAIL_ALIGN(128) cuout_u64 room_end;
    cuout_u64 sites; /* ids given out */
    CUOUT_DETAIL_ALIGN(128)
    cuout_u64 cached_status[CUOUT_OUTPUT_SLOTS]; /* the millisecond of the last look << 32 | the news seen */
    cuout_rule rules[CUOUT_OUTPUT_SLOTS];
    cuout_count counts[CUOUT_COUNTS];
} cuout_device_control;

/* A handle is its port's address over its output's id. With no address it means the port that the code is bound to. */
enum { CUOUT_CONTROL_ALIGNMENT_BITS = 16 };

/* Each module has one of these, under this name. The host writes `port`. */
#define CUOUT_DETAIL_BINDING_NAME "cuout_binding_v1"
typedef struct cuout_binding {
    cuout_u64 control;
    cuout_u64 unattached_calls; /* calls that found no ring */
} cuout_binding;

/*
 * A module that needs wire n has the globals cuout_detail_wire_1 to cuout_detail_wire_n, each a cuout_u32 that holds
 * its headers' CUOUT_DETAIL_RELEASE. The library looks for the first one that it does not serve. The wire is in the
 * name, so that under -rdc no unit's global can take the place of a more demanding one. Modules of release 0.1 have
 * none.
 */
#define CUOUT_DETAIL_WIRE_GLOBAL(wire) cuout_detail_wire_##wire

CUOUT_DETAIL_END

#endif
