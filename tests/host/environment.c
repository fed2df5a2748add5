/* The CUOUT_ variables, as people type and mistype them. */
#include "support.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A refusal states the limit in force, which is a quarter of the ring. */
static void ring_is(const char *value, size_t ring_bytes, const char *quarter)
{
    setenv("CUOUT_RING_SIZE", value, 1);
    start(ring_bytes, 0, 0);
    FAILS(cuout_write((cuout_handle){0}, "", 1u << 30), CUOUT_ERR_LIMIT, quarter);
    FAILS(cuout_shutdown(), CUOUT_ERR_LOST, "refused");
}

CASE(a_ring_size_takes_any_case_spacing_and_unit)
{
    for (const char *const *value = LIST("1048576", "1048576B", "1024k", "1024 KB", "1M", "1m", "1mb", "1MiB",
                                         " 1 mib ", "1M\r", "\t1M\n", "600K");
         *value; value++)
        ring_is(*value, 0, "(256 KiB)");
    for (const char *const *value = LIST("", " ", "\r"); *value; value++)
        ring_is(*value, 0, "(4096 KiB)");
    ring_is("64K", 0, "(16 KiB)");
    ring_is("1M", SMALL_RING, "(16 KiB)");
}

static void accepted(const char *name, const char *value)
{
    setenv(name, value, 1);
    OK(cuout_init(NULL));
    OK(cuout_shutdown());
    unsetenv(name);
}

CASE(the_other_variables_do_too)
{
    for (const char *const *value = LIST("1", " 4 ", "256\r", ""); *value; value++)
        accepted("CUOUT_WORKERS", *value);
    for (const char *const *value = LIST("500ms", "500 MS", "2s", "2 sec\r", "1min", "forever", " Forever\r", "");
         *value; value++) {
        accepted("CUOUT_TIMEOUT", *value);
        accepted("CUOUT_WATCHDOG_WAIT", *value);
    }
    for (const char *const *value = LIST("1", "256M", "2 gib\r", "1024G", ""); *value; value++)
        accepted("CUOUT_BACKLOG", *value);
    for (const char *const *value = LIST("wait", "DROP", " Drop\r", ""); *value; value++)
        accepted("CUOUT_OVERFLOW", *value);
}

CASE(an_empty_variable_is_as_if_unset)
{
    for (const char *const *name =
             LIST("CUOUT_WORKERS", "CUOUT_TIMEOUT", "CUOUT_WATCHDOG_WAIT", "CUOUT_BACKLOG", "CUOUT_OVERFLOW");
         *name; name++)
        setenv(*name, " \r", 1);
    OK(cuout_init(NULL));
}

static void refused(const char *name, const char *value, const char *remedy)
{
    char cause[200];
    snprintf(cause, sizeof cause, "%s is \"%s\"", name, value);
    setenv(name, value, 1);
    FAILS(cuout_init(NULL), CUOUT_ERR_INVALID, cause);
    CONTAINS(cuout_last_error(), remedy);
    unsetenv(name);
}

CASE(a_bad_value_is_named_with_what_would_do)
{
    for (const char *const *value = LIST("big", "0", "64", "63K", "2G", "-1M", "1.5M", "1MM", "M", "0x100000",
                                         "18446744073710600192", "17592186044417M");
         *value; value++)
        refused("CUOUT_RING_SIZE", *value, "64K to 1G");
    for (const char *const *value = LIST("0", "257", "-1", "four", "4x", "4 4", "4294967297"); *value; value++)
        refused("CUOUT_WORKERS", *value, "1 to 256");
    for (const char *const *value = LIST("10", "0s", "-1s", "1h", "for ever", "never", "9999999999s"); *value;
         value++) {
        refused("CUOUT_TIMEOUT", *value, "with its unit");
        refused("CUOUT_WATCHDOG_WAIT", *value, "with its unit");
    }
    for (const char *const *value = LIST("0", "lots", "1025G", "forever"); *value; value++)
        refused("CUOUT_BACKLOG", *value, "a size");
    for (const char *const *value = LIST("dorp", "block", "1", "drops"); *value; value++)
        refused("CUOUT_OVERFLOW", *value, "wait or drop");
    for (const char *const *value = LIST("sterr", "stdrr", "std_err", "stdot", "STDEER"); *value; value++)
        refused("CUOUT_OUTPUT", *value, "stdout, stderr or a path");
    OK(cuout_init(NULL));
}

CHILD(greet)
{
    exit(-cuout_printf("hello\n"));
}

static struct outcome greet_with(const char *name, const char *value)
{
    setenv(name, value, 1);
    struct outcome child = run_child("greet");
    unsetenv(name);
    return child;
}

static void greeting_is(const char *value, const char *out, const char *err)
{
    struct outcome child = greet_with("CUOUT_OUTPUT", value);
    assert_int_equal(child.status, 0);
    assert_string_equal(child.out, out);
    assert_string_equal(child.err, err);
}

CASE(the_default_output_moves_without_a_rebuild)
{
    char padded[100];
    for (const char *const *value = LIST("", "stdout", "STDOUT ", "-"); *value; value++)
        greeting_is(*value, "hello\n", "");
    for (const char *const *value = LIST("stderr", "StdErr", " stderr\r"); *value; value++)
        greeting_is(*value, "", "hello\n");
    snprintf(padded, sizeof padded, " %s\r", scratch_path());
    for (const char *const *value = LIST(padded, scratch_path()); *value; value++) {
        greeting_is(*value, "", "");
        assert_string_equal(read_file(scratch_path()), "hello\n");
    }
}

CASE(quotes_from_an_env_file_are_no_part_of_a_value)
{
    greeting_is("\"stderr\"\r", "", "hello\n");
    greeting_is("''", "hello\n", "");
    greeting_is("\"run.jsonl\"", "", "");
    CONTAINS(read_file("run.jsonl"), "\"text\":\"hello\\n\"");
    CONTAINS(greet_with("CUOUT_PREFIX", "\"default\"").out, " INFO environment.c:");
    assert_string_equal(greet_with("CUOUT_PREFIX", " '{level}> '\r").out, "INFO> hello\n");
    setenv("RANK", "\"3\"", 1);
    greeting_is("'rank.%r'", "", "");
    assert_string_equal(read_file("rank.3"), "hello\n");
}

static void dot_slash_vouches_for(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "./%s", name);
    greeting_is(path, "", "");
    assert_string_equal(read_file(path), "hello\n");
}

CASE(a_word_for_no_output_is_refused_and_makes_no_file)
{
    for (const char *const *value = LIST("none", "OFF", "no", "False", "null", "nil", "disabled"); *value; value++) {
        refused("CUOUT_OUTPUT", *value, "for no output. Put ./ before");
        assert_int_not_equal(access(*value, F_OK), 0);
        dot_slash_vouches_for(*value);
    }
}

static void warned_once(const char *said, const char *source, const char *value)
{
    char start[100];
    snprintf(start, sizeof start, "cuout: %s is \"%s\", which is ", source, value);
    CONTAINS(said, start);
    assert_string_equal(strchr(said, '\n'), "\n");
}

CASE(a_doubtful_value_that_release_0_1_took_works_with_one_warning)
{
    for (const char *const *value = LIST("0", "1", "2", "true", "default", "&2", "tsdotu", "'run.txt", "run.txt'",
                                         "log # 1.txt", "'run.txt' # for now");
         *value; value++) {
        struct outcome child = greet_with("CUOUT_OUTPUT", *value);
        assert_int_equal(child.status, 0);
        warned_once(child.err, "CUOUT_OUTPUT", *value);
        assert_string_equal(read_file(*value), "hello\n");
        dot_slash_vouches_for(*value);
    }
    struct outcome child = greet_with("CUOUT_PREFIX", "default:");
    assert_string_equal(child.out, "default:hello\n");
    warned_once(child.err, "CUOUT_PREFIX", "default:");
}

LINUX_CASE(the_command_warns_of_a_doubtful_value_too)
{
    warned_once(succeed("cuout run -o 2 -- true 2>&1"), "the output", "2");
    assert_int_equal(access("2", F_OK), 0);
    greeting_is("run.cuout", "", "");
    warned_once(succeed("cuout cat --prefix default: run.cuout 2>&1 >text"), "--prefix", "default:");
    assert_string_equal(read_file("text"), "default:hello\n");
}

CASE(a_program_that_reads_no_status_hears_of_a_bad_value_on_stderr)
{
    static char long_path[5000];
    struct outcome child = greet_with("CUOUT_OVERFLOW", "dorp");
    assert_int_equal(child.status, -CUOUT_ERR_INVALID);
    CONTAINS(child.err, "cuout: CUOUT_OVERFLOW is \"dorp\"");
    child = greet_with("CUOUT_OUTPUT", "no/such/file");
    assert_int_equal(child.status, -CUOUT_ERR_IO);
    CONTAINS(child.err, "cuout: CUOUT_OUTPUT: cannot open no/such/file: No such file or directory\n");
    child = greet_with("CUOUT_OUTPUT", memset(long_path, 'x', sizeof long_path - 1));
    assert_int_equal(child.status, -CUOUT_ERR_INVALID);
    CONTAINS(child.err, "a path of under 4096 bytes");
}

CASE(a_misspelt_name_gets_a_hint_and_stops_nothing)
{
    const char *const typos[][2] = {{"CUOUT_OUPUT", "CUOUT_OUTPUT?"},
                                    {"cuout_output", "CUOUT_OUTPUT?"},
                                    {"COUT_OUTPUT", "CUOUT_OUTPUT?"},
                                    {"CUOUT_RINGSIZE", "CUOUT_RING_SIZE?"},
                                    {"CUOUT_WORKER", "CUOUT_WORKERS?"},
                                    {"CUOUT_TIME_OUT", "CUOUT_TIMEOUT?"},
                                    {"CUOUT_OVERFLWO", "CUOUT_OVERFLOW?"},
                                    {"CUOUT_OUT", "CUOUT_OUTPUT?"},
                                    {"CUOUT_OUTPUT_FILE", "CUOUT_OUTPUT?"},
                                    {"CUOUT_FILE", "CUOUT_OUTPUT?"},
                                    {"CUOUT_SROT", "CUOUT_SORT?"},
                                    {"CUOUT_SORTED", "CUOUT_SORT?"},
                                    {"CUOUT_SORT_MEM", "CUOUT_SORT_MEMORY?"},
                                    {"CUOUT_SORT_BYTES", "CUOUT_SORT_MEMORY?"},
                                    {"CUOUT_TIMEOUT_MS", "CUOUT_TIMEOUT?"},
                                    {"CUOUT_LOGLEVEL", "CUOUT_LEVEL?"},
                                    {"CUOUT_LINE", "CUOUT_LINES?"},
                                    {"CUOUT_CUPTY", "CUOUT_CUPTI?"},
                                    {"CUOUT_LEVEL ", "CUOUT_LEVEL?"},
                                    {"EXPORT CUOUT_LEVEL", "CUOUT_LEVEL?"}};
    for (size_t i = 0; i < COUNT(typos); i++) {
        if (ON_WINDOWS && !strcmp(typos[i][0], "cuout_output")) /* which is the right name there */
            continue;
        struct outcome child = greet_with(typos[i][0], "1");
        assert_string_equal(child.out, "hello\n");
        CONTAINS(child.err, typos[i][0]);
        CONTAINS(child.err, typos[i][1]);
    }
    if (!ON_WINDOWS)
        CONTAINS(greet_with("\ufeffCUOUT_LEVEL", "1").err,
                 "a byte order mark comes before it; did you mean CUOUT_LEVEL?");
    for (const char *const *name = LIST("CUOUT_INSTALL_PREFIX", "CUOUT_ROOT", "CUOUT_LIBS", "CUOUT_DIR", "CUOUT",
                                        "CUOUT_CUPTI", "CUOUT_SORT", "CUOUT_SORT_MEMORY");
         *name; name++)
        assert_string_equal(greet_with(*name, "1").err, "");
}

CASE(a_second_start_adds_to_the_first_ones_file_and_empties_any_other)
{
    FILE *old = fopen("b", "w");
    fputs("old", old);
    fclose(old);
    for (const char *path = "aba"; *path; path++) {
        setenv("CUOUT_OUTPUT", (char[]){*path, 0}, 1);
        cuout_printf("%c", *path);
        OK(cuout_shutdown());
    }
    assert_string_equal(read_file("a"), "aa");
    assert_string_equal(read_file("b"), "b");
}

static void default_drops_with(const char *name, const char *value, const char *reason)
{
    cuout_output *out;
    setenv(name, value, 1);
    setenv("CUOUT_BACKLOG", "4 kb", 1);
    setenv("CUOUT_OUTPUT", "stderr", 1);
    int saved = dup(STDERR_FILENO), ends[2];
    assert_int_equal(pipe(ends), 0);
    start(SMALL_RING, 0, 0);
    dup2(ends[1], STDERR_FILENO); /* which nobody reads */
    print_lines((cuout_handle){0}, 0, 10000);
    dup2(saved, STDERR_FILENO);
    OK(cuout_get_default(&out));
    EVENTUALLY(said(CUOUT_ERR_LOST, reason) == 1);
    assert_true(stats_of(out).dropped > 0);
    close(ends[0]);
}

CASE(overflow_and_backlog_reach_the_default_output)
{
    default_drops_with("CUOUT_OVERFLOW", "Drop\r", "set to drop");
}

CASE(timeout_reaches_the_default_output)
{
    default_drops_with("CUOUT_TIMEOUT", "50 ms", "stood still");
}
