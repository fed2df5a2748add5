/* A program of the GUI subsystem. It does what its command line names, and ends with 0 if every call succeeded. */
#include <cuout.h>
#include <stdbool.h>
#include <string.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { HAS_A_STANDARD_HANDLE = 100, UNKNOWN_TASK };

static int look_for_the_failure(void *seen, const cuout_message *message)
{
    *(bool *)seen = strstr(message->bytes, "failed: by callback\n") != NULL;
    return 0;
}

static int check_into_a_callback(void)
{
    static bool seen;
    cuout_output *out;
    if (cuout_open_callback(&out, look_for_the_failure, &seen, NULL) || cuout_set_default(out))
        return 1;
    cuout_check(!out, "by callback");
    return cuout_close(out) || !seen;
}

static int overflow_a_memory_output(void)
{
    cuout_output *out;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.memory_bytes = 1;
    return cuout_open_memory(&out, &options) || cuout_set_default(out) || cuout_printf("too long");
}

int WINAPI WinMain(HINSTANCE instance, HINSTANCE previous, char *task, int show)
{
    (void)instance, (void)previous, (void)show;
    if (!strcmp(task, "redirected"))
        return cuout_printf("redirected\n");
    if (GetStdHandle(STD_OUTPUT_HANDLE) || GetStdHandle(STD_ERROR_HANDLE) || GetConsoleWindow())
        return HAS_A_STANDARD_HANDLE;

    cuout_assert(strcmp(task, "assert") != 0, "it was told to %s", task);
    if (!strcmp(task, "print"))
        return cuout_printf("%s %d\n", "no console", 1) || cuout_log(CUOUT_WARN, "%.1f", 2.5);
    if (!strcmp(task, "callback"))
        return check_into_a_callback();
    if (!strcmp(task, "overflow"))
        return overflow_a_memory_output();
    if (!strcmp(task, "stdout"))
        return cuout_open_stdio(&(cuout_output *){NULL}, stdout, NULL) != CUOUT_ERR_INVALID ||
               cuout_printf("%s", cuout_last_error());
    return UNKNOWN_TASK;
}
