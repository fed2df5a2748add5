/* Keeps a table of notes' `clock_offset`, from which a reader gets their ages. */
#ifndef CUO_RECORDER_NOTE_CLOCK_H
#define CUO_RECORDER_NOTE_CLOCK_H

#include "notes/store.h"
#include "ring/clock.h"

/*
 * Tightens the offset with the time of the latest first use of a site. With `samples`, it also looks at one
 * multiprocessor's notes, so that the offset follows the clocks' drift in a long job.
 */
void cuo_update_note_clock(const struct own_table *table, struct clock *clock, bool samples);

#endif
