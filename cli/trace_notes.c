/* Matches notes files with the writers of capture files, by host and process id. */
#include "trace_notes.h"

#include "complain.h"
#include "config/settings.h"
#include "notes/folder.h"
#include "notes/snapshot.h"
#include "os/os.h"
#include "util/error.h"

/* A file's ranks start within this of the last of them, which is the only start that its reader keeps. */
#define START_SLACK (60000 * CUO_MS)

enum { MAX_SEARCHES = 1024 }; /* for each capture file, since each lists a folder */

struct named_notes {
    struct notes_snapshot snapshot;
    bool is_used;
};

static bool is_notes_file(const char *path)
{
    char magic[sizeof CUO_NOTES_MAGIC - 1];
    size_t size = 0;
    int fd;
    if (cuo_file_open(path, &fd))
        return false;
    bool is = !cuo_file_read_some(fd, magic, sizeof magic, &size) && size == sizeof magic &&
              !memcmp(magic, CUO_NOTES_MAGIC, sizeof magic);
    cuo_file_close(fd);
    return is;
}

bool take_notes_file(void *user, const char *path)
{
    struct trace_notes *notes = user;
    struct named_notes named = {0};
    if (!is_notes_file(path))
        return false;
    if (cuo_snapshot_of_file(&named.snapshot, path)) {
        complain("%s", cuo_error_text());
        notes->has_failed = true;
    }
    need_memory(cuo_buffer_append(&notes->named, &named, sizeof named));
    return true;
}

static bool is_of_writer(const struct notes_snapshot *snapshot, const struct writer *writer)
{
    return snapshot->process == writer->key.process &&
           cuo_crc(snapshot->host, strlen(snapshot->host)) == writer->host_crc;
}

/* An earlier or a later process can have had the same id. */
static bool is_of_same_run(const struct notes_snapshot *snapshot, const struct capture *capture,
                           const struct writer *writer)
{
    uint64_t start = snapshot->is_running ? cuo_process_start(snapshot->process) : 0;
    return (!start || !writer->process_start || start == writer->process_start) &&
           cuo_snapshot_last_time(snapshot) + START_SLACK >= capture->info.start_ns;
}

static void find_notes(struct trace_notes *notes, const struct capture *capture, const struct writer *writer)
{
    static struct settings settings;
    char path[CUO_NOTES_PATH_BYTES];
    struct notes_snapshot snapshot = {0};
    if (!*settings.recorders.notes_folder && cuo_settings_read(&settings, NULL))
        snprintf(settings.recorders.notes_folder, sizeof settings.recorders.notes_folder, CUO_NOTES_FOLDER);
    if (!cuo_notes_find(settings.recorders.notes_folder, (unsigned)writer->key.process, path) &&
        !cuo_snapshot_of_file(&snapshot, path) && is_of_writer(&snapshot, writer) &&
        is_of_same_run(&snapshot, capture, writer))
        need_memory(cuo_timeline_add_snapshot(notes->timeline, writer->key, &snapshot));
    cuo_snapshot_free(&snapshot);
}

void add_writers_notes(void *user, const struct capture *capture)
{
    struct trace_notes *notes = user;
    struct named_notes *named = (void *)notes->named.bytes;
    char host[CUO_HOST_BYTES];
    cuo_host_name(host);
    size_t searches = 0;
    /* The latest comes first, since `cuout run` is a writer with the same process id as its program. */
    for (size_t n = capture->sequence.writers.count; n--;) {
        const struct writer *writer = (const struct writer *)(const void *)capture->sequence.writers.all.bytes + n;
        bool is_named = false;
        for (size_t i = 0; i < notes->named.size / sizeof *named; i++) {
            if (!is_of_writer(&named[i].snapshot, writer))
                continue;
            need_memory(named[i].is_used ||
                        cuo_timeline_add_snapshot(notes->timeline, writer->key, &named[i].snapshot));
            is_named = named[i].is_used = true;
        }
        if (!is_named && !writer->has_ended && writer->host_crc == cuo_crc(host, strlen(host)) &&
            searches++ < MAX_SEARCHES)
            find_notes(notes, capture, writer);
    }
}

void add_other_notes(struct trace_notes *notes)
{
    struct named_notes *named = (void *)notes->named.bytes;
    for (size_t i = 0; i < notes->named.size / sizeof *named; i++) {
        struct writer_key writer = {named[i].snapshot.start_ns, named[i].snapshot.process};
        need_memory(named[i].is_used || cuo_timeline_add_snapshot(notes->timeline, writer, &named[i].snapshot));
        cuo_snapshot_free(&named[i].snapshot);
    }
    cuo_buffer_free(&notes->named);
}
