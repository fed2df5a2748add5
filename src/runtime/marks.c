/*
 * Keeps the marks that still matter. %gridid counts a context's launches in the order that the host made them
 * (measured), so a launch belongs to the last mark before it. A stream's next mark runs only once its earlier launches
 * have ended, so each stream needs just its latest. A graph's launches keep the numbers that it was instantiated with.
 */
#include "runtime/marks.h"

enum { MOST_STREAMS = 4096 }; /* nothing tells of a stream's end, so past this the one that is longest idle goes */

static struct buffer names;

uint32_t cuo_marks_name_kernel(const char *name)
{
    char *copy = strdup(name);
    if (copy && cuo_buffer_append(&names, &copy, sizeof copy))
        return (uint32_t)(names.size / sizeof copy);
    free(copy);
    return 0;
}

static struct mark *list_of(const struct buffer *list)
{
    return (struct mark *)(void *)list->bytes;
}

static size_t count_of(const struct buffer *list)
{
    return list->size / sizeof(struct mark);
}

/* How many start at or before `launch`. */
static size_t count_up_to(const struct buffer *list, uint64_t launch)
{
    size_t low = 0, high = count_of(list);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list_of(list)[middle].wire.first <= launch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void take_out(struct buffer *list, size_t first, size_t end)
{
    if (first == end)
        return;
    memmove(list_of(list) + first, list_of(list) + end, (count_of(list) - end) * sizeof(struct mark));
    list->size -= (end - first) * sizeof(struct mark);
}

static bool insert(struct buffer *list, const struct mark *mark)
{
    size_t at = count_up_to(list, mark->wire.first), count = count_of(list);
    if (!cuo_buffer_append(list, mark, sizeof *mark))
        return false;
    memmove(list_of(list) + at + 1, list_of(list) + at, (count - at) * sizeof *mark);
    list_of(list)[at] = *mark;
    return true;
}

bool cuo_marks_add(struct marks *marks, const struct frame *frame)
{
    struct mark mark = {.kernel = CUOUT_UNKNOWN_KERNEL, .output = frame->output};
    if (!cuo_frame_holds_rows(frame, CUOUT_LAUNCH_TAG_CHUNKS))
        return false;
    memcpy(&mark.wire, frame->chunks + CUOUT_HEADER_CHUNKS, sizeof mark.wire);
    uint64_t first = mark.wire.first, last = first + mark.wire.count - 1;
    if (!first || mark.wire.kernel > names.size / sizeof(char *) || (mark.wire.count && last < first))
        return false;
    if (mark.wire.kernel)
        mark.kernel = ((char **)(void *)names.bytes)[mark.wire.kernel - 1];
    if (mark.wire.count) { /* a graph's marks are all sent again, in order, when one changes */
        take_out(&marks->graphs, count_up_to(&marks->graphs, first - 1), count_up_to(&marks->graphs, last));
        return insert(&marks->graphs, &mark);
    }
    size_t at = count_of(&marks->streams);
    while (at && list_of(&marks->streams)[at - 1].wire.stream != mark.wire.stream)
        at--;
    if (at || count_of(&marks->streams) == MOST_STREAMS)
        take_out(&marks->streams, at ? at - 1 : 0, at ? at : 1);
    return insert(&marks->streams, &mark);
}

const struct mark *cuo_marks_find(const struct marks *marks, const struct frame *frame)
{
    if (!marks->graphs.size && !marks->streams.size)
        return NULL;
    uint64_t launch = ((const volatile cuout_header *)frame->chunks)->launch;
    size_t before = count_up_to(&marks->graphs, launch);
    const struct mark *mark = before ? list_of(&marks->graphs) + before - 1 : NULL;
    if (mark && launch - mark->wire.first < mark->wire.count)
        return mark;
    before = count_up_to(&marks->streams, launch);
    return before ? list_of(&marks->streams) + before - 1 : NULL;
}

void cuo_marks_clear(struct marks *marks)
{
    cuo_buffer_free(&marks->streams);
    cuo_buffer_free(&marks->graphs);
}
