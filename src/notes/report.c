/* Lays out the report: processes, their contexts, launches and groups. */
#include "notes/report.h"

#include "notes/odd_ones.h"
#include "notes/phrases.h"
#include "notes/store.h"

enum { BRIEF_GROUPS = 4, BRIEF_LAUNCHES = 2, BRIEF_LINES = 8 }; /* a brief report starts no context after these lines */

struct report {
    struct writer out;
    size_t top;
    bool is_brief;
    const struct notes_snapshot *snapshot; /* the one that is being shown */
    uint64_t now;                          /* what its ages count back from */
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void say_age_and_note(struct report *report, const struct note *note)
{
    cuo_say(&report->out, ", ");
    cuo_say_duration(&report->out, report->now - note->time);
    cuo_say(&report->out, " old: ");
    cuo_say_note(&report->out, note);
    cuo_say(&report->out, "\n");
}

/* Ends a line with a group's size, and its oldest member's note. */
static void say_group_line(struct report *report, const struct warp_group *group)
{
    cuo_say_count(&report->out, group->count, group->members->noter->device < 0 ? "thread" : "warp");
    cuo_say(&report->out, " (%s", group->count > 1 ? "oldest: " : "");
    cuo_say_place(&report->out, group->members->noter);
    cuo_say(&report->out, ")");
    say_age_and_note(report, group->members->note);
}

static void say_earlier_notes(struct report *report, const struct member *member, size_t most)
{
    size_t count = member->noter->note_count - 1;
    for (size_t i = 1; i <= least(count, most); i++) {
        cuo_say(&report->out, "      ");
        cuo_say_duration(&report->out, member->note->device_time - member->note[i].device_time);
        cuo_say(&report->out, " earlier: ");
        cuo_say_note(&report->out, &member->note[i]);
        cuo_say(&report->out, "\n");
    }
    if (count > most)
        cuo_say(&report->out, "      and %zu more before that\n", count - most);
}

/* Shows the next oldest members whose values differ from those that were shown last. */
static void say_other_values(struct report *report, const struct warp_group *group, size_t most)
{
    const struct member *shown = group->members;
    for (const struct member *member = shown + 1; most && member < group->members + group->count; member++) {
        if (!member->note->has_values || !memcmp(member->arguments, shown->arguments, sizeof shown->arguments))
            continue;
        cuo_say(&report->out, "    with other values: ");
        cuo_say_place(&report->out, member->noter);
        say_age_and_note(report, member->note);
        shown = member;
        most--;
    }
}

static void say_group(struct report *report, const struct warp_group *group)
{
    size_t details = report->top < 3 ? 1 : report->top / 3;
    cuo_say(&report->out, "  ");
    say_group_line(report, group);
    if (report->is_brief)
        return;
    say_earlier_notes(report, group->members, details);
    if (group->count == 1)
        return;
    cuo_say(&report->out, "    all: ");
    cuo_say_ranges(&report->out, group, details);
    cuo_say(&report->out, "\n");
    say_other_values(report, group, details - 1);
}

static void say_rest(struct report *report, size_t count, size_t shown, const char *noun)
{
    if (count == shown)
        return;
    cuo_say(&report->out, "  and ");
    cuo_say_count(&report->out, count - shown, noun);
    cuo_say(&report->out, "\n");
}

static long long number_of(const struct launch_survey *launch)
{
    return launch->groups->members->noter->launch;
}

static void say_heading(struct report *report, const struct context_survey *context, bool shares_device)
{
    const struct launch_survey *launch = context->launches;
    if (context->noter->device < 0) {
        cuo_say(&report->out, "host: ");
        cuo_say_count(&report->out, launch->warps, "thread");
    } else {
        cuo_say(&report->out, "device %d, ", context->noter->device);
        if (shares_device)
            cuo_say(&report->out, "context %u, ", context->noter->context);
        cuo_say(&report->out, "launch %lld: ", number_of(launch));
        cuo_say_count(&report->out, launch->warps, "warp");
        cuo_say(&report->out, " in ");
        cuo_say_count(&report->out, launch->blocks, "block");
    }
    cuo_say(&report->out, "%s%s\n", context->noter->has_faulted ? "; a kernel has faulted" : "",
            context->differs ? "; differs from the other devices" : "");
}

static void say_context(struct report *report, const struct context_survey *context, bool shares_device)
{
    const struct launch_survey *launch = context->launches;
    say_heading(report, context, shares_device);
    size_t shown = least(launch->group_count, report->top), others = context->launch_count - 1;
    for (size_t i = 0; i < shown; i++)
        say_group(report, &launch->groups[i]);
    say_rest(report, launch->group_count, shown, "more group");
    if (!others)
        return;
    cuo_say(&report->out, "device %d, other launches, which have finished or are stuck too%s:\n",
            context->noter->device, report->is_brief ? "" : " (--launch N shows one in full)");
    shown = least(others, report->is_brief ? BRIEF_LAUNCHES : report->top);
    for (size_t i = 1; i <= shown; i++) {
        cuo_say(&report->out, "  launch %lld: ", number_of(&launch[i]));
        say_group_line(report, launch[i].telling);
    }
    say_rest(report, others, shown, "more launch");
}

static size_t count_lines(const struct buffer *text, size_t from)
{
    size_t lines = 0;
    for (size_t i = from; i < text->size; i++)
        lines += text->bytes[i] == '\n';
    return lines;
}

/* Shows the devices that have faulted or that differ, then the other devices, and then the host. */
static void say_contexts(struct report *report, const struct survey *survey)
{
    const struct context_survey *first = survey->contexts, *end = first + survey->context_count;
    size_t start = report->out.text->size;
    for (int urgency = 2; urgency >= 0; urgency--) {
        for (const struct context_survey *context = first; context < end; context++) {
            int device = context->noter->device;
            if ((context->noter->has_faulted ? 2 : context->differs) == urgency &&
                (!report->is_brief || count_lines(report->out.text, start) <= BRIEF_LINES))
                say_context(report, context,
                            (context > first && context[-1].noter->device == device) ||
                                (context + 1 < end && context[1].noter->device == device));
        }
    }
}

static void say_limits(struct report *report)
{
    const struct notes_snapshot *snapshot = report->snapshot;
    if (snapshot->passed_site_limit)
        cuo_say(&report->out,
                "The limit of %u sites was passed, and notes at the others show as [unknown site]; raise "
                "CUOUT_NOTES_SIZE.\n",
                snapshot->passed_site_limit);
    if (snapshot->has_unknown_seats)
        cuo_say(&report->out,
                "Some warps or host threads are missing: more of them left notes at once than there is room for.\n");
    if (snapshot->is_partial)
        cuo_say(
            &report->out,
            "Some notes are missing: they could not be kept in the file, and the job has said why on its stderr.\n");
}

static void say_name(struct report *report, const struct notes_snapshot *snapshot)
{
    if (snapshot->rank >= 0)
        cuo_say(&report->out, "rank %d, ", snapshot->rank);
    cuo_say(&report->out, "process %u", snapshot->process);
}

/* The ages of a job that has ended count back from its last note, or they would all look the same. */
static void say_process(struct report *report, const struct survey *survey)
{
    const struct notes_snapshot *snapshot = report->snapshot = survey->snapshot;
    bool has_ended = !snapshot->is_running && cuo_noter_count(snapshot);
    report->now = has_ended ? cuo_snapshot_last_time(snapshot) : snapshot->taken_ns;
    say_name(report, snapshot);
    if (*snapshot->program) {
        cuo_say(&report->out, " (");
        cuo_say_escaped(&report->out, snapshot->program);
        cuo_say(&report->out, " on ");
        cuo_say_escaped(&report->out, snapshot->host);
        cuo_say(&report->out, ")");
    }
    cuo_say(&report->out, ": %s", cuo_state_of(snapshot));
    if (has_ended) {
        char when[20];
        cuo_local_time(report->now / (1000 * CUO_MS), when);
        cuo_say(&report->out, "; ages are as of its last note, at %s", when);
    }
    cuo_say(&report->out, "\n");
    say_limits(report);
    if (survey->context_count)
        say_contexts(report, survey);
    else
        cuo_say(&report->out, "%s\n", cuo_noter_count(snapshot) ? "no notes pass the filters" : "no notes");
}

static bool survey_process(struct survey *survey, const struct notes_snapshot *snapshot,
                           const struct note_filter *filter)
{
    struct peer devices[CUO_MAX_NOTE_TABLES];
    size_t count = 0;
    if (!cuo_survey_make(survey, snapshot, filter))
        return false;
    for (; count < survey->context_count && survey->contexts[count].noter->device >= 0; count++)
        devices[count] = (struct peer){&survey->contexts[count], 1, survey->contexts[count].noter->has_faulted, 0};
    if (!cuo_find_odd_ones(devices, count))
        return false;
    for (size_t i = 0; i < count; i++)
        survey->contexts[i].differs = devices[i].oddness;
    return true;
}

struct process {
    struct survey survey;
    size_t oddness;
};

static int by_rank(const void *left, const void *right)
{
    const struct notes_snapshot *a = ((const struct process *)left)->survey.snapshot,
                                *b = ((const struct process *)right)->survey.snapshot;
    return a->rank != b->rank ? CUO_ORDER(a->rank, b->rank) : CUO_ORDER(a, b);
}

static int oddest_first(const void *left, const void *right)
{
    const struct process *a = left, *b = right;
    return a->oddness != b->oddness ? CUO_ORDER(b->oddness, a->oddness) : by_rank(a, b);
}

static bool rate_processes(struct process *processes, size_t count)
{
    struct peer *peers = calloc(count, sizeof *peers);
    for (size_t i = 0; peers && i < count; i++) {
        const struct survey *survey = &processes[i].survey;
        const struct notes_snapshot *snapshot = survey->snapshot;
        unsigned state =
            (unsigned)snapshot->is_running | (unsigned)snapshot->has_faulted << 1 | (unsigned)!snapshot->exit_ns << 2;
        peers[i] = (struct peer){survey->contexts, survey->context_count, state, 0};
    }
    bool has_memory = peers && cuo_find_odd_ones(peers, count);
    for (size_t i = 0; has_memory && i < count; i++)
        processes[i].oddness = peers[i].oddness;
    free(peers);
    return has_memory;
}

/* A rank that has never left a note has no file. Returns the number of gaps between the ranks. */
static size_t say_missing_ranks(struct report *report, struct process *processes, size_t count)
{
    size_t gaps = 0;
    qsort(processes, count, sizeof *processes, by_rank);
    for (size_t i = 1; i < count; i++) {
        int first = processes[i - 1].survey.snapshot->rank + 1, last = processes[i].survey.snapshot->rank - 1;
        if (!first || first > last || gaps++ >= report->top)
            continue;
        if (first == last)
            cuo_say(&report->out,
                    "rank %d is not among these files: it has left no note, has exited, or is elsewhere\n", first);
        else
            cuo_say(&report->out,
                    "ranks %d-%d are not among these files: they have left no note, have exited, or are elsewhere\n",
                    first, last);
    }
    return gaps;
}

/* Shows the processes that differ and one of the rest, or if none differs the first `top`. */
static void say_processes(struct report *report, struct process *processes, size_t count)
{
    size_t gaps = say_missing_ranks(report, processes, count), odd = 0;
    qsort(processes, count, sizeof *processes, oddest_first);
    while (odd < count && processes[odd].oddness)
        odd++;
    for (size_t i = 0; i < least(odd, report->top); i++) {
        say_name(report, processes[i].survey.snapshot);
        cuo_say(&report->out, " differs from the others%s\n",
                processes[i].survey.context_count ? "" : ": it has no notes");
    }
    if (!odd)
        cuo_say(&report->out, "none of the %zu processes%s stands out\n", count, gaps ? " here" : "");
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (odd && i >= odd ? i == odd || report->top >= SIZE_MAX : i < report->top) {
            cuo_say(&report->out, "\n");
            say_process(report, &processes[i].survey);
            shown++;
        }
    }
    if (shown < count)
        cuo_say(&report->out, "\nand %zu more of the %zu processes, which --top all shows\n", count - shown, count);
}

bool cuo_notes_report(const struct notes_snapshot *snapshots, size_t count, const struct note_filter *filter,
                      size_t top, struct buffer *text)
{
    struct report report = {.out = {text, true}, .top = top};
    struct process *processes = calloc(count, sizeof *processes);
    bool has_memory = processes;
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = survey_process(&processes[i].survey, &snapshots[i], filter);
    if (has_memory && count == 1)
        say_process(&report, &processes->survey);
    else if ((has_memory = has_memory && rate_processes(processes, count)))
        say_processes(&report, processes, count);
    for (size_t i = 0; processes && i < count; i++)
        cuo_survey_free(&processes[i].survey);
    free(processes);
    return has_memory && report.out.has_memory;
}

bool cuo_notes_report_briefly(struct buffer *text)
{
    struct notes_snapshot snapshot = {0};
    struct survey survey = {0};
    struct report report = {.out = {text, true}, .top = BRIEF_GROUPS, .is_brief = true, .snapshot = &snapshot};
    bool has_memory =
        !cuo_snapshot_of_process(&snapshot) && survey_process(&survey, &snapshot, &(struct note_filter){0});
    if (has_memory && survey.context_count) {
        report.now = snapshot.taken_ns;
        say_contexts(&report, &survey);
        say_limits(&report);
        if (cuo_notes_path())
            cuo_say(&report.out, "`cuout where %u` shows more\n", snapshot.process);
    }
    cuo_survey_free(&survey);
    cuo_snapshot_free(&snapshot);
    return has_memory && report.out.has_memory;
}
