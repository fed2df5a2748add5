/* Where an output's pages go. One thread at a time writes to a sink. */
#ifndef CUO_SINK_H
#define CUO_SINK_H

#include "os/job.h"
#include "os/lock.h"
#include "render/rendered.h"
#include "util/error.h"

struct sink {
    /*
     * Sets how many of the page's messages it took whole. Gives CUOUT_ERR_LIMIT where it has no room for the rest just
     * now; any other failure is final. Either sets the last error.
     */
    int (*write)(struct sink *sink, const struct rendered_buffer *rendered, size_t *taken);
    int (*close)(struct sink *sink);               /* may be NULL */
    void (*end)(struct sink *sink);                /* no more will be written. May be NULL, and must not block. */
    void (*give_up)(struct sink *sink, bool does); /* on its reader, as it is being closed. Likewise. */
    const char *name;                              /* for messages */
    bool separate;                                 /* see struct rendered_buffer */
    bool terminal;
    bool stands_in;           /* for the driver on a standard stream, under `cuout run` */
    unsigned waiters;         /* threads that wait for such a sink, and may hold its FILE's lock; atomic */
    bool only_text;           /* other bytes would not come through as they are */
    enum ownership ownership; /* on its file */
    bool timed;               /* its progress is watched, so it should show some often */
    uint64_t progress;        /* goes up as a write goes on; atomic */
};

/* Each sink is released by cuo_sink_close. */
int cuo_sink_open_path(struct sink **sink, const char *pattern, enum opening opening); /* see cuo_expand_path */
int cuo_sink_open_standard(struct sink **sink,
                           FILE *stream); /* stdout or stderr; the debugger where Windows has none */
int cuo_sink_open_debugger(struct sink **sink);
#ifdef _WIN32
int cuo_sink_open_handle(struct sink **sink, void *handle, const char *name);
int cuo_sink_open_stream(struct sink **sink, const cuout_detail_stream_of *stream);
#else
int cuo_sink_open_fd(struct sink **sink, int fd);
int cuo_sink_open_stdio(struct sink **sink, FILE *stream);
#endif
int cuo_sink_open_memory(struct sink **sink, size_t limit);
int cuo_sink_open_queue(struct sink **sink, size_t limit, size_t record_bytes);
int cuo_sink_open_callback(struct sink **sink, cuout_callback callback, void *user);
int cuo_sink_open_batch_callback(struct sink **sink, cuout_batch_callback callback, void *user);
int cuo_sink_open_error_callback(struct sink **sink, cuout_error_callback callback, void *user);

static inline int cuo_sink_close(struct sink *sink)
{
    int status = sink->close ? sink->close(sink) : CUOUT_OK;
    free(sink);
    return status;
}

/* Fails for a sink of another kind. The two after it need a memory sink, and may run beside a write. */
int cuo_memory_check(const struct sink *sink);
int cuo_memory_view(struct sink *sink, const char **bytes, size_t *size);
void cuo_memory_clear(struct sink *sink);

/* The same for a queue. A read is as cuout_read, but sets no error at its deadline. */
int cuo_queue_check(const struct sink *sink);
int cuo_queue_read(struct sink *sink, void *buffer, size_t capacity, size_t *size, uint64_t deadline);
int cuo_queue_get_fd(struct sink *sink, int *fd);

/* These two do nothing for other sinks. The first is CUOUT_ERR_LOST where records are unread. */
int cuo_queue_outcome(struct sink *sink);
void cuo_queue_after_fork(struct sink *sink);

/* Guards every memory sink and queue, so that a fork can hold them all still. */
extern cuo_mutex cuo_memory_lock;
extern cuo_cond cuo_queue_moved;

#endif
