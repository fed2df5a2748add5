/* UTF-8 in paths, variables, command lines and on a console. No ANSI code page has all of the name that these use. */
#include "../host/windows/launch.h"

#include <fcntl.h>

#define NAME "é日本語😀"
#define WIDE_NAME L"\u00e9\u65e5\u672c\u8a9e\U0001f600"

static const char *read_wide(const wchar_t *path)
{
    int fd = _wopen(path, O_RDONLY);
    assert_true(fd >= 0);
    return read_fd(fd);
}

static void print_to(const char *path, const char *text)
{
    cuout_output *out;
    OK(cuout_open_path(&out, path, NULL));
    OK(cuout_fprintf(handle_of(out), "%s\n", text));
    OK(cuout_close(out));
}

/* Checks a file's text, and deletes the file, since the tests' usual clean-up knows only ANSI names. */
static void holds(const wchar_t *path, const char *text)
{
    assert_string_equal(read_wide(path), text);
    assert_true(DeleteFileW(path));
}

CASE(a_path_is_utf8)
{
    assert_true(CreateDirectoryW(WIDE_NAME, NULL));
    print_to(NAME "\\" NAME ".txt", NAME);
    holds(WIDE_NAME L"\\" WIDE_NAME L".txt", NAME "\n");
    assert_true(RemoveDirectoryW(WIDE_NAME));
}

CASE(a_path_in_another_encoding_is_refused)
{
    cuout_output *out;
    FAILS(cuout_open_path(&out, "caf\xe9.txt", NULL), CUOUT_ERR_IO, "the name is not in UTF-8");
}

CASE(the_variables_need_no_code_page)
{
    assert_true(SetEnvironmentVariableW(L"CUOUT_OUTPUT", WIDE_NAME));
    assert_true(SetEnvironmentVariableW(L"cuout_prefix", WIDE_NAME L">"));
    OK(cuout_printf("x"));
    OK(cuout_shutdown());
    holds(WIDE_NAME, NAME ">x");
}

CASE(the_reader_and_the_command_take_such_names_and_wildcards)
{
    cuout_reader *reader;
    const cuout_message *message;
    print_to(NAME "1.cuout", "one");
    print_to(NAME "2.cuout", "two");
    OK(cuout_reader_open(&reader, NAME "2.cuout"));
    OK(cuout_reader_next(reader, &message));
    assert_string_equal(message->bytes, "two\n");
    OK(cuout_reader_close(reader));

    assert_int_equal(run_program("cuout cat --prefix " NAME " -o " NAME ".txt " NAME "*.cuout").status, 0);
    CONTAINS(run_program("cuout cat -o .\\" NAME ".TXT " NAME ".txt").err, "would overwrite an input");
    holds(WIDE_NAME L".txt", NAME "one\n" NAME "two\n");
    assert_true(DeleteFileW(WIDE_NAME L"1.cuout") && DeleteFileW(WIDE_NAME L"2.cuout"));
}

CHILD(prints_and_reads_the_screen)
{
    wchar_t shown[4] = L"";
    OK(cuout_printf("%s", SetConsoleOutputCP(437) ? "éЖ€" : ""));
    OK(cuout_flush());
    ReadConsoleOutputCharacterW(GetStdHandle(STD_OUTPUT_HANDLE), shown, 3, (COORD){0, 0}, &(DWORD){0});
    exit(wcscmp(shown, L"\u00e9\u0416\u20ac") != 0);
}

CASE(a_console_shows_utf8_whatever_its_code_page)
{
    PROCESS_INFORMATION child;
    assert_true(CreateProcessW(NULL, widen("host_unicode prints_and_reads_the_screen"), NULL, NULL, FALSE,
                               CREATE_NO_WINDOW, NULL, NULL, &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &child));
    assert_int_equal(wait_for_process(child), 0);
}
