/* Writes a table of notes as warps do, for the tests and the fuzzer's seeds. */
#ifndef SEATS_H
#define SEATS_H

#include "decode/label.h"
#include "notes/chunk.h"
#include "notes/store.h"

struct warp {
    const struct own_table *table;
    uint32_t seat, turn;
};

static inline void *cell_of(struct warp warp, uint32_t id)
{
    return warp.table->bytes + cuo_notes_cell_offset(warp.table->entry, warp.seat, id);
}

/* Returns the id of a site in pipe.cu. */
static inline uint32_t site_in(const struct own_table *table, const char *types, const char *format, int line)
{
    cuout_label label;
    cuo_label_make(&label, (struct label_strings){types, format, "src/pipe.cu"}, line);
    return cuo_label_find_or_add((void *)table->bytes, table->entry->sites, &label);
}

/* Makes a warp its seat's next occupant. `block` is x | y << 32 | z << 48. */
static inline struct warp sit(const struct own_table *table, uint32_t seat, int64_t launch, uint64_t block,
                              uint32_t number, uint64_t start)
{
    struct warp warp = {table, seat, 0};
    warp.turn = ((cuo_load_chunk(cell_of(warp, 0))[3] >> CUOUT_TURN_SHIFT) + 1) << CUOUT_TURN_SHIFT;
    uint32_t mark = warp.turn | CUOUT_SEAT_IS_TAKEN | number;
    cuout_occupant occupant = {(uint32_t)block,
                               (uint32_t)(block >> 32),
                               (uint32_t)launch,
                               mark,
                               start,
                               (uint32_t)((uint64_t)launch >> 32),
                               mark};
    cuo_store_chunks(cell_of(warp, 0), &occupant, sizeof occupant);
    return warp;
}

static inline void leave_values(struct warp warp, uint32_t id, uint64_t time, const uint32_t values[4])
{
    uint32_t low = (uint32_t)time, high = (uint32_t)(time >> 32) + warp.turn;
    cuout_note_cell cell = {low,
                            high,
                            {values[0], values[1]},
                            {cuout_note_check(values[0], low), cuout_note_check(values[1], high)},
                            {values[2], values[3]}};
    cuo_store_chunks(cell_of(warp, id), &cell, sizeof cell);
}

#define LEAVE(warp, id, time, ...) leave_values(warp, id, time, (const uint32_t[4]){__VA_ARGS__})

#endif
