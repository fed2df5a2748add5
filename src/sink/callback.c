/* Sinks that call the program: with each message, or with each of cuout's own notices. */
#include "sink/sink.h"

struct callback_sink {
    struct sink sink;
    cuout_callback on_message;
    cuout_error_callback on_error;
    void *user;
};

static int write_messages(struct sink *sink, const struct page *page, size_t *taken)
{
    struct callback_sink *callback = (struct callback_sink *)sink;
    struct page_cursor cursor = {0};
    struct entry entry;
    for (*taken = 0; cuo_page_next(page, &cursor, &entry); ++*taken) {
        cuout_message message = cuo_message_of(&entry);
        int result = callback->on_message(callback->user, &message);
        if (result)
            return cuo_fail(CUOUT_ERR_CALLBACK, "an output's callback returned %d, and is called no more", result);
        cuo_store(&sink->progress, sink->progress + 1);
    }
    return CUOUT_OK;
}

static int write_notice(struct sink *sink, const struct page *page, size_t *taken)
{
    struct callback_sink *callback = (struct callback_sink *)sink;
    *taken = cuo_page_count(page);
    if (*taken)
        callback->on_error(callback->user, page->status, page->text.bytes);
    return CUOUT_OK;
}

static int create(struct sink **sink, struct callback_sink model)
{
    struct callback_sink *callback = malloc(sizeof *callback);
    if (!callback)
        return cuo_out_of_memory();
    *callback = model;
    callback->sink.separate = true;
    *sink = &callback->sink;
    return CUOUT_OK;
}

int cuo_sink_open_callback(struct sink **sink, cuout_callback callback, void *user)
{
    if (!callback)
        return cuo_fail(CUOUT_ERR_INVALID, "the callback is NULL");
    return create(sink, (struct callback_sink){{.write = write_messages, .name = "a callback"}, callback, NULL, user});
}

int cuo_sink_open_error_callback(struct sink **sink, cuout_error_callback callback, void *user)
{
    return create(sink,
                  (struct callback_sink){{.write = write_notice, .name = "the error callback"}, NULL, callback, user});
}
