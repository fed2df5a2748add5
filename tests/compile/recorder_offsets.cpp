/* Compiled only: the numbers in the asms of label.hpp and note.hpp are the layouts' offsets and sizes. */
#include <cuout.h>

using namespace cuout_detail;

#define AT(type, field, offset) static_assert(offsetof(type, field) == (offset), #field " has moved in " #type)

AT(cuout_binding, control, 0);
AT(cuout_binding, unattached_calls, 8);
AT(cuout_device_control, notes, 40);
AT(cuout_device_control, timeline, 48);

/* CUOUT_DETAIL_FIND_ID */
AT(cuout_notes_control, table, 0);
AT(cuout_timeline_control, table, 0);
AT(cuout_label_table, labels, 0);
AT(cuout_label_table, hashes, 8);
AT(cuout_label_table, capacity, 16);
AT(cuout_label_table, id_scale, 20);
AT(cuout_recorder_status, time, 0);
AT(labelled_site<2>, scaled_id, 0);
AT(labelled_site<2>, hash, 16);
AT(labelled_site<2>, chunks, 28);
static_assert(sizeof(cuout_label) == 512 && CUOUT_CHUNK_BYTES == 16);

/* A site's label, from its second chunk on, is copied as a cuout_label. */
AT(cuout_label, hash, offsetof(labelled_site<2>, hash) - 16);
AT(cuout_label, line, offsetof(labelled_site<2>, line) - 16);
AT(cuout_label, chunks, offsetof(labelled_site<2>, chunks) - 16);
AT(cuout_label, text, offsetof(labelled_site<2>, text) - 16);

/* CUOUT_DETAIL_TAKE_SEAT */
AT(cuout_notes_control, cells, 32);
AT(cuout_notes_control, occupants, 40);
AT(cuout_notes_control, seats, 48);
AT(cuout_occupant, block_x, 0);
AT(cuout_occupant, block_yz, 4);
AT(cuout_occupant, launch, 8);
AT(cuout_occupant, turn_and_warp, 12);
AT(cuout_occupant, start, 16);
AT(cuout_occupant, launch_high, 24);
AT(cuout_occupant, check, 28);
static_assert(sizeof(cuout_occupant) == 32 && CUOUT_SEATS_PER_SM == 64);
static_assert(CUOUT_SEAT_IS_TAKEN == 0x20 && 1 << CUOUT_TURN_SHIFT == 0x100000);

/* cuout_leave_note */
AT(cuout_note_cell, time_low, 0);
AT(cuout_note_cell, time_high, 4);
AT(cuout_note_cell, first_values, 8);
AT(cuout_note_cell, checks, 16);
AT(cuout_note_cell, last_values, 24);
static_assert(sizeof(cuout_note_cell) == 32 && cuout_note_check(5, 1) == 0x9e3779b1u + 5);

/* cuout_add_event, in track.cuh */
AT(cuout_event, clock, 0);
AT(cuout_event, tag, 8);
AT(cuout_event, value, 12);
