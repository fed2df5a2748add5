/* The public calls that read a capture file, a message at a time. */
#include "capture/reader.h"
#include "os/os.h"
#include "util/error.h"

struct cuout_reader {
    struct capture capture;
    struct renderer renderer;
    struct rendered_buffer rendered; /* the messages of the current frame */
    struct rendered_cursor cursor;
    cuout_message message;
    struct saved_error pending; /* what the open found wrong, for the first read to return */
    char path[];
};

static int render_next(cuout_reader *reader)
{
    struct event event;
    int status = cuo_capture_next(&reader->capture, &event);
    if (status || event.kind == EVENT_SYNC)
        return status;
    reader->cursor = (struct rendered_cursor){0};
    return cuo_render_event(&reader->renderer, &event, &reader->rendered) ? CUOUT_OK : cuo_out_of_memory();
}

int cuout_reader_open(cuout_reader **reader, const char *path)
{
    if (!reader || !path)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", reader ? "path" : "place for the new reader");
    cuout_reader *fresh = *reader = calloc(1, sizeof *fresh + strlen(path) + 1);
    if (!fresh)
        return cuo_out_of_memory();
    fresh->rendered.separate = fresh->rendered.keeps_values = true;
    fresh->capture.blocks.name = memcpy(fresh->path, path, strlen(path) + 1);
    int error = cuo_file_open(path, &fresh->capture.blocks.fd);
    int status =
        error ? cuo_fail(CUOUT_ERR_IO, "cannot open %.700s: %s", path, cuo_strerror(error)) : render_next(fresh);
    if (status && status != CUOUT_ERR_DAMAGED && status != CUOUT_ERR_VERSION && status != CUOUT_END) {
        cuout_reader_close(fresh);
        *reader = NULL;
        return status;
    }
    cuo_error_keep_first(&fresh->pending, status);
    return CUOUT_OK;
}

int cuout_reader_next(cuout_reader *reader, const cuout_message **message)
{
    if (!reader || !message)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", reader ? "place for the message" : "reader");
    struct entry entry;
    int status = cuo_error_restore(&reader->pending);
    reader->pending.status = CUOUT_OK;
    while (!status && !cuo_rendered_next(&reader->rendered, &reader->cursor, &entry))
        status = render_next(reader);
    if (!status)
        reader->message = cuo_message_of(&entry);
    *message = status ? NULL : &reader->message;
    return status;
}

int cuout_reader_get_info(cuout_reader *reader, const cuout_capture_info **info)
{
    if (!reader || !info)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s is NULL", reader ? "place for the info" : "reader");
    *info = &reader->capture.info;
    return CUOUT_OK;
}

int cuout_reader_close(cuout_reader *reader)
{
    if (!reader)
        return cuo_fail(CUOUT_ERR_INVALID, "the reader is NULL");
    if (reader->capture.blocks.fd >= 0)
        cuo_file_close(reader->capture.blocks.fd);
    cuo_capture_free(&reader->capture);
    cuo_renderer_free(&reader->renderer);
    cuo_rendered_free(&reader->rendered);
    free(reader);
    return CUOUT_OK;
}
