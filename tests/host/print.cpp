/* cuout_print and its family in host code. print_fmt.cpp checks the grammar of fields. */
#include <array>
#include <complex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support.h"

#include "print_types.hpp"

struct __half { /* NOLINT(bugprone-reserved-identifier): stands in for CUDA's */
    unsigned short bits;
};
struct __nv_bfloat16 { /* NOLINT(bugprone-reserved-identifier) */
    unsigned short bits;
};
struct __nv_fp8_e4m3 { /* NOLINT(bugprone-reserved-identifier) */
    unsigned char bits;
};

static cuout_output *out;
static cuout_handle handle;

static void open_as(int format, const char *prefix = nullptr)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = format;
    options.prefix = prefix;
    handle = handle_of(out = open_memory_with(options));
}

static std::string take()
{
    std::string text = text_of(out);
    OK(cuout_memory_clear(out));
    return text;
}

#define SAYS(wanted, ...) (OK(cuout_fprint(handle, __VA_ARGS__)), assert_string_equal(take().c_str(), wanted))

/* Returns the text of a cuout_dbg after its place. */
static std::string take_dbg()
{
    std::string text = take();
    assert_int_equal(text.find("print.cpp:"), 0);
    return text.substr(text.find(' ') + 1);
}

CASE(every_form_prints)
{
    open_as(CUOUT_TEXT);
    print_every_form(handle);
    assert_string_equal(take().c_str(), EVERY_FORM);
    assert_int_equal(stats_of(out).format_errors, 0);
}

CASE(a_capture_keeps_every_form)
{
    OK(cuout_open_path(&out, "forms.cuout", nullptr));
    print_every_form(handle_of(out));
    OK(cuout_close(out));
    PRINTS("cuout cat forms.cuout", EVERY_FORM);
}

CASE(the_standard_types_need_no_declaration)
{
    open_as(CUOUT_TEXT);
    int number = 4;
    SAYS("(1.5-2i) (0.00+1.00i)", "{} {:.2f}", std::complex<float>(1.5, -2), std::complex<double>(0, 1));
    SAYS("[true, false] [[1, 2]] []", "{} {} {}", std::array<bool, 2>{true, false},
         std::array<std::array<int, 2>, 1>{{{1, 2}}}, std::array<int, 0>{});
    SAYS("(1, \"a\\n\") ('\\'', (4), math)", "{} {}", std::make_pair(1, "a\n"),
         std::make_tuple('\'', std::tie(number), Stage::math));
    SAYS("abc|ab||7", "{}|{}|{}|{}", std::string("abc"), std::string_view("abc", 2), std::string_view(),
         std::integral_constant<int, 7>());
}

CASE(a_string_class_keeps_its_nuls)
{
    open_as(CUOUT_TEXT);
    SAYS(R"("a\u{0}b" ("\u{0}", 1))", "{:?} {}", std::string("a\0b", 3), std::make_pair(std::string_view("", 1), 1));
    open_as(CUOUT_JSONL);
    OK(cuout_fprint(handle, "{}", std::string("a\0b", 3)));
    CONTAINS(take().c_str(), R"(a\u0000b","args":["a\u0000b"])");
}

/* JSON's `args` has all that was read. */
#define READS(wanted, ...) (OK(cuout_fprint(handle, __VA_ARGS__)), CONTAINS(take().c_str(), "\"args\":[" wanted "]"))

CASE(a_literal_precision_bounds_what_is_read_of_a_string)
{
    open_as(CUOUT_JSONL);
    int numbers[] = {1, 2};
    READS(R"("abcd","efgh")", "{:.4}{}", "abcdef", "efgh");
    READS(R"([1,2],"","ab",null)", "{}{:.0}{:.2}{:.2}", cuout_array(numbers, 2), "abc", L"abc", (char *)nullptr);
    READS(R"("abc","abcd","ab")", "{0:.3}{0:.1}{1:.1}{1}{2:.9}", "abcd", "abcd", "ab");
    READS(R"(["a",1.5],["abc",1.5])", "{:.1}{:.1f}", std::make_pair("abc", 1.5), std::make_pair("abc", 1.5));
    READS(R"("abc",1,"unused")", "{:.{}}", "abc", 1, "unused");
    READS("\"a\xc3\xa9\xe2\x82\xac\xf0\x90\x8d\x88\"", "{:.4}", "a\xc3\xa9\xe2\x82\xac\xf0\x90\x8d\x88z");
    open_as(CUOUT_TEXT);
    const char unended[] = {'a', '\xc3', '\xa9'};
    SAYS("a\xc3\xa9 \xc3z", "{:.2} {:.2}", +unended, "\xc3zz");
}

struct Inner {
    short numbers[2];
    char text[2];
};
CUOUT_STRUCT(Inner, numbers, text);
struct __attribute__((packed, aligned(8))) Packed {
    char tag;
    float first[2], second[2];
    Inner inner, others[2];
    int bits : 3;
};
CUOUT_STRUCT(Packed, tag, first, second, inner, others, bits);

CASE(a_packed_structs_arrays_print)
{
    open_as(CUOUT_TEXT);
    Packed one = {}, zeros = {};
    one.tag = 'x', one.bits = -2;
    one.first[0] = 1, one.first[1] = 2, one.second[0] = 3, one.second[1] = 4;
    one.inner = {{5, 6}, {'a', 'b'}}, one.others[0] = {{7, 8}, "c"}, one.others[1] = {{9, 10}, "d"};
    OK(cuout_fprint(handle, "{0}", one, zeros));
    assert_string_equal(
        take().c_str(),
        R"(Packed{tag: 'x', first: [1, 2], second: [3, 4], inner: Inner{numbers: [5, 6], text: "ab"}, )"
        R"(others: [Inner{numbers: [7, 8], text: "c"}, Inner{numbers: [9, 10], text: "d"}], bits: -2})");
}

struct Wide {
    __int128_t number;
    float x;
};
CUOUT_STRUCT(Wide, number, x);
struct __attribute__((packed, aligned(16))) Shifted {
    char tag;
    Wide wide;
    __int128_t number;
};
CUOUT_STRUCT(Shifted, tag, wide, number);

/* An aligned load of either member can fault on x86-64. UBSan finds that whatever the optimiser does. */
CASE(a_packed_structs_wide_members_print)
{
    open_as(CUOUT_TEXT);
    SAYS("Shifted{tag: 'x', wide: Wide{number: 1, x: 2}, number: -5}", "{}", (Shifted{'x', {1, 2}, -5}));
}

CASE(small_floats_print_their_own_shortest_form)
{
    open_as(CUOUT_TEXT);
    SAYS("0.1 65504 6e-08 -inf 0.0999756", "{} {} {} {} {:g}", __half{0x2e66}, __half{0x7bff}, __half{1},
         __half{0xfc00}, __half{0x2e66});
    SAYS("0.1 3.14 3.39e+38", "{} {} {}", __nv_bfloat16{0x3dcd}, __nv_bfloat16{0x4049}, __nv_bfloat16{0x7f7f});
    SAYS("0.1 448 nan", "{} {} {}", __nv_fp8_e4m3{0x1d}, __nv_fp8_e4m3{0x7e}, __nv_fp8_e4m3{0x7f});
}

CASE(a_field_applies_to_the_members_that_it_suits)
{
    open_as(CUOUT_TEXT);
    auto mixed = std::make_tuple(255, 0.5, true, "s");
    SAYS("(0xff, 0.5, 0x1, \"s\")", "{:#x}", mixed);
    SAYS("(+0255, +00.5, true , \"s\"  )", "{:+05.1f}", mixed);
    SAYS("  load|Stage(-5) |-1", "{:>6}|{:10}|{:d}", Stage::load, Stage(-5), Stage::failed);
    SAYS("(null) 0x0 0x10", "{} {} {}", (const char *)nullptr, nullptr, (const signed char *)16);
}

CASE(a_width_from_an_argument_that_is_out_of_range_is_marked)
{
    open_as(CUOUT_TEXT);
    SAYS("[width is not 0 to 4096]1|", "{:{}}|", 1, 4097);
    SAYS("[width is not 0 to 4096]1|", "{:{}}|", 1, -1);
    SAYS("[width is not 0 to 4096]1|", "{:{}}|", 1, 1ull << 32);
    SAYS("[precision is not 0 to 4096]0.5", "{:.{}}", 0.5, 4097);
    SAYS("text", "{:.{}}", "text", 5000);
    assert_int_equal(stats_of(out).format_errors, 4);
    OK(cuout_fprint(handle, "{:{}.{}f}", 1e308, 4096, 4096));
    assert_int_equal(take().size(), 309 + 1 + 4096);
}

CASE(levels_filter_and_end_the_line)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.level = CUOUT_INFO;
    options.prefix = "{level} ";
    out = open_memory_with(options);
    OK(cuout_set_default(out));
    assert_int_equal(cuout_print_log(CUOUT_DEBUG, "{}", 1), CUOUT_FILTERED);
    assert_int_equal(cuout_dbg(2), CUOUT_FILTERED);
    OK(cuout_print_log(CUOUT_ERROR, "{}", 3));
    OK(cuout_print_log(CUOUT_WARN, "{}\n", 4));
    OK(cuout_print("{}", 5));
    assert_string_equal(take().c_str(), "ERROR 3\nWARN 4\nINFO 5");
}

template <int A, int B> static int sum(int c)
{
    return A + B + c;
}

#define TWO_VALUES 1, 2

CASE(dbg_tells_its_expressions_apart)
{
    open_as(CUOUT_TEXT);
    int i = 3, calls = 0;
    /* clang-format off */
    cuout_fdbg(handle, i < 4, i > 2, ++calls);
    /* clang-format on */
    assert_string_equal(take_dbg().c_str(), "i < 4 = true, i > 2 = true, ++calls = 1\n");
    cuout_fdbg(handle, sum<1, 2>(i), std::max(i, 1'000), ',', "{\",");
    assert_string_equal(take_dbg().c_str(),
                        "sum<1, 2>(i) = 6, std::max(i, 1'000) = 1000, ',' = ',', \"{\\\",\" = \"{\\\",\"\n");
    cuout_fdbg(handle, R"(a",b)", *LR"x()",\)x", i);
    assert_string_equal(take_dbg().c_str(), R"--(R"(a",b)" = "a\",b", *LR"x()",\)x" = 41, i = 3)--"
                                            "\n");
    cuout_fdbg(handle, TWO_VALUES, i);
    assert_string_equal(take_dbg().c_str(), "TWO_VALUES, i = 1, 2, 3\n");
    assert_int_equal(calls, 1);
}

static std::vector<int> counting(size_t count)
{
    std::vector<int> numbers(count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int)i;
    return numbers;
}

CASE(a_matrix_is_aligned_and_cut_as_numpy_does)
{
    open_as(CUOUT_TEXT);
    std::vector<int> all = counting(2000);
    const int *x = all.data();
    SAYS("[[   0,    1,    2, ...,   37,   38,   39],\n"
         " [  50,   51,   52, ...,   87,   88,   89],\n"
         " [ 100,  101,  102, ...,  137,  138,  139],\n"
         " ...,\n"
         " [1150, 1151, 1152, ..., 1187, 1188, 1189],\n"
         " [1200, 1201, 1202, ..., 1237, 1238, 1239],\n"
         " [1250, 1251, 1252, ..., 1287, 1288, 1289]]",
         "{}", cuout_matrix(x, 26, 40, 50));
    SAYS("[[   0,    1,    2, ...,  998,  999, 1000]]", "{}", cuout_matrix(x, 1, 1001));
    OK(cuout_fprint(handle, "{}", cuout_matrix(x, 25, 40)));
    assert_int_equal(take().find("..."), std::string::npos);
    SAYS("tile:\n[[00, 10],\n [01, 11]]!", "tile:{:02}!", cuout_matrix(x, 2, 2, 1, 10));
    SAYS("[[9 , 10],\n [9 , 10]]", "{:<}", cuout_matrix(x + 9, 2, 2, 0));
    SAYS("[] [] (null)", "{} {} {}", cuout_matrix(x, 0, 5), cuout_matrix(x, INT32_MAX, 0),
         cuout_matrix((float *)nullptr, 2, 2));
    const float square[2][2] = {{1, 2}, {3, 4}};
    SAYS("[[1, 3],\n [2, 4]]", "{}", cuout_matrix(square, 2, 2, 1, 2));
    Stage stages[] = {Stage::load, Stage::store};
    SAYS("[[ load],\n [store]]", "{}", cuout_matrix(stages, 2, 1));
}

CASE(a_matrix_with_absurd_sizes_is_refused)
{
    start(0, 0, 0);
    open_as(CUOUT_TEXT);
    float x = 0;
    FAILS(cuout_fprint(handle, "{}", cuout_matrix(&x, -1, -1)), CUOUT_ERR_LIMIT, "check the size");
    FAILS(cuout_fprint(handle, "{}", cuout_matrix(&x, 1ll << 32, 1ll << 32)), CUOUT_ERR_LIMIT, "check the size");
    FAILS(cuout_fprint(handle, "{}", cuout_matrix(&x, 2048, 2048)), CUOUT_ERR_LIMIT, "CUOUT_RING_SIZE");
}

CASE(json_has_each_arguments_structure)
{
    open_as(CUOUT_JSONL);
    Particle particle = {{1, 2.5f, -3}, 0.1f, 7};
    short tile[] = {1, 2, 3, -4};
    OK(cuout_fprint(handle, "{0}", particle, Stage::math, Stage(9), false, '"', std::complex<double>(1, -2),
                    std::make_pair("a", nullptr), cuout_matrix(tile, 2, 2, 1, 2), cuout_array(tile, 0)));
    CONTAINS(take().c_str(), R"("args":[{"position":[1.0,2.5,-3.0],"mass":0.1,"id":7},"math",9,false,"\"",)"
                             R"({"real":1.0,"imag":-2.0},["a",null],[[1,3],[2,-4]],[]])");
}

CASE(a_capture_keeps_a_large_matrix_whole)
{
    std::vector<int> all = counting(64 * 70);
    OK(cuout_open_path(&out, "tile.cuout", nullptr));
    OK(cuout_fprint(handle_of(out), "{}\n", cuout_matrix(all.data(), 64, 64, 70)));
    OK(cuout_close(out));
    std::string wanted;
    for (int i = 0; i < 64 * 64; i++)
        wanted += (i % 64 ? "," : i ? "],[" : "\"args\":[[[") + std::to_string(i / 64 * 70 + i % 64);
    CONTAINS(succeed("cuout cat --format jsonl tile.cuout"), (wanted + "]]]").c_str());
}
