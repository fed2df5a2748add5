/* Writes the seed of the notes fuzzer: a small file with two tables. Fails unless the reader finds its notes. */
#include "../host/seats.h"

#include <sys/stat.h>

enum {
    SEATS = 12,
    SITES = 2,
    TABLE_BYTES = (SITES + 2) * (sizeof(cuout_label) + (SEATS + 1) * sizeof(cuout_note_cell))
};

static struct {
    struct notes_header header;
    _Alignas(CUOUT_CHUNK_BYTES) char tables[2][TABLE_BYTES];
} file = {.header = {.version = CUO_NOTES_VERSION, .process = 7, .rank = 2, .host = "host", .program = "app"}};

int main(void)
{
    memcpy(file.header.magic, CUO_NOTES_MAGIC, sizeof file.header.magic);
    for (int i = 0; i < 2; i++) {
        struct own_table table = {&file.header.tables[i], file.tables[i], TABLE_BYTES};
        *table.entry =
            (struct notes_table){(uint64_t)(table.bytes - (char *)&file), SEATS, SITES, .device = i - 1, .is_ready = 1};
        uint32_t ids[] = {site_in(&table, "ii", "waits %*d", 1), site_in(&table, "fil", "%g %c %lld", 2),
                          site_in(&table, "", "over", 3)};
        for (uint32_t seat = 0; seat < SEATS; seat++) {
            struct warp warp = sit(&table, seat, seat / 9, seat / 2, seat % 2, 1000);
            LEAVE(warp, ids[0], 2000 + seat, 3, seat == 3);
            LEAVE(warp, ids[1 + seat / 11], seat < 8 ? 1500 : 900000, 0x3fc00000, 'x', seat, 0);
        }
    }
    struct notes_snapshot snapshot = {0};
    bool is_read =
        !cuo_snapshot_of_bytes(&snapshot, &file, sizeof file, "the seed") && cuo_noter_count(&snapshot) == 2 * SEATS;
    cuo_snapshot_free(&snapshot);
    mkdir("corpus_notes", 0777);
    FILE *out = fopen("corpus_notes/seed", "wb");
    bool is_written = out && fwrite(&file, sizeof file, 1, out);
    return out && !fclose(out) && is_written && is_read ? EXIT_SUCCESS : EXIT_FAILURE;
}
