/* Sorts small keys, which point into one buffer of stored messages. Messages from one group share their origin there.
 */
#include "encode/sort.h"

#include <stdalign.h>
#include <stddef.h>

struct key {
    uint64_t context; /* by rank: host code, the devices, and then the tap. cuout's summaries are last. */
    uint64_t launch, block;
    uint64_t thread_and_place; /* the message's place rises as messages come, which keeps a thread's own order */
};

/* A key holds a place in units of ALIGNMENT, under a linear thread index, which for the tap has up to 26 bits. */
enum { PLACE_BITS = 38, ALIGNMENT = alignof(struct origin), TAP_CONTEXT = 255 };

/* One message in sorter->stored. Its text, its arguments and its values follow it. */
struct stored_message {
    size_t origin;
    uint64_t calls;
    uint32_t text_size, arguments_size, values_size;
    uint8_t lane;
    bool has_values;
};

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static const struct origin *origin_at(const struct sorter *sorter, size_t place)
{
    return (const void *)(sorter->stored.bytes + place);
}

static bool shares_last_origin(const struct sorter *sorter, const struct origin *origin)
{
    if (!sorter->stored.size || origin->file_bytes || origin->is_summary)
        return false;
    const struct origin *last = origin_at(sorter, sorter->last_origin);
    struct origin same_lanes = *origin;
    same_lanes.lanes = last->lanes;
    return !last->is_summary && !memcmp(last, &same_lanes, offsetof(struct origin, is_summary));
}

static uint64_t hash_of(struct span text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash + (unsigned char)text.bytes[i]) * 0x9e3779b97f4a7c15u;
    return hash;
}

/* Which thread was held back last differs from run to run, so summaries sort by their line and then their text. */
static struct key key_of(const struct entry *entry, size_t place)
{
    const struct origin *origin = entry->origin;
    place /= ALIGNMENT;
    if (origin->is_summary)
        return (struct key){UINT64_MAX, (uint64_t)origin->line, hash_of(entry->text), place};
    uint64_t device = cuo_is_tapped(origin) ? TAP_CONTEXT : ((uint64_t)origin->device + 1) % TAP_CONTEXT;
    uint64_t context = ((uint64_t)origin->rank + 1) << 40 | device << 32 | origin->ring_id;
    if (cuo_has_unknown_thread(origin)) /* these lines keep their order, and come before the tap's asserts */
        return (struct key){context, 0, 0, place};
    return (struct key){context, cuo_is_tapped(origin) ? 1 : cuo_launch_order(origin->launch), cuo_block_number(origin),
                        (uint64_t)(origin->first_thread + entry->lane) << PLACE_BITS | place};
}

static void put(struct buffer *stored, const void *head, size_t head_size, const struct span *parts, size_t count)
{
    cuo_buffer_append(stored, head, head_size);
    for (size_t i = 0; i < count; i++)
        if (parts[i].bytes)
            cuo_buffer_append(stored, parts[i].bytes, parts[i].size);
    stored->size = aligned(stored->size);
}

bool cuo_sorter_add(struct sorter *sorter, const struct entry *entry)
{
    struct buffer *stored = &sorter->stored;
    const struct origin *origin = entry->origin;
    struct span file = {entry->file, origin->file_bytes ? strlen(entry->file) + 1 : 0};
    size_t most = aligned(sizeof *origin + file.size) + aligned(sizeof(struct stored_message) + entry->text.size +
                                                                entry->arguments.size + entry->values.size);
    if (most > UINT32_MAX || !cuo_buffer_reserve(stored, most) ||
        !cuo_buffer_reserve(&sorter->keys, sizeof(struct key)))
        return false;
    if (!shares_last_origin(sorter, origin)) {
        sorter->last_origin = stored->size;
        put(stored, origin, sizeof *origin, &file, 1);
    }
    struct key key = key_of(entry, stored->size);
    struct stored_message message = {
        sorter->last_origin,          entry->calls,         (uint32_t)entry->text.size, (uint32_t)entry->arguments.size,
        (uint32_t)entry->values.size, (uint8_t)entry->lane, entry->values.bytes != NULL};
    put(stored, &message, sizeof message, (struct span[]){entry->text, entry->arguments, entry->values}, 3);
    return cuo_buffer_append(&sorter->keys, &key, sizeof key);
}

size_t cuo_sorter_bytes(const struct sorter *sorter)
{
    return sorter->stored.size + 2 * sorter->keys.size; /* glibc's qsort merges into a copy */
}

static int compare(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    if (a->launch != b->launch)
        return a->launch < b->launch ? -1 : 1;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->thread_and_place > b->thread_and_place) - (a->thread_and_place < b->thread_and_place);
}

void cuo_sorter_flush(struct sorter *sorter, struct outlet *outlet)
{
    struct key *keys = (void *)sorter->keys.bytes;
    size_t count = sorter->keys.size / sizeof *keys;
    if (count)
        qsort(keys, count, sizeof *keys, compare);
    for (size_t i = 0; i < count; i++) {
        const struct stored_message *message =
            (const void *)(sorter->stored.bytes + keys[i].thread_and_place % (UINT64_C(1) << PLACE_BITS) * ALIGNMENT);
        const struct origin *origin = origin_at(sorter, message->origin);
        const char *text = (const char *)(message + 1), *values = text + message->text_size + message->arguments_size;
        outlet->take(outlet, &(struct entry){origin,
                                             message->lane,
                                             origin->file_bytes ? (const char *)(origin + 1) : origin->site->wire.file,
                                             {text, message->text_size},
                                             {text + message->text_size, message->arguments_size},
                                             message->calls,
                                             {message->has_values ? values : NULL, message->values_size}});
    }
    cuo_buffer_free(&sorter->keys);
    cuo_buffer_free(&sorter->stored);
}
