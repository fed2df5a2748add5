/* Prefixes, colour, JSON Lines and appending. */
#include "support.h"

#include <ctype.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>

/* Returns true if the text starts with `shape`, in which # stands for any digit. */
static bool has_shape(const char *text, const char *shape)
{
    size_t at = 0;
    while (shape[at] && (shape[at] == '#' ? isdigit((unsigned char)text[at]) : text[at] == shape[at]))
        at++;
    return !shape[at] || contains(text, shape);
}

CASE(a_prefix_has_every_field)
{
    cuout_output *out = OPEN_WITH(.prefix = "{{{ Level }}} {path} {file}:{line} {function} {device} {launch} {block} "
                                            "{thread} {multiprocessor} 5% } ");
    cuout_fprintf(handle_of(out), "%s", ""); /* no text, and so no prefix */
    cuout_flog_at(handle_of(out), "dir/k.cu", 12, CUOUT_WARN, "x");
    assert_string_equal(text_of(out), "{WARN} dir/k.cu k.cu:12 a_prefix_has_every_field host 0 0,0,0 1,0,0 0 5% } x\n");
}

CASE(a_prefix_gives_the_local_time_of_the_call)
{
    char expected[100];
    struct tm parts;
    setenv("TZ", "XYZ-5:30", 1);
    cuout_output *out = OPEN_WITH(.prefix = "{time_ns} {date} {time} ");
    time_t before = time(NULL);
    cuout_fprintf(handle_of(out), "x");
    char *rest;
    unsigned long long ns = strtoull(text_of(out), &rest, 10);
    assert_in_range(ns / 1000000000, before, time(NULL) + 1);
    size_t size = strftime(expected, sizeof expected, " %Y-%m-%d %H:%M:%S",
                           gmtime_r(&(time_t){(time_t)(ns / 1000000000) + 19800}, &parts));
    snprintf(expected + size, sizeof expected - size, ".%06llu x", ns / 1000 % 1000000);
    assert_string_equal(rest, expected);
}

CASE(a_bad_prefix_is_refused_with_the_fields_that_exist)
{
    static char long_one[300];
    cuout_output *out;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.prefix = "{lvl} ";
    FAILS(cuout_open_memory(&out, &options), CUOUT_ERR_INVALID, "the prefix has \"{lvl}\"");
    CONTAINS(cuout_last_error(), "{level}");
    options.prefix = memset(long_one, 'x', sizeof long_one - 1);
    FAILS(cuout_open_memory(&out, &options), CUOUT_ERR_INVALID, "299 bytes");
    OK(cuout_shutdown());
    setenv("CUOUT_PREFIX", "{level", 1);
    FAILS(cuout_init(NULL), CUOUT_ERR_INVALID, "CUOUT_PREFIX has \"{level\"");
}

CHILD(log_a_warning)
{
    cuout_log(CUOUT_WARN, "hot");
}

static const char *with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    return run_child("log_a_warning").out;
}

CASE(the_variables_set_the_default_outputs_style)
{
    assert_true(has_shape(with("CUOUT_PREFIX", " Default\r"),
                          "[##:##:##.###### WARN styles.c:## block 0,0,0 thread 1,0,0] hot\n"));
    assert_string_equal(with("CUOUT_PREFIX", "off"), "hot\n");
    assert_string_equal(with("CUOUT_PREFIX", "{level}: \r"), "WARN: hot\n");
    assert_string_equal(with("CUOUT_COLOR", "Always"), "\033[33mWARN\033[0m: hot\n");
    CONTAINS(with("CUOUT_FORMAT", "JSONL"), "\"text\":\"hot\\n\"");
}

#ifdef __linux__ /* pseudo-terminals */
static const char *on_a_terminal(void)
{
    static char text[100];
    cuout_output *out;
    int far = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(far >= 0 && !grantpt(far) && !unlockpt(far));
    OK(cuout_open_path(&out, ptsname(far), &(cuout_options){sizeof(cuout_options), .prefix = "{level} "}));
    cuout_fprintf(handle_of(out), "x");
    OK(cuout_flush());
    ssize_t size = read(far, text, sizeof text - 1);
    text[size > 0 ? size : 0] = 0;
    return text;
}

LINUX_CASE(a_terminal_gets_colour_unless_no_color_is_set)
{
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "", 1);
    assert_string_equal(on_a_terminal(), "\033[32mINFO\033[0m x");
    setenv("NO_COLOR", "1", 1);
    assert_string_equal(on_a_terminal(), "INFO x");
}
#endif

static cuout_output *json;

static cuout_handle fresh_json(void)
{
    json = json ? json : OPEN_WITH(.format = CUOUT_JSONL);
    OK(cuout_memory_clear(json));
    return handle_of(json);
}

#define JSON_FROM(key) strstr(text_of(json), "\"" key "\":")

CASE(a_json_line_has_every_field_and_typed_arguments)
{
    const short some[] = {-1, 2};
    cuout_flog_at(fresh_json(), "a\"b.cu", 3, CUOUT_WARN, "%d %s %.1f %llu %p %s %d", -1, "s", 0.37, ~0ULL, (void *)16,
                  (char *)getenv("UNSET_NAME"), cuout_array(some, 2));
    assert_true(has_shape(text_of(json), "{\"time_ns\":###################,\"level\""));
    assert_true(has_shape(
        JSON_FROM("level"),
        "\"level\":\"warn\",\"kind\":\"text\",\"file\":\"a\\\"b.cu\",\"line\":3,"
        "\"function\":\"a_json_line_has_every_field_and_typed_arguments\",\"device\":-1,\"launch\":0,"
        "\"block\":[0,0,0],\"thread\":[1,0,0],\"multiprocessor\":0,\"device_time_ns\":###################,\"text\""));
    assert_string_equal(JSON_FROM("text"), "\"text\":\"-1 s 0.4 18446744073709551615 0x10 (null) [-1, 2]\\n\","
                                           "\"args\":[-1,\"s\",0.37,18446744073709551615,\"0x10\",null,[-1,2]]}\n");
}

CASE(json_takes_any_number)
{
    const float floats[] = {0.1f, 16777216, FLT_MAX, -INFINITY};
    cuout_fprintf(fresh_json(), "%.0s%g%g%g%g%g%g%g", "", NAN, INFINITY, -0.0, 1e300, 0.1 + 0.2, DBL_TRUE_MIN,
                  cuout_array(floats, 4));
    assert_string_equal(JSON_FROM("args"),
                        "\"args\":[\"\",\"nan\",\"inf\",-0.0,1e+300,0.30000000000000004,4.94065645841247e-324,"
                        "[0.1,16777216.0,3.4028235e+38,\"-inf\"]]}\n");
}

static void print_by_format(cuout_handle handle, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OK(cuout_vfprintf_at(handle, "caller.c", 1, format, arguments));
    va_end(arguments);
}

CASE(json_takes_a_va_lists_types_from_its_conversions)
{
    print_by_format(fresh_json(), "%d %u %lx %llu %c", -1, 4000000000u, 0xfffffffful, ~0ull, -61);
    assert_string_equal(JSON_FROM("args"), "\"args\":[-1,4000000000,4294967295,18446744073709551615,-61]}\n");
}

CASE(json_takes_any_bytes)
{
    cuout_fprintf(fresh_json(), "%c\"\\\t\x1f é€😀 \xff \xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 %s", 0, "\xe2\x82");
    assert_string_equal(JSON_FROM("text"),
                        "\"text\":\"\\u0000\\\"\\\\\\t\\u001f é€😀 \\ufffd \\ufffd\\ufffd \\ufffd\\ufffd\\ufffd "
                        "\\ufffd\\ufffd\\ufffd\\ufffd \\ufffd\\ufffd\",\"args\":[0,\"\\ufffd\\ufffd\"]}\n");
}

CASE(json_finds_an_escape_at_any_place_in_plain_text)
{
    static const char *const escapes[] = {"\"\\\"",      "\\\\\\",      "\x1f\\u001f",
                                          "\x80\\ufffd", "\xff\\ufffd", "\x7f\\u007f"};
    for (int at = 0; at < 20; at++) {
        for (int i = 0; i < 6; i++) {
            char expected[100];
            cuout_fprintf(fresh_json(), "%*s%c%9s", at, "", *escapes[i], "");
            snprintf(expected, sizeof expected, "\"text\":\"%*s%s%9s\",", at, "", escapes[i] + 1, "");
            CONTAINS(text_of(json), expected);
        }
    }
}

static void print_to(const char *path, cuout_options options)
{
    cuout_output *out;
    options.struct_size = sizeof options;
    OK(cuout_open_path(&out, path, &options));
    cuout_fprintf(handle_of(out), "x");
    OK(cuout_close(out));
}

CASE(a_paths_ending_selects_json_unless_a_format_is_given)
{
    char path[100];
    snprintf(path, sizeof path, "%s.JsonL", scratch_path());
    print_to(path, (cuout_options){0});
    CONTAINS(read_file(path), "\"text\":\"x\"");
    with("CUOUT_OUTPUT", path);
    CONTAINS(read_file(path), "\"text\":\"hot\\n\"");
    print_to(path, (cuout_options){.format = CUOUT_TEXT});
    assert_string_equal(read_file(path), "x");
    unlink(path);
}

CASE(a_path_can_be_appended_to)
{
    print_to(scratch_path(), (cuout_options){0});
    print_to(scratch_path(), (cuout_options){.append = 1});
    setenv("CUOUT_APPEND", "yes", 1);
    with("CUOUT_OUTPUT", scratch_path());
    assert_string_equal(read_file(scratch_path()), "xxhot\n");
}
