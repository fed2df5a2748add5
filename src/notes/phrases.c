/* Writes the phrases of a report. */
#include "notes/phrases.h"

#include "decode/label.h"
#include "util/escape.h"

#include <stdarg.h>

enum { MAX_TEXT_BYTES = 512 }; /* only a wide field makes a note longer */

void cuo_say(struct writer *writer, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    if ((writer->has_memory = writer->has_memory && cuo_buffer_reserve(writer->text, size + 1)))
        writer->text->size += (size_t)vsnprintf(writer->text->bytes + writer->text->size, size + 1, format, again);
    va_end(again);
    va_end(arguments);
}

void cuo_say_escaped(struct writer *writer, const char *text)
{
    writer->has_memory = writer->has_memory && cuo_append_escaped(writer->text, text);
}

void cuo_say_count(struct writer *writer, size_t count, const char *noun)
{
    cuo_say(writer, "%zu %s%s", count, noun, count == 1 ? "" : noun[strlen(noun) - 1] == 'h' ? "es" : "s");
}

void cuo_say_duration(struct writer *writer, uint64_t duration)
{
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {{"d", CUO_MS * 86400000},
                 {"h", CUO_MS * 3600000},
                 {"min", CUO_MS * 60000},
                 {"s", CUO_MS * 1000},
                 {"ms", CUO_MS},
                 {"us", CUO_US},
                 {"ns", 1}};
    size_t i = 0;
    while (duration < units[i].size && units[i].size > 1)
        i++;
    unsigned long long whole = duration / units[i].size, tenths = duration % units[i].size * 10 / units[i].size;
    if (whole < 10 && units[i].size > 1)
        cuo_say(writer, "%llu.%llu %s", whole, tenths, units[i].name);
    else
        cuo_say(writer, "%llu %s", whole, units[i].name);
}

static void say_numbers(struct writer *writer, uint32_t first, uint32_t last)
{
    cuo_say(writer, "%u", first);
    if (last != first)
        cuo_say(writer, "-%u", last);
}

/* Blocks that are neighbours in x and have the same warps in a group. For the host, they are threads. */
struct range {
    const struct noter *first;
    uint32_t last_x, warps; /* a bit for each warp */
    uint64_t oldest;
};

/* The blocks are written as --block takes them. */
static void say_range(struct writer *writer, const struct range *range)
{
    const uint32_t *block = range->first->block;
    cuo_say(writer, "%s%s ", range->first->device < 0 ? "thread" : "block", range->last_x != block[0] ? "s" : "");
    say_numbers(writer, block[0], range->last_x);
    if (range->first->device < 0)
        return;
    if (block[1] || block[2])
        cuo_say(writer, ",%u,%u", block[1], block[2]);
    cuo_say(writer, " warp%s ", range->warps & (range->warps - 1) ? "s" : "");
    for (uint64_t rest = range->warps; rest;) {
        uint64_t carried = rest + (rest & -rest); /* which clears the lowest run of bits, and sets the bit after it */
        say_numbers(writer, (uint32_t)__builtin_ctzll(rest), (uint32_t)__builtin_ctzll(carried) - 1);
        if ((rest &= carried))
            cuo_say(writer, ",");
    }
}

void cuo_say_place(struct writer *writer, const struct noter *noter)
{
    say_range(writer, &(struct range){noter, noter->block[0], 1u << noter->warp, 0});
}

/* Extends `*range` by `next`, if that is in the same row and `step` blocks further. */
static bool joins(struct range *range, const struct range *next, uint32_t step)
{
    const uint32_t *a = range->first->block, *b = next->first->block;
    if (a[1] != b[1] || a[2] != b[2] || range->last_x + step != b[0] || (step && range->warps != next->warps))
        return false;
    range->last_x = next->last_x;
    range->warps |= next->warps;
    range->oldest = next->oldest < range->oldest ? next->oldest : range->oldest;
    return true;
}

static int oldest_first(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->oldest != b->oldest
               ? CUO_ORDER(a->oldest, b->oldest)
               : cuo_compare_places(&(struct member){.noter = a->first}, &(struct member){.noter = b->first});
}

/* Fills in `ranges`, and returns their number. It sorts `members`. */
static size_t find_ranges(struct member *members, size_t count, struct range *ranges)
{
    qsort(members, count, sizeof *members, cuo_compare_places);
    for (size_t i = 0; i < count; i++)
        ranges[i] = (struct range){members[i].noter, members[i].noter->block[0], 1u << members[i].noter->warp,
                                   members[i].note->device_time};
    for (uint32_t step = 0; step <= 1; step++) { /* warps into blocks, and then blocks into ranges */
        size_t kept = 1;
        for (size_t i = 1; i < count; i++)
            if (!joins(&ranges[kept - 1], &ranges[i], step))
                ranges[kept++] = ranges[i];
        count = kept;
    }
    qsort(ranges, count, sizeof *ranges, oldest_first);
    return count;
}

void cuo_say_ranges(struct writer *writer, const struct warp_group *group, size_t most)
{
    struct member *members = calloc(group->count, sizeof *members);
    struct range *ranges = calloc(group->count, sizeof *ranges);
    if (members && ranges) {
        size_t count =
            find_ranges(memcpy(members, group->members, group->count * sizeof *members), group->count, ranges);
        for (size_t i = 0; i < count && i < most; i++) {
            cuo_say(writer, "%s", i ? "; " : "");
            say_range(writer, &ranges[i]);
        }
        if (count > most)
            cuo_say(writer, "; and %zu more", count - most);
    } else {
        writer->has_memory = false;
    }
    free(members);
    free(ranges);
}

void cuo_say_note(struct writer *writer, const struct note *note)
{
    struct buffer text = {0};
    if (cuo_note_text(note, &text) && cuo_buffer_append(&text, "", 1)) {
        if (text.size > MAX_TEXT_BYTES + sizeof "...")
            memcpy(text.bytes + MAX_TEXT_BYTES, "...", sizeof "...");
        cuo_say_escaped(writer, text.bytes);
    } else {
        writer->has_memory = false;
    }
    cuo_buffer_free(&text);
    if (!note->label)
        return;
    const char *file = cuo_label_strings(note->label).file;
    for (const char *slash; (slash = strpbrk(file, "/\\"));)
        file = slash + 1;
    cuo_say(writer, "  [");
    cuo_say_escaped(writer, file);
    cuo_say(writer, ":%u]", note->label->line);
}

const char *cuo_state_of(const struct notes_snapshot *snapshot)
{
    if (snapshot->exit_ns)
        return snapshot->has_faulted ? "exited after a fault" : "exited with a hang or an error";
    if (snapshot->is_running)
        return snapshot->has_faulted ? "running after a fault" : "running";
    return snapshot->has_faulted ? "killed after a fault" : "killed";
}
