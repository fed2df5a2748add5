/* Turns a capture file's blocks into frames with their sites, and follows its writers' beginnings and ends. */
#include "capture/reader.h"

#include "capture/fields.h"
#include "capture/long_double.h"
#include "decode/stored.h"
#include "encode/encode.h"
#include "encode/text.h"
#include "ring/version.h"
#include "util/error.h"

#include <errno.h>

/* Sites are never freed, and a file can define any number. */
#define MAX_SITE_BYTES ((size_t)256 << 20)
enum { MAX_DEFINITION_BYTES = 8 << 20, MAX_PROCESSES = 4096 };

/* A writer of a version other than 2. */
struct process {
    uint32_t id;
    int32_t rank;
};

static void track_process(struct capture *capture, bool ends)
{
    struct buffer *list = &capture->processes;
    struct process process = {capture->header.process, capture->header.rank};
    size_t at = 0;
    while (at < list->size && memcmp(list->bytes + at, &process, sizeof process) != 0)
        at += sizeof process;
    if (ends && at < list->size) {
        list->size -= sizeof process;
        memmove(list->bytes + at, list->bytes + list->size, sizeof process);
    } else if (!ends && at == list->size && at < MAX_PROCESSES * sizeof process) {
        cuo_buffer_append(list, &process, sizeof process);
    }
}

static void read_version_1_start(struct capture *capture, const char *at, const char *end)
{
    for (const char *stop; (stop = memchr(at, 0, (size_t)(end - at))); at = stop + 1) {
        if (!strncmp(at, "host=", 5))
            snprintf(capture->host, sizeof capture->host, "%s", at + 5);
        else if (!strncmp(at, "program=", 8))
            snprintf(capture->program, sizeof capture->program, "%s", at + 8);
        else if (!strncmp(at, "start_ns=", 9))
            capture->info.start_ns = strtoull(at + 9, NULL, 10);
    }
}

static void read_version_1_counts(cuout_capture_info *info, const char *body)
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
    const char *name = capture->blocks.name;
    if (!capture->told_cut && !capture->told_processes && capture->processes.size) {
        capture->told_processes = true;
        return cuo_fail(CUOUT_ERR_DAMAGED,
                        "%.700s ends at offset %llu before process %u had closed it: the job is still running or was "
                        "killed, or the file is cut short",
                        name, (unsigned long long)capture->blocks.offset,
                        ((const struct process *)(const void *)capture->processes.bytes)->id);
    }
    int status = cuo_sequence_end(&capture->sequence, name, capture->told_cut ? capture->blocks.bad_from : UINT64_MAX);
    return status ? status : cuo_fail(CUOUT_END, "%.700s has no more messages", name);
}

/* Checks the present block's place in its writer's sequence, and takes its trailer off. Drops a repeated block. */
static int check_sequence(struct capture *capture)
{
    struct numbered_block block = {.header = &capture->header, .offset = block_offset(capture)};
    if (capture->header.size < sizeof block.trailer || capture->header.size % CUO_ENTRY_ALIGNMENT) {
        capture->body = NULL;
        return malformed(capture);
    }
    capture->rest = capture->end -= sizeof block.trailer;
    memcpy(&block.trailer, capture->end, sizeof block.trailer);
    uint64_t gap_count = capture->sequence.gap_count;
    int status = cuo_sequence_check(&capture->sequence, capture->blocks.name, &block, &capture->writer);
    capture->info.missing = capture->sequence.missing_messages;
    if (!capture->writer)
        capture->body = NULL;
    else if (capture->take_timeline && capture->sequence.gap_count != gap_count &&
             capture->take_timeline(capture->timeline, capture, (struct span){0}))
        return cuo_out_of_memory();
    return status;
}

/* Finds the next block, and leaves it in capture->body. There can be one even if this returns CUOUT_ERR_DAMAGED. */
static int find_block(struct capture *capture)
{
    struct saved_error damage;
    char *body;
    capture->blocks.follows = capture->follows && (!capture->has_ended || capture->expects_writers);
    int status = cuo_blocks_next(&capture->blocks, &capture->header, &body);
    if (status == CUOUT_END)
        return report_end(capture);
    damage.status = CUOUT_OK;
    if (status == CUOUT_ERR_DAMAGED && capture->blocks.has_next) { /* that block can tell what the damage has cost */
        cuo_error_keep_first(&damage, status);
        status = cuo_blocks_next(&capture->blocks, &capture->header, &body);
    }
    capture->told_cut = status == CUOUT_ERR_DAMAGED;
    capture->told_processes = false;
    if (status)
        return status;
    capture->body = body;
    capture->rest = capture->end = body + capture->header.size;
    capture->writer = NULL;
    status = capture->header.version == 2 ? check_sequence(capture) : CUOUT_OK;
    if (status == CUOUT_ERR_DAMAGED && damage.status)
        return cuo_fail(status, "%s; %s", damage.text, cuo_error_text());
    return status ? status : cuo_error_restore(&damage);
}

/* Returns where the reader keeps the sum of a field, or NULL if the field is not a count. */
static unsigned long long *sum_of(cuout_capture_info *info, uint32_t tag)
{
    unsigned long long *sums[] = {
        [FIELD_DROPPED] = &info->dropped,       [FIELD_REFUSED] = &info->refused, [FIELD_HELD_BACK] = &info->held_back,
        [FIELD_UNFINISHED] = &info->unfinished, [FIELD_DAMAGED] = &info->damaged, [FIELD_NEWER] = &info->newer};
    return tag < sizeof sums / sizeof *sums ? sums[tag] : NULL;
}

/* Reads the body of a version 2 block that has fields. */
static int read_fields(struct capture *capture, struct span rest)
{
    struct field field;
    while (cuo_field_next(&rest, &field)) {
        unsigned long long *sum = sum_of(&capture->info, field.tag);
        if (sum && field.value.size != sizeof field.number)
            return malformed(capture);
        if (sum)
            *sum += field.number;
        else if (field.tag == FIELD_HOST)
            snprintf(capture->host, sizeof capture->host, "%.*s", (int)field.value.size, field.value.bytes);
        else if (field.tag == FIELD_PROGRAM)
            snprintf(capture->program, sizeof capture->program, "%.*s", (int)field.value.size, field.value.bytes);
        else if (field.tag == FIELD_START_NS)
            capture->info.start_ns = field.number;
        else if (field.tag == FIELD_PROCESS_START)
            capture->writer->process_start = field.number;
        else if (!(field.tag & CUO_OPTIONAL))
            count_newer(capture);
    }
    return rest.size ? malformed(capture) : CUOUT_OK;
}

static void read_version_1_metadata(struct capture *capture, struct span body)
{
    if (capture->header.kind == BLOCK_START) {
        read_version_1_start(capture, body.bytes, body.bytes + body.size);
        return;
    }
    read_version_1_counts(&capture->info, body.bytes);
    if (body.size > sizeof(struct capture_counts))
        count_newer(capture);
}

static void note_end(struct capture *capture, bool ends)
{
    if (!capture->writer)
        track_process(capture, ends);
    capture->has_ended = (ends || capture->writer) && !capture->processes.size && !capture->sequence.open_count;
}

static int read_timeline(struct capture *capture, struct span fields)
{
    if (!capture->take_timeline)
        return CUOUT_OK;
    if (capture->header.rank < -1 || capture->header.rank > CUO_MAX_RANK)
        return malformed(capture);
    int status = capture->take_timeline(capture->timeline, capture, fields);
    return status == CUOUT_ERR_DAMAGED ? malformed(capture) : status ? cuo_out_of_memory() : CUOUT_OK;
}

/* Uses the block that find_block found. Sets `*syncs` if it records a sync or an end. */
static int use_block(struct capture *capture, bool *syncs)
{
    const struct block_header *header = &capture->header;
    char *body = capture->body;
    struct span contents = {body, (size_t)(capture->end - body)};
    bool is_first_version = header->version == 1;
    capture->body = NULL;
    if (header->version > CUO_CAPTURE_VERSION ||
        (header->version && header->kind > (is_first_version ? BLOCK_END : BLOCK_RUN))) {
        if (!capture->writer || !(header->kind & CUO_OPTIONAL))
            count_newer(capture);
        if (capture->writer || header->kind == BLOCK_END) /* BLOCK_END has this number in every version */
            note_end(capture, header->kind == BLOCK_END);
        return capture->writer && header->kind == BLOCK_TIMELINE ? read_timeline(capture, contents) : CUOUT_OK;
    }
    if (!header->version || !header->kind || header->rank < -1 || header->rank > CUO_MAX_RANK ||
        (is_first_version && header->kind >= BLOCK_COUNTS && header->size < sizeof(struct capture_counts)))
        return malformed(capture);
    note_end(capture, header->kind == BLOCK_END);
    if (!capture->info.oldest_version || header->version < capture->info.oldest_version)
        capture->info.oldest_version = header->version;
    if (header->kind == BLOCK_START || header->kind == BLOCK_RUN) {
        capture->starts += header->kind == BLOCK_START;
        capture->info.process = header->process;
        capture->info.rank = header->rank;
    }
    *syncs = header->kind == BLOCK_SYNC || header->kind == BLOCK_END;
    int status = CUOUT_OK;
    if (header->kind == BLOCK_MESSAGES) {
        memset(capture->sites, 0, sizeof capture->sites);
        capture->rest = body;
    } else if (is_first_version) {
        read_version_1_metadata(capture, contents);
    } else {
        status = read_fields(capture, contents);
    }
    if (capture->writer && !capture->writer->host_crc) /* a forked child has no start, and follows its parent's */
        capture->writer->host_crc = cuo_crc(capture->host, strlen(capture->host));
    return status;
}

/* Returns true if the fields after a site's strings are well formed. Sets `*is_newer` if one of them cannot be skipped.
 */
static bool read_site_fields(struct span rest, bool *is_newer)
{
    for (struct field field; cuo_field_next(&rest, &field);)
        *is_newer |= !(field.tag & CUO_OPTIONAL);
    return !rest.size;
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
    size_t field_bytes = (size_t)(end - at) / CUO_FIELD_ALIGNMENT * CUO_FIELD_ALIGNMENT;
    bool is_newer = false;
    if (capture->writer && !read_site_fields((struct span){end - field_bytes, field_bytes}, &is_newer))
        return malformed(capture);
    errno = 0;
    capture->sites[entry->site] = is_newer ? &cuo_newer_site : cuo_site_define(strings, numbers.line, numbers.flags);
    return capture->sites[entry->site] ? CUOUT_OK : errno == ENOMEM ? cuo_out_of_memory() : malformed(capture);
}

static int read_frame(struct capture *capture, const struct entry_header *entry, char *at, struct event *event)
{
    const struct site *site = capture->sites[entry->site];
    struct message_group *group = &event->group; /* filled in place, as cuo_group_from_frame explains */
    bool is_frame = entry->kind == ENTRY_FRAME;
    if (!site || entry->device < -1 || !cuo_load_frame((struct span){at, entry->size}, site, is_frame, group) ||
        !entry->count || entry->count > group->count)
        return malformed(capture);
    const char *summary = at + CUO_STORED_HEADER_BYTES;
    if (!is_frame && (entry->count != 1 || !memchr(summary, 0, entry->size - CUO_STORED_HEADER_BYTES)))
        return malformed(capture);
    if (is_frame && capture->writer)
        cuo_long_doubles_from_file(at, site, group->lanes);
    else if (is_frame)
        cuo_long_doubles_from_version_1(at, site, group->lanes);
    group->time = entry->time;
    group->count = entry->count;
    group->ring_id = entry->device < 0 ? capture->header.process : entry->context;
    group->device = entry->device;
    group->rank = capture->header.rank;
    event->kind = is_frame ? EVENT_FRAME : EVENT_SUMMARY;
    event->summary = summary;
    event->sender = (struct kernel_clues){0};
    if (is_frame && capture->writer && !group->record_bytes)
        cuo_load_sender(group, &event->sender);
    return CUOUT_OK;
}

static int read_event(struct capture *capture, struct event *event)
{
    for (int status;;) {
        bool syncs = false;
        if (capture->rest == capture->end) {
            event->kind = EVENT_SYNC;
            if ((status = capture->body ? use_block(capture, &syncs) : find_block(capture)) || syncs)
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
        char *at = capture->rest + sizeof entry;
        capture->rest = at + entry.size;
        if (capture->writer && entry.kind & CUO_OPTIONAL)
            continue;
        if (is_newer || (entry.kind != ENTRY_SITE && capture->sites[entry.site] == &cuo_newer_site))
            count_newer(capture);
        else if (entry.kind != ENTRY_SITE && !capture->wants_tensors && capture->sites[entry.site] &&
                 cuo_is_tensor_piece(capture->sites[entry.site]))
            continue;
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
    while (status == CUOUT_ERR_DAMAGED && capture->blocks.is_fed) /* a full output dropped blocks, and reports that */
        status = read_event(capture, event);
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
    const struct process *processes = (const void *)capture->processes.bytes;
    for (size_t i = 0; i < capture->processes.size / sizeof *processes; i++)
        if (cuo_process_exists(processes[i].id))
            return false;
    cuo_host_name(host);
    return (capture->processes.size ? !strcmp(host, capture->host) : capture->sequence.open_count != 0) &&
           !cuo_sequence_may_grow(&capture->sequence, cuo_crc(host, strlen(host)));
}

void cuo_capture_free(struct capture *capture)
{
    cuo_buffer_free(&capture->blocks.window);
    cuo_buffer_free(&capture->processes);
    cuo_sequence_free(&capture->sequence);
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
