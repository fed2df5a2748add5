/* The command's filters on what a message is, its lists of kernels, launches and values, and its hints. */
#include "simulator.h"

#include "builtin/device/state.h"
#include "decode/tensor_frames.h"

#include <math.h>

static hook_state state;
static cuout_u32 dirty;
static cuout_output *out;
static cuout_handle handle;

static void begin(void)
{
    start(SMALL_RING, 0, 0);
    OK(cuout_open_path(&out, "run.cuout", NULL));
    handle = handle_of(out);
    state.target = (struct hook_target){open_ring(false), &dirty, .reads_exactly = true};
    OK(cuout_detail_get_id(out, CUOUT_USE_RULE, &state.target.output));
}

static cuout_u32 kernel_number;

/* In block b, lane b has a NaN, and the next has an infinity. */
static void print_lanes(unsigned block, unsigned lane)
{
    static const hook_literals none;
    struct {
        unsigned block, lane;
        double value;
    } arguments = {block, lane, lane == block ? NAN : lane == block + 1 ? -INFINITY : lane - 0.5};
    lane_vprintf_from(&state, "%u.%u=%g\n", &arguments, kernel_number, &none);
}

static struct warp warp_of(const char *kernel, long long launch, unsigned block)
{
    OK(cuout_detail_name_kernel(kernel, &kernel_number));
    return (struct warp){state.target.control, 0xf, print_lanes, .block = block, .launch = launch};
}

static void make_kernels(void)
{
    begin();
    run(warp_of("ns::scale<float>", 1, 9));
    run(warp_of("solve", 2, 1));
    run(warp_of("solve", 3, 9));
    run(warp_of("solve", 3, 8));
    run(warp_of("solve_more", 7, 9));
    run(warp_of("child", -5, 9));
    OK(cuout_close(out));
}

#define FUNCTIONS(options) "cuout cat --prefix '{function} ' " options " run.cuout | cut -d' ' -f1 | uniq | xargs"

CASE(kernel_takes_the_patterns_of_run)
{
    make_kernels();
    PRINTS(FUNCTIONS("--kernel solve"), "solve\n");
    PRINTS(FUNCTIONS("--kernel 's[a-o]l?e*'"), "solve solve_more\n");
    PRINTS(FUNCTIONS("--kernel scale --k ' child '"), "ns::scale<float> child\n");
    PRINTS("cuout trace --kernel solve run.cuout | jq '[.traceEvents[] | select(.ph == \"i\")] | length'", "12\n");
    CONTAINS(succeed("cuout stats --kernel solve run.cuout"), " 12  messages");
    assert_string_equal(
        fail_with("cuout cat --kernel Solve run.cuout", 0,
                  "--kernel matches nothing; the messages are from ns::scale<float>, solve, solve_more"),
        "");
    fail_with("cuout cat --site k.cu run.cuout", 0, "the built-in printf has no file or line");
}

CASE(nan_chooses_single_lanes)
{
    make_kernels();
    PRINTS("cuout cat --nan run.cuout", "1.1=nan\n1.2=-inf\n");
    PRINTS("cuout cat --nan --thread '2,*,*' run.cuout", "1.2=-inf\n");
    PRINTS("cuout cat --nan --first run.cuout", "1.1=nan\n");
    PRINTS("cuout cat --nan --first --kernel child run.cuout", "");
    CONTAINS(succeed("cuout stats --nan run.cuout"), " 2  messages");
}

CASE(first_is_by_time_and_not_by_place_in_the_file)
{
    begin();
    struct warp early = warp_of("solve", 1, 0);
    early.fate = STALLS;
    launch(&early);
    while (!LOAD(early.stalled))
        sleep_ms(1);
    sleep_ms(2);
    run(warp_of("solve", 1, 2));
    OK(cuout_flush());
    STORE(early.fate, RUNS);
    join(&early);
    OK(cuout_close(out));
    PRINTS("cuout cat --nan run.cuout | sed -n 1p", "2.2=nan\n");
    PRINTS("cuout cat --nan --first run.cuout", "0.0=nan\n");
    PRINTS("cuout cat --first --block '2,*,*' --format jsonl run.cuout | jq -c .args", "[2,0,-0.5]\n");
}

CASE(nan_looks_into_arrays_and_at_nothing_but_reals)
{
    const float good[] = {1, 2}, bad[] = {1, INFINITY};
    begin();
    cuout_fprintf(handle, "%s %u %g\n", "nan", 0x7fc00000u, cuout_array(good, 2));
    cuout_fprintf(handle, "%g %g\n", cuout_array((float *)NULL, 2), cuout_array(bad, 2));
    cuout_fprintf(handle, "%Lg\n", sizeof(long double) > 8 ? 1e4000L : 1);
    cuout_fprintf(handle, "%Lg\n", (long double)NAN);
    cuout_write(handle, bad, sizeof bad);
    OK(cuout_close(out));
    PRINTS("cuout cat --nan run.cuout", "(null) [1, inf]\nnan\n");
}

static void print_at_sites(unsigned block, unsigned lane)
{
    static cuout_detail_site sites[] = {{.format = "a\n", .file = "src/solve.cu", .line = 41},
                                        {.format = "b\n", .file = "src/solve.cu", .line = 50},
                                        {.format = "c\n", .file = "C:\\my app (2)\\resolve.cu", .line = 41}};
    (void)block, (void)lane;
    for (size_t i = 0; i < COUNT(sites); i++)
        lane_print(handle, &sites[i]);
}

CASE(site_takes_a_place_as_people_and_compilers_write_it)
{
    static const char *const ways[][2] = {{"solve.cu", "a b d\n"},
                                          {"solve.cu:41", "a\n"},
                                          {" ./src/solve.cu : 41 ", "a\n"},
                                          {"/home/me/src/solve.cu:50:7:", "b\n"},
                                          {"solve.cu(41):", "a\n"},
                                          {"solve.cu:42-60", "b d\n"},
                                          {":41", "a c\n"},
                                          {"*solve.cu:41", "a c\n"},
                                          {"c:41", NULL},
                                          {"C:\\my app (2)\\resolve.cu:41", "c\n"}};
    begin();
    run((struct warp){state.target.control, 1, .kernel = print_at_sites});
    OK(cuout_flush());
    for (int i = 0; i < 2; i++)
        cuout_fprintf_at(handle, i ? "other.c" : "solve.cu", 60, "%c\n", 'd' + i);
    OK(cuout_close(out));
    for (size_t i = 0; i < COUNT(ways); i++) {
        setenv("SITE", ways[i][0], 1);
        if (ways[i][1])
            PRINTS("cuout cat --site \"$SITE\" run.cuout | xargs", ways[i][1]);
        else
            fail_with("cuout cat --site \"$SITE\" run.cuout", 0, "the sites are src/solve.cu:41, src/solve.cu:50");
    }
    PRINTS("cuout cat --site other.c --site :50 run.cuout", "b\ne\n");
    PRINTS("cuout cat --kernel 'site_takes*' run.cuout", "d\ne\n");
    fail_with("cuout cat --site solve.cu:4x run.cuout", 2, "--site is \"solve.cu:4x\"; it takes a file");
    fail_with("cuout cat --site solve.cu:9-2 run.cuout", 2, "--site is");
    fail_with("cuout cat --site '' run.cuout", 2, "--site is");
}

CASE(a_missing_launch_lists_the_launches)
{
    make_kernels();
    char words[80];
    snprintf(words, sizeof words, "nothing is from launch 4; the launches are -5, 1 to 3, 7%s",
             ON_WINDOWS ? "\r\n" : "\n");
    assert_string_equal(fail_with("cuout cat --launch 4 run.cuout", 0, words), "");
    fail_with("cuout stats --launch 4 run.cuout", 0, words);
    fail_with("cuout stats --last --launch 4 run.cuout", 0, words);
    fail_with("cuout trace --launch 4 run.cuout", 0, words);
    PRINTS("cuout cat --launch 3 --level error run.cuout", "");
}

CASE(the_default_prefix_names_the_kernel_of_a_built_in_printf)
{
    begin();
    run(warp_of("solve", 1, 9));
    OK(cuout_flush());
    cuout_fprintf_at(handle, "main.c", 3, "own\n");
    OK(cuout_close(out));
    for (int sorts = 0; sorts < 2; sorts++) {
        setenv("SORT", sorts ? "--sort" : "", 1);
        const char *text = succeed("cuout cat $SORT --prefix default run.cuout");
        CONTAINS(text, " solve block 9,5,6 thread 0,0,1] 9.0=-0.5\n");
        CONTAINS(text, " INFO main.c:3 block ");
    }
}

CHILD(prints_a_line_in_pieces)
{
    cuout_printf("a ");
    cuout_flush();
    cuout_printf("b\n");
    cuout_printf("c ");
    cuout_printf("d\n");
}

CHILD(leaves_its_last_line_open)
{
    cuout_printf("a\n");
    cuout_printf("b");
}

CASE(a_prefix_on_pieces_gets_one_hint)
{
    struct outcome live = run_shell("CUOUT_PREFIX='> ' $SELF prints_a_line_in_pieces");
    assert_string_equal(live.out, "> a > b\n> c > d\n");
    assert_string_equal(live.err, "cuout: a line was printed in pieces, and each got the prefix; to join them, use "
                                  "cuout run --lines or set CUOUT_LINES=1\n");
    PRINTS("CUOUT_PREFIX='> ' CUOUT_LINES=1 $SELF prints_a_line_in_pieces", "> a b\n> c d\n");
    PRINTS("CUOUT_PREFIX='> ' $SELF leaves_its_last_line_open", "> a\n> b");
    succeed("CUOUT_OUTPUT=run.cuout $SELF prints_a_line_in_pieces; cuout cat run.cuout");
    fail_with("cuout cat --prefix '> ' run.cuout", 0, "add --lines");
    fail_with("cuout cat --sort --prefix '> ' run.cuout", 0, "add --lines");
    PRINTS("cuout cat --lines --prefix '> ' run.cuout", "> a b\n> c d\n");
}

CASE(stats_lists_kernels_and_launches)
{
    make_kernels();
    const char *text = succeed("cuout stats --top 3 run.cuout | tr -s ' '");
    CONTAINS(text, "By kernel\n 12 solve\n 4 child\n 4 ns::scale<float>\n 4 in 1 more");
    CONTAINS(text, "By launch\n 8 device 3, launch 3: solve\n 4 device 3, launch 1: ns::scale<float>\n");
    CONTAINS(succeed("cuout stats run.cuout"), "device 3, launch -5: child\n");
    assert_null(strstr(succeed("cuout stats run.cuout"), "Values"));
}

static void sum_up_tensor(const char *name, double least, double most, cuout_u64 nans)
{
    cuout_detail_site site = {
        .format = CUO_SUMMARY_FORMAT, .flags = CUOUT_DETAIL_SITE_TENSOR, .types = CUO_SUMMARY_TYPES};
    struct summary_row row = {cuout_string_chunk(name, 1),
                              cuout_string_chunk("float32", 1),
                              cuout_array_chunk(&(long long){4}, 1, 8),
                              least,
                              most,
                              nans ? NAN : least,
                              .nan_count = nans};
    OK(cuout_detail_send(handle, CUOUT_INFO, &site, "cuout_dump", &row));
}

CASE(values_gives_exact_ranges_and_a_row_for_each_tensor)
{
    const short shorts[] = {-7, 300};
    begin();
    for (int i = 0; i < 2; i++)
        cuout_fprintf(handle, "%llu %s %d %d\n", ~0ULL - (unsigned)i, "text", cuout_array(shorts, 2), 5);
    OK(cuout_flush());
    run(warp_of("solve", 2, 1));
    sum_up_tensor("bias", 0, 1, 0);
    sum_up_tensor("logits\033", -2, 3, 0);
    sum_up_tensor("logits\033", 1, 4.5, 2);
    OK(cuout_close(out));
    const char *text = succeed("cuout stats --values run.cuout | tr -s ' '");
    CONTAINS(text, "Values by site\n 4 solve \"%u.%u=%g\\n\"\n argument 1: 1\n argument 2: 0 to 3\n"
                   " argument 3: -0.5 to 2.5, 1 NaN, 1 infinite\n 2 ");
    CONTAINS(text, " argument 1: 18446744073709551614 to 18446744073709551615\n argument 3: -7 to 300\n"
                   " argument 4: 5\n");
    CONTAINS(text, "Values by tensor\n 2 logits\\u001b: -2 to 4.5, 2 NaN in 1 of its dumps\n 1 bias: 0 to 1, 0 NaN\n");
    CONTAINS(succeed("cuout stats --values --nan run.cuout"), "argument 3: no finite value, 1 NaN, 1 infinite\n");
    fail_with("cuout stats --values --last run.cuout", 2, "leave one of them out");
    PRINTS("cuout stats --v | cut -d' ' -f1", "cuout\n");
}
