/* Writes a capture file's blocks: frames as they left the ring, with the definitions that they need. */
#include "capture/encoder.h"

#include "capture/layout.h"
#include "capture/long_double.h"
#include "capture/metadata.h"
#include "capture/numbering.h"
#include "decode/stored.h"

/* A block of messages that is being filled. It defines its own sites, so it needs no other block. */
struct block {
    struct rendered_buffer *rendered;
    size_t start, messages;
    uint32_t definitions;
    const struct site *sites[CUO_BLOCK_SITES];
};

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
    header.size = (uint32_t)cuo_padded(size, CUO_ENTRY_ALIGNMENT);
    if (!cuo_buffer_reserve(text, before + sizeof header + header.size + sizeof(struct block_trailer)) ||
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
    char *place = number < 0 ? NULL : begin_entry(block, header, cuo_stored_bytes(group));
    if (!place)
        return;
    cuo_store_frame(group, place);
    cuo_long_doubles_to_file(place, group->site, group->lanes & ~group->skipped);
}

/* Each message ends where the block does, since it is in the file only once all of its block is. */
static void end_block(struct block *block, int rank)
{
    struct rendered_buffer *rendered = block->rendered;
    if (!block->messages) {
        rendered->text.size = block->start;
        return;
    }
    cuo_block_end(&rendered->text, block->start, BLOCK_MESSAGES, rank, block->messages);
    uint32_t *ends = (void *)(rendered->ends.bytes + rendered->ends.size), end = (uint32_t)rendered->text.size;
    for (size_t i = 0, count = block->messages; i < count; i++)
        ends[i] = end;
    rendered->ends.size += block->messages * sizeof *ends;
}

static size_t add_groups(const struct encoding *encoding, const struct message_group *groups, size_t count)
{
    struct block block;
    size_t done = 0, block_bytes = encoding->style->block_bytes;
    begin_block(&block, encoding->rendered);
    for (; cuo_encoding_goes_on(encoding, groups, done, count); done++) {
        struct message_group run = groups[done];
        do {
            add_frame(&block, &run);
            if (block_bytes && encoding->rendered->text.size - block.start >= block_bytes) {
                end_block(&block, encoding->style->rank);
                begin_block(&block, encoding->rendered);
            }
        } while (cuo_group_advance(&run));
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

const struct encoder cuo_capture_encoder = {.name = "a capture file",
                                            .add_groups = add_groups,
                                            .add_entry = add_summary,
                                            .add_metadata = cuo_capture_add_metadata,
                                            .add_timeline = cuo_capture_add_timeline,
                                            .number_blocks = cuo_number_blocks,
                                            .takes_raw_records = true,
                                            .is_binary = true};

const struct encoder cuo_message_blocks_encoder = {.name = "a live capture",
                                                   .add_groups = add_groups,
                                                   .add_entry = add_summary,
                                                   .number_blocks = cuo_number_blocks,
                                                   .takes_raw_records = true,
                                                   .is_binary = true};
