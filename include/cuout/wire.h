/*
 * The wire: the protocol and the layouts that a call site and the host agree on. Programs do not include this header
 * themselves.
 *
 * A site is one place in the source that prints. It sends its raw arguments through a ring, and the host formats them.
 * The threads that send are the producers, and a lane is one thread of a warp. Two control blocks go with each ring:
 * cuout_device_control, in device memory, and cuout_host_control, in host memory.
 *
 * A ring is an array of 64-byte cells in host memory, with one commit byte per cell beside it. Positions count cells
 * from the ring's start and never wrap. The lanes of a warp that are at one site with one handle send one frame:
 *
 *   1. The first lane adds the frame's size to `head`, which reserves its cells and fixes its place in the order.
 *   2. That lane waits until the frame ends at or before the device control block's `room_end`. The host raises the
 *      host control block's `room_end` as it frees cells. One waiting warp polls that word, and copies it to the device
 *      control block for the other warps.
 *   3. All lanes write. A frame that starts near the ring's end runs on into spare cells after it, so it is never
 *      split.
 *   4. The first lane publishes the frame: it sets the commit byte of the frame's first cell, with a system-scope
 *      release.
 *
 * The host clears commit bytes before it hands their cells out again. Payload is never written to commit bytes, so a
 * set byte means a whole frame, even behind an unfinished one.
 *
 * A frame is a header, the lanes' rows, and then their strings, all in 16-byte chunks. A row holds one call's
 * arguments: a chunk for each string, then the other values, each aligned to its size. Rows are interleaved (chunk 0 of
 * every lane, then chunk 1), so that each store of a warp is one contiguous write on the link to the host.
 *
 * What is fixed about a site, such as its format, file and line, is sent once per ring, in a definition frame. The
 * site's messages carry only its id.
 *
 * All that is wire 1. Wire 2 adds two frames for a lone lane, and one for a whole warp's records: see
 * cuout_small_header, CUOUT_BARE and CUOUT_HEADERLESS_CELLS.
 *
 * Programs embed a wire, so its magic, sizes and offsets never change, and every later library serves it.
 * Code from later headers can also meet an earlier library, so a later release may add to the wire in only two ways.
 *
 * An addition that an earlier library can skip needs no new wire. That library counts the calls as lost, and says that
 * they need a newer cuout.
 *   - A new frame kind keeps the commit byte and the header's `checksum`, `cells` and `output`, and has a bit in
 *     `lanes` for each call. It defines no site that frames of the earlier kinds use.
 *   - A new site flag or type letter keeps the definition's five strings, and the rules of the earlier flags. A type
 *     letter is printable ASCII, and word 3 of CUOUT_DEFINE_NUMBERS stays zero. The header checksum does not cover a
 *     definition's body, so only these rules tell a later release's definition from an overwritten one.
 *   - A new refusal status, or a new flag of a launch tag (detail/builtin.h), needs nothing more.
 *
 * Any other addition is a new wire, with the next number. All wires share one ring and one head, so that order holds.
 *   - A call uses a later wire only if the device control block's `wires` has that wire's bit. If not, the call falls
 *     back to an earlier wire, or sends a CUOUT_FRAME_REFUSAL with CUOUT_ERR_VERSION as its `site` and
 *     CUOUT_DETAIL_RELEASE as its `level`. That refusal is how the library learns of a module that has only a handle,
 *     and that it never sees.
 *   - Code that cannot fall back says so before it runs: in its cuout_detail_unit (detail/entry.h), and with a global
 *     for each wire up to the one that it needs (CUOUT_DETAIL_WIRE_GLOBAL). It still has a cuout_binding, and the
 *     library still binds it.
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

/* The release of these headers as one number: 1.2.3 is 1002003. The three parts are in <cuout.h>. */
#define CUOUT_DETAIL_RELEASE (CUOUT_VERSION_MAJOR * 1000000u + CUOUT_VERSION_MINOR * 1000u + CUOUT_VERSION_PATCH)

enum {
    CUOUT_CHUNK_BYTES = 16,
    CUOUT_CELL_CHUNKS = 4,
    CUOUT_CELL_BYTES = 64,
    CUOUT_HEADER_CHUNKS = 4,
    CUOUT_COMMITTED = 1,         /* a commit byte: the frame is whole */
    CUOUT_ANNOUNCED = 0x80,      /* a commit byte: a frame of wire 2 is whole, or on its way */
    CUOUT_OUTPUT_SLOTS = 1 << 14 /* an output's slot is its id modulo this; slot 0 is the default output's */
};

typedef struct cuout_chunk {
    CUOUT_DETAIL_ALIGN(16) cuout_u32 word[4];
} cuout_chunk;

/* Returns the number of chunks that hold `bytes`, which must not exceed the size of a ring. */
CUOUT_DETAIL_PURE cuout_u32 cuout_chunks_for(cuout_u32 bytes)
{
    return (bytes + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;
}

/* Returns true if the mask `lanes` has at most one lane. */
CUOUT_DETAIL_PURE int cuout_lane_is_alone(cuout_u32 lanes)
{
    return !(lanes & (lanes - 1));
}

enum cuout_frame_kind {
    CUOUT_FRAME_MESSAGE = 1,    /* a row for each lane's call */
    CUOUT_FRAME_DEFINITION = 2, /* one row, laid out as cuout_definition_chunk says */
    CUOUT_FRAME_REFUSAL = 3,    /* calls that sent nothing: `site` is their status, and a row is a cuout_refusal_word */
    CUOUT_FRAME_COUNT = 4,      /* one row, laid out as cuout_count_word says */
    CUOUT_FRAME_RECORD = 5,     /* a row is a record, padded to whole chunks, and `level` is the records' size */
    CUOUT_FRAME_BUILTIN = 6,    /* calls of CUDA's own printf: see detail/builtin.h */
    CUOUT_FRAME_LAUNCH_TAG = 7, /* names the kernel and output of the next launches: see detail/builtin.h */
    CUOUT_FRAME_TENSOR = 8,     /* from the library's own kernel: see src/decode/tensor_frames.h */
    CUOUT_DETAIL_LAST_FRAME_KIND = CUOUT_FRAME_TENSOR
};

/* The first four chunks of every frame. Some frame kinds give `site` and `level` another meaning. */
typedef struct cuout_header {
    cuout_u32 checksum; /* see cuout_header_checksum */
    cuout_u32 cells;    /* the frame's size, header included */
    cuout_u32 output;   /* the output's id */
    cuout_u32 site;     /* the site's id in this ring */

    cuout_u32 lanes; /* a bit for each lane that has a row */
    cuout_u32 kind;
    cuout_u32 thread; /* the linear index of the warp's lane 0 in its block */
    cuout_u32 shape;  /* blockDim.x | blockDim.y << 16; zero for host code */

    cuout_u64 time;   /* nanoseconds, by the producer's clock */
    cuout_u64 launch; /* the launch's number in its context: %gridid */

    cuout_u32 block_x;
    cuout_u32 block_yz; /* y | z << 16 */
    cuout_u32 multiprocessor;
    cuout_u32 level;
} cuout_header;

/*
 * A kernel tag helps the host to tell which kernel sent a message, since device code cannot learn its kernel's name. It
 * lies above the level in the `level` of a message or a count. The fast path sends a tag only with a failure. Code of
 * release 0.1 sends none, and nor does any code whose library leaves the device control block's `wires` zero.
 */
enum cuout_kernel_tag {
    CUOUT_KERNEL_TAG_LEVEL = 0xf, /* the bits that are left for the level */
    CUOUT_KERNEL_TAG_IS_SET = 0x10,
    CUOUT_KERNEL_TAG_GRID_SHIFT = 5, /* 13 bits: a hash of gridDim */
    CUOUT_KERNEL_TAG_COPY_SHIFT = 18 /* 14 bits: which of the compiler's inlined copies of the site called */
};

/* Why a call was refused. Each comment says what the refusal's value is. */
enum cuout_cause {
    CUOUT_CAUSE_UNKNOWN,     /* none */
    CUOUT_CAUSE_SIZE,        /* a record's bytes, or the bytes of a message's values as far as they were measured */
    CUOUT_CAUSE_DEFINITION,  /* none: the site's definition is too large for the ring */
    CUOUT_CAUSE_WIDTH,       /* the width, as an int */
    CUOUT_CAUSE_PRECISION,   /* the precision */
    CUOUT_CAUSE_ARGUMENTS,   /* the number of arguments, as far as they were counted */
    CUOUT_CAUSE_NULL_FORMAT, /* none */
    CUOUT_CAUSE_NO_RECORD,   /* the record's bytes: zero if it is empty, and otherwise its pointer is NULL */
    CUOUT_CAUSE_TYPE         /* the number, from 1, of an argument whose type C11 does not have */
};

/* The words of a refusal's row. Code of release 0.1 sends no rows. The site's id is zero if there is none. */
enum cuout_refusal_word { CUOUT_REFUSAL_CAUSE, CUOUT_REFUSAL_VALUE, CUOUT_REFUSAL_SITE };

/* Overwrites the start of a refused call's row with the cause and its value. Even a row with no values has one chunk.
 */
CUOUT_DETAIL_MAYBE_UNUSED CUOUT_DETAIL_BOTH static inline void cuout_note_cause(cuout_chunk *row,
                                                                                enum cuout_cause cause, int value)
{
    row->word[CUOUT_REFUSAL_CAUSE] = cause;
    row->word[CUOUT_REFUSAL_VALUE] = (cuout_u32)value;
}

/* The words of a count's row. A second chunk, in a frame that has a kernel tag, starts with the caller hash. */
enum cuout_count_word { CUOUT_COUNT_HELD_LOW, CUOUT_COUNT_HELD_HIGH, CUOUT_COUNT_INDEX, CUOUT_COUNT_GENERATION };

/*
 * The site in a wrapper function serves many callers, and each has a rate limit of its own. A call's caller hash tells
 * them apart. It covers the file and line that the call passes, or with none the format that it passes. It is zero at a
 * site that is passed neither. Start from cuout_caller_hash_seed, with line zero for a format, and add each character.
 */
CUOUT_DETAIL_PURE cuout_u64 cuout_caller_hash_seed(cuout_u32 line)
{
    return (line + 1ull) * 0x9e3779b97f4a7c15ull;
}

CUOUT_DETAIL_PURE cuout_u64 cuout_caller_hash_add(cuout_u64 hash, char character)
{
    return (hash ^ (unsigned char)character) * 0x100000001b3ull;
}

/*
 * Returns the checksum of a header at `position`. It covers the fields that the reader relies on, and the position, so
 * that the reader can tell a header from stale or stray bytes.
 */
CUOUT_DETAIL_PURE cuout_u32 cuout_header_checksum(cuout_u32 position, const cuout_header *header)
{
    return position * 0x9e3779b1u + header->cells * 0x85ebca6bu + header->output * 0xc2b2ae35u +
           header->site * 0x27d4eb2fu + header->lanes * 0x165667b1u + header->kind * 0x2545f491u +
           (cuout_u32)header->time * 0x7feb352du + (cuout_u32)(header->time >> 32) * 0x846ca68bu +
           header->level * 0x9e3779b9u;
}

/*
 * A small frame has one lane's message or record, with no strings: this header, and then a row of at least one chunk.
 * It is reserved like any frame, but its lane does not wait for a release, which takes as long as the rest of the call.
 * The lane makes relaxed stores at system scope, the last of which sets the commit byte to CUOUT_ANNOUNCED.
 *
 * The stores can arrive in any order. The frame is whole once its checksum is right, and the checksum covers every
 * word, so nothing rests on the atomicity of a store. PTX does not promise these three things, which rest on
 * measurements on sm_90. The library serves wire 2 on no other GPU.
 *   - A store that was issued arrives even if its kernel then faults.
 *   - It arrives within CUO_RING_SETTLING_TIME (src/ring/ring.h). A later one could be reported as damage, or be
 *     overtaken by the frames behind it.
 *   - It is not overtaken by a store to the same place a lap later. The checksum does not wait for a store that changes
 *     nothing, so its cell can have been freed by then.
 */
typedef struct cuout_small_header {
    cuout_u64 checksum; /* see cuout_small_checksum_term */
    cuout_u32 output;
    cuout_u32 site;

    cuout_u32 block_x;
    cuout_u32 block_yz;
    cuout_u32 thread; /* the lane's linear index in its block, and the block's shape */
    cuout_u32 call;   /* the multiprocessor, the size of the row or record, and the level */

    cuout_u64 time; /* this and `launch` lie where a cuout_header has them */
    cuout_u64 launch;
} cuout_small_header;

enum {
    CUOUT_SMALL_WIRE = 2,
    CUOUT_SMALL_HEADER_CHUNKS = 3,

    /* In `thread`, above the index. */
    CUOUT_SMALL_WIDTH_SHIFT = 10,  /* 11 bits: blockDim.x */
    CUOUT_SMALL_HEIGHT_SHIFT = 21, /* 11 bits: blockDim.y */

    /* In `call`, above the multiprocessor. */
    CUOUT_SMALL_IS_RECORD = 1 << 16,
    CUOUT_SMALL_SIZE_SHIFT = 17, /* 11 bits: the size in bytes */
    CUOUT_SMALL_LEVEL_SHIFT = 28 /* 4 bits, which mean nothing for a record */
};

/* Returns the size in cells of a small frame whose row or record has `bytes`. */
CUOUT_DETAIL_PURE cuout_u32 cuout_small_cells_for(cuout_u32 bytes)
{
    return ((cuout_u32)sizeof(cuout_small_header) + bytes + CUOUT_CELL_BYTES - 1) / CUOUT_CELL_BYTES;
}

/*
 * A small frame's checksum is the low 32 bits of its position, plus this term for each chunk of its header and row.
 * In chunk 0 the checksum counts as zero. The terms are those of the NH hash: a sum of the words' multiples would miss
 * two changes of sign, or take twice the multiplications.
 */
CUOUT_DETAIL_PURE cuout_u64 cuout_small_checksum_term(cuout_u32 index, cuout_chunk chunk)
{
    cuout_u32 key = (index + 1) * 0x9e3779b1u;
    key ^= key >> 15;
    return (cuout_u64)(chunk.word[0] + key) * (chunk.word[1] + key + 0xc2b2ae35u) +
           (cuout_u64)(chunk.word[2] + key + 0x27d4eb2fu) * (chunk.word[3] + key + 0x85ebca6bu);
}

/*
 * A bare frame has one lane's record of at most a chunk, for an output that shows no origins. It is a small frame of
 * one cell whose chunks 1 and 2 are neither written nor in the checksum. Its checksum has all 64 bits of its position,
 * and its `site` is cuout_bare_stamp plus the record's size and the flags below. Chunk 0 is stored after the record.
 *
 * In a flood, most bare frames set no commit byte, so the host finds them by reading their cells. By these rules, such
 * a frame lies less than CUOUT_COVER_CELLS past one that has CUOUT_BARE_COVERS, and a look-ahead need read no further:
 *   - A bare frame whose position is a multiple of CUOUT_COVER_PERIOD sets its commit byte. In a flood it has
 *     CUOUT_BARE_COVERS in its `site`, and its lane then raises the device control block's `cover_end` to
 *     CUOUT_COVER_CELLS past that position, with a system-scope release.
 *   - Any other bare frame sets its commit byte unless it lies before `cover_end`.
 *   - A frame that sets its commit byte has CUOUT_BARE_IS_ANNOUNCED in its `site`. The host waits for that byte, which
 *     could otherwise arrive after it had been cleared.
 */
#define CUOUT_BARE 0x80000000u /* no site's id has this bit */
enum {
    CUOUT_BARE_IS_ANNOUNCED = 1 << 30,
    CUOUT_BARE_COVERS = 1 << 29,
    CUOUT_BARE_SIZE = 31,                         /* the bits of `site` that have the size */
    CUOUT_OUTPUT_TAKES_BARE = CUOUT_OUTPUT_SLOTS, /* a bit of an output's id */
    CUOUT_COVER_PERIOD = 1024,
    CUOUT_COVER_CELLS = 16384 /* more than the warps that a GPU holds, since each can have a frame on its way */
};

/* Returns the bits that tell the host that a bare frame was sent to `position`, even if its checksum is wrong. */
CUOUT_DETAIL_PURE cuout_u32 cuout_bare_stamp(cuout_u32 position)
{
    return CUOUT_BARE | (position / CUOUT_COVER_PERIOD * 0x9e3779b1u >> 8) * (CUOUT_BARE_SIZE + 1);
}

/*
 * A headerless frame has a record of at most a chunk from each of 32 lanes, for an output that takes bare frames. Its
 * cells hold only those chunks. Its first commit byte is CUOUT_ANNOUNCED. The other seven are digits, which spell the
 * frame's descriptor from its lowest bits up. They wrap at the ring's end, as the frame's cells do not.
 *
 * Eight lanes set those bytes in one store, each with a system-scope release. So the records are there once any of the
 * bytes is, and the frame is whole once all are. The bytes can arrive apart, as a small frame's stores can.
 */
enum {
    CUOUT_HEADERLESS_CELLS = 8,
    CUOUT_DIGIT_BITS = 6,
    CUOUT_ZERO_DIGIT = 1 << CUOUT_DIGIT_BITS /* a digit is this plus its value, and so unlike any other commit byte */
};

/*
 * Returns a headerless frame's descriptor: the output's id, the records' size less one, and a check of six bits. With
 * these factors, a stray write that fills the commit bytes with one value spells no descriptor.
 */
CUOUT_DETAIL_PURE cuout_u64 cuout_descriptor_of(cuout_u32 output, cuout_u32 size)
{
    return output | (cuout_u64)((size - 1) | (output + size * 0x85ebca6bu) * 0x2545f491u >> 26 << 4) << 32;
}

/* Returns the commit byte of cell number `index` in a headerless frame. */
CUOUT_DETAIL_PURE cuout_u32 cuout_headerless_commit(cuout_u64 descriptor, cuout_u32 index)
{
    return index ? CUOUT_ZERO_DIGIT + (cuout_u32)(descriptor >> (index - 1) * CUOUT_DIGIT_BITS) % CUOUT_ZERO_DIGIT
                 : (cuout_u32)CUOUT_ANNOUNCED;
}

/* Returns the type letter of an array whose elements have the type letter `element`. */
CUOUT_DETAIL_PURE char cuout_array_of(char element)
{
    return (char)(element - 'a' + 'A');
}

CUOUT_DETAIL_PURE int cuout_is_array(char type)
{
    return type >= 'A' && type <= 'Z';
}

/*
 * Returns true for a string or an array. An array is sent as a string is, with its length in bytes, so "string" in the
 * wire and the producer means either.
 */
CUOUT_DETAIL_PURE int cuout_is_string(char type)
{
    return type == CUOUT_DETAIL_TYPE_STRING || cuout_is_array(type);
}

/* Returns the bytes that a value of `type` takes in a row. */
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
 * The chunk that stands for a string in a row. Words 0 and 1 are always the string's address, which serves %p and tells
 * NULL from "". Words 2 and 3 change when the string is copied into the frame:
 *   - At the site, CUOUT_STRING_LENGTH is the most characters that may be read, or CUOUT_STRING_WHOLE for no bound.
 *     CUOUT_STRING_UNIT is the size of a character, or zero for an array.
 *   - In a frame, CUOUT_STRING_LENGTH is the string's length, and CUOUT_STRING_START is its first chunk in the frame.
 */
enum { CUOUT_STRING_LENGTH = 2, CUOUT_STRING_UNIT = 3, CUOUT_STRING_START = 3, CUOUT_STRING_WHOLE = 0x7fffffff };

/* Returns a site's chunk for a string whose characters have `unit` bytes each. */
CUOUT_DETAIL_BOTH static inline cuout_chunk cuout_string_chunk(const void *text, cuout_u32 unit)
{
    cuout_chunk chunk = {{(cuout_u32)(cuout_u64)text, (cuout_u32)((cuout_u64)text >> 32), CUOUT_STRING_WHOLE, unit}};
    return chunk;
}

/* Returns a site's chunk for an array. A count that is absurd, or negative, gives a length that no frame can hold. */
CUOUT_DETAIL_MAYBE_UNUSED CUOUT_DETAIL_BOTH static inline cuout_chunk
cuout_array_chunk(const void *elements, cuout_u64 count, cuout_u32 element_bytes)
{
    cuout_chunk chunk = cuout_string_chunk(elements, 0);
    if (count < CUOUT_STRING_WHOLE / element_bytes)
        chunk.word[CUOUT_STRING_LENGTH] = (cuout_u32)count * element_bytes;
    return chunk;
}

/* A cursor over a row's values: the byte offsets of the next string chunk and of the next other value. */
typedef struct cuout_place {
    cuout_u32 string;
    cuout_u32 value;
} cuout_place;

/* Returns a cursor at the start of a row that has `strings` strings. */
CUOUT_DETAIL_PURE cuout_place cuout_first_place(cuout_u32 strings)
{
    cuout_place place = {0, strings * CUOUT_CHUNK_BYTES};
    return place;
}

/* Returns the byte offset in the row of the next value, which has `type`, and moves the cursor past that value. */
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
    unsigned char chunks;  /* the size of a row */
    unsigned char strings; /* how many of the row's first chunks stand for strings */
    unsigned char scan;    /* whether the call must read its format, for a string's length or a field's width */
} cuout_layout;

/* Returns the layout of a row with the type letters `types`. `scan` is set, since the format is not known here. */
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

/* Returns how many values (a file, a line, a format) come before the format's arguments at a site with `flags`. */
CUOUT_DETAIL_PURE cuout_u32 cuout_leading_values(cuout_u32 flags)
{
    return (flags & CUOUT_DETAIL_SITE_LOCATED ? 2u : 0u) + (flags & CUOUT_DETAIL_SITE_RUN_FORMAT ? 1u : 0u);
}

/* The chunks of a definition's row: five strings, then a chunk with the site's line and flags as words 0 and 1. */
enum cuout_definition_chunk {
    CUOUT_DEFINE_FORMAT,
    CUOUT_DEFINE_FILE,
    CUOUT_DEFINE_FUNCTION,
    CUOUT_DEFINE_EXPRESSION,
    CUOUT_DEFINE_TYPES,
    CUOUT_DEFINE_NUMBERS,
    CUOUT_DEFINE_CHUNKS
};

/*
 * The flags of an output status. The host publishes one status word for each slot: the id of the slot's latest output,
 * with these flags in place of the id's slot bits.
 */
enum cuout_output_status { CUOUT_OUTPUT_IS_OPEN = 1, CUOUT_OUTPUT_HAS_LOST = 2, CUOUT_OUTPUT_HAS_ENDED = 4 };

/*
 * Returns the status of a call that was sent to `output`, given the output status of its slot. The result is CUOUT_OK
 * if the slot has no status yet, or if the status is that of an earlier output in the slot.
 */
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

/* The host control block, in host memory beside the ring. Producers write `waiting`, and the host writes the rest. */
typedef struct cuout_host_control {
    CUOUT_DETAIL_ALIGN(128) cuout_u64 room_end; /* cells before this position are free to write */
    /* The position of the last frame to lie across `room_end`. The reader resumes there if all before it is damaged. */
    CUOUT_DETAIL_ALIGN(128) cuout_u64 waiting;
    CUOUT_DETAIL_ALIGN(128) cuout_u32 output_status[CUOUT_OUTPUT_SLOTS];
} cuout_host_control;

/* An output's filter and rate limit. The host writes it, and detail/filter.h reads it. All zeros pass everything. */
typedef struct cuout_rule {
    CUOUT_DETAIL_ALIGN(16) cuout_u64 threads; /* a box of threads, the least level, and CUOUT_DETAIL_NARROWED */
    cuout_u64 near_blocks;                    /* a box that holds the blocks, as closely as 32 bits can */
    cuout_u64 block_x;                        /* the exact range: the first x | the last x's complement << 32 */
    cuout_u64 block_yz;                       /* first y | z << 16, and the last one's complement << 32 */
    cuout_u64 limit;                          /* messages allowed from each site | whether per second << 32 */
    cuout_u64 owner;                          /* the output's id | a generation << 32, which is new with each limit */
} cuout_rule;

/*
 * The counters of one site and caller hash under one rate limit. A producer sends a CUOUT_FRAME_COUNT when it takes a
 * free entry, and each time that `held` doubles. The host reads only `held` and the generation.
 */
typedef struct cuout_count {
    cuout_u64 key;    /* (the site's id ^ caller hash) << 32 | the limit's generation; zero while the entry is free */
    cuout_u64 second; /* when `calls` last started from zero, and the last kernel to come: see detail/limit.h */
    cuout_u64 calls;  /* calls made, including those held back */
    cuout_u64 held;   /* calls held back */
} cuout_count;

enum { CUOUT_COUNTS = 4096, CUOUT_COUNT_PLACES = 8 /* the entries in which one key may lie */ };

/*
 * The device control block: the producers' end of a ring. It is in device memory, because PCIe has no atomics on host
 * memory. A ring that CPU threads write has the same block in host memory.
 */
typedef struct cuout_device_control {
    CUOUT_DETAIL_ALIGN(128) cuout_u32 magic; /* zero while there is no ring */
    cuout_u32 ring_id;                       /* differs from ring to ring, and is never zero */
    cuout_u32 cells;                         /* a power of two; a frame has at most a quarter of them */
    cuout_u32 wires;        /* bit n - 1 is set if the host serves wire n. Release 0.1 leaves it zero. */
    cuout_chunk *data;      /* the ring's cells */
    unsigned char *commits; /* the commit byte of each cell */
    cuout_host_control *host_control;
    cuout_u64 notes;    /* a cuout_notes_control (detail/recorder.h), or zero while notes are off */
    cuout_u64 timeline; /* a cuout_timeline_control, or zero while the timeline is off */

    CUOUT_DETAIL_ALIGN(128) cuout_u64 head;     /* the position of the next cell to reserve */
    CUOUT_DETAIL_ALIGN(128) cuout_u64 room_end; /* the producers' copy of the host control block's `room_end` */
    cuout_u64 sites;                            /* how many site ids have been given out */
    cuout_u64 cover_end;                        /* bare frames before this position need no commit byte */
    cuout_u64 last_period;                      /* the latest multiple of CUOUT_COVER_PERIOD to have a bare frame */
    cuout_u64 flood_until;                      /* a time: the next such frame is part of a flood if it comes sooner */
    /* For each slot: the millisecond in which its output status was last fetched << 32 | that status. */
    CUOUT_DETAIL_ALIGN(128) cuout_u64 cached_status[CUOUT_OUTPUT_SLOTS];
    cuout_rule rules[CUOUT_OUTPUT_SLOTS];
    cuout_count counts[CUOUT_COUNTS];
} cuout_device_control;

/*
 * If `wires` is not zero, a device control block is followed by its launch table: CUOUT_LAUNCH_SETS of cuout_u64, which
 * start at zero. The producers remember there which launches have reached each count: see detail/limit.h.
 */
enum {
    CUOUT_LAUNCH_SETS = 4096,
    CUOUT_CONTROL_BYTES = sizeof(cuout_device_control) + CUOUT_LAUNCH_SETS * sizeof(cuout_u64)
};

/*
 * A handle's high 32 bits are the address of a device control block, shifted right by this many bits. Its low 32 bits
 * are an output's id. A handle with no address means the device control block that the calling module is bound to.
 */
enum { CUOUT_CONTROL_ALIGNMENT_BITS = 16 };

/* Each CUDA module has one cuout_binding, under this name. The host binds the module by writing `control`. */
#define CUOUT_DETAIL_BINDING_NAME "cuout_binding_v1"
typedef struct cuout_binding {
    cuout_u64 control;          /* the address of a device control block, or zero */
    cuout_u64 unattached_calls; /* calls that found no ring */
} cuout_binding;

/*
 * A module that needs wire n has the globals cuout_detail_wire_1 to cuout_detail_wire_n, each a cuout_u32 that holds
 * its headers' CUOUT_DETAIL_RELEASE. The library looks for the global of the first wire that it does not serve. The
 * wire is in the name, so that under -rdc one unit's global cannot replace that of a unit which needs a later wire.
 * Modules of release 0.1 have none of these globals.
 */
#define CUOUT_DETAIL_WIRE_GLOBAL(wire) cuout_detail_wire_##wire

CUOUT_DETAIL_END

#endif
