/* cuout where: shows where each warp of a job last was, or lists the jobs that have notes. */
#include "where.h"

#include "api/notes_job.h"
#include "complain.h"
#include "launches.h"
#include "notes/phrases.h"
#include "notes/report.h"
#include "show.h"
#include "util/error.h"

static void show_job(const struct notes_file *file, const struct notes_snapshot *snapshot)
{
    struct buffer age = {0}, names = {0};
    struct writer age_writer = {&age, true}, writer = {&names, true};
    uint64_t last = cuo_snapshot_last_time(snapshot);
    if (last)
        cuo_say_duration(&age_writer, snapshot->taken_ns - last);
    cuo_say(&age_writer, "%s", last ? " ago" : "none");
    cuo_say_escaped(&writer, file->path);
    cuo_say(&writer, "  ");
    cuo_say_escaped(&writer, snapshot->program);
    need_memory(age_writer.has_memory && writer.has_memory);
    char rank[16] = "-";
    if (snapshot->rank >= 0)
        snprintf(rank, sizeof rank, "%d", snapshot->rank);
    show("%7u  %4s  %-22s  %-11s  %s\n", snapshot->process, rank, cuo_state_of(snapshot), age.bytes, names.bytes);
    cuo_buffer_free(&age);
    cuo_buffer_free(&names);
}

static int fail(void)
{
    complain("%s", cuo_error_text());
    return EXIT_MISSING;
}

static int list_jobs(void)
{
    char folder[CUO_NOTES_PATH_BYTES];
    if (CUO_WINDOWS)
        refuse_usage("on Windows, where needs a notes file that was copied from Linux");
    if (cuo_notes_folder(folder))
        refuse_usage("%s", cuo_error_text());
    struct buffer list = {0};
    int status = cuo_notes_list(folder, &list) ? fail() : EXIT_SUCCESS;
    const struct notes_file *files = (const void *)list.bytes;
    if (list.size)
        show("%7s  %4s  %-22s  %-11s  %s\n", "PID", "RANK", "STATE", "LAST NOTE", "FILE AND PROGRAM");
    else if (!status)
        complain("none of your jobs has notes in %s", folder);
    for (size_t i = 0; i < list.size / sizeof *files; i++) {
        struct notes_snapshot snapshot = {0};
        if (cuo_snapshot_of_file(&snapshot, files[i].path))
            status = fail();
        else
            show_job(&files[i], &snapshot);
        cuo_snapshot_free(&snapshot);
    }
    cuo_notes_free_list(&list);
    return status;
}

/* Returns true if there is something to show. Among several, a process that has no file can be the one that differs. */
static bool take_snapshot(struct notes_snapshot *snapshot, const char *job, bool is_alone, int *exit_status)
{
    int status = cuo_snapshot_of_job(snapshot, job);
    if (!status)
        return true;
    *exit_status = fail();
    if (status == CUOUT_ERR_DAMAGED && cuo_noter_count(snapshot))
        return true;
    cuo_snapshot_free(snapshot);
    unsigned process = cuo_process_named(job);
    if (is_alone || status != CUOUT_ERR_IO || !process || !cuo_process_exists(process))
        return false;
    *snapshot = (struct notes_snapshot){.process = process, .rank = -1, .is_running = true};
    return true;
}

static void see_launches(const struct notes_snapshot *snapshot, uint64_t chosen)
{
    for (size_t i = 0; i < cuo_noter_count(snapshot); i++) {
        const struct noter *noter = cuo_noter_at(snapshot, i);
        if (noter->device >= 0 && (uint64_t)noter->launch == chosen)
            see_chosen_launch();
        else if (noter->device >= 0)
            see_launch((uint64_t)noter->launch);
    }
}

static int show_jobs(const struct request *request)
{
    struct notes_snapshot *snapshots = calloc(request->file_count, sizeof *snapshots);
    need_memory(snapshots);
    int status = EXIT_SUCCESS;
    size_t count = 0;
    for (size_t i = 0; i < request->file_count; i++)
        count += take_snapshot(&snapshots[count], request->files[i], request->file_count == 1, &status);
    for (size_t i = 0; request->has_launch && i < count; i++)
        see_launches(&snapshots[i], request->launch);
    const cuout_rule *rule = &request->policy.rule;
    struct note_filter filter = {rule->block_x, rule->block_yz, request->has_launch, (int64_t)request->launch};
    struct buffer text = {0};
    if (count) {
        need_memory(cuo_notes_report(snapshots, count, &filter, request->top, &text));
        show_bytes(cuo_span_of(&text));
    }
    cuo_buffer_free(&text);
    for (size_t i = 0; i < count; i++)
        cuo_snapshot_free(&snapshots[i]);
    free(snapshots);
    return status;
}

int run_where(const struct request *request)
{
    return request->file_count ? show_jobs(request) : list_jobs();
}
