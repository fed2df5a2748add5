/* A timeline's writers, contexts, labels and notes. */
#include "timeline/tables.h"

#include "decode/types.h"
#include "render/field.h"

#include <math.h>

static const struct hash_shape writer_shape = {sizeof(struct timeline_writer), sizeof(struct writer_key)},
                               context_shape = {sizeof(struct timeline_context), sizeof(struct context_key)},
                               label_shape = {sizeof(struct timeline_label), sizeof(uint64_t)},
                               note_shape = {sizeof(struct timeline_note), offsetof(struct timeline_note, values)};

_Static_assert(offsetof(struct timeline_note, values) == 32, "a key has no padding");

int cuo_timeline_entry(struct timeline *timeline, struct hash_table *table, struct hash_shape shape, size_t most,
                       const void *key, void **entry)
{
    if ((*entry = cuo_hash_find(table, shape, key)))
        return CUOUT_OK;
    if (table->count < most)
        return (*entry = cuo_hash_add(table, shape, key)) ? CUOUT_OK : CUOUT_ERR_MEMORY;
    timeline->losses.beyond++;
    return CUOUT_ERR_LIMIT;
}

int cuo_timeline_writer(struct timeline *timeline, struct writer_key key, struct timeline_writer **writer)
{
    void *entry;
    int status =
        cuo_timeline_entry(timeline, &timeline->writers, writer_shape, CUO_MAX_TIMELINE_CONTEXTS, &key, &entry);
    *writer = entry;
    return status;
}

uint32_t cuo_gaps_of(const struct timeline *timeline, const struct timeline_context *context)
{
    const struct timeline_writer *writer = cuo_hash_find(&timeline->writers, writer_shape, &context->key.writer);
    return writer ? writer->gaps : 0;
}

int cuo_timeline_context(struct timeline *timeline, struct context_key key, int rank, uint32_t *number)
{
    void *entry;
    int status =
        cuo_timeline_entry(timeline, &timeline->contexts, context_shape, CUO_MAX_TIMELINE_CONTEXTS, &key, &entry);
    if (status)
        return status;
    struct timeline_context *context = entry;
    context->rank = rank;
    *number = (uint32_t)(context - cuo_context_at(timeline, 0));
    return CUOUT_OK;
}

static struct context_key key_of_message(const struct capture *capture, const struct origin *origin)
{
    return (struct context_key){capture->writer->key, origin->device < 0 ? 0 : origin->ring_id, origin->device};
}

const struct timeline_context *cuo_context_of_message(const struct timeline *timeline, const struct capture *capture,
                                                      const struct origin *origin)
{
    if (!capture->writer || cuo_is_tapped(origin))
        return NULL;
    struct context_key key = key_of_message(capture, origin);
    const struct timeline_context *context = cuo_hash_find(&timeline->contexts, context_shape, &key);
    return context && context->has_fields ? context : NULL;
}

bool cuo_timeline_see_message(struct timeline *timeline, const struct capture *capture, const struct event *event)
{
    if (event->kind == EVENT_SYNC)
        return true;
    struct origin origin = cuo_origin_of(&event->group);
    uint64_t time = cuo_wall_time_of(&(struct timeline_context){0}, origin.time);
    /* Messages leave half the contexts free for spans. */
    if (!capture->writer || cuo_is_tapped(&origin) || timeline->contexts.count >= CUO_MAX_TIMELINE_CONTEXTS / 2) {
        cuo_widen(&timeline->messages, time);
        return true;
    }
    uint32_t number;
    if (cuo_timeline_context(timeline, key_of_message(capture, &origin), origin.rank, &number))
        return false;
    struct timeline_context *context = cuo_context_at(timeline, number);
    cuo_widen(&context->messages, time);
    cuo_widen(&context->device_messages, origin.device_time);
    return true;
}

int cuo_timeline_label(struct timeline *timeline, const cuout_label *label, uint16_t *number)
{
    void *entry;
    *number = 0;
    int status =
        cuo_timeline_entry(timeline, &timeline->labels, label_shape, CUO_MAX_TIMELINE_LABELS, &label->hash, &entry);
    if (status)
        return status;
    struct timeline_label *kept = entry;
    if (!kept->label) {
        if (!(kept->label = malloc(sizeof *label)))
            return CUOUT_ERR_MEMORY;
        *kept->label = *label;
        struct label_strings strings = cuo_label_strings(kept->label);
        char type = *strings.types;
        kept->name = strings.text;
        kept->file = strings.file;
        if (cuo_is_scalar(type) && cuout_type_bytes(type) == sizeof(uint32_t))
            kept->type = type;
    }
    *number = (uint16_t)(kept - cuo_label_at(timeline, 1) + 1);
    return CUOUT_OK;
}

const struct timeline_label *cuo_label_at(const struct timeline *timeline, size_t number)
{
    static const struct timeline_label other = {.name = "(other spans)", .file = ""};
    return number ? cuo_hash_at(&timeline->labels, label_shape, number - 1) : &other;
}

double cuo_span_payload(const struct timeline *timeline, const struct timeline_span *span)
{
    char type = cuo_label_at(timeline, span->label)->type;
    return !type                 ? NAN
           : cuo_is_real(type)   ? cuo_load_double(type, &span->payload)
           : cuo_is_signed(type) ? (double)(int32_t)span->payload
                                 : (double)span->payload;
}

void cuo_context_see_offset(struct timeline_context *context, uint64_t offset)
{
    context->has_fields = true;
    if (context->key.device >= 0 && offset && (!context->offset || (int64_t)(offset - context->offset) < 0))
        context->offset = offset;
}

int cuo_timeline_add_note(struct timeline *timeline, const struct timeline_note *note)
{
    void *entry;
    if (!cuo_timeline_passes(timeline, &note->place))
        return CUOUT_OK;
    int status = cuo_timeline_entry(timeline, &timeline->notes, note_shape, CUO_MAX_TIMELINE_NOTES, note, &entry);
    if (!status && note->has_values)
        *(struct timeline_note *)entry = *note;
    return status;
}

void cuo_timeline_free_tables(struct timeline *timeline)
{
    for (size_t i = 1; i <= timeline->labels.count; i++)
        free(cuo_label_at(timeline, i)->label);
    cuo_hash_free(&timeline->labels);
    cuo_hash_free(&timeline->writers);
    cuo_hash_free(&timeline->contexts);
    cuo_hash_free(&timeline->notes);
    cuo_buffer_free(&timeline->visits);
    cuo_buffer_free(&timeline->spans);
}
