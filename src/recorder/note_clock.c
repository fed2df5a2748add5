/* A time that the device has written is not after now, so it bounds the offset between the clocks as a frame's does. */
#include "recorder/note_clock.h"

#include "notes/chunk.h"

/* A note of another turn seems to be from at least 52 days away. */
#define MAX_NOTE_AFTER_START (UINT64_C(1) << (32 + CUOUT_TURN_SHIFT - 1))

static uint64_t latest_in_row(const struct own_table *table, uint32_t seat)
{
    const char *row = table->bytes + cuo_notes_label_bytes(table->entry->sites) + seat * sizeof(cuout_note_cell);
    cuout_occupant occupant;
    cuo_load_chunks(&occupant, row, sizeof occupant);
    if (!occupant.check || occupant.check != occupant.turn_and_warp)
        return 0;
    uint64_t latest = occupant.start, turn = occupant.check >> CUOUT_TURN_SHIFT << CUOUT_TURN_SHIFT;
    for (uint32_t site = 1; site <= table->entry->sites; site++) {
        uint64_t chunk[2];
        cuo_load_chunks(chunk, row + site * cuo_notes_column_bytes(table->entry->seats), sizeof chunk);
        uint64_t time = chunk[0] - (turn << 32);
        latest = chunk[0] && time - occupant.start < MAX_NOTE_AFTER_START && time > latest ? time : latest;
    }
    return latest;
}

void cuo_update_note_clock(const struct own_table *table, struct clock *clock, bool samples)
{
    cuout_recorder_status status;
    cuo_load_chunks(&status, table->bytes, sizeof status);
    uint64_t latest = status.time;
    for (uint32_t seat = 0; samples && latest && seat < CUOUT_SEATS_PER_SM; seat++) {
        uint64_t time = latest_in_row(table, seat);
        latest = time > latest ? time : latest;
    }
    if (latest <= clock->latest)
        return;
    cuo_clock_map(clock, &latest, 1);
    cuo_store(&table->entry->clock_offset, clock->offset);
}
