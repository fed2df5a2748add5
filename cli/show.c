/* Writes the command's output through stdio. Exits without a message if the reader of a pipe has gone. */
#include "show.h"

#include "complain.h"
#include "os/os.h"
#include "progress.h"
#include "render/json.h"
#include "system.h"
#include "table.h"

#include <errno.h>

static const char *output_name = "the standard output";

void choose_output(const char *path, char *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_same_file(path, inputs[i]))
            refuse_usage("-o %s would overwrite an input; choose another name", path);
    if (!redirect_output(output_name = path)) {
        complain("cannot open %s: %s", path, strerror(errno));
        exit(failure_status);
    }
}

void choose_standard_error(void)
{
    output_name = "the standard error";
    if (!redirect_output_to_error())
        exit(failure_status); /* stderr is what failed, so there is nowhere to report it */
}

bool output_is_terminal(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = cuo_file_is_terminal(cuo_stream_fd(stdout));
    return answer;
}

static void check_output(bool written)
{
    if (written)
        return;
    int error = errno;
    bool quietly = reader_has_gone();
    clear_progress();
    if (!quietly)
        complain("cannot write to %s: %s", output_name, strerror(error));
    _Exit(failure_status);
}

void show(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_output(vprintf(format, arguments) >= 0);
    va_end(arguments);
}

void show_bytes(struct span bytes)
{
    if (progress_is_shown() && output_is_terminal())
        clear_progress();
    check_output(!bytes.size || fwrite(bytes.bytes, bytes.size, 1, stdout));
}

void show_escaped(const char *text, size_t size)
{
    struct buffer quoted = {0};
    need_memory(cuo_json_string(&quoted, (struct span){text, size}));
    show_bytes((struct span){quoted.bytes + 1, quoted.size - 2});
    cuo_buffer_free(&quoted);
}

void show_name(const char *text)
{
    show_escaped(text, strlen(text));
}

const char *name_of_device(int rank, int device)
{
    static char name[48];
    size_t size = rank < 0 ? 0 : (size_t)snprintf(name, sizeof name, "rank %d, ", rank);
    snprintf(name + size, sizeof name - size,
             device < 0                 ? "host"
             : device == UNKNOWN_DEVICE ? "unknown device"
                                        : "device %d",
             device);
    return name;
}

void flush_output(void)
{
    check_output(!fflush(stdout));
}

int finish_output(int status)
{
    check_output(!fclose(stdout));
    return status;
}
