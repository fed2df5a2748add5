/* Finds and adds the entries of a timeline's tables. Only this folder uses it. */
#ifndef CUO_TIMELINE_TABLES_H
#define CUO_TIMELINE_TABLES_H

#include "timeline/timeline.h"

/*
 * Each function here returns 0, CUOUT_ERR_MEMORY, or CUOUT_ERR_LIMIT if a table is full, which it counts as a loss.
 * This one sets `*entry` to the entry for `key`, and adds that if need be.
 */
int cuo_timeline_entry(struct timeline *timeline, struct hash_table *table, struct hash_shape shape, size_t most,
                       const void *key, void **entry);

int cuo_timeline_writer(struct timeline *timeline, struct writer_key key, struct timeline_writer **writer);

/* Sets `*number` to a context's place in `contexts`. */
int cuo_timeline_context(struct timeline *timeline, struct context_key key, int rank, uint32_t *number);

/* Keeps the least offset of a context's clock, since each is late. Zero is unknown. Host code has the wall clock. */
void cuo_context_see_offset(struct timeline_context *context, uint64_t offset);

/* Sets `*number` to the number of a copy of a whole label, or to zero if it fails. */
int cuo_timeline_label(struct timeline *timeline, const cuout_label *label, uint16_t *number);

/* Adds a note, unless the timeline has it or its filter leaves it out. */
int cuo_timeline_add_note(struct timeline *timeline, const struct timeline_note *note);

/* Returns how many stretches of blocks are missing from a context's writer. */
uint32_t cuo_gaps_of(const struct timeline *timeline, const struct timeline_context *context);

static inline bool cuo_timeline_passes(const struct timeline *timeline, const struct warp_place *place)
{
    return !timeline->passes || timeline->passes(timeline->filter, cuo_context_at(timeline, place->context), place);
}

/* Frees the tables that last after the finish. */
void cuo_timeline_free_tables(struct timeline *timeline);

#endif
