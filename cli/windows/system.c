/* system.h for Windows. */
#include "../system.h"

#include "../complain.h"
#include "os/windows/win32.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>

/* The C runtime's parser of the command line. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expands_wildcards, int *new_mode);

static UINT code_page_before;

static void restore_console(void)
{
    SetConsoleOutputCP(code_page_before);
}

void prepare_process(int *count, char ***words)
{
    wchar_t **wide, **environment;
    need_memory(!__wgetmainargs(count, &wide, &environment, true, &(int){0}));
    need_memory(*words = calloc((size_t)*count + 1, sizeof **words));
    for (int i = 0; i < *count; i++)
        need_memory((*words)[i] = cuo_narrow(wide[i]));
    _setmode(_fileno(stdout), _O_BINARY);
    bool shows = cuo_file_is_terminal(cuo_stream_fd(stdout)) || cuo_file_is_terminal(cuo_stream_fd(stderr));
    if (shows && (code_page_before = GetConsoleOutputCP()) && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

/* A process can have millions of HANDLEs. */
void allow_many_files(void) {}

bool set_variable(const char *name, const char *value)
{
    wchar_t *wide_name = cuo_widen(name), *wide_value = cuo_widen(value);
    bool done = wide_name && wide_value && SetEnvironmentVariableW(wide_name, wide_value);
    free(wide_name);
    free(wide_value);
    return done;
}

static bool identify(const char *path, struct identity *identity)
{
    int fd;
    if (cuo_file_open_with(path, 0, OPEN_EXISTING, &fd))
        return false;
    bool known = cuo_file_identify(fd, identity);
    cuo_file_close(fd);
    return known;
}

bool is_same_file(const char *output, const char *input)
{
    struct identity to, from;
    return identify(output, &to) &&
           (strcmp(input, "-") != 0 ? identify(input, &from) : cuo_file_identify(cuo_stream_fd(stdin), &from)) &&
           from.volume == to.volume && from.file == to.file;
}

bool make_directory(const char *path)
{
    wchar_t *wide = cuo_widen(path);
    bool done = wide && (!_wmkdir(wide) || errno == EEXIST);
    free(wide);
    return done;
}

bool redirect_output(const char *path)
{
    wchar_t *wide = cuo_widen(path);
    bool done = wide && _wfreopen(wide, L"wb", stdout);
    free(wide);
    return done;
}

/* Sets binary mode again, since the duplicate inherits stderr's text mode. */
bool redirect_output_to_error(void)
{
    return !_dup2(_fileno(stderr), _fileno(stdout)) && _setmode(_fileno(stdout), _O_BINARY) >= 0;
}

/* Asks the system, since the C runtime reports a broken pipe as EINVAL. */
bool reader_has_gone(void)
{
    return cuo_system_error() == EPIPE;
}
