/* Writes a snapshot of the notes as the fields of a BLOCK_TIMELINE, so that a trace can show them. */
#include "recorder/stored_notes.h"

#include "capture/timeline_fields.h"
#include "notes/store.h"
#include "output/metadata.h"
#include "output/table.h"
#include "recorder/collector.h"

enum { BLOCK_BYTES = 1 << 20 };

/* One block that is being made. A label's id is one more than its place in `labels`. */
struct block {
    struct buffer fields;
    const cuout_label *labels[CUOUT_SPAN_SITES];
    uint32_t label_count;
};

static void queue(struct block *block)
{
    if (!block->fields.size)
        return;
    cuo_lock_outputs();
    cuo_metadata_add_timeline(cuo_default_output(), cuo_span_of(&block->fields));
    cuo_unlock_outputs();
    block->fields.size = block->label_count = 0;
}

static bool find_label(struct block *block, const cuout_label *label, uint32_t *id)
{
    for (*id = 1; *id <= block->label_count; ++*id)
        if (block->labels[*id - 1] == label)
            return true;
    block->labels[block->label_count++] = label;
    return cuo_field_add_label(&block->fields, *id, label);
}

static bool add_note(struct block *block, const struct noter *noter, const struct note *note)
{
    struct stored_context context = {noter->context, noter->device, .clock_offset = note->time - note->device_time};
    struct stored_note stored = {.has_values = note->has_values,
                                 .block_x = noter->block[0],
                                 .block_yz = noter->block[1] | noter->block[2] << 16,
                                 .launch = (int32_t)noter->launch,
                                 .multiprocessor = (uint16_t)noter->multiprocessor,
                                 .warp = (uint16_t)noter->warp,
                                 .device_time = note->device_time};
    memcpy(stored.values, note->values, sizeof stored.values);
    if (block->fields.size >= BLOCK_BYTES || block->label_count == CUOUT_SPAN_SITES)
        queue(block);
    return (block->fields.size ||
            cuo_field_add(&block->fields, FIELD_CONTEXT, (struct span){(char *)&context, sizeof context})) &&
           (!note->label || find_label(block, note->label, &stored.label)) &&
           cuo_field_add(&block->fields, FIELD_NOTE, (struct span){(char *)&stored, sizeof stored});
}

void cuo_store_notes(void)
{
    struct notes_snapshot snapshot = {0};
    struct block block = {0};
    bool has_memory = cuo_notes_exist() && cuo_default_takes_spans() && !cuo_snapshot_of_process(&snapshot);
    const struct noter *noters = (const void *)snapshot.noters.bytes;
    const struct note *notes = (const void *)snapshot.notes.bytes;
    for (size_t i = 0; has_memory && i < snapshot.noters.size / sizeof *noters; i++) {
        if (i && (noters[i].context != noters[i - 1].context || noters[i].device != noters[i - 1].device))
            queue(&block);
        for (size_t n = 0; has_memory && n < noters[i].note_count; n++)
            has_memory = add_note(&block, &noters[i], &notes[noters[i].first_note + n]);
    }
    if (has_memory)
        queue(&block);
    cuo_buffer_free(&block.fields);
    cuo_snapshot_free(&snapshot);
}
