/* Text from users that cuout shows in its own words: it must not act on a terminal, or start a new line. */
#include "support.h"

#include "util/escape.h"

/* ESC, DEL, U+009B (which is ESC [ in one character), a newline, U+2028 (a line separator), and a lone byte 0x9b. */
#define HOSTILE "a\x1b[2J\x7f\xc2\x9b\n\xe2\x80\xa8\x9b\u00e9"
#define SHOWN "a\\x1b[2J\\x7f\\xc2\\x9b\\n\\xe2\\x80\\xa8\\x9b\u00e9"
#define IN_JSON "a\\u001b[2J\\u007f\\u009b\\n\\u2028\\ufffd\u00e9"

CASE(an_escaped_text_is_cut_between_characters_and_escaped_once)
{
    char once[100], twice[100];
    assert_int_equal(cuo_escape(once, sizeof once, HOSTILE), strlen(SHOWN));
    cuo_escape(twice, sizeof twice, once);
    assert_string_equal(twice, SHOWN);
    static const char *const cuts[] = {"", "a", "a", "a\u00e9", "a\u00e9", "a\u00e9", "a\u00e9", "a\u00e9\\x1b"};
    for (size_t i = 0; i < COUNT(cuts); i++) {
        cuo_escape(once, i + 1, "a\u00e9\x1b");
        assert_string_equal(once, cuts[i]);
    }
}

CASE(an_error_escapes_the_paths_and_values_in_it)
{
    cuout_output *out;
    FAILS(cuout_open_memory(&out, &(cuout_options){sizeof(cuout_options), .prefix = "{" HOSTILE}), CUOUT_ERR_INVALID,
          SHOWN);
    FAILS(cuout_open_path(&out, "nowhere/" HOSTILE, NULL), CUOUT_ERR_IO, "cannot open nowhere/" SHOWN ": ");
}

CASE(a_prefix_escapes_the_file_and_json_escapes_everything)
{
    cuout_output *text = OPEN_WITH(.prefix = "{path} "), *json = OPEN_WITH(.format = CUOUT_JSONL);
    OK(cuout_fprintf_at(handle_of(text), HOSTILE, 1, "\x1b[1m%s", "bold"));
    assert_string_equal(text_of(text), SHOWN " \x1b[1mbold"); /* a message is the program's own, as with printf */
    OK(cuout_fprintf_at(handle_of(json), HOSTILE, 1, "%s", HOSTILE));
    CONTAINS(text_of(json), "\"file\":\"" IN_JSON "\"");
    CONTAINS(text_of(json), "\"text\":\"" IN_JSON "\"");
}

CASE(a_summary_escapes_the_file)
{
    cuout_output *out = OPEN_WITH(.limit = 1);
    for (int i = 0; i < 2; i++)
        cuout_fprintf_at(handle_of(out), HOSTILE, 7, "x\n");
    OK(cuout_sync(NULL));
    CONTAINS(text_of(out), "x\n" SHOWN ":7: ");
}

#ifdef __linux__ /* where a file can have such a name */
LINUX_CASE(a_diagnostic_escapes_its_outputs_name)
{
    cuout_output *out;
    start(0, 0, 0);
    OK(cuout_open_path(&out, HOSTILE, NULL));
    FAILS(cuout_fprintf(handle_of(out), "%*d", 5000, 0), CUOUT_ERR_LIMIT, NULL);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, SHOWN);
    assert_int_equal(said(CUOUT_ERR_LIMIT, SHOWN), 1);
}

LINUX_CASE(the_command_escapes_messages_names_and_arguments)
{
    cuout_output *out;
    OK(cuout_open_path(&out, HOSTILE ".cuout", NULL));
    OK(cuout_fprintf(handle_of(out), HOSTILE));
    OK(cuout_close(out));
    setenv("NAME", HOSTILE, 1);
    CONTAINS(succeed("cuout stats --last \"$NAME.cuout\""), IN_JSON "\n");
    CONTAINS(succeed("cuout stats \"$NAME.cuout\""), SHOWN ".cuout: ");
    CONTAINS(succeed("cuout stats \"$NAME.cuout\""), "\"" IN_JSON "\"\n");
    CONTAINS(succeed("cuout trace \"$NAME.cuout\""), IN_JSON);
    fail_with("cuout cat \"$NAME\"", 1, "cannot open " SHOWN ": ");
    fail_with("cuout \"$NAME\"", 2, "\"" SHOWN "\" is not a command");
    fail_with("cuout run \"$NAME\"", 127, "cannot run " SHOWN ": ");
    fail_with("ln -s /dev/full $'full\\e'; cuout cat -o $'full\\e' \"$NAME.cuout\"", 1, "cannot write to full\\x1b: ");
}
#endif
