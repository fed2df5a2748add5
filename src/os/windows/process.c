/* The mappings, libraries, exit and environment of os.h, for Windows. */
#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>

NTSYSAPI BOOLEAN NTAPI RtlDllShutdownInProgress(void); /* documented, but in no header */

/* Ignores `huge`, since large pages need a privilege that programs seldom have. */
void *cuo_map(size_t bytes, bool huge)
{
    (void)huge;
    void *mapping = VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!mapping)
        errno = ENOMEM;
    return mapping;
}

void cuo_unmap(void *mapping, size_t bytes)
{
    (void)bytes;
    VirtualFree(mapping, 0, MEM_RELEASE);
}

void *cuo_realloc_huge(void *block, size_t bytes)
{
    return realloc(block, bytes);
}

/* Searches only the system's folder, since the usual search could load a stray copy from the current folder. */
void *cuo_library_symbol(const char *library, const char *symbol, char *problem, size_t capacity)
{
    HMODULE loaded = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    FARPROC address = loaded ? GetProcAddress(loaded, symbol) : NULL;
    if (!loaded)
        snprintf(problem, capacity, "%s: %s", library, cuo_strerror(cuo_system_error()));
    else if (!address)
        snprintf(problem, capacity, "%s has no %s", library, symbol);
    return (void *)(uintptr_t)address;
}

void *cuout_detail_find_in_driver(const char *symbol)
{
    HMODULE driver = GetModuleHandleA("nvcuda.dll");
    return driver ? (void *)(uintptr_t)GetProcAddress(driver, symbol) : NULL;
}

static HMODULE module_at(uintptr_t address, DWORD how)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how, (const wchar_t *)address, &module);
    return module;
}

const void *cuo_library_of(const void *address)
{
    return module_at((uintptr_t)address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
}

const void *cuo_program_start(void)
{
    return GetModuleHandleW(NULL);
}

void cuo_stay_loaded(void)
{
    module_at((uintptr_t)cuo_stay_loaded, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

/* Windows has no fork. */
void cuo_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}

/* Windows has no hook that runs before every exit handler, so cuout relies on cuo_at_exit alone. */
void cuo_before_exit(void (*call)(void *))
{
    (void)call;
}

void cuo_at_exit_with_status(void (*call)(int, void *))
{
    (void)call;
}

bool cuo_threads_are_gone(void)
{
    return RtlDllShutdownInProgress();
}

/*
 * The C runtime of the .exe, if it has registered one. It registers before main and before any thread, so no lock is
 * needed.
 */
static cuout_detail_runtime program;

bool cuo_adopt_runtime(const cuout_detail_runtime *runtime)
{
    HMODULE caller = module_at((uintptr_t)runtime->at_exit, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    if (program.at_exit || caller != GetModuleHandleW(NULL)) /* a DLL's handlers run too late, or when it is unloaded */
        return false;
    program = *runtime;
    return true;
}

/*
 * Registers with the program's C runtime, since a handler from this DLL's atexit would run after its threads are gone.
 * If only a plugin uses cuout, the .exe has registered no runtime, but its handlers are in one of the two runtimes that
 * Windows shares between modules.
 */
void cuo_at_exit(void (*call)(void))
{
    static const struct {
        const char *library, *function;
    } runtimes[] = {{"ucrtbase.dll", "_crt_atexit"}, {"msvcrt.dll", "atexit"}};
    if (program.at_exit)
        program.at_exit(call);
    for (size_t i = 0; !program.at_exit && i < sizeof runtimes / sizeof *runtimes; i++) {
        HMODULE runtime = GetModuleHandleA(runtimes[i].library);
        FARPROC at_exit = runtime ? GetProcAddress(runtime, runtimes[i].function) : NULL;
        if (at_exit)
            ((int (*)(void (*)(void)))(void (*)(void))at_exit)(call);
    }
}

/*
 * Locks and flushes cuout's own stdout or stderr. Returns the process's standard handle rather than the stream's, since
 * a program with another C runtime may have closed the handle that the stream began with.
 */
static void *hold_own(FILE *own)
{
    _lock_file(own);
    fflush(own);
    return GetStdHandle(own == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

cuout_detail_stream_of cuo_standard_stream(FILE *own)
{
    if (program.at_exit && !cuo_threads_are_gone())
        return own == stdout ? program.out : program.err;
    return (cuout_detail_stream_of){own, hold_own, cuout_detail_unlock_stream};
}

/*
 * Takes ownership of `text`, and returns an equal string that is never freed, since callers expect a value to last as
 * getenv's does. Keeps one copy of each value. Returns NULL if there is no memory.
 */
static const char *keep(char *text)
{
    static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_VARIABLES);
    static struct buffer kept;
    cuo_lock(&lock);
    char **values = (char **)kept.bytes;
    size_t at = 0, count = kept.size / sizeof *values;
    while (at < count && strcmp(values[at], text) != 0)
        at++;
    if (at < count || !cuo_buffer_append(&kept, &text, sizeof text)) {
        free(text);
        text = at < count ? values[at] : NULL;
    }
    cuo_unlock(&lock);
    return text;
}

/* Avoids getenv, which reads a copy that is in the ANSI code page and misses changes made by another C runtime. */
const char *cuo_variable(const char *name)
{
    enum { MAX_CHARACTERS = 32768 };
    wchar_t *wide_name = cuo_widen(name), *value = malloc(MAX_CHARACTERS * sizeof *value);
    DWORD count = wide_name && value ? GetEnvironmentVariableW(wide_name, value, MAX_CHARACTERS) : 0;
    char *text = count && count < MAX_CHARACTERS ? cuo_narrow(value) : NULL;
    free(wide_name);
    free(value);
    return text ? keep(text) : NULL;
}

void cuo_variable_remove(const char *name)
{
    SetEnvironmentVariableA(name, NULL);
}

char **cuo_environment(void)
{
    static struct buffer names;
    for (size_t i = 0; i < names.size / sizeof(char *); i++)
        free(((char **)names.bytes)[i]);
    names.size = 0;
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1) {
        char *name = cuo_narrow(entry), *at = name;
        for (; at && *at && *at != '='; at++)
            *at = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
        if (at)
            *at = 0;
        if (name && !cuo_buffer_append(&names, &name, sizeof name))
            free(name);
    }
    if (block)
        FreeEnvironmentStringsW(block);
    return cuo_buffer_append(&names, &(char *){NULL}, sizeof(char *)) ? (char **)names.bytes : NULL;
}
