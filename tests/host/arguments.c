/* A message's format, site and typed arguments, in callbacks and from the reader. */
#include "simulator.h"

#include "builtin/device/state.h"

#include <math.h>

static cuout_argument_info argument_at(const cuout_message *message, size_t index)
{
    cuout_argument_info argument = CUOUT_ARGUMENT_INFO_INIT;
    return cuout_get_argument(message, index, &argument) ? (cuout_argument_info){0} : argument;
}

static char seen[16 * KIB];

#define SAY(...) snprintf(seen + strlen(seen), sizeof seen - strlen(seen), __VA_ARGS__)

/* Adds a line such as "%d %s|1|a" for a message whose arguments are integers and strings. */
static int describe(void *unused, const cuout_message *message)
{
    (void)unused;
    const char *format = message->format ? message->format : message->site ? "no format" : "no site";
    SAY("%.*s", (int)strcspn(format, "\n"), format);
    for (size_t i = 0; i < message->argument_count; i++) {
        cuout_argument_info argument = argument_at(message, i);
        if (argument.type == CUOUT_STRING)
            SAY("|%s", argument.bytes ? (const char *)argument.bytes : "NULL");
        else
            SAY("|%lld", argument.as_integer);
    }
    SAY("\n");
    return 0;
}

static hook_state state;
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFG";

static void print_lane(unsigned block, unsigned lane)
{
    const struct {
        const char *first;
        unsigned lane;
        const char *last;
    } strings = {letters + lane, lane, lane % 2 ? "odd" : NULL};
    (void)block;
    lane_vprintf(&state, "%d\n", &lane);
    lane_vprintf(&state, "%d %d %d %d %d\n", (unsigned[]){1, 2, 3, 4, lane});
    lane_vprintf(&state, "%s %d %s\n", &strings);
}

static cuout_u32 route, launches;

static void tag_launch(unsigned block, unsigned lane)
{
    (void)block, (void)lane;
    lane_put_launch_tag(route, (cuout_launch_tag){.first = launches});
}

/* Runs a warp that lacks lanes 0 and 15. It is routed to `out`, so that the host's filter leaves rows in its frames. */
static void run_warp(cuout_device_control *control, cuout_output *out)
{
    static cuout_u32 dirty;
    cuout_u32 id;
    OK(cuout_detail_get_id(open_memory(), CUOUT_USE_RULE, &id));
    OK(cuout_detail_get_id(out, CUOUT_USE_RULE, &route));
    state.target = (struct hook_target){control, &dirty, id, .reads_exactly = true};
    launches++;
    run((struct warp){control, 1, tag_launch, .launch = launches});
    run((struct warp){control, 0xffff7ffe, print_lane, .launch = launches, .extra_width = 24});
    OK(cuout_close(out));
}

static void check_warp(void)
{
    char line[200];
    int lines = 0;
    for (const char *at = seen; (at = strchr(at, '\n')); at++)
        lines++;
    assert_int_equal(lines, 3 * 27);
    for (int lane = 4; lane < LANES; lane += lane == 14 ? 2 : 1) {
        snprintf(line, sizeof line, "%%d|%d\n", lane);
        CONTAINS(seen, line);
        snprintf(line, sizeof line, "%%d %%d %%d %%d %%d|1|2|3|4|%d\n", lane);
        CONTAINS(seen, line);
        snprintf(line, sizeof line, "%%s %%d %%s|%s|%d|%s\n", letters + lane, lane, lane % 2 ? "odd" : "NULL");
        CONTAINS(seen, line);
    }
    *seen = 0;
}

#define FILTERED .struct_size = sizeof(cuout_options), .thread = {{4, 0}}

CASE(each_lane_has_its_own_in_a_callback_of_any_style)
{
    const cuout_options styles[] = {{FILTERED},
                                    {FILTERED, .prefix = "{line} "},
                                    {FILTERED, .format = CUOUT_JSONL},
                                    {FILTERED, .sorted = 1, .format = CUOUT_JSONL},
                                    {FILTERED, .sorted = 1, .whole_lines = 1}};
    start(SMALL_RING, 2, 0);
    cuout_device_control *control = open_ring(false);
    for (size_t i = 0; i < COUNT(styles); i++) {
        run_warp(control, open_callback(describe, NULL, &styles[i]));
        check_warp();
    }
}

CASE(each_lane_has_its_own_from_the_reader)
{
    cuout_output *out;
    cuout_reader *reader;
    start(SMALL_RING, 2, 0);
    OK(cuout_open_path(&out, "run.cuout", &(cuout_options){FILTERED}));
    run_warp(open_ring(false), out);
    OK(cuout_reader_open(&reader, "run.cuout"));
    for (const cuout_message *message; !cuout_reader_next(reader, &message);)
        describe(NULL, message);
    OK(cuout_reader_close(reader));
    check_warp();
}

CASE(a_joined_line_a_summary_and_a_record_have_none)
{
    cuout_output *out =
        open_callback(describe, NULL, &(cuout_options){sizeof(cuout_options), .limit = 1, .whole_lines = 1});
    cuout_fprintf(handle_of(out), "%d ", 1);
    cuout_fprintf(handle_of(out), "%d\n", 2);
    cuout_fprintf(handle_of(out), "two %d\nlines\n", 3);
    cuout_write(handle_of(out), "abc", 3);
    for (int i = 4; i < 6; i++)
        cuout_fprintf(handle_of(out), "whole %d\n", i);
    cuout_fprintf(handle_of(out), "none\n");
    OK(cuout_close(out));
    assert_string_equal(seen, "no site\ntwo %d|3\nno site\nno format\nwhole %d|4\nnone\nno site\n");
}

CASE(a_format_and_a_file_that_come_with_the_call_are_not_arguments)
{
    char format[] = "%s %p\n";
    cuout_output *out = open_callback(describe, NULL, NULL);
    cuout_fprintf_at(handle_of(out), "caller.c", 7, format, "text", (char *)16);
    OK(cuout_close(out));
    assert_string_equal(seen, "%s %p|text|16\n");
}

static int keep_site(void *next, const cuout_message *message)
{
    *(*(unsigned long long **)next)++ = message->site;
    return 0;
}

CASE(a_site_is_one_call_in_the_source)
{
    unsigned long long sites[4], *next = sites;
    cuout_output *out = open_callback(keep_site, (void *)&next, NULL);
    for (int i = 0; i < 2; i++) /* C sends a NULL pointer as another type */
        cuout_fprintf(handle_of(out), "a %p", i ? (void *)out : NULL), cuout_fprintf(handle_of(out), "b %d", i);
    OK(cuout_close(out));
    assert_true(sites[0] && sites[0] == sites[2] && sites[1] == sites[3] && sites[0] != sites[1]);
}

static const cuout_message *failure(void)
{
    const cuout_message *message;
    OK(cuout_get_failure(&message));
    assert_non_null(message);
    return message;
}

CASE(a_value_has_its_type_and_all_its_bits)
{
    const short shorts[] = {-1, 2, 3};
    const double third = nextafter(1.0 / 3, 1);
    const long double wide = 1.0L / 3;
    cuout_fcheck(handle_of(open_memory()), 0, "%d %llu %.1f %Lf %d %.2s", -5, ~0ull, third, wide,
                 cuout_array(shorts, 3), "text");
    const cuout_message *message = failure();
    assert_string_equal(message->format, "%d %llu %.1f %Lf %d %.2s");
    assert_int_equal(message->argument_count, 6);
    cuout_argument_info all[6];
    const int types[] = {CUOUT_INT32, CUOUT_UINT64, CUOUT_FLOAT64, CUOUT_LONG_DOUBLE, CUOUT_INT16, CUOUT_STRING};
    const size_t sizes[] = {4, 8, 8, sizeof wide, sizeof shorts, 2}, counts[] = {1, 1, 1, 1, 3, 2};
    for (size_t i = 0; i < COUNT(all); i++) {
        all[i] = argument_at(message, i);
        assert_int_equal(all[i].type, types[i]);
        assert_int_equal(all[i].size, sizes[i]);
        assert_int_equal(all[i].count, counts[i]);
        assert_int_equal(all[i].is_array, i == 4);
    }
    assert_true(all[0].as_integer == -5 && all[0].as_double == -5 && all[1].as_integer == -1 &&
                all[1].as_double == 0x1p64);
    assert_true(all[2].as_double == third && *(const long double *)all[3].bytes == wide);
    assert_memory_equal(all[4].bytes, shorts, sizeof shorts);
    assert_string_equal(all[5].bytes, "te");
}

CASE(a_bad_request_is_named)
{
    cuout_argument_info argument = CUOUT_ARGUMENT_INFO_INIT;
    cuout_fcheck(handle_of(open_memory()), 0, "%d", 1);
    FAILS(cuout_get_argument(failure(), 1, &argument), CUOUT_ERR_INVALID, "is 1, and the message has 1 argument");
    FAILS(cuout_get_argument(NULL, 0, &argument), CUOUT_ERR_INVALID, "the message is NULL");
    FAILS(cuout_get_argument(failure(), 0, NULL), CUOUT_ERR_INVALID, "argument is NULL");
    FAILS(cuout_get_argument(failure(), 0, &(cuout_argument_info){0}), CUOUT_ERR_INVALID, "CUOUT_ARGUMENT_INFO_INIT");
}
