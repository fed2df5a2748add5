/* Sorts a timeline's visits into rows, and finds the row of a message or a note. */
#include "rows.h"

#include "complain.h"
#include "show.h"
#include "table.h"

/* A context keeps a row for each warp while it has at most this many, or twice as many as it has tracks. */
enum { FEW_WARPS = 256 };

enum { REPLAY_STEP = 1000000000 }; /* what each replay of a graph can add to a message's launch */

/* In place of the warp of a host thread that is known by its id in the system, and not by its number. */
enum { SYSTEM_ID = UINT16_MAX };

static const struct timeline *sorted_timeline; /* qsort has no argument for it */

static int compare_groups(const struct warp_place *a, const struct warp_place *b)
{
    if (a->context == b->context)
        return ORDER(a->multiprocessor, b->multiprocessor);
    const struct timeline_context *x = cuo_context_at(sorted_timeline, a->context);
    const struct timeline_context *y = cuo_context_at(sorted_timeline, b->context);
    return x->rank != y->rank               ? ORDER(x->rank, y->rank)
           : x->key.device != y->key.device ? ORDER(x->key.device, y->key.device)
                                            : ORDER(a->context, b->context);
}

static int compare_warps(const struct warp_place *a, const struct warp_place *b)
{
    int order = compare_groups(a, b);
    return order                        ? order
           : a->block_yz != b->block_yz ? ORDER(a->block_yz, b->block_yz)
           : a->block_x != b->block_x   ? ORDER(a->block_x, b->block_x)
                                        : ORDER(a->warp, b->warp);
}

static int compare_places(const struct warp_place *a, const struct warp_place *b)
{
    int order = compare_warps(a, b);
    return order ? order : ORDER(a->launch, b->launch);
}

static int by_place(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = compare_places(&a->place, &b->place);
    return order ? order : a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->visit, b->visit);
}

/* Returns the last of a warp's members that starts by `time`, or else its first, or NULL. */
static const struct member *find_member(const struct rows *rows, const struct warp_place *place, uint64_t time)
{
    size_t low = 0;
    for (size_t high = rows->member_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_places(&rows->members[middle].place, place);
        if (order < 0 || (!order && rows->members[middle].start <= time))
            low = middle + 1;
        else
            high = middle;
    }
    if (low && !compare_places(&rows->members[low - 1].place, place))
        return &rows->members[low - 1];
    return low < rows->member_count && !compare_places(&rows->members[low].place, place) ? &rows->members[low] : NULL;
}

static struct warp_place place_of_note(const struct timeline *timeline, const struct timeline_note *note)
{
    struct warp_place place = note->place;
    if (cuo_context_at(timeline, place.context)->key.device < 0)
        place.warp = SYSTEM_ID;
    return place;
}

static void list_members(struct rows *rows)
{
    const struct timeline *timeline = rows->timeline;
    size_t count = cuo_visit_count(timeline);
    need_memory(rows->members = calloc(count + timeline->notes.count + 1, sizeof *rows->members));
    for (size_t i = 0; i < count; i++) {
        const struct visit *visit = cuo_visit_at(timeline, i);
        rows->members[i] = (struct member){visit->place, .start = visit->start, .visit = visit};
    }
    qsort(rows->members, rows->member_count = count, sizeof *rows->members, by_place);
    for (size_t i = 0; i < timeline->notes.count; i++) {
        struct warp_place place = place_of_note(timeline, cuo_note_at(timeline, i));
        if (!find_member(rows, &place, 0))
            rows->members[count++] = (struct member){.place = place};
    }
    if (count > rows->member_count)
        qsort(rows->members, rows->member_count = count, sizeof *rows->members, by_place);
}

/* Gives each of one context's members a provisional row: its track's if the rows are shared, or else UINT32_MAX. */
static void choose_sharing(struct member *members, size_t count)
{
    struct table tracks = {.row_bytes = sizeof(struct key), .max_rows = count};
    size_t warps = 0;
    for (size_t i = 0; i < count; i++) {
        if (!members[i].visit)
            continue;
        warps += !i || compare_warps(&members[i - 1].place, &members[i].place) || !members[i - 1].visit;
        find_row(&tracks, (struct key){.words = {members[i].visit->track, members[i].place.multiprocessor}});
    }
    bool shares = warps > FEW_WARPS && warps > 2 * tracks.rows.count;
    for (size_t i = 0; i < count; i++)
        members[i].row = shares && members[i].visit ? members[i].visit->track : UINT32_MAX;
    cuo_hash_free(&tracks.rows);
}

static int compare_rows(const struct member *a, const struct member *b)
{
    int order = compare_groups(&a->place, &b->place);
    return order                  ? order
           : a->row != b->row     ? ORDER(a->row, b->row)
           : a->row != UINT32_MAX ? 0
                                  : compare_warps(&a->place, &b->place);
}

static int by_row(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
    int order = compare_rows(a, b);
    return order ? order : a->start != b->start ? ORDER(a->start, b->start) : ORDER(a, b);
}

static struct row start_row(const struct rows *rows, size_t first, const struct row *previous)
{
    const struct member *member = rows->by_row[first];
    const struct timeline_context *context = cuo_context_at(rows->timeline, member->place.context);
    struct row row = {member->place, member->row, .first = first};
    row.has_system_id = context->key.device < 0 && member->place.warp == SYSTEM_ID;
    row.starts_group = !previous || compare_groups(&previous->place, &row.place);
    const struct timeline_context *before = previous ? cuo_context_at(rows->timeline, previous->place.context) : NULL;
    if (before && before->rank == context->rank && before->key.device == context->key.device)
        row.context_ordinal = previous->context_ordinal + (before != context);
    return row;
}

void make_rows(struct rows *rows, const struct timeline *timeline)
{
    struct buffer list = {0};
    *rows = (struct rows){.timeline = sorted_timeline = timeline};
    list_members(rows);
    struct member *members = rows->members;
    size_t count = rows->member_count;
    need_memory(rows->by_row = calloc(count + 1, sizeof(void *)));
    for (size_t i = 0, first = 0; i < count; i++) {
        rows->by_row[i] = &members[i];
        if (i + 1 == count || members[i + 1].place.context != members[i].place.context) {
            choose_sharing(members + first, i + 1 - first);
            first = i + 1;
        }
    }
    qsort(rows->by_row, count, sizeof(void *), by_row);
    struct row *row = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!row || compare_rows(rows->by_row[i - 1], rows->by_row[i])) {
            struct row fresh = start_row(rows, i, row);
            need_memory(cuo_buffer_append(&list, &fresh, sizeof fresh));
            rows->all = (void *)list.bytes;
            row = &rows->all[rows->count++];
        }
        row->is_shared |= compare_warps(&row->place, &rows->by_row[i]->place) != 0;
        row->count++;
    }
    for (size_t i = 0; i < rows->count; i++)
        for (size_t n = 0; n < rows->all[i].count; n++)
            rows->by_row[rows->all[i].first + n]->row = (uint32_t)i;
}

void free_rows(struct rows *rows)
{
    free(rows->all);
    free(rows->members);
    free(rows->by_row);
}

size_t row_of_note(const struct rows *rows, const struct timeline_note *note)
{
    struct warp_place place = place_of_note(rows->timeline, note);
    uint64_t time = cuo_wall_time_of(cuo_context_at(rows->timeline, place.context), note->device_time);
    const struct member *member = find_member(rows, &place, time);
    return member ? member->row : 0; /* every note's warp is a member */
}

size_t row_of_message(const struct rows *rows, const struct timeline_context *context, const struct origin *origin)
{
    if (!context)
        return rows->count;
    struct warp_place place = {(uint32_t)(context - cuo_context_at(rows->timeline, 0)),
                               .block_x = origin->first_thread};
    if (origin->device >= 0)
        place = (struct warp_place){place.context,
                                    origin->block[0],
                                    origin->block[1] | origin->block[2] << 16,
                                    (int32_t)origin->launch,
                                    (uint16_t)origin->multiprocessor,
                                    (uint16_t)(origin->first_thread / 32)};
    uint64_t time = cuo_wall_time_of(context, origin->device_time);
    const struct member *member = find_member(rows, &place, time);
    if (!member && (int64_t)origin->launch >= REPLAY_STEP) {
        place.launch = (int32_t)(origin->launch % REPLAY_STEP);
        member = find_member(rows, &place, time);
    }
    return member ? member->row : rows->count;
}

struct phrase name_of_row(const struct rows *rows, const struct row *row)
{
    struct phrase name = name_of_warp(rows->timeline, &row->place);
    bool is_host = cuo_context_at(rows->timeline, row->place.context)->key.device < 0;
    if (row->is_shared)
        snprintf(name.text, sizeof name.text, is_host ? "thread slot %u" : "warp slot %u",
                 is_host ? row->track : row->track % CUOUT_SEATS_PER_SM);
    else if (row->has_system_id)
        snprintf(name.text, sizeof name.text, "notes of thread id %u", row->place.block_x);
    return name;
}

struct phrase name_of_group(const struct rows *rows, const struct row *row)
{
    const struct timeline_context *context = cuo_context_at(rows->timeline, row->place.context);
    struct phrase name;
    char ordinal[32] = "";
    if (row->context_ordinal)
        snprintf(ordinal, sizeof ordinal, context->key.device < 0 ? ", process %u" : ", context %u",
                 row->context_ordinal + 1);
    snprintf(name.text, sizeof name.text, context->key.device < 0 ? "%s%s" : "%s%s, SM %u",
             name_of_device(context->rank, context->key.device), ordinal, row->place.multiprocessor);
    return name;
}
