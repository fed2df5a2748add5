/*
 * cuout trace. It reads its files twice: first for their spans and notes, which it keeps in memory, and then for their
 * messages, which it need not keep, since it knows by then where each belongs.
 */
#include "trace.h"

#include "complain.h"
#include "os/os.h"
#include "perfetto.h"
#include "picture.h"
#include "show.h"
#include "trace_notes.h"

static bool has_suffix(const char *path, const char *wanted)
{
    const char *suffix = path ? strrchr(path, '.') : NULL;
    return suffix && cuo_is_word((struct span){suffix, strlen(suffix)}, wanted);
}

static bool is_picture(const char *path)
{
    return has_suffix(path, ".svg");
}

/* Release 0.1 wrote JSON under any name, so this has only the endings that nobody would choose for JSON. */
static void refuse_other_pictures(const char *path)
{
    static const char *const suffixes[] = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (has_suffix(path, suffixes[i]))
            refuse_usage("trace cannot write a %s file; end the name in .svg for a picture, or in .json for Perfetto",
                         suffixes[i]);
}

/* In a hang, the last event is often the begin of the span that matters, which would then have no width. */
static void stretch_running_warps(struct timeline *timeline)
{
    timeline->end += (timeline->recorded.last - timeline->recorded.first) / 20 + CUO_US;
    for (size_t i = 0; i < cuo_visit_count(timeline); i++)
        if (cuo_visit_at(timeline, i)->is_running)
            cuo_visit_at(timeline, i)->stop = timeline->end;
}

int run_trace(const struct request *request)
{
    struct timeline timeline = timeline_for(request);
    struct trace_notes notes = {.timeline = &timeline};
    struct inputs inputs;
    struct rows rows;
    refuse_other_pictures(request->output);
    if (request->has_top && !is_picture(request->output))
        refuse_usage("trace takes --top only for a picture, as with -o run.svg");
    open_inputs_with(&inputs, request,
                     (struct input_hooks){&timeline, true, take_notes_file, add_writers_notes, .user = &notes});
    while (next_event(&inputs))
        continue;
    add_other_notes(&notes);
    need_memory(cuo_timeline_finish(&timeline));
    if (timeline.unfinished_count)
        stretch_running_warps(&timeline);
    make_rows(&rows, &timeline);
    if (timeline.messages.last)
        rewind_inputs(&inputs);
    inputs.hides_progress = output_is_terminal();
    bool is_whole = (is_picture(request->output) ? draw_picture : write_perfetto)(&inputs, &rows);
    flush_output();
    is_whole &= !report_timeline(&timeline) && !notes.has_failed;
    free_rows(&rows);
    cuo_timeline_free(&timeline);
    return close_inputs(&inputs) || !is_whole ? EXIT_MISSING : EXIT_SUCCESS;
}
