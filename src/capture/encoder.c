/* Writes a capture file's blocks: frames as they left the ring, with the definitions that they need. */
#include "capture/encoder.h"

#include "capture/layout.h"
#include "decode/stored.h"
#include "os/job.h"
#include "os/os.h"

/* A block of messages that is being filled. It defines its own sites, so it needs no other block. */
struct block {
    struct rendered_buffer *rendered;
    size_t start, messages;
    uint32_t definitions;
    const struct site *sites[CUO_BLOCK_SITES];
};

static size_t padded(size_t size)
{
    return (size + CUO_ENTRY_ALIGNMENT - 1) / CUO_ENTRY_ALIGNMENT * CUO_ENTRY_ALIGNMENT;
}

/* Fills in the header of the block that runs from `start` to the end of `text`. */
static void fill_header(struct buffer *text, size_t start, enum block_kind kind, int rank)
{
    struct block_header header = {.version = CUO_CAPTURE_VERSION,
                                  .kind = (uint16_t)kind,
                                  .size = (uint32_t)(text->size - start - sizeof header),
                                  .process = cuo_process_id(),
                                  .rank = rank};
    memcpy(header.magic, CUO_CAPTURE_MAGIC, sizeof header.magic);
    header.body_crc = cuo_crc(text->bytes + start + sizeof header, header.size);
    header.header_crc = cuo_header_crc(&header);
    memcpy(text->bytes + start, &header, sizeof header);
}

static void begin_block(struct block *block, struct rendered_buffer *rendered)
{
    block->rendered = rendered;
    block->start = rendered->text.size;
    block->messages = block->definitions = 0;
}

/* Adds an entry's header and padding. Returns the place for its `size` bytes, or NULL if there is no memory. */
static char *begin_entry(struct block *block, struct entry_header header, size_t size)
{
    struct buffer *text = &block->rendered->text;
    size_t before = text->size == block->start ? sizeof(struct block_header) : 0;
    header.size = (uint32_t)padded(size);
    if (!cuo_buffer_reserve(text, before + sizeof header + header.size) ||
        !cuo_buffer_reserve(&block->rendered->ends, (block->messages + header.count) * sizeof(uint32_t)))
        return NULL;
    char *place = (char *)memcpy(text->bytes + text->size + before, &header, sizeof header) + sizeof header;
    memset(place + size, 0, header.size - size);
    text->size += before + sizeof header + header.size;
    block->messages += header.count;
    return place;
}

/* Returns the site's number in this block, defining it if need be, or -1 with no memory. The oldest number is reused.
 */
static int number_of(struct block *block, const struct site *site)
{
    for (uint32_t age = 1; age <= block->definitions && age <= CUO_BLOCK_SITES; age++)
        if (block->sites[(block->definitions - age) % CUO_BLOCK_SITES] == site)
            return (int)((block->definitions - age) % CUO_BLOCK_SITES);
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = site->wire.format,
                                                 [CUOUT_DEFINE_FILE] = site->wire.file,
                                                 [CUOUT_DEFINE_FUNCTION] = site->function,
                                                 [CUOUT_DEFINE_EXPRESSION] = site->wire.expression,
                                                 [CUOUT_DEFINE_TYPES] = site->wire.types};
    struct site_numbers numbers = {site->wire.line, site->wire.flags};
    size_t size = sizeof numbers;
    for (int i = 0; i < CUOUT_DEFINE_NUMBERS; i++)
        size += strlen(strings[i]) + 1;
    uint32_t number = block->definitions % CUO_BLOCK_SITES;
    char *place = begin_entry(block, (struct entry_header){.kind = ENTRY_SITE, .site = number}, size);
    if (!place)
        return -1;
    memcpy(place, &numbers, sizeof numbers);
    place += sizeof numbers;
    for (int i = 0; i < CUOUT_DEFINE_NUMBERS; place += strlen(strings[i++]) + 1)
        memcpy(place, strings[i], strlen(strings[i]) + 1);
    block->sites[number] = site;
    block->definitions++;
    return (int)number;
}

static void add_frame(struct block *block, const struct message_group *group)
{
    int number = number_of(block, group->site);
    struct entry_header header = {ENTRY_FRAME,  0, (uint32_t)number, group->count, group->time, group->ring_id,
                                  group->device};
    char *place = number < 0 ? NULL : begin_entry(block, header, group->frame_bytes);
    if (place)
        cuo_store_frame(group, place);
}

/* Each message ends where the block does, since it is in the file only once all of its block is. */
static void end_block(struct block *block, int rank)
{
    struct rendered_buffer *rendered = block->rendered;
    if (!block->messages) {
        rendered->text.size = block->start;
        return;
    }
    fill_header(&rendered->text, block->start, BLOCK_MESSAGES, rank);
    uint32_t *ends = (void *)(rendered->ends.bytes + rendered->ends.size), end = (uint32_t)rendered->text.size;
    for (size_t i = 0, count = block->messages; i < count; i++)
        ends[i] = end;
    rendered->ends.size += block->messages * sizeof *ends;
}

static size_t add_groups(const struct encoding *encoding, const struct message_group *groups, size_t count)
{
    struct block block;
    size_t done = 0;
    begin_block(&block, encoding->rendered);
    for (; cuo_encoding_goes_on(encoding, groups, done, count); done++) {
        struct message_group run = groups[done];
        do
            add_frame(&block, &run);
        while (cuo_group_advance(&run));
    }
    end_block(&block, encoding->style->rank);
    return done;
}

/* The only messages that reach a capture file as text are summaries. */
static bool add_summary(const struct style *style, const struct entry *entry, struct rendered_buffer *rendered)
{
    const struct origin *origin = entry->origin;
    struct block block;
    begin_block(&block, rendered);
    int number = number_of(&block, origin->site);
    struct entry_header header = {ENTRY_SUMMARY, 0, (uint32_t)number, 1, origin->time, origin->ring_id, origin->device};
    char *place = number < 0 ? NULL : begin_entry(&block, header, CUO_STORED_HEADER_BYTES + entry->text.size + 1);
    if (place) {
        cuo_store_header(origin, place);
        memcpy(place + CUO_STORED_HEADER_BYTES, entry->text.bytes, entry->text.size);
        place[CUO_STORED_HEADER_BYTES + entry->text.size] = 0;
    }
    end_block(&block, style->rank);
    return place;
}

static bool add_metadata(const struct style *style, enum metadata_kind kind, const struct loss_counts *losses,
                         struct rendered_buffer *rendered)
{
    static const enum block_kind block_kinds[] = {[METADATA_START] = BLOCK_START,
                                                  [METADATA_LOSSES] = BLOCK_COUNTS,
                                                  [METADATA_SYNC] = BLOCK_SYNC,
                                                  [METADATA_END] = BLOCK_END};
    char body[1024] = {0}, host[CUO_HOST_BYTES];
    size_t size = sizeof(struct capture_counts), start = rendered->text.size;
    if (kind == METADATA_START) {
        cuo_host_name(host);
        size = padded(1 + (size_t)snprintf(body, sizeof body,
                                           "host=%s%cprogram=%.512s%cclock=realtime%cstart_ns=%llu%ccuout=%d.%d.%d",
                                           host, 0, cuo_program(), 0, 0, (unsigned long long)cuo_wall_time(), 0,
                                           CUOUT_VERSION_MAJOR, CUOUT_VERSION_MINOR, CUOUT_VERSION_PATCH));
    } else {
        struct capture_counts counts = {losses->dropped,    losses->refused, losses->held_back,
                                        losses->unfinished, losses->damaged, losses->newer};
        memcpy(body, &counts, size);
    }
    if (!cuo_buffer_reserve(&rendered->text, sizeof(struct block_header) + size))
        return false;
    rendered->text.size += sizeof(struct block_header);
    cuo_buffer_append(&rendered->text, body, size);
    fill_header(&rendered->text, start, block_kinds[kind], style->rank);
    return true;
}

const struct encoder cuo_capture_encoder = {.name = "a capture file",
                                            .add_groups = add_groups,
                                            .add_entry = add_summary,
                                            .add_metadata = add_metadata,
                                            .takes_raw_records = true,
                                            .is_binary = true};
