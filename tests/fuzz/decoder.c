/* Runs the parser, reader and renderer as the library does, on one thread. Only this file uses their internals. */
#include "decoder.h"

#include "capture/reader.h"
#include "decode/decoder.h"
#include "decode/stored.h"
#include "encode/encode.h"
#include "encode/jsonl.h"
#include "encode/reorder.h"
#include "notes/snapshot.h"
#include "ring/ring.h"
#include "ring/small_frame.h"
#include "timeline/timeline.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#define CUOUT_DETAIL_INLINE static inline
#define CUOUT_DETAIL_ROLLED
#include <cuout/detail/row.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

static struct buffer text; /* the start of all that the input rendered */

static void keep(const char *bytes, size_t size)
{
    if (text.size < 4096)
        REQUIRE(cuo_buffer_append(&text, bytes, size));
}

static const char *kept(void)
{
    REQUIRE(cuo_buffer_append(&text, "", 1));
    text.size = 0;
    return text.bytes;
}

/* A sanitizer sees no bounds inside a ring, so a frame is read from a block of exactly its size. */
static cuout_chunk *copy_frame(const void *chunks, uint32_t cells)
{
    size_t bytes = (size_t)cells * CUOUT_CELL_BYTES;
    cuout_chunk *copy = malloc(bytes);
    REQUIRE(copy);
    return memcpy(copy, chunks, bytes);
}

/* One line each, of valid UTF-8 by the C library's reading, with no control character inside. */
static size_t check_json(void *unused, const struct rendered_buffer *rendered)
{
    (void)unused;
    for (size_t i = 0; i < cuo_rendered_count(rendered); i++) {
        const char *at = rendered->text.bytes + cuo_rendered_end(rendered, i),
                   *end = rendered->text.bytes + cuo_rendered_end(rendered, i + 1) - 1;
        REQUIRE(*at == '{' && end[-1] == '}' && *end == '\n');
        for (wchar_t c; at < end;) {
            size_t size = mbrtowc(&c, at, (size_t)(end - at), &(mbstate_t){0});
            REQUIRE(size && size <= 4 && c >= ' ' && c <= 0x10ffff);
            at += size;
        }
    }
    return cuo_rendered_count(rendered);
}

static void reorder_as_json(struct renderer *renderer, const struct message_group *group)
{
    static bool has_locale;
    REQUIRE(has_locale || (has_locale = setlocale(LC_CTYPE, "C.UTF-8")));
    struct style style = {.encoder = &cuo_jsonl_encoder, .joins = true, .sorts = true, .budget = 2000};
    struct reorder_stage reorder = {.style = &style, .write = check_json};
    struct rendered_buffer undecorated = {0};
    cuo_encode_begin(&style, false, &undecorated);
    REQUIRE(cuo_encode_group(&style, renderer, group, &undecorated));
    cuo_reorder_add(&reorder, &undecorated);
    cuo_reorder_flush(&reorder, true);
    REQUIRE(reorder.delivered == group->count && !reorder.dropped);
    cuo_rendered_free(&undecorated);
}

/* Renders for a file and for a callback, which must agree. Gives the places found damaged. */
static uint64_t render(struct renderer *renderer, const struct message_group *group)
{
    struct rendered_buffer joined = {0}, separate = {.separate = true};
    struct rendered_cursor cursor = {0};
    struct entry entry;
    REQUIRE(cuo_render(renderer, group, &joined) && cuo_render(renderer, group, &separate));
    REQUIRE(cuo_rendered_count(&joined) == group->count && cuo_rendered_end(&joined, group->count) == joined.text.size);
    for (size_t i = 0; i < group->count; i++) {
        size_t start = cuo_rendered_end(&joined, i), size = cuo_rendered_end(&joined, i + 1) - start;
        REQUIRE(cuo_rendered_next(&separate, &cursor, &entry));
        cuout_message message = cuo_message_of(&entry);
        REQUIRE(!message.bytes[message.size]);
        REQUIRE(strlen(message.file) + strlen(message.function) < 2 * CUO_RING_MIN_BYTES);
        REQUIRE(separate.damaged || (message.size == size && !memcmp(message.bytes, joined.text.bytes + start, size)));
    }
    REQUIRE(!cuo_rendered_next(&separate, &cursor, &entry));
    reorder_as_json(renderer, group);
    keep(joined.text.bytes, joined.text.size);
    uint64_t damaged = joined.damaged;
    cuo_rendered_free(&joined);
    cuo_rendered_free(&separate);
    return damaged;
}

const char *decode_format(const uint8_t *input, size_t size)
{
    static const char types[] = "iulmnoxyhbfdepsACGKILNXHFDP";
    char *format = strndup((const char *)input, size);
    REQUIRE(format);
    struct site site = {.wire = {.format = format, .file = "", .expression = ""}, .function = ""};
    const uint8_t *values[CUOUT_MAX_ARGUMENTS];
    size_t count = 0;
    for (size_t at = strlen(format) + 1; at + VALUE_BYTES < size && count < CUOUT_MAX_ARGUMENTS;
         at += 1 + VALUE_BYTES) {
        const char *type = memchr(types, input[at], sizeof types - 1);
        site.wire.types[count] = *(type ? type : &types[input[at] % (sizeof types - 1)]);
        values[count++] = input + at + 1;
    }
    site.layout = cuout_lay_out(site.wire.types);
    cuo_find_columns(site.wire.types, site.columns);
    REQUIRE(cuo_format_parse(&site.format, format, site.columns));

    cuout_chunk chunks[2 * CUOUT_HEADER_CHUNKS + 2 * CUOUT_MAX_ARGUMENTS] = {0}, *row = chunks + CUOUT_HEADER_CHUNKS;
    uint32_t used = CUOUT_HEADER_CHUNKS + site.layout.chunks;
    for (size_t i = 0; i < count; i++) {
        struct column column = site.columns[i];
        memcpy((char *)&row[column.chunk] + column.offset, values[i], cuout_type_bytes(column.type));
        if (cuout_is_string(column.type)) {
            uint32_t length =
                cuout_is_array(column.type) ? VALUE_BYTES : (uint32_t)strnlen((const char *)values[i], VALUE_BYTES);
            row[column.chunk] = (cuout_chunk){{length || values[i][1], 0, length, used}};
            memcpy(&chunks[used++], values[i], VALUE_BYTES);
        }
    }
    uint32_t cells = (used + CUOUT_CELL_CHUNKS - 1) / CUOUT_CELL_CHUNKS;
    cuout_chunk *frame = copy_frame(chunks, cells);
    uint64_t damaged = render(&(struct renderer){0}, &(struct message_group){.frame = frame,
                                                                             .site = &site,
                                                                             .frame_bytes = cells * CUOUT_CELL_BYTES,
                                                                             .lanes = 1,
                                                                             .count = 1,
                                                                             .level = CUOUT_INFO,
                                                                             .run_length = 1});
    /* What a producer would send must not look overwritten, and a format with no conversion is itself. */
    REQUIRE(cuout_scan_row(&site.wire, row, site.layout.strings) || !damaged);
    const char *made = kept();
    REQUIRE(strchr(format, '%') || !strcmp(made, format));
    cuo_format_free(&site.format);
    free(frame);
    free(format);
    return made;
}

struct reader {
    struct ring ring;
    struct decoder decoder;
    struct renderer renderer;
    uint64_t now;
};

static void take(struct reader *reader, struct frame frame)
{
    const struct ring *ring = &reader->ring;
    REQUIRE(frame.position >= ring->freed && frame.position + frame.cells <= ring->freed + ring->cells);
    REQUIRE((const void *)(frame.chunks + (size_t)frame.cells * CUOUT_CELL_CHUNKS) <= (const void *)ring->commits);
    cuout_chunk *copy = copy_frame(frame.chunks, frame.cells);
    frame.chunks = copy;
    frame.run_length = 1;
    struct decoded decoded;
    cuo_decode(&reader->decoder, &frame, 1, &decoded);
    if (decoded.kind == DECODED_MESSAGES) {
        char *stored = malloc(cuo_stored_bytes(&decoded.group));
        REQUIRE(stored);
        cuo_store_frame(&decoded.group, stored);
        free(stored);
        render(&reader->renderer, &decoded.group);
    }
    free(copy);
}

static void take_run(struct reader *reader, struct frame frame)
{
    for (uint32_t i = 0; i < frame.run_length; i++, frame.position += frame.cells) {
        take(reader, frame);
        frame.chunks += (size_t)frame.cells * CUOUT_CELL_CHUNKS;
    }
}

static void read_all(struct reader *reader)
{
    struct frame frames[3];
    for (size_t count; (count = cuo_ring_read(&reader->ring, frames, 3));)
        for (size_t i = 0; i < count; i++)
            take_run(reader, frames[i]);
}

static void read_and_free(struct reader *reader, bool looks_ahead)
{
    read_all(reader);
    if (looks_ahead) {
        cuo_ring_look_ahead(&reader->ring, cuo_ring_find_horizon(&reader->ring, true),
                            reader->now += CUO_RING_HOLE_TIMEOUT);
        read_all(reader);
    }
    cuo_ring_free_before(&reader->ring, CUO_NEVER);
}

static void announce_small(struct ring *ring, uint64_t position)
{
    cuout_chunk *chunks = ring->data + position % ring->cells * CUOUT_CELL_CHUNKS;
    cuout_small_header header = cuo_copy_small_header(chunks);
    header.checksum = cuo_small_checksum(chunks, position, &header, cuo_small_size(&header));
    memcpy(chunks, &header, sizeof header);
    *cuo_ring_commit_at(ring, position) = CUOUT_ANNOUNCED;
}

static void make_bare(struct ring *ring, uint64_t position, bool is_announced)
{
    cuout_chunk *chunks = ring->data + position % ring->cells * CUOUT_CELL_CHUNKS;
    uint32_t site = cuout_bare_stamp((uint32_t)position) | (is_announced ? CUOUT_BARE_IS_ANNOUNCED : 0);
    *chunks = (cuout_chunk){{0, 0, chunks->word[2], site | (chunks->word[3] & (CUOUT_BARE_SIZE | CUOUT_BARE_COVERS))}};
    uint64_t checksum = position + cuout_small_checksum_term(0, chunks[0]) + cuout_small_checksum_term(3, chunks[3]);
    memcpy(chunks, &checksum, sizeof checksum);
    *cuo_ring_commit_at(ring, position) = is_announced ? CUOUT_ANNOUNCED : 0;
}

static void make_headerless(struct ring *ring, uint64_t position, const cuout_header *like)
{
    uint64_t descriptor = cuout_descriptor_of(like->output, like->level % CUOUT_CHUNK_BYTES + 1);
    for (uint32_t i = 0; i < CUOUT_HEADERLESS_CELLS; i++)
        *cuo_ring_commit_at(ring, position + i) = (unsigned char)cuout_headerless_commit(descriptor, i);
}

const char *decode_frames(const uint8_t *input, size_t size)
{
    struct reader reader = {0};
    struct ring *ring = &reader.ring;
    uint32_t first;
    if (size < sizeof first)
        return "";
    memcpy(&first, input, sizeof first);
    REQUIRE(!cuo_ring_create(ring, CUO_RING_MIN_BYTES, true));
    uint64_t position = ring->freed = ring->cursor = first;
    unsigned char *hole = NULL;
    for (size_t at = sizeof first; at + CUOUT_CELL_BYTES < size; at += 1 + CUOUT_CELL_BYTES, position++) {
        uint8_t control = input[at];
        size_t cell = position % ring->cells;
        cuout_header header;
        memcpy(&header, input + at + 1, sizeof header);
        if (control & CELL_CHECKSUM)
            header.checksum = cuout_header_checksum((uint32_t)position, &header);
        memcpy(ring->data + cell * CUOUT_CELL_CHUNKS, &header, sizeof header);
        if (cell < ring->cells / 4) /* where a frame that started near the end has it */
            memcpy(ring->data + (ring->cells + cell) * CUOUT_CELL_CHUNKS, &header, sizeof header);
        ring->commits[cell] = control & CELL_COMMIT;
        if (control & CELL_SMALL && control & CELL_CHECKSUM)
            make_bare(ring, position, control & CELL_COMMIT);
        else if (control & CELL_SMALL && (control & CELL_COMMIT) == CELL_COMMIT)
            make_headerless(ring, position + 1 - CUOUT_HEADERLESS_CELLS, &header);
        else if (control & CELL_SMALL)
            announce_small(ring, position);
        if (control & CELL_FILL_HOLE && hole)
            *hole = CUOUT_COMMITTED;
        if (control & CELL_CHECKSUM && !(control & CELL_COMMIT))
            hole = &ring->commits[cell];
        if (control & CELL_READ)
            read_and_free(&reader, control & CELL_LOOK_AHEAD);
    }
    read_and_free(&reader, true);
    read_and_free(&reader, true);
    REQUIRE(cuo_ring_count_unfinished(ring) <= ring->cells);
    cuo_renderer_free(&reader.renderer);
    cuo_decoder_free(&reader.decoder);
    cuo_ring_destroy(ring);
    return kept();
}

static void check_report(void *unused, int status, const char *line)
{
    (void)unused;
    REQUIRE((!status || status == CUOUT_ERR_LOST) && *line);
}

/* Every span must lie within its visit, and every visit within the trace. */
static void check_timeline(struct timeline *timeline)
{
    size_t count = 0;
    REQUIRE(cuo_timeline_finish(timeline) && timeline->end < CUO_MAX_TIME);
    for (size_t i = 0; i < cuo_visit_count(timeline); i++) {
        const struct visit *visit = cuo_visit_at(timeline, i);
        REQUIRE(timeline->recorded.first <= visit->start && visit->start <= visit->stop &&
                visit->stop <= timeline->end);
        CUO_EACH_SPAN (span, timeline, visit) {
            const char *name = cuo_label_at(timeline, span->label)->name;
            uint64_t start = cuo_span_start(visit, span), stop = cuo_span_stop(visit, span);
            REQUIRE(visit->start <= start && start <= stop && stop <= visit->stop && span->depth <= count++);
            keep(name, strlen(name));
            keep(cuo_span_payload(timeline, span) == 7 ? "7;" : ";", cuo_span_payload(timeline, span) == 7 ? 2 : 1);
        }
    }
    REQUIRE(count == timeline->span_count);
    for (size_t i = 0; i < timeline->notes.count; i++) {
        const struct timeline_note *kept_note = cuo_note_at(timeline, i);
        struct note note = {cuo_label_at(timeline, kept_note->label)->label, .has_values = kept_note->has_values};
        memcpy(note.values, kept_note->values, sizeof note.values);
        REQUIRE(cuo_note_text(&note, &text));
    }
    cuo_timeline_report(timeline, check_report, NULL);
    cuo_timeline_free(timeline);
}

static void read_capture(const char *bytes, size_t size)
{
    struct timeline timeline = {0};
    struct capture capture = {.blocks = {.fd = memfd_create("capture", 0), .name = "the input"},
                              .take_timeline = cuo_timeline_take,
                              .timeline = &timeline};
    struct renderer renderer = {0};
    struct event event;
    REQUIRE(pwrite(capture.blocks.fd, bytes, size, 0) == (ssize_t)size);
    for (size_t calls = 0;; calls++) {
        REQUIRE(calls <= size + 1); /* damage must not hold it in place */
        int status = cuo_capture_next(&capture, &event);
        if (status && status != CUOUT_ERR_DAMAGED && status != CUOUT_ERR_VERSION)
            break;
        if (status || event.kind == EVENT_SYNC)
            continue;
        REQUIRE(cuo_timeline_see_message(&timeline, &capture, &event));
        REQUIRE((const char *)event.group.frame + event.group.frame_bytes <= capture.end);
        cuout_chunk *copy = copy_frame(event.group.frame, event.group.frame_bytes / CUOUT_CELL_BYTES);
        event.group.frame = copy;
        if (event.kind == EVENT_FRAME)
            render(&renderer, &event.group);
        else
            REQUIRE(event.summary + strlen(event.summary) < capture.end && cuo_origin_of_summary(&event).lanes);
        free(copy);
    }
    check_timeline(&timeline);
    close(capture.blocks.fd);
    cuo_capture_free(&capture);
    cuo_renderer_free(&renderer);
}

const char *decode_capture(const uint8_t *input, size_t size)
{
    struct buffer file = {0};
    struct block_header header;
    REQUIRE(cuo_buffer_reserve(&file, size) && cuo_buffer_append(&file, input, size));
    read_capture(file.bytes, size);
    kept();
    for (size_t at = 0; at + sizeof header <= size; at += sizeof header + header.size) {
        memcpy(&header, file.bytes + at, sizeof header);
        if (header.size <= size - at - sizeof header)
            header.body_crc = cuo_crc(file.bytes + at + sizeof header, header.size);
        header.header_crc = cuo_header_crc(&header);
        memcpy(file.bytes + at, &header, sizeof header);
    }
    read_capture(file.bytes, size);
    cuo_buffer_free(&file);
    return kept();
}
