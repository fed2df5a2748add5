/* Decides once for each site what it can, and the rest for each message. */
#include "choice.h"

#include "arguments.h"
#include "complain.h"
#include "place_pattern.h"
#include "system.h"
#include "table.h"
#include "util/kernel_pattern.h"

#include <math.h>

enum { NAMES_LISTED = 8 };

struct verdict {
    struct key key;
    const struct site *site;
    bool kernel_passes, place_passes, has_reals;
};

/* A process has one request, and its sites last as long as it does. */
static struct table verdicts = {.row_bytes = sizeof(struct verdict), .max_rows = SIZE_MAX};
static bool has_matched_kernel, has_matched_place;

static bool kernel_passes(const struct request *request, const char *name)
{
    struct buffer glob = {0};
    bool passes = !request->kernels.size;
    for (size_t at = 0; !passes && at < request->kernels.size; at++) {
        char next = request->kernels.bytes[at];
        need_memory(cuo_buffer_append(&glob, next == '\n' ? "" : &next, 1));
        if (next == '\n') {
            passes = cuo_kernel_matches(matches_glob, glob.bytes, name);
            glob.size = 0;
        }
    }
    cuo_buffer_free(&glob);
    has_matched_kernel |= passes;
    return passes;
}

static bool place_passes(const struct request *request, struct span file, int line)
{
    const struct place_pattern *patterns = (const void *)request->sites.bytes;
    bool passes = !request->sites.size;
    for (size_t i = 0; !passes && i < request->sites.size / sizeof *patterns; i++)
        passes = place_matches(&patterns[i], file, line);
    has_matched_place |= passes;
    return passes;
}

static const struct verdict *verdict_on(const struct request *request, const struct site *site)
{
    struct verdict *verdict = find_row(&verdicts, (struct key){.words = {(uintptr_t)site}});
    if (verdict->site)
        return verdict;
    verdict->site = site;
    verdict->kernel_passes = kernel_passes(request, site->function);
    verdict->place_passes =
        place_passes(request, (struct span){site->wire.file, strlen(site->wire.file)}, site->wire.line);
    for (const struct column *column = arguments_of(site); column->type; column++)
        verdict->has_reals |= cuo_is_real(number_type(column->type));
    return verdict;
}

/* A wrapper's message has its caller's file and line. */
static bool caller_passes(const struct request *request, struct row *row)
{
    const struct column *columns = row->group->site->columns;
    struct span file;
    int32_t line;
    memcpy(&line, cuo_value_in(row, columns[1]), sizeof line);
    return cuo_string_in(row, columns[0], &file) && file.bytes && place_passes(request, file, line);
}

static bool has_nan_or_infinity(struct row *row)
{
    for (const struct column *column = arguments_of(row->group->site); column->type; column++) {
        char type = number_type(column->type);
        struct numbers numbers = cuo_is_real(type) ? numbers_in(row, *column) : (struct numbers){0};
        for (size_t i = 0; i < numbers.count; i++) {
            cuout_chunk value = number_at(&numbers, i);
            if (!isfinite(real_of(type, &value)))
                return true;
        }
    }
    return false;
}

bool choose_messages(const struct request *request, struct event *event)
{
    struct message_group *group = &event->group;
    if (!request->kernels.size && !request->sites.size && !request->wants_nan)
        return true;
    const struct verdict *verdict = verdict_on(request, group->site);
    bool is_frame = event->kind == EVENT_FRAME;
    bool asks_caller = is_frame && !verdict->place_passes && group->site->wire.flags & CUOUT_DETAIL_SITE_LOCATED;
    struct origin origin = cuo_origin_of(group); /* as under run, the tap's text can be from any kernel */
    bool passes = (verdict->kernel_passes || cuo_is_tapped(&origin)) && (verdict->place_passes || asks_caller) &&
                  (!request->wants_nan || (is_frame && verdict->has_reals));
    if (!asks_caller && !(passes && request->wants_nan))
        return passes;
    struct row row = cuo_first_row(group, 1);
    for (uint32_t rest = group->lanes; rest; rest &= rest - 1, cuo_next_row(&row)) {
        if (origin.lanes & rest & -rest && !((!asks_caller || caller_passes(request, &row)) && passes &&
                                             (!request->wants_nan || has_nan_or_infinity(&row)))) {
            group->skipped |= rest & -rest;
            group->count--;
        }
    }
    return group->count;
}

/* Stores the first few distinct functions of the sites, or their places, in `list`. */
static void list_sites(bool by_place, struct buffer *list)
{
    char names[NAMES_LISTED + 1][256];
    size_t count = 0;
    for (size_t i = 0; i < verdicts.rows.count && count <= NAMES_LISTED; i++) {
        const struct site *site = ((const struct verdict *)row_at(&verdicts, i))->site;
        if (!*(by_place ? site->wire.file : site->function))
            continue;
        if (by_place)
            snprintf(names[count], sizeof *names, "%.240s:%d", site->wire.file, site->wire.line);
        else
            snprintf(names[count], sizeof *names, "%s", site->function);
        size_t same = 0;
        while (strcmp(names[same], names[count]) != 0)
            same++;
        count += same == count;
    }
    list->size = 0;
    for (size_t i = 0; i < count; i++)
        need_memory(cuo_buffer_append_text(list, i ? ", " : "") &&
                    cuo_buffer_append_text(list, i < NAMES_LISTED ? names[i] : "and more, which cuout stats lists"));
    need_memory(cuo_buffer_append(list, "", 1));
}

void report_unmatched_choices(const struct request *request)
{
    struct buffer list = {0};
    if (request->kernels.size && verdicts.rows.count && !has_matched_kernel) {
        list_sites(false, &list);
        complain("--kernel matches nothing; %s%s", *list.bytes ? "the messages are from " : "no message names a kernel",
                 list.bytes);
    }
    if (request->sites.size && verdicts.rows.count && !has_matched_place) {
        list_sites(true, &list);
        complain("--site matches nothing; %s%s",
                 *list.bytes ? "the sites are " : "the built-in printf has no file or line, so use --kernel",
                 list.bytes);
    }
    cuo_buffer_free(&list);
}
