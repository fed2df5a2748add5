/* The output to the debugger, and programs that have no other. Each case is the debugger of the program it starts. */
#include "../host/windows/launch.h"

static struct {
    size_t size, longest_piece;
    char text[MIB];
} seen;

/* Reads a debug string in its ANSI form, which Windows sends once the debugger has declined the wide form. */
static void read_piece(HANDLE process, const OUTPUT_DEBUG_STRING_INFO *piece)
{
    char *end = seen.text + seen.size;
    assert_false(piece->fUnicode);
    assert_true(seen.size + piece->nDebugStringLength < sizeof seen.text);
    assert_true(ReadProcessMemory(process, piece->lpDebugStringData, end, piece->nDebugStringLength, NULL));
    seen.size += strlen(end);
    seen.longest_piece = strlen(end) > seen.longest_piece ? strlen(end) : seen.longest_piece;
}

static HANDLE given_stdout;

/*
 * Runs a program under the debugger, and returns what it sent. It gets no console, and no standard handle but
 * `given_stdout`.
 */
static const char *debug(const char *command_line, int status)
{
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = given_stdout};
    PROCESS_INFORMATION child;
    DEBUG_EVENT event;
    memset(&seen, 0, sizeof seen);
    assert_true(CreateProcessW(NULL, widen(command_line), NULL, NULL, TRUE, DEBUG_ONLY_THIS_PROCESS | DETACHED_PROCESS,
                               NULL, NULL, &startup, &child));
    do {
        assert_true(WaitForDebugEvent(&event, PATIENCE_MS));
        if (event.dwDebugEventCode == OUTPUT_DEBUG_STRING_EVENT)
            read_piece(child.hProcess, &event.u.DebugString);
        bool is_programs_own = event.dwDebugEventCode == EXCEPTION_DEBUG_EVENT &&
                               event.u.Exception.ExceptionRecord.ExceptionCode != EXCEPTION_BREAKPOINT;
        ContinueDebugEvent(event.dwProcessId, event.dwThreadId,
                           is_programs_own ? DBG_EXCEPTION_NOT_HANDLED : DBG_CONTINUE);
    } while (event.dwDebugEventCode != EXIT_PROCESS_DEBUG_EVENT);
    assert_int_equal(event.u.ExitProcess.dwExitCode, status);
    return seen.text;
}

CASE(a_gui_programs_text_reaches_the_debugger_with_no_setup)
{
    assert_string_equal(debug("gui print", 0), "no console 1\n2.5\n");
    assert_string_equal(debug("gui_static print", 0), "no console 1\n2.5\n");
}

CASE(a_gui_programs_failed_assert_reaches_the_debugger)
{
    CONTAINS(debug("gui assert", ABORTED), "failed: it was told to assert\n");
}

CASE(diagnostics_of_loss_and_of_bad_variables_reach_the_debugger)
{
    CONTAINS(debug("gui overflow", 0), "cuout: at exit: 1 of 1 messages");
    setenv("CUOUT_OUTPUT", "debuger", 1);
    CONTAINS(debug("gui print", 1), "CUOUT_OUTPUT is \"debuger\"; it takes debugger, stdout,");
}

CASE(a_gui_program_can_use_a_file_or_a_callback_instead)
{
    assert_string_equal(debug("gui callback", 0), "");
    setenv("CUOUT_OUTPUT", "log", 1);
    assert_string_equal(debug("gui print", 0), "");
    assert_string_equal(read_file("log"), "no console 1\n2.5\n");
    debug("gui assert", ABORTED);
    CONTAINS(read_file("log"), "failed: it was told to assert\n");
}

CASE(a_stdout_that_is_not_there_is_refused_with_the_remedy)
{
    CONTAINS(debug("gui stdout", 0), "can use cuout_open_debugger");
}

CASE(a_gui_program_that_is_given_a_stdout_uses_it)
{
    assert_string_equal(run_program("gui redirected").out, "redirected\n");
}

CHILD(floods_the_debugger)
{
    cuout_output *out;
    OK(cuout_open_debugger(&out, NULL));
    print_lines(handle_of(out), 0, 2000);
    OK(cuout_close(out));
}

CASE(a_flood_arrives_whole_in_pieces_that_a_monitor_can_take)
{
    assert_int_equal(count_lines(debug("host_debugger floods_the_debugger", 0)), 2000);
    assert_in_range(seen.longest_piece, LINE_BYTES, 4 * KIB - sizeof(DWORD) - 1);
    assert_int_equal(seen.longest_piece % LINE_BYTES, 0);
}

CHILD(prints_a_long_line)
{
    cuout_printf("%3999sé%c|", "", 0);
}

CASE(a_cut_splits_no_character_and_a_nul_hides_nothing)
{
    char expected[8] = "";
    WideCharToMultiByte(CP_ACP, 0, L"\xe9\xfffd|", -1, expected, sizeof expected, NULL, NULL);
    assert_string_equal(debug("host_debugger prints_a_long_line", 0) + 3999, expected);
}

CHILD(greets)
{
    cuout_printf("hello");
}

CASE(the_variable_chooses_the_debugger_over_a_stdout)
{
    int file = creat("stdout", 0666);
    given_stdout = (HANDLE)_get_osfhandle(file);
    assert_string_equal(debug("host_debugger greets", 0), "");
    assert_string_equal(read_file("stdout"), "hello");
    setenv("CUOUT_OUTPUT", "Debugger", 1);
    assert_string_equal(debug("host_debugger greets", 0), "hello");
    assert_string_equal(read_file("stdout"), "hello");
    close(file);
}

CASE(the_debugger_takes_no_capture_file)
{
    setenv("CUOUT_OUTPUT", "debugger", 1);
    setenv("CUOUT_FORMAT", "capture", 1);
    FAILS(cuout_init(NULL), CUOUT_ERR_INVALID, "set CUOUT_OUTPUT to a path");
    FAILS(
        cuout_open_debugger(&(cuout_output *){NULL}, &(cuout_options){sizeof(cuout_options), .format = CUOUT_CAPTURE}),
        CUOUT_ERR_INVALID, "CUOUT_CAPTURE is for a path");
}
