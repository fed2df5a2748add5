/* Names, lists and clears up notes files. */
#include "notes/folder.h"

#include "notes/snapshot.h"
#include "os/shared_file.h"
#include "util/error.h"

enum { KEPT_FILES = 32 };
#define KEPT_TIME (CUO_MS * 1000 * 60 * 60 * 24)

bool cuo_notes_new_path(char path[CUO_NOTES_PATH_BYTES], const char *folder)
{
    /* Containers that share the folder repeat process ids, and another user could take a name that can be foreseen. */
    unsigned number = (unsigned)(cuo_random() ^ cuo_wall_time());
    return snprintf(path, CUO_NOTES_PATH_BYTES, "%s/cuout-%u-%08x.notes", folder, cuo_process_id(), number) <
           CUO_NOTES_PATH_BYTES;
}

/* Returns the process id in a notes file's name, or zero for any other name. */
static unsigned process_in(const char *name)
{
    char digits[11];
    int end = 0;
    sscanf(name, "cuout-%10[0-9]-%*8[0-9a-f].notes%n", digits, &end);
    return end && !name[end] ? (unsigned)strtoul(digits, NULL, 10) : 0;
}

struct listing {
    struct buffer *files;
    bool has_memory;
};

static bool add_file(void *user, const char *path, const char *name, uint64_t changed_ns)
{
    struct listing *listing = user;
    struct notes_file file = {.process = process_in(name), .time = changed_ns};
    int fd;
    if (!file.process || cuo_shared_file_open(path, &fd))
        return true;
    file.is_held = cuo_shared_file_is_held(fd);
    cuo_file_close(fd);
    listing->has_memory = (file.path = strdup(path)) && cuo_buffer_append(listing->files, &file, sizeof file);
    if (!listing->has_memory)
        free(file.path);
    return listing->has_memory;
}

static int newest_first(const void *left, const void *right)
{
    const struct notes_file *a = left, *b = right;
    return a->time != b->time ? (a->time < b->time) - (a->time > b->time) : strcmp(b->path, a->path);
}

static size_t count_of(const struct buffer *files)
{
    return files->size / sizeof(struct notes_file);
}

static void sort(struct buffer *files)
{
    if (files->size)
        qsort(files->bytes, count_of(files), sizeof(struct notes_file), newest_first);
}

int cuo_notes_list(const char *folder, struct buffer *files)
{
    struct listing listing = {files, true};
    int error = cuo_list_own_files(folder, add_file, &listing);
    sort(files);
    if (error)
        return cuo_fail(CUOUT_ERR_IO, "cannot list the notes files in %s: %s; CUOUT_NOTES_DIR chooses the folder",
                        folder, cuo_strerror(error));
    return listing.has_memory ? CUOUT_OK : cuo_out_of_memory();
}

void cuo_notes_free_list(struct buffer *files)
{
    for (size_t i = 0; i < count_of(files); i++)
        free(((struct notes_file *)(void *)files->bytes)[i].path);
    cuo_buffer_free(files);
}

/* A process can have another job's file open to read it, but only for an instant. */
static bool take_open_file(void *found, const char *path, const char *name, uint64_t changed_ns)
{
    (void)changed_ns;
    if (process_in(name))
        snprintf(found, CUO_NOTES_PATH_BYTES, "%s", path);
    return !*(char *)found;
}

int cuo_notes_find(const char *folder, unsigned process, char path[CUO_NOTES_PATH_BYTES])
{
    *path = 0;
    cuo_list_open_files(process, take_open_file, path);
    if (*path)
        return CUOUT_OK;
    struct buffer list = {0};
    int status = cuo_notes_list(folder, &list);
    const struct notes_file *files = (const void *)list.bytes, *best = NULL;
    for (size_t i = 0; i < count_of(&list); i++)
        if (files[i].process == process && (!best || files[i].is_held > best->is_held))
            best = &files[i];
    if (best)
        snprintf(path, CUO_NOTES_PATH_BYTES, "%s", best->path);
    else if (!status)
        status = cuo_fail(CUOUT_ERR_IO, "process %u has no notes file in %s: %s", process, folder,
                          cuo_process_exists(process) ? "it has left no note, has notes off, or is another user's"
                                                      : "there is no such process, and a clean exit removes the file");
    cuo_notes_free_list(&list);
    return status;
}

/* A job that has run for days and was killed just now has an old file with new notes. */
static void date_by_last_note(struct notes_file *file)
{
    struct notes_snapshot snapshot = {0};
    uint64_t last = cuo_snapshot_of_file(&snapshot, file->path) ? 0 : cuo_snapshot_last_time(&snapshot);
    file->time = last > file->time ? last : file->time;
    cuo_snapshot_free(&snapshot);
}

void cuo_notes_clear_up(const char *folder)
{
    struct buffer list = {0};
    cuo_notes_list(folder, &list);
    struct notes_file *files = (void *)list.bytes;
    uint64_t now = cuo_wall_time();
    for (size_t i = 0; i < count_of(&list); i++)
        if (!files[i].is_held && files[i].time + KEPT_TIME < now)
            date_by_last_note(&files[i]);
    sort(&list);
    for (size_t i = 0, ended = 0; i < count_of(&list); i++)
        if (!files[i].is_held && (++ended > KEPT_FILES || files[i].time + KEPT_TIME < now))
            remove(files[i].path);
    cuo_notes_free_list(&list);
}
