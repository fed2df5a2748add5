/*
 * Keeps the launch tags that still matter. %gridid counts a context's launches in the order that the host made them
 * (measured), so a launch belongs to the last tag before it. A stream's next tag runs only once its earlier launches
 * have ended, so each stream needs just its latest. A graph's launches keep the numbers that it was instantiated with.
 */
#include "decode/launch_tags.h"

enum { MAX_STREAMS = 4096 }; /* nothing reports a stream's end, so beyond this the longest idle is forgotten */

cuo_mutex cuo_kernel_names_lock = CUO_MUTEX_INIT(LOCK_KERNEL_NAMES);
static struct buffer names; /* char pointers */

uint32_t cuo_add_kernel_name(const char *name)
{
    char *copy = strdup(name);
    cuo_lock(&cuo_kernel_names_lock);
    uint32_t number = copy && cuo_buffer_append(&names, &copy, sizeof copy) ? (uint32_t)(names.size / sizeof copy) : 0;
    cuo_unlock(&cuo_kernel_names_lock);
    if (!number)
        free(copy);
    return number;
}

/* Returns NULL for a number that was never given out. */
static const char *find_kernel_name(uint32_t number)
{
    if (!number)
        return CUOUT_UNKNOWN_KERNEL;
    cuo_lock(&cuo_kernel_names_lock);
    const char *name = number <= names.size / sizeof(char *) ? ((char **)(void *)names.bytes)[number - 1] : NULL;
    cuo_unlock(&cuo_kernel_names_lock);
    return name;
}

static struct known_tag *list_of(const struct buffer *list)
{
    return (struct known_tag *)(void *)list->bytes;
}

static size_t count_of(const struct buffer *list)
{
    return list->size / sizeof(struct known_tag);
}

/* Returns how many tags start at or before `launch`. */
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
    memmove(list_of(list) + first, list_of(list) + end, (count_of(list) - end) * sizeof(struct known_tag));
    list->size -= (end - first) * sizeof(struct known_tag);
}

static bool insert(struct buffer *list, const struct known_tag *tag)
{
    size_t at = count_up_to(list, tag->wire.first), count = count_of(list);
    if (!cuo_buffer_append(list, tag, sizeof *tag))
        return false;
    memmove(list_of(list) + at + 1, list_of(list) + at, (count - at) * sizeof *tag);
    list_of(list)[at] = *tag;
    return true;
}

bool cuo_launch_tags_add(struct launch_tags *tags, const struct frame *frame)
{
    struct known_tag tag = {.output = frame->output};
    if (!cuo_frame_holds_rows(frame, CUOUT_LAUNCH_TAG_CHUNKS))
        return false;
    memcpy(&tag.wire, frame->chunks + CUOUT_HEADER_CHUNKS, sizeof tag.wire);
    uint64_t first = tag.wire.first, last = first + tag.wire.count - 1;
    tag.kernel = find_kernel_name(tag.wire.kernel);
    if (!first || !tag.kernel || (tag.wire.count && last < first))
        return false;
    if (tag.wire.count) { /* a graph's tags are all sent again, in order, when one changes */
        take_out(&tags->graphs, count_up_to(&tags->graphs, first - 1), count_up_to(&tags->graphs, last));
        return insert(&tags->graphs, &tag);
    }
    size_t at = count_of(&tags->streams);
    while (at && list_of(&tags->streams)[at - 1].wire.stream != tag.wire.stream)
        at--;
    if (at || count_of(&tags->streams) == MAX_STREAMS)
        take_out(&tags->streams, at ? at - 1 : 0, at ? at : 1);
    return insert(&tags->streams, &tag);
}

const struct known_tag *cuo_launch_tags_search(const struct launch_tags *tags, const struct frame *frame)
{
    uint64_t launch = ((const volatile cuout_header *)frame->chunks)->launch;
    size_t before = count_up_to(&tags->graphs, launch);
    const struct known_tag *tag = before ? list_of(&tags->graphs) + before - 1 : NULL;
    if (tag && launch - tag->wire.first < tag->wire.count)
        return tag;
    before = count_up_to(&tags->streams, launch);
    return before ? list_of(&tags->streams) + before - 1 : NULL;
}

void cuo_launch_tags_clear(struct launch_tags *tags)
{
    cuo_buffer_free(&tags->streams);
    cuo_buffer_free(&tags->graphs);
}
