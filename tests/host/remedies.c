/* A refusal names the value that was given, the limit that it is past, and what to do. */
#include "support.h"

static void says(const char *text, const char *value, const char *limit, const char *remedy)
{
    CONTAINS(text, value);
    CONTAINS(text, limit);
    CONTAINS(text, remedy);
}
#define REFUSES(call, status, ...) (FAILS(call, status, NULL), says(cuout_last_error(), __VA_ARGS__))
#define OPENING(...) cuout_open_memory(&(cuout_output *){0}, &(cuout_options){sizeof(cuout_options), __VA_ARGS__})

CASE(a_refused_option_has_its_value_its_limit_and_a_remedy)
{
    struct {
        cuout_options known;
        char added[8];
    } later = {{.struct_size = sizeof later}, {0, 1}};
    char offset[32], known[32];
    snprintf(offset, sizeof offset, "at byte %zu,", sizeof later.known + 1);
    snprintf(known, sizeof known, "more than %zu bytes", sizeof later.known);
    REFUSES(cuout_open_memory(&(cuout_output *){0}, &later.known), CUOUT_ERR_INVALID, offset, known, "upgrade");
    REFUSES(cuout_init(&(cuout_config){.struct_size = 5000}), CUOUT_ERR_INVALID, "of 5000", "to 4096",
            "CUOUT_CONFIG_INIT");
    REFUSES(OPENING(.thread = {[2] = {64, 1}}), CUOUT_ERR_INVALID, "thread[2] starts at 64", "0 to 63", "it takes");
    REFUSES(OPENING(.limit_per_second = 5), CUOUT_ERR_INVALID, "limit_per_second is 5", "limit is 0", "goes in limit");
}

CASE(a_refused_variable_has_them_too)
{
    static char path[5001];
    setenv("CUOUT_TIMEOUT", "40000min", 1);
    REFUSES(cuout_init(NULL), CUOUT_ERR_INVALID, "\"40000min\"", "to 2147483s", "or forever");
    setenv("CUOUT_TIMEOUT", "2147483s", 1);
    setenv("CUOUT_BACKLOG", "1.5G", 1);
    REFUSES(cuout_init(NULL), CUOUT_ERR_INVALID, "\"1.5G\"", "in whole numbers", "such as 256M");
    setenv("CUOUT_OUTPUT", memset(path, 'x', sizeof path - 1), 1);
    REFUSES(cuout_init(NULL), CUOUT_ERR_INVALID, "of 5000 bytes", "under 4096 bytes", "stdout, stderr or a path");
}

CASE(a_refused_call_on_an_output_has_them_too)
{
    cuout_output *out;
    char small[2], name[32];
    size_t size;
    start(0, 0, 0);
    OK(cuout_get_default(&out));
    REFUSES(cuout_finish(out, NULL), CUOUT_ERR_INVALID, "initial default", "until shutdown", "call cuout_sync");
    OK(cuout_open_queue(&out, &(cuout_options){sizeof(cuout_options), .memory_bytes = 150}));
    print_lines(handle_of(out), 0, 2);
    REFUSES(cuout_read(out, small, sizeof small, &size, PATIENCE_MS), CUOUT_ERR_LIMIT, "100 bytes", "holds 2",
            "a larger one");
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "1 of 2");
    assert_int_equal(said(CUOUT_ERR_LOST, "full at 150 bytes; read it to its end first, or raise memory_bytes"), 1);
    snprintf(name, sizeof name, "%#llx", (unsigned long long)(uintptr_t)out);
    REFUSES(cuout_close(out), CUOUT_ERR_HANDLE, name, "is closed", "open a new one");
    REFUSES(cuout_open_fd(&out, 999, NULL), CUOUT_ERR_INVALID, "descriptor 999", "for writing", "; open it with");
}

static void command_refuses(const char *script, const char *value, const char *limit, const char *remedy)
{
    struct outcome outcome = run_shell(script);
    assert_int_equal(outcome.status, 2);
    says(outcome.err, value, limit, remedy);
}

CASE(a_refused_command_line_has_them_too)
{
    command_refuses("cuout cat --launch 99999999999999999999 x", "\"99999999999999999999\"", "9223372036854775807",
                    "or all");
    command_refuses("cuout stats --sort x", "--sort", "stats does not take",
                    ON_WINDOWS ? "it is for run, cat\r\n" : "it is for run, cat\n");
    command_refuses("cuout doctor x.cuout", "x.cuout", "takes no files", "cuout stats");
    command_refuses("cuout cat -o scratch scratch", "-o scratch", "an input", "another name");
}
