/*
 * The sink that the program pulls from. It is double-buffered: writes fill the back half while reads empty the front.
 */
#include "sink/sink.h"

cuo_cond cuo_queue_changed = CUO_COND_INIT;

struct half {
    struct buffer bytes;
    struct buffer sizes; /* a uint32_t for each record, unless they all have one size */
    size_t count;
};

struct queue {
    struct sink sink;
    size_t max_bytes, record_bytes;
    struct half front, back;
    size_t read_count, read_bytes; /* how much of `front` has been read */
    bool ended, given_up;
    int poll_fd; /* negative until the program asks for it */
    bool is_signalled;
};

static size_t unread(const struct queue *queue)
{
    return queue->front.count - queue->read_count + queue->back.count;
}

static void update_poll_fd(struct queue *queue)
{
    bool ready = unread(queue) || queue->ended;
    if (queue->poll_fd >= 0 && ready != queue->is_signalled)
        cuo_eventfd_set(queue->poll_fd, queue->is_signalled = ready);
}

static size_t footprint(const struct half *half)
{
    return half->bytes.size + half->sizes.size;
}

/* Returns a number of records, from `first` on, that the queue has room for. An empty queue takes one of any size. */
static size_t count_that_fit(const struct queue *queue, const struct rendered_buffer *rendered, size_t first)
{
    size_t used = footprint(&queue->front) + footprint(&queue->back), count = cuo_rendered_count(rendered) - first;
    size_t each = queue->record_bytes ? 0 : sizeof(uint32_t);
    while (count &&
           used + cuo_rendered_end(rendered, first + count) - cuo_rendered_end(rendered, first) + count * each >
               queue->max_bytes)
        count /= 2;
    return count ? count : !used;
}

static bool append_records(struct queue *queue, const struct rendered_buffer *rendered, size_t first, size_t count)
{
    struct half *back = &queue->back;
    size_t start = cuo_rendered_end(rendered, first), sizes = queue->record_bytes ? 0 : count;
    if (!cuo_buffer_reserve(&back->sizes, sizes * sizeof(uint32_t)) ||
        !cuo_buffer_append(&back->bytes, rendered->text.bytes + start,
                           cuo_rendered_end(rendered, first + count) - start))
        return false;
    for (size_t i = first; i < first + sizes; i++)
        cuo_buffer_append(&back->sizes,
                          &(uint32_t){(uint32_t)(cuo_rendered_end(rendered, i + 1) - cuo_rendered_end(rendered, i))},
                          sizeof(uint32_t));
    back->count += count;
    return true;
}

static int write_rendered(struct sink *sink, const struct rendered_buffer *rendered, size_t *taken)
{
    struct queue *queue = (struct queue *)sink;
    int status = CUOUT_OK;
    cuo_lock(&cuo_memory_lock);
    for (*taken = 0; !status && *taken < cuo_rendered_count(rendered);) {
        size_t count = count_that_fit(queue, rendered, *taken);
        if (!count && queue->given_up) {
            status = cuo_fail(
                CUOUT_ERR_LIMIT,
                "it is being closed while it is full at %zu bytes; read it to its end first, or raise memory_bytes",
                queue->max_bytes);
        } else if (!count) {
            cuo_wait_until(&cuo_queue_changed, &cuo_memory_lock, CUO_NEVER);
        } else if (!append_records(queue, rendered, *taken, count)) {
            status = cuo_fail(CUOUT_ERR_LIMIT, "the system has no more memory for it");
        } else {
            *taken += count;
            update_poll_fd(queue);
            cuo_broadcast(&cuo_queue_changed);
        }
    }
    cuo_unlock(&cuo_memory_lock);
    return status;
}

static void set_flag(struct queue *queue, bool *flag, bool value)
{
    cuo_lock(&cuo_memory_lock);
    *flag = value;
    update_poll_fd(queue);
    cuo_broadcast(&cuo_queue_changed);
    cuo_unlock(&cuo_memory_lock);
}

static void end(struct sink *sink)
{
    set_flag((struct queue *)sink, &((struct queue *)sink)->ended, true);
}

static void set_closing(struct sink *sink, bool does)
{
    set_flag((struct queue *)sink, &((struct queue *)sink)->given_up, does);
}

static void clear(struct half *half)
{
    cuo_buffer_free(&half->bytes);
    cuo_buffer_free(&half->sizes);
    half->count = 0;
}

static int close_queue(struct sink *sink)
{
    struct queue *queue = (struct queue *)sink;
    clear(&queue->front);
    clear(&queue->back);
    if (queue->poll_fd >= 0)
        cuo_file_close(queue->poll_fd);
    *queue = (struct queue){queue->sink, queue->max_bytes, queue->record_bytes, .ended = queue->ended, .poll_fd = -1};
    return CUOUT_OK;
}

void cuo_queue_after_fork(struct sink *sink)
{
    if (sink->write == write_rendered)
        close_queue(sink); /* the records and the descriptor are the parent's */
}

int cuo_queue_check_unread(struct sink *sink)
{
    if (sink->write != write_rendered)
        return CUOUT_OK;
    cuo_lock(&cuo_memory_lock);
    size_t left = unread((struct queue *)sink);
    cuo_unlock(&cuo_memory_lock);
    return left ? cuo_fail(CUOUT_ERR_LOST,
                           "a queue was left with %zu record%s unread; call cuout_finish, and read until CUOUT_END",
                           left, left == 1 ? "" : "s")
                : CUOUT_OK;
}

int cuo_sink_open_queue(struct sink **sink, size_t max_bytes, size_t record_bytes)
{
    struct queue *queue = malloc(sizeof *queue);
    if (!queue)
        return cuo_out_of_memory();
    *queue = (struct queue){.sink = {.write = write_rendered,
                                     .close = close_queue,
                                     .end = end,
                                     .set_closing = set_closing,
                                     .name = "a queue"},
                            .max_bytes = max_bytes,
                            .record_bytes = record_bytes,
                            .poll_fd = -1};
    *sink = &queue->sink;
    return CUOUT_OK;
}

int cuo_queue_check(const struct sink *sink)
{
    if (sink->write == write_rendered)
        return CUOUT_OK;
    return cuo_fail(CUOUT_ERR_INVALID,
                    "this output goes to %.700s; only one from cuout_open_queue can be read or polled", sink->name);
}

/* Returns the size of the next record. The queue must have an unread record. */
static size_t next_size(const struct queue *queue)
{
    const struct half *half = queue->front.count ? &queue->front : &queue->back;
    return queue->record_bytes ? queue->record_bytes
                               : ((const uint32_t *)(const void *)half->sizes.bytes)[queue->read_count];
}

/* Moves one record into `buffer`, or for fixed-size records as many of one half's as fit. Returns the bytes moved. */
static size_t take(struct queue *queue, char *buffer, size_t capacity)
{
    if (!queue->front.count) {
        struct half empty = queue->front;
        queue->front = queue->back;
        queue->back = empty;
    }
    size_t size = next_size(queue), left = queue->front.count - queue->read_count;
    size_t count = !queue->record_bytes ? 1 : capacity / size < left ? capacity / size : left;
    if (size)
        memcpy(buffer, queue->front.bytes.bytes + queue->read_bytes, count * size);
    queue->read_bytes += count * size;
    queue->read_count += count;
    if (queue->read_count == queue->front.count) {
        clear(&queue->front);
        queue->read_count = queue->read_bytes = 0;
        cuo_broadcast(&cuo_queue_changed);
    }
    return count * size;
}

int cuo_queue_read(struct sink *sink, void *buffer, size_t capacity, size_t *size, uint64_t deadline)
{
    struct queue *queue = (struct queue *)sink;
    int status = CUOUT_OK;
    cuo_lock(&cuo_memory_lock);
    while (!unread(queue) && !queue->ended && cuo_now() < deadline)
        cuo_wait_until(&cuo_queue_changed, &cuo_memory_lock, deadline);
    if (!unread(queue)) {
        status = queue->ended ? cuo_fail(CUOUT_END, "the queue is finished, and all of it has been read")
                              : CUOUT_ERR_TIMEOUT;
    } else if (next_size(queue) > capacity) {
        *size = next_size(queue);
        status = cuo_fail(CUOUT_ERR_LIMIT,
                          "the next record has %zu bytes, and the buffer holds %zu; read it again into a larger one",
                          *size, capacity);
    } else {
        *size = 0;
        do
            *size += take(queue, (char *)buffer + *size, capacity - *size);
        while (queue->record_bytes && unread(queue) && capacity - *size >= queue->record_bytes);
        cuo_add(&sink->progress, 1);
        update_poll_fd(queue);
    }
    cuo_unlock(&cuo_memory_lock);
    return status;
}

int cuo_queue_get_fd(struct sink *sink, int *fd)
{
    struct queue *queue = (struct queue *)sink;
    cuo_lock(&cuo_memory_lock);
    int error = queue->poll_fd < 0 ? cuo_eventfd_open(&queue->poll_fd) : 0;
    update_poll_fd(queue);
    *fd = queue->poll_fd;
    cuo_unlock(&cuo_memory_lock);
    return error ? cuo_fail(CUOUT_ERR_IO, "cannot make a descriptor for the queue: %s", cuo_strerror(error)) : CUOUT_OK;
}
