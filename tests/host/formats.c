/* The formats that the built-in printf gets wrong, and those that disagree with their arguments. Also built as C++. */
#define CUOUT_NO_FORMAT_WARNINGS
#include "support.h"

#include <locale.h>
#include <wchar.h>

#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"
#pragma GCC diagnostic ignored "-Wformat-security"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wformat-pedantic"
#else
#pragma GCC diagnostic ignored "-Wformat-overflow"
#endif

static cuout_output *memory;

static cuout_handle fresh(void)
{
    memory = memory ? memory : open_memory();
    OK(cuout_memory_clear(memory));
    return handle_of(memory);
}

/* Hides a format from the compiler, which would refuse a bad one. */
static const char *at_run_time(const char *format)
{
    const char *volatile hidden = format;
    return hidden;
}

#define RENDERS(expected, ...) (OK(cuout_fprintf(fresh(), __VA_ARGS__)), assert_string_equal(text_of(memory), expected))
#define RENDERS_BOTH_WAYS(expected, format, ...) \
    (RENDERS(expected, format, __VA_ARGS__), RENDERS(expected, at_run_time(format), __VA_ARGS__))

CASE(lengths_do_not_shift_their_neighbours)
{
    RENDERS_BOTH_WAYS("3 -4 5", "%zu %td %d", (size_t)3, (ptrdiff_t)-4, 5);
    RENDERS_BOTH_WAYS("-1 255 7", "%hhd %hhu %d", -1, 255, 7);
    RENDERS_BOTH_WAYS("-1 255 7", "%hhd %hhu %d", (signed char)-1, (unsigned char)255, 7);
    RENDERS_BOTH_WAYS("1 2.50 3", "%jd %.2Lf %hd", (intmax_t)1, 2.5L, 65539);
}

CASE(stars_take_their_own_arguments)
{
    RENDERS_BOTH_WAYS("ab:  3.14", "%.*s:%*.*f", 2, "abcd", 6, 2, 3.14159);
    RENDERS_BOTH_WAYS("7  |abcd", "%*d|%.*s", -3, 7, -1, "abcd");
    RENDERS_BOTH_WAYS("abc", "%.*s", (size_t)3, "abcd");
}

#define FOUR(x) x x x x
#define EIGHT_FROM(n) (n), (n) + 1LL, (n) + 2.0, "s", (n) + 4, (n) + 5U, (n) + 6.0f, (n) + 7
#define EIGHT_FORMATS "%d %lld %g %s %d %u %g %d,"

CASE(thirty_three_and_sixty_four_arguments)
{
#define HALF EIGHT_FROM(10), EIGHT_FROM(20), EIGHT_FROM(30), EIGHT_FROM(40)
    char expected[512];
    snprintf(expected, sizeof expected, FOUR(EIGHT_FORMATS) "%d", HALF, 33);
    RENDERS_BOTH_WAYS(expected, FOUR(EIGHT_FORMATS) "%d", HALF, 33);
#define ALL HALF, EIGHT_FROM(50), EIGHT_FROM(60), EIGHT_FROM(70), EIGHT_FROM(80)
    snprintf(expected, sizeof expected, FOUR(EIGHT_FORMATS EIGHT_FORMATS), ALL);
    RENDERS_BOTH_WAYS(expected, FOUR(EIGHT_FORMATS EIGHT_FORMATS), ALL);
}

CASE(a_wide_value_prints_whole_and_a_narrow_one_as_in_c)
{
    RENDERS_BOTH_WAYS("5000000000 -6000000000", "%d %d", 5000000000LL, -6000000000LL);
    RENDERS_BOTH_WAYS("-1 4294967295", "%d %u", 4294967295U, -1);
    RENDERS_BOTH_WAYS("-1 7", "%lld %d", -1, 7);
    RENDERS_BOTH_WAYS("340282366920938463463374607431768211455 -170141183460469231731687303715884105728", "%u %d",
                      ~(__uint128_t)0, (__int128_t)((__uint128_t)1 << 127));
    RENDERS_BOTH_WAYS("1 2 3 4 5", "%d %d %d %d %d", 1, (__int128_t)2, 3, (__int128_t)4, 5);
    assert_int_equal(stats_of(memory).format_errors, 0);
}

CASE(strings_are_copied_at_the_call)
{
    static char global[] = "global";
    char local[] = "local";
    OK(cuout_fprintf(fresh(), "%s %s", local, global));
    local[0] = global[0] = '!';
    assert_string_equal(text_of(memory), "local global");
    RENDERS_BOTH_WAYS("(null)||wide", "%s|%s|%ls", (const char *)NULL, "", L"wide");
}

CASE(a_string_is_read_no_further_than_its_conversion_needs)
{
    char *unended = (char *)malloc(4);
    memset(unended, 'x', 4);
    RENDERS_BOTH_WAYS("xxxx xxxx", "%.4s %.*s", unended, 4, unended);
    free(unended);
    const char *unreadable = (const char *)16;
    RENDERS_BOTH_WAYS("0x10", "%p", unreadable);
    RENDERS_BOTH_WAYS("1", "%d", 1, unreadable);
}

CASE(a_record_lies_among_the_text)
{
    cuout_handle handle = fresh();
    cuout_fprintf(handle, "<");
    OK(cuout_write(handle, "raw", 2));
    cuout_fprintf(handle, ">");
    assert_string_equal(text_of(memory), "<ra>");
}

CASE(a_zero_character_is_a_byte)
{
    const char *bytes;
    size_t size;
    OK(cuout_fprintf(fresh(), "a%cb", 0));
    OK(cuout_memory_view(memory, &bytes, &size));
    assert_int_equal(size, 3);
    assert_memory_equal(bytes, "a\0b", 4);
}

CASE(a_mismatch_is_a_marker_and_a_count)
{
    int untouched = 5;
    RENDERS("1 [%d: no argument]", at_run_time("%d %d"), 1);
    RENDERS("[%s: given 42] 7", at_run_time("%s %d"), 42, 7);
    RENDERS("[%n: not supported] 7", at_run_time("%n %d"), &untouched, 7);
    RENDERS("[%y: unknown conversion] 7", at_run_time("%y %d"), 7);
    RENDERS("[%d: given 1.5] x", at_run_time("%d %s"), 1.5, "x");
    RENDERS("[%*d: * needs an int] 3", at_run_time("%*d %d"), 1.0, 2, 3);
    RENDERS("100[%: unknown conversion]\n", at_run_time("100%\n"));
    RENDERS("[%s: no argument][%f: no argument]", at_run_time("%s%f"));
    assert_int_equal(untouched, 5);
    assert_int_equal(stats_of(memory).format_errors, 9);
#ifndef __cplusplus /* which refuses these as it compiles */
    RENDERS("1 [%d: no argument]", "%d %d", 1);
    RENDERS("[%s: given 42]", "%s", 42);
    RENDERS("[%n: not supported]", "%n", &untouched);
    assert_int_equal(stats_of(memory).format_errors, 12);
#endif
}

CASE(a_format_that_changes_in_place_is_read_afresh)
{
    char format[] = "%d,";
    cuout_handle handle = fresh();
    for (const char *letter = "dxoX"; *letter; letter++) {
        format[1] = *letter;
        OK(cuout_fprintf(handle, format, 171));
    }
    assert_string_equal(text_of(memory), "171,ab,253,AB,");
}

CASE(each_argument_is_evaluated_once)
{
    const char *formats[] = {"%d", "wrong"}, **format = formats;
    int number = 1;
    RENDERS("1", *format++, number++);
    assert_ptr_equal(format, formats + 1);
    assert_int_equal(number, 2);
}

CASE(the_point_ignores_the_locale)
{
    char own[16];
    assert_non_null(setlocale(LC_ALL, GERMAN));
    snprintf(own, sizeof own, "%.1f", 1.5);
    assert_string_equal(own, "1,5");
    RENDERS_BOTH_WAYS("1.500000 1.5 1.5e+00 0x1.8p+0 1.5 1.5e+300 1234567", "%f %g %.1e %a %.1Lf %g %'d", 1.5, 1.5f,
                      1.5, 1.5, 1.5L, 1.5e300, 1234567);
    RENDERS("1.5000000000000000000000000000000000000000", "%.40f", 1.5);
    assert_string_equal(localeconv()->decimal_point, ",");
}

static int append_place(void *seen, const cuout_message *message)
{
    char *end = (char *)seen + strlen((char *)seen);
    snprintf(end, 100, "%s:%d:%s;", message->file, message->line, message->bytes);
    return 0;
}

CASE(a_wrapper_passes_on_its_callers_place)
{
    static char seen[400];
    char file[] = "a.c";
    cuout_output *out = open_callback(append_place, seen, NULL);
    for (int line = 1; line <= 2; line++, file[0]++)
        OK(cuout_fprintf_at(handle_of(out), file, line, "%s %d", "n", line));
    OK(cuout_fprintf_at(handle_of(out), file, 3, at_run_time("%.1s"), "xy"));
    OK(cuout_fprintf_at(handle_of(out), NULL, 0, "nowhere"));
    OK(cuout_close(out));
    assert_string_equal(seen, "a.c:1:n 1;b.c:2:n 2;c.c:3:x;:0:nowhere;");
}

static int warn(cuout_handle handle, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int status = cuout_vfprintf_at(handle, "caller.c", 12, format, arguments);
    va_end(arguments);
    return status;
}

CASE(a_variadic_wrapper_reads_its_arguments_by_the_format)
{
    static char seen[400];
    char expected[512];
    cuout_output *out = open_callback(append_place, seen, NULL);
    OK(warn(handle_of(out), "%hhd %zu %lld %*.*f %Lg %c %.2s %ls %s %p %%", -1, (size_t)1 << 40, -(1LL << 40), 5, 1,
            2.5, 0.25L, 'c', "abc", L"w", (char *)NULL, (void *)32));
    FAILS(warn(handle_of(out), NULL), CUOUT_ERR_INVALID, "format is NULL");
    FAILS(cuout_close(out), CUOUT_ERR_LOST, "refused");
    assert_string_equal(seen, "caller.c:12:-1 1099511627776 -1099511627776   2.5 0.25 c ab w (null) 0x20 %;");

    snprintf(expected, sizeof expected, FOUR(EIGHT_FORMATS EIGHT_FORMATS), ALL);
    OK(warn(fresh(), FOUR(EIGHT_FORMATS EIGHT_FORMATS), ALL));
    FAILS(warn(handle_of(memory), FOUR(EIGHT_FORMATS EIGHT_FORMATS) "%*.*d", ALL, 1, 1, 1), CUOUT_ERR_LIMIT,
          "64 arguments");
    assert_string_equal(text_of(memory), expected);
}

static const char *by_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OK(cuout_vfprintf_at(fresh(), "caller.c", 12, format, arguments));
    va_end(arguments);
    return text_of(memory);
}

#define RENDERS_EVERY_WAY(expected, ...) \
    (RENDERS_BOTH_WAYS(expected, __VA_ARGS__), assert_string_equal(by_format(__VA_ARGS__), expected))

CASE(positions_and_binary_print_as_in_glibc)
{
    RENDERS_EVERY_WAY("a 12.0", "%2$s %1$.1f", 12.0, "a");
    RENDERS_EVERY_WAY("110 0b110 0B00110 0", "%b %#b %#.5B %#b", 6, 6, 6, 0);
    RENDERS_EVERY_WAY("  2.50 6 1099511627776 %", "%3$*1$.*4$f %1$d %2$lld %%", 6, 1LL << 40, 2.5, 2);
    RENDERS_BOTH_WAYS("0b1" FOUR(FOUR("0000000")) "000000000000000", "%#b", (__uint128_t)1 << 127);
    const int numbers[] = {2, 5};
    RENDERS_BOTH_WAYS("[2, 5] [10, 101]", "%1$d %1$b", cuout_array(numbers, 2));
    assert_int_equal(stats_of(memory).format_errors, 0);
}

CASE(a_string_with_a_position_is_read_as_far_as_its_longest_use)
{
    static char lengthy[2000], thrice[3 * sizeof lengthy];
    char *unended = (char *)memcpy(malloc(4), "wxyz", 4); /* NOLINT(bugprone-not-null-terminated-result) */
    RENDERS_EVERY_WAY("wx wxyz w", "%1$.2s %1$.*2$s %1$.1s", unended, 4);
    free(unended);
    RENDERS_EVERY_WAY("ab 0x10", "%2$.2s %1$p", (const char *)16, "abc");
    RENDERS_EVERY_WAY("abc a", "%1$s %1$.1s", "abc");
    CONTAINS(by_format("%1$p %1$s", "abc"), " abc");
    memset(lengthy, 'x', sizeof lengthy - 1);
    memset(thrice, 'x', sizeof thrice - 3);
    RENDERS_EVERY_WAY(thrice, "%1$s%1$s%1$s", lengthy);
    FAILS(cuout_fprintf(fresh(), "%1$*2$d", 1, 5000), CUOUT_ERR_LIMIT, "5000");
}

CASE(an_argument_cannot_be_repeated_without_end)
{
    static char lengthy[2 * MIB + 1];
    memset(lengthy, 'x', sizeof lengthy - 1);
    OK(cuout_fprintf(fresh(), FOUR(FOUR("%1$s%1$s")) "%1$s%1$s", lengthy));
    assert_string_equal(text_of(memory) + (size_t)33 * 2 * MIB, "[repeated argument: too long]");
}

CASE(bad_positions_are_markers_and_read_no_string)
{
#define MARKS(expected, format, ...) \
    (RENDERS(expected, at_run_time(format), __VA_ARGS__), assert_string_equal(by_format(format, __VA_ARGS__), expected))
    const char *unreadable = (const char *)16;
    MARKS("0x10 [%s: give all arguments a position, or none]", "%1$p %s", unreadable, unreadable);
    MARKS("0x10 [%1$s: give all arguments a position, or none] 7", "%p %1$s %d", unreadable, 7);
    MARKS("[%1$*d: give all arguments a position, or none] 7", "%1$*d %d", 7);
    MARKS("[%0$d: a position is from 1 to 64][%257$d: a position is from 1 to 64]", "%0$d%257$d", 7);
    MARKS("1 [%3$d: the format leaves out 2$]", "%1$d %3$d", 1, 2, 3);
    MARKS("50[% b: unknown conversion]usy a", "50% busy %s", "a");
    RENDERS("1 [%2$d: no argument]", at_run_time("%1$d %2$d"), 1);
}

CASE(an_array_takes_its_conversion_for_each_element)
{
    const float reals[] = {1.5f, -2, 0.25f};
    const signed char tiny[] = {-1, 65};
    const unsigned short halves[] = {65535, 2};
    const long long wide[] = {-5000000000, 1};
    RENDERS_BOTH_WAYS("a [1.50, -2.00, 0.25] 7", "%s %.2f %d", "a", cuout_array(reals, 3), 7);
    RENDERS_BOTH_WAYS("[ -1,  65] [A] [ffff, 2]", "%*d %c %x", 3, cuout_array(tiny, 2), cuout_array(tiny + 1, 1),
                      cuout_array(halves, 2));
    RENDERS_BOTH_WAYS("[-5000000000, 1] [] (null)", "%lld %g %g", cuout_array(wide, 2), cuout_array(reals, 0),
                      cuout_array((double *)NULL, 3));
    RENDERS("[%s: given [1.5]] 7", at_run_time("%s %d"), cuout_array(reals, 1), 7);
    FAILS(cuout_fprintf(fresh(), "%g", cuout_array(reals, (size_t)-1)), CUOUT_ERR_LIMIT, "quarter of the ring");

    static int many[100000];
    RENDERS("[array: too wide]", "%4096d", cuout_array(many, COUNT(many)));
}
