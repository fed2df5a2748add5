/* Follows each track from visit to visit, and pairs the begins and ends of its spans. */
#ifndef CUO_TIMELINE_TRACKS_H
#define CUO_TIMELINE_TRACKS_H

#include "timeline/timeline.h"

/*
 * Adds one FIELD_VISIT, whose `events` are a whole number of cuout_event. `labels` has the timeline's number for each
 * site's id. Returns as the functions of tables.h do.
 */
int cuo_tracks_add(struct timeline *timeline, uint32_t context, const struct stored_visit *stored, struct span events,
                   const uint16_t *labels);

/* Decides which of the spans with no end are unfinished and which are lost, and frees the tracks. */
void cuo_tracks_close(struct timeline *timeline);

#endif
