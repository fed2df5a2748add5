/* Labels on the host: checking one that has arrived, and making and numbering those of host code. */
#include "decode/label.h"

#include "os/os.h"

#include <string.h>

enum { HEAD_BYTES = offsetof(cuout_label, text), LABEL_STRINGS = 3 };

bool cuo_label_copy(cuout_label *label, const void *bytes, size_t size)
{
    memset(label, 0, sizeof *label);
    if (size < HEAD_BYTES)
        return false;
    memcpy(label, bytes, HEAD_BYTES);
    if (label->chunks < 2 || label->chunks > sizeof *label / CUOUT_CHUNK_BYTES || cuo_label_bytes(label) > size)
        return false;
    size_t text_bytes = cuo_label_bytes(label) - HEAD_BYTES, ends = 0;
    memcpy(label->text, (const char *)bytes + HEAD_BYTES, text_bytes);
    for (size_t i = 0; i < text_bytes; i++)
        ends += !label->text[i];
    return ends >= LABEL_STRINGS && label->hash == cuout_label_hash(label->line, label->chunks, label->text);
}

struct label_strings cuo_label_strings(const cuout_label *label)
{
    const char *text = label->text + strlen(label->text) + 1;
    return (struct label_strings){label->text, text, text + strlen(text) + 1};
}

/* Copies `size` characters, and returns the place after their NUL. */
static char *put_string(char *to, const char *string, size_t size)
{
    return (char *)memcpy(to, string, size) + size + 1;
}

void cuo_label_make(cuout_label *label, struct label_strings strings, int line)
{
    *label = (cuout_label){.line = (cuout_u32)line};
    char *at = put_string(label->text, strings.types, strnlen(strings.types, CUOUT_DETAIL_MAX_VALUES));
    at = put_string(at, strings.text, strnlen(strings.text, CUOUT_LABEL_FORMAT_BYTES));
    size_t room = (size_t)(label->text + sizeof label->text - at) - 1, size = strlen(strings.file);
    at = size > room ? put_string(at, strings.file + size - room, room) : put_string(at, strings.file, size);
    label->chunks = cuout_chunks_for((cuout_u32)(at - (char *)label));
    label->hash = cuout_label_hash(label->line, label->chunks, label->text);
}

cuout_u32 cuo_label_find_or_add(cuout_label *table, cuout_u32 capacity, const cuout_label *label)
{
    for (cuout_u32 tried = 0; tried <= capacity; tried++) {
        cuout_u32 id = tried == capacity ? capacity + 1 : (cuout_u32)((label->hash + tried) % capacity) + 1;
        cuout_u64 found = cuo_load(&table[id].hash);
        while (!found && !cuo_compare_and_swap(&table[id].hash, &found, label->hash))
            continue;
        if (!found)
            memcpy(&table[id].line, &label->line, cuo_label_bytes(label) - sizeof label->hash);
        if (!found || found == label->hash)
            return id;
    }
    return capacity + 1;
}
