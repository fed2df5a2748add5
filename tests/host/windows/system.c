/* The host tests' processes, folders and descriptors, on Windows under Wine. */
#include "../system.h"

#include "launch.h"

#include <fcntl.h>
#include <tlhelp32.h>

enum { MOST_CHARACTERS = 8 * KIB };

wchar_t *widen(const char *text)
{
    static wchar_t results[4][MOST_CHARACTERS];
    static unsigned turn;
    wchar_t *wide = results[turn++ % COUNT(results)];
    assert_true(MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, MOST_CHARACTERS));
    return wide;
}

int setenv(const char *name, const char *value, int replaces)
{
    (void)replaces;
    return _wputenv_s(widen(name), widen(value));
}

int unsetenv(const char *name)
{
    return setenv(name, "", 1);
}

int pipe(int ends[2])
{
    return _pipe(ends, 64 * KIB, _O_BINARY);
}

int host_name(char *name, size_t capacity)
{
    return GetComputerNameExA(ComputerNameDnsHostname, name, &(DWORD){(DWORD)capacity}) ? 0 : -1;
}

void prepare_process(void)
{
    _fmode = _O_BINARY;
    _setmode(STDOUT_FILENO, _O_BINARY);
    _setmode(STDERR_FILENO, _O_BINARY);
}

bool make_folder(char path[PATH_MAX])
{
    char name[64];
    snprintf(name, sizeof name, "scratch.%lu.%lu", GetCurrentProcessId(), GetTickCount());
    return !mkdir(name) && _fullpath(path, name, PATH_MAX);
}

static HANDLE handle_under(int fd)
{
    return (HANDLE)_get_osfhandle(fd);
}

void stop_blocking(int pipe_end)
{
    assert_true(SetNamedPipeHandleState(handle_under(pipe_end), &(DWORD){PIPE_NOWAIT}, NULL, NULL));
}

bool is_blocking(int pipe_end)
{
    DWORD state = 0;
    assert_true(GetNamedPipeHandleStateW(handle_under(pipe_end), &state, NULL, NULL, NULL, NULL, 0));
    return !(state & PIPE_NOWAIT);
}

bool is_readable(int poll_fd, int timeout_ms)
{
    return WaitForSingleObject((HANDLE)(intptr_t)poll_fd, (DWORD)timeout_ms) == WAIT_OBJECT_0;
}

int count_threads(void)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &thread); more; more = Thread32Next(snapshot, &thread))
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(snapshot);
    return count;
}

/* Counts only the HANDLEs of files. A HANDLE is a small multiple of four. */
int count_descriptors(void)
{
    int count = 0;
    for (uintptr_t handle = 4; handle < 4 * KIB; handle += 4)
        count += GetFileType((HANDLE)handle) != FILE_TYPE_UNKNOWN;
    return count;
}

bool has_driver(void)
{
    return LoadLibraryA(DRIVER);
}

void be_killed(void)
{
    TerminateProcess(GetCurrentProcess(), KILLED);
}

static struct outcome collect(int status)
{
    static char *out, *err;
    return (struct outcome){status, slurp(&out, open(".out", O_RDONLY)), slurp(&err, open(".err", O_RDONLY))};
}

int wait_for_process(PROCESS_INFORMATION child)
{
    DWORD status;
    WaitForSingleObject(child.hProcess, INFINITE);
    assert_true(GetExitCodeProcess(child.hProcess, &status));
    CloseHandle(child.hProcess);
    CloseHandle(child.hThread);
    return (int)status;
}

struct outcome run_program(const char *command_line)
{
    int out = creat(".out", 0666), err = creat(".err", 0666);
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = handle_under(out),
                            .hStdError = handle_under(err)};
    PROCESS_INFORMATION child;
    assert_true(CreateProcessW(NULL, widen(command_line), NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child));
    int status = wait_for_process(child);
    close(out);
    close(err);
    return collect(status);
}

struct outcome run_child(const char *name)
{
    char line[2 * PATH_MAX];
    snprintf(line, sizeof line, "\"%s\" %s", _pgmptr, name);
    return run_program(line);
}

/*
 * A script for sed. Wine 8 can print "wine client error:ID: CALL: REASON" when a process exits while a joined thread is
 * still ending (measured). It writes the two halves apart, so one can come alone, or among another thread's.
 */
static const char without_wines_complaint[] = "s/wine client error:[0-9a-f]+: //g; /^(read|write|sendmsg|recvmsg): /d";

/* Wine can start a Linux program, but cannot wait for it or give it files. So the script does both for itself. */
struct outcome run_shell(const char *script)
{
    FILE *file = fopen(".script", "w");
    assert_non_null(file);
    fprintf(file,
            "self() { wine '%s' \"$@\"; }; SELF=self\n"
            "(\n%s\n) </dev/null >.out 2>.err\n"
            "echo $? >.ending; sed -i -E '%s' .err; exec mv .ending .status\n",
            _pgmptr, script, without_wines_complaint);
    fclose(file);
    remove(".status");
    STARTUPINFOW startup = {.cb = sizeof startup};
    assert_true(CreateProcessW(L"\\\\?\\unix\\bin\\bash", widen("bash -o pipefail .script"), NULL, NULL, FALSE, 0, NULL,
                               NULL, &startup, &(PROCESS_INFORMATION){0}));
    EVENTUALLY(!access(".status", F_OK));
    static char *status;
    return collect((int)strtol(slurp(&status, open(".status", O_RDONLY)), NULL, 10));
}
