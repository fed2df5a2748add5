/* Turns a capture file's blocks into frames with their sites, and follows its writers' beginnings and ends. */
#include "capture/reader.h"

#include "decode/stored.h"
#include "encode/encode.h"
#include "encode/text.h"
#include "ring/version.h"
#include "util/error.h"

/* Sites are never freed, and a file can define any number. */
#define MAX_SITE_BYTES ((size_t)256 << 20)
enum { MAX_DEFINITION_BYTES = 8 << 20, MAX_WRITERS = 4096 };

struct writer {
    uint32_t process;
    int32_t rank;
};

static void track_writer(struct capture *capture, bool ends)
{
    struct buffer *list = &capture->writers;
    struct writer writer = {capture->header.process, capture->header.rank};
    size_t at = 0;
    while (at < list->size && memcmp(list->bytes + at, &writer, sizeof writer) != 0)
        at += sizeof writer;
    if (ends && at < list->size) {
        list->size -= sizeof writer;
        memmove(list->bytes + at, list->bytes + list->size, sizeof writer);
    } else if (!ends && at == list->size && at < MAX_WRITERS * sizeof writer) {
        cuo_buffer_append(list, &writer, sizeof writer);
    }
    capture->has_ended = ends && !list->size;
}

static void read_start(struct capture *capture, const char *at, const char *end)
{
    capture->starts++;
    capture->info.process = capture->header.process;
    capture->info.rank = capture->header.rank;
    for (const char *stop; (stop = memchr(at, 0, (size_t)(end - at))); at = stop + 1) {
        if (!strncmp(at, "host=", 5))
            snprintf(capture->host, sizeof capture->host, "%s", at + 5);
        else if (!strncmp(at, "program=", 8))
            snprintf(capture->program, sizeof capture->program, "%s", at + 8);
        else if (!strncmp(at, "start_ns=", 9))
            capture->info.start_ns = strtoull(at + 9, NULL, 10);
    }
}

static void read_counts(cuout_capture_info *info, const char *body)
{
    struct capture_counts counts;
    memcpy(&counts, body, sizeof counts);
    info->dropped += counts.dropped;
    info->refused += counts.refused;
    info->held_back += counts.held_back;
    info->unfinished += counts.unfinished;
    info->damaged += counts.damaged;
    info->newer += counts.newer;
}

static uint64_t block_offset(const struct capture *capture)
{
    return capture->blocks.offset - capture->header.size - sizeof capture->header;
}

/* Counts a block, or a part of the present one, that needs a newer cuout. */
static void count_newer(struct capture *capture)
{
    if (!capture->info.newer_parts++)
        capture->newer_offset = block_offset(capture);
    if (capture->header.version > capture->newer_version)
        capture->newer_version = capture->header.version;
}

static int report_newer(struct capture *capture)
{
    unsigned long long parts = capture->newer_told = capture->info.newer_parts;
    return cuo_fail(CUOUT_ERR_VERSION,
                    "%.700s needs a newer cuout than this one, which is " CUO_RELEASE_TEXT
                    ": skipped %llu part%s from offset %llu on, in capture format version %u",
                    capture->blocks.name, parts, parts == 1 ? "" : "s", (unsigned long long)capture->newer_offset,
                    capture->newer_version);
}

/* Skips the rest of the block, and returns CUOUT_ERR_DAMAGED. */
static int malformed(struct capture *capture)
{
    capture->rest = capture->end;
    return cuo_fail(CUOUT_ERR_DAMAGED, "%.700s has a malformed block at offset %llu", capture->blocks.name,
                    (unsigned long long)block_offset(capture));
}

static int report_end(struct capture *capture)
{
    if (capture->told_cut || !capture->writers.size)
        return cuo_fail(CUOUT_END, "%.700s has no more messages", capture->blocks.name);
    struct writer writer;
    memcpy(&writer, capture->writers.bytes, sizeof writer);
    capture->told_cut = true;
    return cuo_fail(CUOUT_ERR_DAMAGED,
                    "%.700s ends at offset %llu before process %u had closed it: the job is still running or was "
                    "killed, or the file is cut short",
                    capture->blocks.name, (unsigned long long)capture->blocks.offset, writer.process);
}

/* Reads the next block. Sets `*syncs` if it records a sync or an end. */
static int read_block(struct capture *capture, bool *syncs)
{
    const char *body;
    struct block_header *header = &capture->header;
    capture->blocks.follows = capture->follows && !capture->has_ended;
    int status = cuo_blocks_next(&capture->blocks, header, &body);
    if (status == CUOUT_END)
        return report_end(capture);
    capture->told_cut = status == CUOUT_ERR_DAMAGED; /* so that a cut at the end is not reported twice */
    if (status)
        return status;
    if (header->version > CUO_CAPTURE_VERSION || (header->version && header->kind > BLOCK_END)) {
        count_newer(capture);
        if (header->kind == BLOCK_END) /* BLOCK_END has this number in every version */
            track_writer(capture, true);
        return CUOUT_OK;
    }
    bool counts = header->kind >= BLOCK_COUNTS && header->size >= sizeof(struct capture_counts);
    if (!header->version || header->rank < -1 || header->rank > CUO_MAX_RANK ||
        !(counts || header->kind == BLOCK_START || header->kind == BLOCK_MESSAGES))
        return malformed(capture);
    track_writer(capture, header->kind == BLOCK_END);
    if (counts) {
        read_counts(&capture->info, body);
        if (header->size > sizeof(struct capture_counts))
            count_newer(capture);
        *syncs = header->kind != BLOCK_COUNTS;
    } else if (header->kind == BLOCK_START) {
        read_start(capture, body, body + header->size);
    } else {
        memset(capture->sites, 0, sizeof capture->sites);
        capture->rest = body;
        capture->end = body + header->size;
    }
    return CUOUT_OK;
}

static int read_site(struct capture *capture, const struct entry_header *entry, const char *at)
{
    const char *strings[CUOUT_DEFINE_NUMBERS], *end = at + entry->size;
    struct site_numbers numbers;
    if (entry->size > MAX_DEFINITION_BYTES || cuo_sites_bytes() > MAX_SITE_BYTES)
        return cuo_fail(CUOUT_ERR_LIMIT, "%.700s defines a call site of over 8 MiB, or over 256 MiB of them",
                        capture->blocks.name);
    memcpy(&numbers, at, sizeof numbers);
    at += sizeof numbers;
    for (int i = 0; i < CUOUT_DEFINE_NUMBERS; i++, at++)
        if (!(at = memchr(strings[i] = at, 0, (size_t)(end - at))))
            return malformed(capture);
    capture->sites[entry->site] = cuo_site_define(strings, numbers.line, numbers.flags);
    return capture->sites[entry->site] ? CUOUT_OK : malformed(capture);
}

static int read_frame(struct capture *capture, const struct entry_header *entry, const char *at, struct event *event)
{
    const struct site *site = capture->sites[entry->site];
    struct message_group group;
    bool is_frame = entry->kind == ENTRY_FRAME;
    if (!site || entry->device < -1 || !cuo_load_frame((struct span){at, entry->size}, site, is_frame, &group) ||
        !entry->count || entry->count > group.count)
        return malformed(capture);
    const char *summary = at + CUO_STORED_HEADER_BYTES;
    if (!is_frame && (entry->count != 1 || !memchr(summary, 0, entry->size - CUO_STORED_HEADER_BYTES)))
        return malformed(capture);
    group.time = entry->time;
    group.count = entry->count;
    group.ring_id = entry->device < 0 ? capture->header.process : entry->context;
    group.device = entry->device;
    group.rank = capture->header.rank;
    *event = (struct event){is_frame ? EVENT_FRAME : EVENT_SUMMARY, group, summary};
    return CUOUT_OK;
}

static int read_event(struct capture *capture, struct event *event)
{
    for (int status;;) {
        bool syncs = false;
        if (capture->rest == capture->end) {
            event->kind = EVENT_SYNC;
            if ((status = read_block(capture, &syncs)) || syncs)
                return status;
            continue;
        }
        struct entry_header entry;
        size_t left = (size_t)(capture->end - capture->rest);
        if (left < sizeof entry)
            return malformed(capture);
        memcpy(&entry, capture->rest, sizeof entry);
        bool is_newer = entry.kind > ENTRY_SUMMARY; /* then only its size has a known meaning */
        if (!entry.kind || entry.size > left - sizeof entry || entry.size % CUO_ENTRY_ALIGNMENT ||
            (!is_newer && (!entry.size || entry.site >= CUO_BLOCK_SITES)))
            return malformed(capture);
        const char *at = capture->rest + sizeof entry;
        capture->rest = at + entry.size;
        if (is_newer || (entry.kind != ENTRY_SITE && capture->sites[entry.site] == &cuo_newer_site))
            count_newer(capture);
        else if (entry.kind != ENTRY_SITE)
            return read_frame(capture, &entry, at, event);
        else if ((status = read_site(capture, &entry, at)))
            return status;
    }
}

int cuo_capture_next(struct capture *capture, struct event *event)
{
    if (!capture->info.struct_size)
        capture->info = (cuout_capture_info){sizeof capture->info, capture->host, capture->program, .rank = -1};
    if (capture->failure)
        return cuo_fail(capture->failure, "%.700s cannot be read past its earlier failure", capture->blocks.name);
    int status = read_event(capture, event);
    if (capture->info.newer_parts > capture->newer_told &&
        (status == CUOUT_END || (status == CUOUT_ERR_TIMEOUT && !capture->newer_told)))
        return report_newer(capture);
    if (status != CUOUT_ERR_DAMAGED && status != CUOUT_ERR_TIMEOUT && status != CUOUT_END)
        capture->failure = status;
    return status;
}

bool cuo_capture_is_orphaned(const struct capture *capture)
{
    char host[CUO_HOST_BYTES];
    const struct writer *writers = (const void *)capture->writers.bytes;
    for (size_t i = 0; i < capture->writers.size / sizeof *writers; i++)
        if (cuo_process_exists(writers[i].process))
            return false;
    cuo_host_name(host);
    return capture->writers.size && !strcmp(host, capture->host);
}

void cuo_capture_free(struct capture *capture)
{
    cuo_buffer_free(&capture->blocks.window);
    cuo_buffer_free(&capture->writers);
}

struct origin cuo_origin_of_summary(const struct event *event)
{
    struct origin origin = cuo_origin_of(&event->group);
    origin.is_summary = true;
    return origin;
}

bool cuo_render_event(struct renderer *renderer, const struct event *event, struct rendered_buffer *rendered)
{
    cuo_rendered_clear(rendered);
    if (event->kind == EVENT_FRAME)
        return cuo_render(renderer, &event->group, rendered);
    struct origin origin = cuo_origin_of_summary(event);
    return cuo_encode_line(&cuo_plain_style, event->summary, &origin, rendered);
}
