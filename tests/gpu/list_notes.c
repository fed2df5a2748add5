/*
 * Usage: list_notes FILE TIMES. Takes that many snapshots of a notes file. Prints a line for each note: its launch,
 * block x, y and z, warp, age in microseconds, place among its warp's notes, and text.
 */
#include "notes/snapshot.h"

#include <cuout.h>

static void list(const struct notes_snapshot *snapshot, const struct noter *noter)
{
    const struct note *notes = (const struct note *)(const void *)snapshot->notes.bytes + noter->first_note;
    for (size_t i = 0; i < noter->note_count; i++) {
        struct buffer text = {0};
        if (notes[i].has_values && cuo_note_text(&notes[i], &text))
            printf("%lld %u %u %u %u %llu %zu %.*s\n", (long long)noter->launch, noter->block[0], noter->block[1],
                   noter->block[2], noter->warp, (unsigned long long)(snapshot->taken_ns - notes[i].time) / 1000, i,
                   (int)text.size, text.bytes);
        cuo_buffer_free(&text);
    }
}

int main(int count, char **words)
{
    for (long times = count == 3 ? strtol(words[2], NULL, 10) : 0; times > 0; times--) {
        struct notes_snapshot snapshot = {0};
        if (cuo_snapshot_of_file(&snapshot, words[1]))
            return fprintf(stderr, "%s\n", cuout_last_error()), 1;
        for (size_t at = 0; at < snapshot.noters.size; at += sizeof(struct noter))
            list(&snapshot, (const struct noter *)(const void *)(snapshot.noters.bytes + at));
        cuo_snapshot_free(&snapshot);
    }
    return count != 3;
}
