/* Sinks for the program's own HANDLEs and streams, on Windows. Only the program's functions touch its FILE. */
#include "os/windows/win32.h"
#include "sink/file.h"

/*
 * Flushes the program's own text, and then writes. Gets the HANDLE each time, since freopen and _dup2 close the old
 * one.
 */
static int write_to_stream(struct file_sink *file, const struct rendered_buffer *rendered, size_t *done)
{
    file->fd = cuo_fd_of(file->stream.hold(file->stream.file));
    int error = cuo_file_sink_put(file, rendered, done);
    file->stream.release(file->stream.file);
    return error;
}

static int create(struct sink **sink, const char *name, int fd, const cuout_detail_stream_of *stream)
{
    return cuo_file_sink_create(sink, name, (struct file_sink){.put = write_to_stream, .fd = fd, .stream = *stream});
}

int cuo_sink_open_stream(struct sink **sink, const cuout_detail_stream_of *stream)
{
    if (!stream->file)
        return cuo_fail(CUOUT_ERR_INVALID, "the FILE is NULL");
    int fd = cuo_stream_find_fd(stream);
    return fd < 0 ? cuo_fail(CUOUT_ERR_INVALID, "the FILE is not open for writing; a program with no console has no "
                                                "stdout or stderr, and can use cuout_open_debugger")
                  : create(sink, "a stdio stream", fd, stream);
}

int cuo_sink_open_standard(struct sink **sink, FILE *stream)
{
    cuout_detail_stream_of programs = cuo_standard_stream(stream);
    int fd = cuo_stream_find_fd(&programs);
    return fd < 0 ? cuo_sink_open_debugger(sink) : create(sink, stream == stdout ? "stdout" : "stderr", fd, &programs);
}

/* Duplicates the HANDLE, so that text cannot go astray if the program closes its own and Windows reuses the number. */
int cuo_sink_open_handle(struct sink **sink, void *handle, const char *name)
{
    HANDLE self = GetCurrentProcess(), copy;
    if (cuo_file_check(cuo_fd_of(handle)))
        return cuo_fail(CUOUT_ERR_INVALID, "%s is not open for writing; open it with write access", name);
    if (!DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return cuo_fail(CUOUT_ERR_IO, "cannot borrow %s: %s", name, cuo_strerror(cuo_system_error()));
    int status = cuo_file_sink_create(
        sink, name, (struct file_sink){{.close = cuo_file_sink_close}, cuo_file_sink_put, .fd = cuo_fd_of(copy)});
    if (status)
        CloseHandle(copy);
    else
        (*sink)->is_standard = cuo_fd_of(handle) == cuo_stream_fd(stdout) || cuo_fd_of(handle) == cuo_stream_fd(stderr);
    return status;
}
