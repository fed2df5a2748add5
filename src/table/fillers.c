/*
 * The calling thread gives each row its position, so the result does not depend on the threads. Each stretch of rows
 * gets a thread of its own, which also takes the stretch's page faults. So there is no lock.
 */
#include "table/fillers.h"

#include "table/places.h"

enum {
    STRETCH_BYTES = 4 << 20, /* two huge pages, so that threads seldom fault on the same one */
    MIN_ROWS = 4             /* fewer are filled about as fast as their frame is copied */
};

struct task {
    _Alignas(CUOUT_CHUNK_BYTES) struct message_group group; /* so that the frame is aligned */
    const struct sheet *sheet;
    char *rows;
    int64_t number;
};

static void *fill(void *user)
{
    struct filler *filler = user;
    for (char *at = filler->tasks.bytes, *end = at + filler->tasks.size; at != end;) {
        struct task *task = (void *)at;
        task->group.frame = task + 1;
        struct origin origin = cuo_origin_of(&task->group);
        struct row row = cuo_first_row(&task->group, 1);
        cuo_sheet_fill(task->sheet, task->rows, &row, task->group.count);
        cuo_put_places(task->rows, task->sheet->row_bytes, &origin, origin.lanes, task->number, 1);
        at += sizeof *task + task->group.frame_bytes;
    }
    filler->tasks.size = filler->row_bytes = 0;
    return NULL;
}

/* The calling thread does the tasks if their thread could not start, or if the join cancelled it. */
static void finish(struct filler *filler)
{
    if (filler->has_thread)
        cuo_thread_join(filler->thread);
    filler->has_thread = false;
    if (filler->tasks.size)
        fill(filler);
}

static void start_current(struct fillers *fillers)
{
    struct filler *filler = &fillers->all[fillers->current];
    filler->has_thread = !cuo_thread_start(&filler->thread, "cuout-table", fill, filler);
    fillers->current = (fillers->current + 1) % CUO_FILLERS;
    finish(&fillers->all[fillers->current]);
}

static bool has_other_cores(struct fillers *fillers)
{
    if (!fillers->cores)
        fillers->cores = cuo_core_count();
    return fillers->cores > 1;
}

bool cuo_fillers_add(struct fillers *fillers, struct sheet *sheet, const struct message_group *group, int64_t number)
{
    struct buffer *rows = &sheet->rows;
    if (rows->size < CUO_LARGE_SHEET_BYTES || sheet->has_items || !has_other_cores(fillers))
        return false;
    size_t row_bytes = group->count * sheet->row_bytes, task_bytes = sizeof(struct task) + group->frame_bytes;
    if (rows->capacity - rows->size < row_bytes) { /* the rows are about to move */
        cuo_fillers_finish(fillers);
        return false;
    }
    struct filler *filler = &fillers->all[fillers->current];
    if (group->count < MIN_ROWS || !cuo_buffer_reserve(&filler->tasks, task_bytes))
        return false;
    struct task *task = (void *)(filler->tasks.bytes + filler->tasks.size);
    *task = (struct task){*group, sheet, rows->bytes + rows->size, number};
    memcpy(task + 1, group->frame, group->frame_bytes);
    rows->size += row_bytes;
    filler->tasks.size += task_bytes;
    filler->row_bytes += row_bytes;
    if (filler->row_bytes >= STRETCH_BYTES || filler->tasks.size >= STRETCH_BYTES)
        start_current(fillers);
    return true;
}

void cuo_fillers_finish(struct fillers *fillers)
{
    for (unsigned i = 0; i < CUO_FILLERS; i++) /* the current one is first, since it has no thread */
        finish(&fillers->all[(fillers->current + i) % CUO_FILLERS]);
}

void cuo_fillers_free(struct fillers *fillers)
{
    for (unsigned i = 0; i < CUO_FILLERS; i++)
        cuo_buffer_free(&fillers->all[i].tasks);
}
