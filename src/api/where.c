/* cuout_where. It starts neither cuout nor CUDA, so a watchdog can call it whatever the other threads are stuck in. */
#include "api/notes_job.h"
#include "notes/report.h"
#include "notes/store.h"
#include "util/error.h"

#include <limits.h>

int cuout_where(const char *job, int top, char *text, size_t capacity)
{
    if (!text && capacity)
        return cuo_fail(CUOUT_ERR_INVALID, "cuout_where was given a NULL text with a capacity of %zu", capacity);
    if (cuo_threads_are_gone())
        return cuo_fail(CUOUT_ERR_STATE, "cuout_where was called after Windows had ended the process's threads");
    struct notes_snapshot snapshot = {0};
    struct buffer report = {0};
    size_t rows = top < 0 ? SIZE_MAX : top ? (size_t)top : CUO_DEFAULT_TOP;
    cuo_defer_cancel();
    int status = job ? cuo_snapshot_of_job(&snapshot, job) : cuo_snapshot_of_process(&snapshot);
    if (!status && (!cuo_notes_report(&snapshot, 1, &(struct note_filter){0}, rows, &report) || report.size > INT_MAX))
        status = cuo_out_of_memory();
    if (capacity)
        snprintf(text, capacity, "%s", status ? "" : report.bytes);
    status = status ? status : (int)report.size;
    cuo_buffer_free(&report);
    cuo_snapshot_free(&snapshot);
    cuo_end_defer_cancel();
    return status;
}
