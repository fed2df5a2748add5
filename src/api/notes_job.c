/* Turns a process id or a path into a snapshot. */
#include "api/notes_job.h"

#include "config/variables.h"
#include "notes/store.h"
#include "util/error.h"
#include "util/words.h"

#include <limits.h>

int cuo_notes_folder(char folder[CUO_NOTES_PATH_BYTES])
{
    static const char name[] = "CUOUT_NOTES_DIR";
    struct parsed_options parsed = {0};
    const char *value = cuo_variable(name);
    int status = value && cuo_trim(value).size ? cuo_parse_option(&parsed, name, value, name) : CUOUT_OK;
    snprintf(folder, CUO_NOTES_PATH_BYTES, "%s",
             *parsed.recorders.notes_folder ? parsed.recorders.notes_folder : CUO_NOTES_FOLDER);
    return status;
}

unsigned cuo_process_named(const char *job)
{
    static const struct unit_word plain[] = {{"", 1}, {NULL, 0}};
    uint64_t number;
    return cuo_read_amount(cuo_trim(job), plain, &number) && number <= INT_MAX ? (unsigned)number : 0;
}

int cuo_snapshot_of_job(struct notes_snapshot *snapshot, const char *job)
{
    unsigned process = cuo_process_named(job);
    if (!process)
        return cuo_snapshot_of_file(snapshot, job);
    if (process == cuo_process_id() && cuo_notes_exist())
        return cuo_snapshot_of_process(snapshot);
    if (CUO_WINDOWS)
        return cuo_fail(CUOUT_ERR_IO, "on Windows, only process %u itself can read its notes, with cuout_where",
                        process);
    char folder[CUO_NOTES_PATH_BYTES], path[CUO_NOTES_PATH_BYTES];
    int status = cuo_notes_folder(folder);
    if (status || (status = cuo_notes_find(folder, process, path)))
        return status;
    return cuo_snapshot_of_file(snapshot, path);
}
