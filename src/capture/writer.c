/* Writes a capture file's blocks: frames as they left the ring, with the definitions that they need. */
#include "capture/writer.h"

#include "os/job.h"
#include "os/os.h"

static size_t padded(size_t size)
{
    return (size + CUO_ENTRY_ALIGNMENT - 1) / CUO_ENTRY_ALIGNMENT * CUO_ENTRY_ALIGNMENT;
}

/* Of the block that runs from `start` to the end. */
static void fill_header(struct buffer *text, size_t start, enum block_kind kind, int rank)
{
    struct block_header header = {.version = CUO_CAPTURE_VERSION,
                                  .kind = (uint16_t)kind,
                                  .size = (uint32_t)(text->size - start - sizeof header),
                                  .process = cuo_process(),
                                  .rank = rank};
    memcpy(header.magic, CUO_CAPTURE_MAGIC, sizeof header.magic);
    header.body_crc = cuo_crc(text->bytes + start + sizeof header, header.size);
    header.header_crc = cuo_header_crc(&header);
    memcpy(text->bytes + start, &header, sizeof header);
}

void cuo_block_begin(struct block *block, struct rendered_buffer *rendered)
{
    block->rendered = rendered;
    block->start = rendered->text.size;
    block->messages = block->definitions = 0;
}

/* Gives the place for the entry's `size` bytes, with its padding zeroed; or NULL. */
static char *add_entry(struct block *block, struct entry_header header, size_t size)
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

/* The site's number in this block, or -1. With all numbers in use, the oldest is defined afresh. */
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
    char *place = add_entry(block, (struct entry_header){.kind = ENTRY_SITE, .site = number}, size);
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

/* The format has no way to skip a lane, so the other rows close up. Their strings stay where they are. */
static void leave_out_skipped(const struct message_group *group, cuout_chunk *rows)
{
    const cuout_chunk *row = group->chunks + CUOUT_HEADER_CHUNKS;
    for (uint32_t chunk = 0; chunk < group->site->layout.chunks; chunk++)
        for (uint32_t rest = group->lanes; rest; rest &= rest - 1, row++)
            if (!(group->skipped & rest & -rest))
                memcpy(rows++, row, sizeof *row);
}

bool cuo_block_add_group(struct block *block, const struct message_group *group)
{
    int number = number_of(block, group->site);
    struct entry_header entry = {ENTRY_FRAME, 0,           (uint32_t)number, group->count,
                                 group->time, group->ring, group->device};
    size_t size = (size_t)group->cells * CUOUT_CELL_BYTES;
    char *place = number < 0 ? NULL : add_entry(block, entry, size);
    if (!place)
        return false;
    memcpy(place, group->chunks, size);
    if (group->skipped)
        leave_out_skipped(group, (cuout_chunk *)(void *)place + CUOUT_HEADER_CHUNKS);
    /* The ring can have been overwritten since these were checked. */
    uint32_t lanes = group->lanes & ~group->skipped;
    memcpy(place + offsetof(cuout_header, lanes), &lanes, sizeof lanes);
    memcpy(place + offsetof(cuout_header, level), &group->level, sizeof group->level);
    return true;
}

bool cuo_block_add_summary(struct block *block, const char *line, const struct origin *origin)
{
    int number = number_of(block, origin->site);
    struct entry_header entry = {ENTRY_SUMMARY, 0, (uint32_t)number, 1, origin->time, origin->ring, origin->device};
    char *place = number < 0 ? NULL : add_entry(block, entry, sizeof origin->header + strlen(line) + 1);
    if (!place)
        return false;
    memcpy(place, &origin->header, sizeof origin->header);
    memcpy(place + sizeof origin->header, line, strlen(line) + 1);
    return true;
}

/* A message is in the file only once all of its block is. */
void cuo_block_end(struct block *block, int rank)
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

bool cuo_capture_add_note(struct rendered_buffer *rendered, enum block_kind kind, const struct capture_counts *counts,
                          int rank)
{
    char body[1024] = {0}, host[CUO_HOST_BYTES];
    size_t size = sizeof *counts, start = rendered->text.size;
    if (kind == BLOCK_START) {
        cuo_host(host);
        size = padded(1 + (size_t)snprintf(body, sizeof body,
                                           "host=%s%cprogram=%.512s%cclock=realtime%cstart_ns=%llu%ccuout=%d.%d.%d",
                                           host, 0, cuo_program(), 0, 0, (unsigned long long)cuo_wall_time(), 0,
                                           CUOUT_VERSION_MAJOR, CUOUT_VERSION_MINOR, CUOUT_VERSION_PATCH));
    } else {
        memcpy(body, counts, size);
    }
    if (!cuo_buffer_reserve(&rendered->text, sizeof(struct block_header) + size))
        return false;
    rendered->text.size += sizeof(struct block_header);
    cuo_buffer_append(&rendered->text, body, size);
    fill_header(&rendered->text, start, kind, rank);
    return true;
}
