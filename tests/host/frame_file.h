/* Writes capture files frame by frame, with any rank, device, launch, place, time and types. */
#ifndef FRAME_FILE_H
#define FRAME_FILE_H

#include "timeline_file.h"

#include "decode/row.h"
#include "decode/stored.h"
#include "decode/tensor_frames.h"

/* Where a frame comes from. No `lanes` means lane 0. The clock stands still unless a test sets `time`. */
struct from {
    long long launch;
    unsigned block, first_thread;
    uint32_t lanes;
    int device;
    uint64_t time;
    bool is_tapped;
};

/* One value of one lane. A string or an array is in `bytes`. */
union cell {
    int i;
    float f;
    double d;
    uint64_t m;
    struct span bytes;
};

static inline const struct site *site_at(const char *file, int line, const char *format, const char *types,
                                         unsigned flags)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = format,
                                                 [CUOUT_DEFINE_FILE] = file,
                                                 [CUOUT_DEFINE_FUNCTION] = "k",
                                                 [CUOUT_DEFINE_TYPES] = types};
    return cuo_site_define(strings, line, flags);
}

/* `cells` has the first lane's values, then the next lane's, and so on. */
static inline void put_frame(struct from from, const struct site *site, const union cell *cells)
{
    static cuout_chunk frame[1024];
    struct origin origin = {.launch = (uint64_t)from.launch,
                            .device_time = from.time,
                            .lanes = from.lanes ? from.lanes : 1,
                            .level = CUOUT_INFO,
                            .first_thread = from.first_thread,
                            .block = {from.block},
                            .block_width = from.device < 0 ? 0 : 128,
                            .block_height = from.device >= 0,
                            .multiprocessor = from.is_tapped ? CUOUT_UNKNOWN_INDEX : 0};
    uint32_t count = cuo_lane_count(origin.lanes), end = CUOUT_HEADER_CHUNKS + count * site->layout.chunks;
    memset(frame, (unsigned char)job.numbering.writer, sizeof frame); /* padding differs from run to run */
    cuo_store_header(&origin, (char *)frame);
    for (uint32_t row = 0; row < count; row++) {
        for (const struct column *column = site->columns; column->type; column++, cells++) {
            cuout_chunk *chunk = &frame[CUOUT_HEADER_CHUNKS + column->chunk * count + row];
            if (!cuout_is_string(column->type)) {
                memcpy((char *)chunk + column->offset, cells, cuout_type_bytes(column->type));
                continue;
            }
            uint32_t address = cells->bytes.bytes ? (uint32_t)job.numbering.writer : 0;
            *chunk = (cuout_chunk){{address, 0, (uint32_t)cells->bytes.size, end}};
            if (address)
                memcpy(&frame[end], cells->bytes.bytes, cells->bytes.size);
            end += cuout_chunks_for((uint32_t)cells->bytes.size);
        }
    }
    struct message_group group;
    struct span stored = {(char *)frame, cuo_padded(end * sizeof *frame, CUOUT_CELL_BYTES)};
    assert_true(cuo_load_frame(stored, site, true, &group));
    group.time = EPOCH + from.time;
    group.device = from.device;
    group.ring_id = 1;
    struct rendered_buffer rendered = {0};
    struct encoding encoding = {.style = &(struct style){.rank = job.rank}, .rendered = &rendered, .max_text = MIB};
    assert_int_equal(cuo_capture_encoder.add_groups(&encoding, &group, 1), 1);
    write_blocks(&rendered.text);
    cuo_rendered_free(&rendered);
}

#define PUT(from, site, ...) put_frame(from, site, (union cell[]){__VA_ARGS__})
#define FROM(...) ((struct from){__VA_ARGS__})
#define TEXT(string)                        \
    {                                       \
        .bytes = { string, strlen(string) } \
    }
#define BYTES(array)                                     \
    {                                                    \
        .bytes = {(const char *)(array), sizeof(array) } \
    }

/* Writes a dump of one piece, of whole chunks, with two dimensions. */
static inline void put_dump(long long launch, const char *name, const char *dtype, struct span elements,
                            const int64_t shape[2], bool has_pieces)
{
    uint64_t hash = 0, words[2];
    for (size_t at = 0; at < elements.size; at += sizeof words) {
        memcpy(words, elements.bytes + at, sizeof words);
        hash += cuo_hash_of_chunk(at / sizeof words, words[0], words[1]);
    }
    if (has_pieces)
        PUT(FROM(.launch = launch), site_at("", 0, "", CUO_PIECE_TYPES, CUOUT_DETAIL_SITE_TENSOR_PIECE),
            {.bytes = elements}, {.m = 0}, {.m = elements.size});
    PUT(FROM(.launch = launch), site_at("", 0, CUO_SUMMARY_FORMAT, CUO_SUMMARY_TYPES, CUOUT_DETAIL_SITE_TENSOR),
        TEXT(name), TEXT(dtype), {.bytes = {(const char *)shape, 2 * sizeof *shape}}, {.d = 0}, {.d = 0}, {.d = 0},
        {.m = 0}, {.m = hash}, {.i = has_pieces});
}

#endif
