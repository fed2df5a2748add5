/* Snapshots of a table of notes: what they take, and what they refuse to believe. */
#include "seats.h"
#include "support.h"

static struct own_table table;
static struct notes_snapshot snapshot;
static uint64_t base; /* a minute ago */

static void add_table(uint32_t seats, size_t bytes)
{
    base = wall_time() - 60000 * CUO_MS;
    OK(cuo_notes_add_table(&table, NULL, 2, seats, bytes));
}

static size_t take(void)
{
    cuo_snapshot_free(&snapshot);
    OK(cuo_snapshot_of_process(&snapshot));
    return cuo_noter_count(&snapshot);
}

static const struct note *note_at(size_t noter, size_t number)
{
    assert_true(noter < cuo_noter_count(&snapshot) && number < cuo_noter_at(&snapshot, noter)->note_count);
    return cuo_notes_of(&snapshot, cuo_noter_at(&snapshot, noter)) + number;
}

static const char *text_at(size_t noter, size_t number)
{
    static struct buffer text;
    text.size = 0;
    assert_true(cuo_note_text(note_at(noter, number), &text) && cuo_buffer_append(&text, "", 1));
    return text.bytes;
}

CASE(a_warp_has_its_place_and_its_notes_newest_first)
{
    assert_int_equal(take(), 0);
    assert_false(cuo_notes_exist());
    add_table(256, MIB);
    struct warp warp = sit(&table, 130, -5, 7 | UINT64_C(8) << 32 | UINT64_C(9) << 48, 31, base);
    LEAVE(warp, site_in(&table, "ii", "waits %d, %d\n", 1), base + 10, 3, -4);
    LEAVE(warp, site_in(&table, "fil", "%.1f %c %lld", 2), base + 30, 0x3fc00000, 0, 0, 1);
    LEAVE(warp, site_in(&table, "", "100%%", 3), base + 20, 0);
    sit(&table, 131, 1, 0, 0, base); /* which has left no note yet */
    assert_int_equal(take(), 1);
    const struct noter *noter = cuo_noter_at(&snapshot, 0);
    assert_true(noter->device == 2 && noter->multiprocessor == 2 && noter->warp == 31 && noter->launch == -5);
    assert_memory_equal(noter->block, ((uint32_t[]){7, 8, 9}), sizeof noter->block);
    assert_string_equal(text_at(0, 0), "1.5 \\x00 4294967296");
    assert_string_equal(text_at(0, 1), "100%");
    assert_string_equal(text_at(0, 2), "waits 3, -4");
    assert_int_equal(note_at(0, 0)->time, base + 30);
}

CASE(a_warp_never_gets_the_notes_of_its_seats_other_occupants)
{
    add_table(1, 64 * KIB);
    uint32_t old = site_in(&table, "", "old", 1), own = site_in(&table, "", "own", 2);
    site_in(&table, "", "never reached", 3);
    /* The start is just before a time that an empty cell has under some turn. */
    uint64_t start = (base >> 52 << 52) - 1000 * CUO_MS;
    LEAVE(sit(&table, 0, 1, 0, 0, start), old, start, 0);
    for (uint32_t block = 1; block <= 4200; block++) { /* the turn wraps, and at first the clock does not move */
        uint64_t now = start + (block < 100 ? 0 : block);
        LEAVE(sit(&table, 0, 1, block, 0, now), own, now, 0);
        assert_int_equal(take(), 1);
        assert_int_equal(cuo_noter_at(&snapshot, 0)->note_count, 1);
    }
    struct warp next = sit(&table, 0, 1, 0, 0, base);
    next.turn += 1 << CUOUT_TURN_SHIFT; /* its note has arrived before it has */
    LEAVE(next, old, base, 0);
    assert_int_equal(take(), 0);
}

CASE(halves_that_do_not_belong_together_are_not_shown)
{
    add_table(1, 64 * KIB);
    uint32_t id = site_in(&table, "iiii", "%d %d %d %d", 1);
    struct warp warp = sit(&table, 0, 1, 0, 0, base);
    LEAVE(warp, id, base, 1, 2, 3, 4);
    take();
    assert_string_equal(text_at(0, 0), "1 2 3 4");
    for (int word = 0; word < 4; word++) {
        LEAVE(warp, id, base, 1, 2, 3, 4);
        ((uint32_t *)cell_of(warp, id))[word]++;
        take();
        assert_string_equal(text_at(0, 0), "%d %d %d %d [values were changing]");
    }
    ((cuout_occupant *)cell_of(warp, 0))->check -= 1 << CUOUT_TURN_SHIFT;
    assert_int_equal(take(), 0);
}

CASE(a_label_that_is_damaged_or_has_a_string_is_an_unknown_site)
{
    add_table(8, 64 * KIB);
    uint32_t ids[] = {site_in(&table, "s", "%s", 1), site_in(&table, "ili", "%d %ld %d", 2),
                      site_in(&table, "I", "%d", 3), site_in(&table, "", "damaged", 4)};
    ((cuout_label *)(void *)table.bytes)[ids[3]].text[2]++;
    for (uint32_t i = 0; i < COUNT(ids); i++)
        LEAVE(sit(&table, i, 1, i, 0, base), ids[i], base, 1, 2, 3, 4);
    assert_int_equal(take(), COUNT(ids));
    for (size_t i = 0; i < COUNT(ids); i++)
        assert_string_equal(text_at(i, 0), "[unknown site]");
}

CASE(a_replayed_warp_counts_once_with_its_newer_notes)
{
    add_table(8, 64 * KIB);
    uint32_t id = site_in(&table, "i", "replay %d", 1);
    static const uint32_t replays[] = {2, 3, 1};
    for (uint32_t seat = 0; seat < COUNT(replays); seat++)
        LEAVE(sit(&table, seat, 9, 5, 1, base), id, base + replays[seat], replays[seat]);
    assert_int_equal(take(), 1);
    assert_string_equal(text_at(0, 0), "replay 3");
}

CASE(no_note_is_from_the_future)
{
    add_table(8, 64 * KIB);
    uint32_t id = site_in(&table, "", "here", 1);
    LEAVE(sit(&table, 0, 1, 0, 0, 1000), id, 1000, 0);
    LEAVE(sit(&table, 1, 1, 1, 0, 1000), id, 1500, 0);
    table.entry->clock_offset = base;
    take();
    assert_int_equal(note_at(1, 0)->time, base + 1500);
    table.entry->clock_offset = base + 3600000 * CUO_MS;
    take();
    assert_int_equal(note_at(1, 0)->time, snapshot.taken_ns);
    assert_int_equal(note_at(0, 0)->time, snapshot.taken_ns - 500);
}

CASE(a_table_fits_its_size_and_a_removed_one_is_used_again)
{
    FAILS(cuo_notes_add_table(&table, NULL, 0, 100000, 2 * MIB), CUOUT_ERR_LIMIT, "raise CUOUT_NOTES_SIZE");
    for (size_t bytes = 2 * MIB + 1; bytes < 40 * MIB; bytes = bytes * 5 / 3) {
        add_table(132 * 64, bytes);
        assert_true(table.size <= bytes && table.size % CUO_NOTES_ALIGNMENT == 0);
        assert_true(cuo_notes_table_bytes(132 * 64, table.entry->sites) <= table.size);
    }
    add_table(132 * 64, 32 * MIB);
    assert_int_equal(table.entry->sites, 121);
    for (int i = 0; i < 2 * CUO_MAX_NOTE_TABLES; i++) {
        add_table(8, 64 * KIB);
        assert_true(table.entry->has_faulted == 0 && !cuo_load_chunk(cell_of((struct warp){&table, 0, 0}, 0))[3]);
        LEAVE(sit(&table, 0, 1, 0, 0, base), site_in(&table, "", "here", 1), base, 0);
        table.entry->has_faulted = 1;
        cuo_notes_remove_table(&table);
    }
    assert_int_equal(take(), 0);
}

static int stops;

/* Block after block takes one seat. Each value of a note follows from its block and its time. */
static void *write_for_ever(void *ids)
{
    for (uint32_t block = 0, time = 0; !LOAD(stops); block++) {
        struct warp warp = sit(&table, 0, block, block, block % 32, base + time);
        for (uint32_t i = 0; i < block % 200; i++, time++)
            LEAVE(warp, ((uint32_t *)ids)[i % 2], base + time, block, time, ~block, ~time);
    }
    return NULL;
}

CASE(a_racing_writer_is_never_seen_torn_or_as_another_warp)
{
    add_table(1, 64 * KIB);
    uint32_t ids[] = {site_in(&table, "uuuu", "wide", 1), site_in(&table, "uu", "narrow", 2)};
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, write_for_ever, ids), 0);
    for (int seen = 0; seen < 100000;) {
        for (size_t i = 0, count = take() ? cuo_noter_at(&snapshot, 0)->note_count : 0; i < count; i++, seen++) {
            const struct noter *noter = cuo_noter_at(&snapshot, 0);
            const struct note *note = note_at(0, i);
            uint32_t block = noter->block[0], time = (uint32_t)(note->device_time - base);
            assert_true(noter->launch == block && noter->warp == block % 32);
            if (note->has_values)
                assert_memory_equal(note->values, ((uint32_t[]){block, time, ~block, ~time}),
                                    note->label->line == 1 ? 16 : 8);
        }
    }
    STORE(stops, 1);
    pthread_join(writer, NULL);
}
