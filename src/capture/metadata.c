/* Writes the blocks of a capture file that hold fields: starts, counts, syncs, ends and timelines. */
#include "capture/metadata.h"

#include "capture/fields.h"
#include "capture/numbering.h"
#include "os/job.h"
#include "os/os.h"
#include "ring/version.h"

enum { MAX_PROGRAM_BYTES = 512 };

/* Appends a block whose body is `fields`. */
static bool copy_block(struct buffer *text, enum block_kind kind, int rank, struct span fields)
{
    size_t start = text->size, size = sizeof(struct block_header) + cuo_padded(fields.size, CUO_ENTRY_ALIGNMENT);
    if (!cuo_buffer_reserve(text, size + sizeof(struct block_trailer)))
        return false;
    memset(text->bytes + start, 0, size);
    text->size += sizeof(struct block_header);
    cuo_buffer_append(text, fields.bytes, fields.size);
    text->size = start + size;
    cuo_block_end(text, start, kind, rank, 0);
    return true;
}

/* Appends a block whose body is `fields`, unless `has_memory` is false, and frees `fields`. */
static bool add_block(struct buffer *text, enum block_kind kind, int rank, struct buffer *fields, bool has_memory)
{
    has_memory = has_memory && copy_block(text, kind, rank, cuo_span_of(fields));
    cuo_buffer_free(fields);
    return has_memory;
}

static bool add_start(struct buffer *text, enum block_kind kind, int rank, const char *program)
{
    struct buffer fields = {0};
    char host[CUO_HOST_BYTES];
    cuo_host_name(host);
    bool fits = cuo_field_add(&fields, FIELD_HOST, (struct span){host, strlen(host)}) &&
                cuo_field_add(&fields, FIELD_PROGRAM, (struct span){program, strnlen(program, MAX_PROGRAM_BYTES)}) &&
                cuo_field_add(&fields, FIELD_RELEASE, (struct span){CUO_RELEASE_TEXT, strlen(CUO_RELEASE_TEXT)}) &&
                cuo_field_add_number(&fields, FIELD_START_NS, cuo_wall_time()) &&
                cuo_field_add_number(&fields, FIELD_PROCESS_START, cuo_process_start(cuo_process_id()));
    return add_block(text, kind, rank, &fields, fits);
}

bool cuo_capture_add_metadata(const struct style *style, enum metadata_kind kind, const struct loss_counts *losses,
                              struct rendered_buffer *rendered)
{
    static const enum block_kind block_kinds[] = {
        [METADATA_LOSSES] = BLOCK_COUNTS, [METADATA_SYNC] = BLOCK_SYNC, [METADATA_END] = BLOCK_END};
    if (kind == METADATA_START)
        return add_start(&rendered->text, BLOCK_START, style->rank, cuo_program());
    struct buffer fields = {0};
    bool fits = cuo_field_add_number(&fields, FIELD_DROPPED, losses->dropped) &&
                cuo_field_add_number(&fields, FIELD_REFUSED, losses->refused) &&
                cuo_field_add_number(&fields, FIELD_HELD_BACK, losses->held_back) &&
                cuo_field_add_number(&fields, FIELD_UNFINISHED, losses->unfinished) &&
                cuo_field_add_number(&fields, FIELD_DAMAGED, losses->damaged) &&
                cuo_field_add_number(&fields, FIELD_NEWER, losses->newer);
    return add_block(&rendered->text, block_kinds[kind], style->rank, &fields, fits);
}

bool cuo_capture_add_timeline(struct buffer *text, int rank, struct span fields)
{
    return copy_block(text, BLOCK_TIMELINE, rank, fields);
}

bool cuo_capture_add_run(struct buffer *text, const char *program)
{
    size_t size = text->size;
    bool fits = add_start(text, BLOCK_RUN, cuo_rank(), program) &&
                add_block(text, BLOCK_END, cuo_rank(), &(struct buffer){0}, true);
    if (!fits)
        text->size = size;
    return fits;
}
