/* Groups warps by their latest notes, and ranks the groups and the launches. */
#include "notes/survey.h"

#include "decode/label.h"
#include "util/hash_table.h"

#include <cuout/detail/filter.h>

enum {
    FEW_VALUES = 8,   /* an argument with more would make so many groups that they would hide the one that matters */
    GAP_FACTOR = 8,   /* a gap in time splits a group if it is this many times the span of the group's middle half, */
    LEAST_GAP = 20000 /* plus this many nanoseconds */
};

/* What sets a launch apart from the newest one, and from those that are older than itself. */
enum suspicion { ENDS_LIKE_ANOTHER, HAS_OTHER_VALUES, HAS_OTHER_SITE, HAS_STRAGGLERS };

typedef int comparison(const void *, const void *);

/* Returns how many of `count` members, from the first on, compare equal. */
static size_t run_length(const struct member *members, size_t count, comparison *compare)
{
    size_t length = 1;
    while (length < count && !compare(members, members + length))
        length++;
    return length;
}

static int by_context(const void *left, const void *right)
{
    const struct noter *a = ((const struct member *)left)->noter, *b = ((const struct member *)right)->noter;
    return a->device != b->device ? CUO_ORDER((unsigned)a->device, (unsigned)b->device)
                                  : CUO_ORDER(a->context, b->context);
}

static int by_launch(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = by_context(a, b);
    return order ? order : CUO_ORDER(a->noter->launch, b->noter->launch);
}

static int by_likeness(const void *left, const void *right)
{
    return memcmp(&((const struct member *)left)->likeness, &((const struct member *)right)->likeness,
                  sizeof(struct likeness));
}

static int by_block(const void *left, const void *right)
{
    const uint32_t *a = ((const struct member *)left)->noter->block, *b = ((const struct member *)right)->noter->block;
    return a[2] != b[2] ? CUO_ORDER(a[2], b[2]) : a[1] != b[1] ? CUO_ORDER(a[1], b[1]) : CUO_ORDER(a[0], b[0]);
}

int cuo_compare_places(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = by_block(a, b);
    return order ? order : CUO_ORDER(a->noter->warp, b->noter->warp);
}

static int by_time(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = CUO_ORDER(a->note->device_time, b->note->device_time);
    return order ? order : cuo_compare_places(a, b);
}

static int by_size(const void *left, const void *right)
{
    const struct warp_group *a = left, *b = right;
    return a->blocks != b->blocks   ? CUO_ORDER(a->blocks, b->blocks)
           : a->weight != b->weight ? CUO_ORDER(a->weight, b->weight)
                                    : by_time(a->members, b->members);
}

static int by_age(const void *left, const void *right)
{
    const struct launch_survey *a = left, *b = right;
    return a->oldest != b->oldest ? CUO_ORDER(a->oldest, b->oldest) : by_launch(a->groups->members, b->groups->members);
}

static int by_suspicion(const void *left, const void *right)
{
    const struct launch_survey *a = left, *b = right;
    return a->suspicion != b->suspicion ? b->suspicion - a->suspicion : by_age(a, b);
}

/* Leaves the members in the order of their places. */
static size_t count_blocks(struct member *members, size_t count)
{
    size_t blocks = 0;
    qsort(members, count, sizeof *members, cuo_compare_places);
    for (size_t i = 0; i < count; i += run_length(members + i, count - i, by_block))
        blocks++;
    return blocks;
}

static struct member member_of(const struct notes_snapshot *snapshot, const struct noter *noter)
{
    struct member member = {.noter = noter, .note = cuo_notes_of(snapshot, noter)};
    if (!member.note->label)
        return member;
    member.likeness.site = member.note->label->hash;
    cuout_place place = {0, 0};
    uint64_t *argument = member.arguments;
    for (const char *type = cuo_label_strings(member.note->label).types; *type; type++) {
        uint64_t halves[2] = {0};
        memcpy(halves, (const char *)member.note->values + cuout_next_place(&place, *type), cuout_type_bytes(*type));
        *argument++ = halves[0] + halves[1] * 0x9e3779b97f4a7c15u;
    }
    return member;
}

struct value_count {
    uint64_t value; /* the key */
    size_t count;
};
static const struct hash_shape value_shape = {sizeof(struct value_count), sizeof(uint64_t)};

/*
 * Lets one argument split the warps at a site, if most of them agree on a value or on two, as they do on a round. An
 * argument that differs all over, as a tile does, splits nothing. Returns false if there is no memory.
 */
static bool split_by_argument(struct member *members, size_t count, int argument)
{
    struct hash_table values = {0};
    struct value_count first = {0}, second = {0};
    size_t voters = 0;
    for (const struct member *member = members; member < members + count; member++) {
        if (!member->note->has_values)
            continue;
        struct value_count *entry = cuo_hash_find(&values, value_shape, &member->arguments[argument]);
        if (!entry && !(entry = cuo_hash_add(&values, value_shape, &member->arguments[argument]))) {
            cuo_hash_free(&values);
            return false;
        }
        entry->count++;
        voters++;
    }
    for (size_t i = 0; i < values.count; i++) {
        const struct value_count *entry = cuo_hash_at(&values, value_shape, i);
        second = entry->count > first.count ? first : entry->count > second.count ? *entry : second;
        first = entry->count > first.count ? *entry : first;
    }
    bool splits = 2 * first.count > voters || 4 * (first.count + second.count) >= 3 * voters;
    for (struct member *member = members; splits && member < members + count; member++) {
        uint64_t value =
            member->note->has_values ? member->arguments[argument] : first.value; /* such a warp is moving */
        if (values.count <= FEW_VALUES || value == first.value ||
            (value == second.value && 8 * second.count > voters)) {
            member->likeness.shared |= 1u << argument;
            member->likeness.values[argument] = value;
        }
    }
    cuo_hash_free(&values);
    return true;
}

/* Where the next group and the next launch go. */
struct cursor {
    struct warp_group *group;
    struct launch_survey *launch;
};

/*
 * A stuck block's warps are one group or a few, of any sizes, so age alone orders the groups of one block. If the
 * launch has no other block, it is the few warps that matter.
 */
static void add_group(struct cursor *next, struct member *members, size_t count, bool is_stale)
{
    if (!count)
        return;
    size_t blocks = count_blocks(members, count);
    qsort(members, count, sizeof *members, by_time);
    *next->group++ =
        (struct warp_group){members, count, blocks, blocks == 1 && next->launch->blocks > 1 ? 0 : count, is_stale};
}

static uint64_t time_between(const struct member *older, const struct member *newer)
{
    return newer->note->device_time - older->note->device_time;
}

/* Of warps that are alike, sets apart those that stopped long before the rest, and those that went on long after. */
static void split_by_time(struct cursor *next, struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_time);
    size_t start = count / 4, end = count - count / 4;
    uint64_t gap = GAP_FACTOR * time_between(members + start, members + end - 1) + LEAST_GAP;
    while (start && time_between(members + start - 1, members + start) <= gap)
        start--;
    while (end < count && time_between(members + end - 1, members + end) <= gap)
        end++;
    add_group(next, members, start, true);
    add_group(next, members + start, end - start, false);
    add_group(next, members + end, count - end, false);
}

static bool add_launch(struct cursor *next, struct member *members, size_t count)
{
    struct warp_group *groups = next->group;
    struct launch_survey *launch = next->launch;
    *launch = (struct launch_survey){.groups = groups, .warps = count, .oldest = UINT64_MAX, .telling = groups};
    launch->blocks = count_blocks(members, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t time = members[i].note->device_time;
        launch->oldest = time < launch->oldest ? time : launch->oldest;
        launch->newest = time > launch->newest ? time : launch->newest;
    }
    qsort(members, count, sizeof *members, by_likeness); /* which is only the site so far */
    for (size_t i = 0, length; i < count; i += length) {
        length = run_length(members + i, count - i, by_likeness);
        for (int argument = 0; argument < CUO_NOTE_ARGUMENTS; argument++)
            if (!split_by_argument(members + i, length, argument))
                return false;
    }
    qsort(members, count, sizeof *members, by_likeness);
    for (size_t i = 0, length; i < count; i += length)
        split_by_time(next, members + i, length = run_length(members + i, count - i, by_likeness));
    launch->group_count = (size_t)(next->group - groups);
    qsort(groups, launch->group_count, sizeof *groups, by_size);
    next->launch++;
    return true;
}

/* Rates a launch by the endings in `seen`, and adds its own. Returns false if there is no memory. */
static bool rate_launch(struct launch_survey *launch, struct hash_table *seen)
{
    static const struct hash_shape shape = {sizeof(struct likeness), sizeof(struct likeness)};
    const struct warp_group *end = launch->groups + launch->group_count;
    for (const struct warp_group *group = launch->groups; group < end; group++) {
        const struct likeness *likeness = &group->members->likeness, site = {likeness->site, UINT64_MAX, {0}};
        bool is_new = !cuo_hash_find(seen, shape, likeness);
        bool is_few = launch->blocks > 1 ? 4 * group->blocks <= launch->blocks : 4 * group->count <= launch->warps;
        int suspicion = group->is_stale || (is_few && is_new) ? HAS_STRAGGLERS
                        : !cuo_hash_find(seen, shape, &site)  ? HAS_OTHER_SITE
                        : is_new                              ? HAS_OTHER_VALUES
                                                              : ENDS_LIKE_ANOTHER;
        if (suspicion > launch->suspicion) {
            launch->suspicion = suspicion;
            launch->telling = group;
        }
    }
    for (const struct warp_group *group = launch->groups; group < end; group++) {
        const struct likeness keys[] = {group->members->likeness, {group->members->likeness.site, UINT64_MAX, {0}}};
        for (int i = 0; i < 2; i++)
            if (!cuo_hash_find(seen, shape, &keys[i]) && !cuo_hash_add(seen, shape, &keys[i]))
                return false;
    }
    return true;
}

/*
 * A loop leaves remains of many launches that ended alike, and only the oldest of those is rated highly. The others
 * cannot then crowd out a kernel that hangs in another stream.
 */
static bool rank_launches(struct launch_survey *launches, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (launches[i].newest >= launches->newest) {
            struct launch_survey newer = launches[i];
            launches[i] = *launches;
            *launches = newer;
        }
    }
    qsort(launches + 1, count - 1, sizeof *launches, by_age);
    struct hash_table seen = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = rate_launch(&launches[i], &seen);
    cuo_hash_free(&seen);
    qsort(launches + 1, count - 1, sizeof *launches, by_suspicion);
    return has_memory;
}

static bool add_context(struct survey *survey, struct cursor *next, struct member *members, size_t count)
{
    struct launch_survey *launches = next->launch;
    for (size_t i = 0, length; i < count; i += length)
        if (!add_launch(next, members + i, length = run_length(members + i, count - i, by_launch)))
            return false;
    size_t launch_count = (size_t)(next->launch - launches);
    survey->contexts[survey->context_count++] = (struct context_survey){members->noter, launches, launch_count, false};
    return rank_launches(launches, launch_count);
}

static bool passes(const struct note_filter *filter, const struct noter *noter)
{
    if (noter->device < 0)
        return !filter->has_launch;
    return (!filter->has_launch || noter->launch == filter->launch) &&
           cuout_block_passes(filter->block_x, filter->block_yz, noter->block[0],
                              noter->block[1] | noter->block[2] << 16);
}

bool cuo_survey_make(struct survey *survey, const struct notes_snapshot *snapshot, const struct note_filter *filter)
{
    size_t most = cuo_noter_count(snapshot), count = 0;
    survey->snapshot = snapshot;
    if (!most)
        return true;
    struct member *members = survey->members = calloc(most, sizeof *members);
    struct cursor next = {survey->groups = calloc(most, sizeof *survey->groups),
                          survey->launches = calloc(most, sizeof *survey->launches)};
    survey->contexts = calloc(CUO_MAX_NOTE_TABLES, sizeof *survey->contexts);
    if (!members || !next.group || !next.launch || !survey->contexts)
        return false;
    for (size_t i = 0; i < most; i++)
        if (passes(filter, cuo_noter_at(snapshot, i)))
            members[count++] = member_of(snapshot, cuo_noter_at(snapshot, i));
    qsort(members, count, sizeof *members, by_launch);
    for (size_t i = 0, length; i < count; i += length)
        if (!add_context(survey, &next, members + i, length = run_length(members + i, count - i, by_context)))
            return false;
    return true;
}

void cuo_survey_free(struct survey *survey)
{
    free(survey->contexts);
    free(survey->members);
    free(survey->groups);
    free(survey->launches);
    *survey = (struct survey){0};
}
