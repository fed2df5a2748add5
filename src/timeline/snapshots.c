/* Adds the notes of a notes file to a timeline, for a job that has not put them in its capture file. */
#include "notes/snapshot.h"
#include "timeline/tables.h"

static int add_note(struct timeline *timeline, uint32_t context, const struct noter *noter, const struct note *note)
{
    uint16_t label = 0;
    if (note->label && cuo_timeline_label(timeline, note->label, &label) == CUOUT_ERR_MEMORY)
        return CUOUT_ERR_MEMORY;
    struct timeline_note kept = {{context, noter->block[0], noter->block[1] | noter->block[2] << 16,
                                  (int32_t)noter->launch, (uint16_t)noter->multiprocessor, (uint16_t)noter->warp},
                                 label,
                                 note->device_time,
                                 .has_values = note->has_values};
    memcpy(kept.values, note->values, sizeof kept.values);
    cuo_context_see_offset(cuo_context_at(timeline, context), note->time - note->device_time);
    return cuo_timeline_add_note(timeline, &kept);
}

bool cuo_timeline_add_snapshot(struct timeline *timeline, struct writer_key writer,
                               const struct notes_snapshot *snapshot)
{
    for (size_t i = 0; i < cuo_noter_count(snapshot); i++) {
        const struct noter *noter = cuo_noter_at(snapshot, i);
        struct context_key key = {writer, noter->device < 0 ? 0 : noter->context, noter->device};
        uint32_t context;
        int status = cuo_timeline_context(timeline, key, snapshot->rank, &context);
        for (size_t n = 0; !status && n < noter->note_count; n++)
            status = add_note(timeline, context, noter, &cuo_notes_of(snapshot, noter)[n]);
        if (status == CUOUT_ERR_MEMORY)
            return false;
    }
    return true;
}
