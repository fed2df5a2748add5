/* Reads the fields of a BLOCK_TIMELINE, and trusts no byte of them. */
#include "capture/fields.h"
#include "notes/layout.h"
#include "timeline/tables.h"
#include "timeline/tracks.h"

struct block {
    struct timeline *timeline;
    const struct capture *capture;
    enum { NO_CONTEXT, KEPT_CONTEXT, SKIPPED_CONTEXT } state;
    uint32_t context;
    size_t label_count;                      /* every id from this on has no label */
    uint16_t labels[CUO_MAX_NOTE_SITES + 2]; /* the timeline's number for each id */
};

/* Copies the start of a value, and moves past it. Returns false if the value is too short. */
static bool take(struct span *value, void *to, size_t size)
{
    if (value->size < size)
        return false;
    memcpy(to, value->bytes, size);
    *value = (struct span){value->bytes + size, value->size - size};
    return true;
}

static int read_context(struct block *block, struct span value)
{
    struct stored_context stored;
    if (!take(&value, &stored, sizeof stored) || stored.device < -1)
        return CUOUT_ERR_DAMAGED;
    memset(block->labels, 0, block->label_count * sizeof *block->labels);
    block->label_count = 0;
    struct context_key key = {block->capture->writer->key, stored.device < 0 ? 0 : stored.context, stored.device};
    int status = cuo_timeline_context(block->timeline, key, block->capture->header.rank, &block->context);
    block->state = status ? SKIPPED_CONTEXT : KEPT_CONTEXT;
    if (status)
        return status;
    struct timeline_context *context = cuo_context_at(block->timeline, block->context);
    cuo_context_see_offset(context, stored.clock_offset);
    context->kilohertz = stored.kilohertz ? stored.kilohertz : context->kilohertz;
    context->flags = stored.flags;
    return CUOUT_OK;
}

static int read_label(struct block *block, struct span value)
{
    struct stored_label stored;
    cuout_label label;
    if (!take(&value, &stored, sizeof stored) || stored.id >= sizeof block->labels / sizeof *block->labels ||
        !cuo_label_copy(&label, value.bytes, value.size))
        return CUOUT_ERR_DAMAGED;
    block->label_count = stored.id < block->label_count ? block->label_count : stored.id + 1;
    return cuo_timeline_label(block->timeline, &label, &block->labels[stored.id]);
}

static int read_visit(struct block *block, struct span value)
{
    struct stored_visit stored;
    if (!take(&value, &stored, sizeof stored) || value.size % sizeof(cuout_event))
        return CUOUT_ERR_DAMAGED;
    return cuo_tracks_add(block->timeline, block->context, &stored, value, block->labels);
}

static int read_losses(struct block *block, struct span value)
{
    struct stored_losses stored;
    if (!take(&value, &stored, sizeof stored))
        return CUOUT_ERR_DAMAGED;
    block->timeline->losses.visits += stored.visits;
    block->timeline->losses.events += stored.events;
    block->timeline->losses.trackless += stored.trackless;
    return CUOUT_OK;
}

static int read_note(struct block *block, struct span value)
{
    struct stored_note stored;
    if (!take(&value, &stored, sizeof stored))
        return CUOUT_ERR_DAMAGED;
    struct timeline_note note = {
        {block->context, stored.block_x, stored.block_yz, stored.launch, stored.multiprocessor, stored.warp},
        stored.label && stored.label < block->label_count ? block->labels[stored.label] : 0,
        stored.device_time,
        .has_values = stored.has_values};
    memcpy(note.values, stored.values, sizeof note.values);
    return cuo_timeline_add_note(block->timeline, &note);
}

static int read_field(struct block *block, const struct field *field)
{
    if (field->tag == FIELD_CONTEXT)
        return read_context(block, field->value);
    if (field->tag < FIELD_LABEL || field->tag > FIELD_NOTE || block->state == SKIPPED_CONTEXT)
        return CUOUT_OK;
    if (block->state == NO_CONTEXT)
        return CUOUT_ERR_DAMAGED;
    return field->tag == FIELD_LABEL   ? read_label(block, field->value)
           : field->tag == FIELD_VISIT ? read_visit(block, field->value)
           : field->tag == FIELD_NOTE  ? read_note(block, field->value)
                                       : read_losses(block, field->value);
}

static int count_gap(struct timeline *timeline, const struct capture *capture)
{
    struct timeline_writer *writer;
    int status = cuo_timeline_writer(timeline, capture->writer->key, &writer);
    if (!status)
        writer->gaps++;
    return status == CUOUT_ERR_MEMORY ? status : CUOUT_OK;
}

int cuo_timeline_take(void *timeline, const struct capture *capture, struct span fields)
{
    if (!fields.bytes)
        return count_gap(timeline, capture);
    struct block block = {.timeline = timeline, .capture = capture};
    int status = CUOUT_OK;
    block.timeline->has_blocks = true;
    for (struct field field; (!status || status == CUOUT_ERR_LIMIT) && cuo_field_next(&fields, &field);)
        status = read_field(&block, &field);
    if (status == CUOUT_ERR_MEMORY)
        return status;
    if (status != CUOUT_ERR_DAMAGED && !fields.size)
        return CUOUT_OK;
    return count_gap(timeline, capture) ? CUOUT_ERR_MEMORY : CUOUT_ERR_DAMAGED;
}
