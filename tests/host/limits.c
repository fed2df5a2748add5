/* The stated limits: the most is accepted whole, and more is refused with a status. */
#include "support.h"

#include <limits.h>

#pragma GCC diagnostic ignored "-Wformat-extra-args"

/* Returns a string of `count` letters, which is valid until the next call. */
static const char *letters(size_t count)
{
    static char text[4 * MIB + 2];
    for (size_t i = 0; i < count; i++)
        text[i] = (char)('a' + i % 23);
    text[count] = 0;
    return text;
}

static void prints_whole(cuout_output *out, const char *text)
{
    OK(cuout_fprintf(handle_of(out), "%s", text));
    assert_true(!strcmp(text_of(out), text));
    OK(cuout_memory_clear(out));
}

CASE(strings_fit_up_to_a_quarter_of_the_default_ring)
{
    start(0, 0, 0);
    cuout_output *out = open_memory();
    prints_whole(out, letters(64 * (size_t)KIB));
    prints_whole(out, letters(4 * MIB - KIB));
    FAILS(cuout_fprintf(handle_of(out), "%s", letters(4 * MIB + 1)), CUOUT_ERR_LIMIT, "quarter of the ring (4096 KiB)");
    const char *half = letters(2 * MIB + 1);
    FAILS(cuout_fprintf(handle_of(out), "%s%s", half, half), CUOUT_ERR_LIMIT, "quarter of the ring");
    prints_whole(out, "goes on");
    assert_int_equal(stats_of(out).refused, 2);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "2 calls");
    assert_int_equal(said(CUOUT_ERR_LIMIT, "refused"), 2);
}

CASE(each_length_near_the_limit_is_whole_or_refused)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = open_memory();
    size_t size = SMALL_RING / 4 - 200;
    for (; !cuout_fprintf(handle_of(out), "%s", letters(size)); size++) {
        assert_string_equal(text_of(out), letters(size));
        OK(cuout_memory_clear(out));
    }
    assert_in_range(size, SMALL_RING / 4 - 128, SMALL_RING / 4);
    FAILS(cuout_fprintf(handle_of(out), letters(SMALL_RING), 0), CUOUT_ERR_LIMIT, "(16 KiB)");
    assert_string_equal(text_of(out), "");
}

CASE(a_field_can_be_4096_wide_and_no_wider)
{
    start(0, 0, 0);
    cuout_output *out = open_memory();
    cuout_handle handle = handle_of(out);
    OK(cuout_fprintf(handle, "%4096d%*s%.4096d%.4096f%.5000s", 1, -4096, "x", 1, 1.0, "y"));
    FAILS(cuout_fprintf(handle, "%4097d", 1), CUOUT_ERR_LIMIT, "4096");
    FAILS(cuout_fprintf(handle, "%.4097f", 1.0), CUOUT_ERR_LIMIT, "4096");
    const char *huge[] = {"%99999999999999999999d", "%.4294967297d"};
    for (size_t i = 0; i < COUNT(huge); i++)
        FAILS(cuout_fprintf(handle, huge[i], 1), CUOUT_ERR_LIMIT, "4096");
    const int widths[] = {4097, -4097, INT_MAX, INT_MIN};
    for (size_t i = 0; i < COUNT(widths); i++)
        FAILS(cuout_fprintf(handle, "%*d", widths[i], 1), CUOUT_ERR_LIMIT, "4096");
    assert_int_equal(strlen(text_of(out)), 4 * 4096 + 3);
    assert_int_equal(stats_of(out).refused, 8);
}

#define EIGHT(...) \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

CASE(a_sixty_fifth_argument_is_refused)
{
    const char *format = "%s";
    start(0, 0, 0);
    cuout_output *out = open_memory();
    OK(cuout_fprintf(handle_of(out), format, EIGHT(EIGHT("a"))));
    FAILS(cuout_fprintf(handle_of(out), "%d", EIGHT(EIGHT(1)), 1), CUOUT_ERR_LIMIT, "64 arguments");
    FAILS(cuout_fprintf(handle_of(out), format, EIGHT(EIGHT("b")), "b", "b"), CUOUT_ERR_LIMIT, "64 arguments");
    assert_string_equal(text_of(out), "a");
    assert_int_equal(stats_of(out).refused, 2);
}

CASE(wide_fields_that_split_batches_keep_their_order)
{
    enum { LINES = 3000, WIDTH = 4096 };
    cuout_output *out;
    cuout_options options = options_of(CUOUT_WAIT, 0, 64 * (size_t)KIB);
    start(MIB, 4, 0);
    OK(cuout_open_memory(&out, &options));
    for (int i = 0; i < LINES; i++)
        OK(cuout_fprintf(handle_of(out), "%-4096d%-4096d", 2 * i, 2 * i + 1));
    const char *text = text_of(out);
    assert_int_equal(strlen(text), 2 * LINES * WIDTH);
    for (size_t i = 0; i < 2 * (size_t)LINES; i++)
        assert_int_equal(strtol(text + i * WIDTH, NULL, 10), i);
    assert_int_equal(stats_of(out).delivered, LINES);
    OK(cuout_close(out));
}
