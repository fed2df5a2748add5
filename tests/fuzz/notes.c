/* Any bytes as a notes file. The report must end, and must have no character that acts on a terminal. */
#include "decode/label.h"
#include "notes/report.h"
#include "util/escape.h"

/* A changed label fails its hash, so the formats and types behind it would never be reached. */
static void mend_labels(char *file, size_t size)
{
    for (size_t at = 0; at + sizeof(cuout_label) <= size; at += CUOUT_CHUNK_BYTES) {
        cuout_label *label = (void *)(file + at);
        if (label->hash >> 63 && label->chunks && label->chunks <= sizeof *label / CUOUT_CHUNK_BYTES)
            label->hash = cuout_label_hash(label->line, label->chunks, label->text);
    }
}

static void check_report(const struct notes_snapshot *snapshots, size_t count, size_t top)
{
    struct buffer text = {0};
    if (!cuo_notes_report(snapshots, count, &(struct note_filter){0}, top, &text) || text.size != strlen(text.bytes))
        abort();
    for (size_t at = 0, length; at < text.size; at += length) {
        uint32_t code;
        length = cuo_decode_utf8((struct span){text.bytes + at, text.size - at}, &code);
        if (!length || (code != '\n' && cuo_is_control(code)))
            abort();
    }
    cuo_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    struct notes_snapshot snapshots[3] = {0}; /* as it is, mended, and a rank with no notes */
    char *file = malloc(size + !size);
    if (!file)
        abort();
    memcpy(file, input, size);
    cuo_snapshot_of_bytes(&snapshots[0], file, size, "the input");
    mend_labels(file, size);
    cuo_snapshot_of_bytes(&snapshots[1], file, size, "the input");
    free(file);
    check_report(&snapshots[1], 1, SIZE_MAX);
    check_report(snapshots, 3, 2);
    cuo_snapshot_free(&snapshots[0]);
    cuo_snapshot_free(&snapshots[1]);
    return 0;
}
