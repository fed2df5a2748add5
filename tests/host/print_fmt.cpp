/*
 * Compares the renderer of brace formats with the fmt library, on seeded random fields and values. Where fmt differs
 * from std::format, cuout follows std::format, and a comment or the last case says how.
 */
#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "support.h"

using cuout_detail::cuout_chunk;

static std::mt19937_64 random_bits(20); /* NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat */

static std::string one_of(const std::vector<const char *> &choices)
{
    return choices[random_bits() % choices.size()];
}

/* Sends values under formats that are made at run time, and compares all the text at the end. */
class Comparison
{
    cuout_output *out = open_memory();
    cuout_handle handle = handle_of(out);
    std::vector<std::pair<std::string, std::string>> wanted; /* each format, and its text */

  public:
    template <class Value> void add(const std::string &field, const char *description, Value value, std::string text)
    {
        std::string format = field + "\n";
        cuout_detail_site site = {0, 0, format.c_str(), "", description, 0, CUOUT_DETAIL_SITE_BRACES, {Value::type}};
        cuout_chunk row = {};
        memcpy(&row, &value.bits, sizeof value.bits);
        OK(cuout_detail_send(handle, CUOUT_INFO, &site, "", &row));
        wanted.emplace_back(field, std::move(text));
    }

    template <class Given> void add(const std::string &field, Given x, const char *description = "v|")
    {
        add(field, description, cuout_detail::to_value(x), fmt::format(fmt::runtime(field), x));
    }

    void check()
    {
        const char *text = text_of(out);
        for (const auto &[field, line] : wanted) {
            size_t size = strcspn(text, "\n");
            if (std::string(text, size) != line)
                fail_msg("%s gave [%.*s], not [%s]", field.c_str(), (int)size, text, line.c_str());
            text += size + 1;
        }
        assert_true(!wanted.empty() && !*text);
    }
};

static std::string random_alignment()
{
    return random_bits() % 2 ? "" : one_of({"", "", "*", "0", " ", "<", "\u00e9", "\u2500"}) + one_of({"<", ">", "^"});
}

static std::string random_width()
{
    return random_bits() % 3 ? std::to_string(1 + random_bits() % 40) : "";
}

/* Returns a number's field up to its width. With an alignment, std::format ignores a 0, and fmt 9 fills with it. */
static std::string random_start(bool has_sign, bool may_alternate = true, bool may_zero = true)
{
    std::string start = random_alignment();
    bool is_aligned = !start.empty();
    start += has_sign ? one_of({"", "", "+", "-", " "}) : "";
    start += may_alternate ? one_of({"", "#"}) : "";
    start += may_zero && !is_aligned ? one_of({"", "0"}) : "";
    return "{:" + start + random_width();
}

template <class Integer> static void add_integers(Comparison &comparison)
{
    for (int i = 0; i < 2000; i++) {
        /* fmt refuses a sign for an unsigned type. */
        std::string field = random_start(Integer(-1) < Integer(1));
        field += one_of({"", "d", "b", "B", "o", "x", "X"}) + "}";
        __uint128_t bits = random_bits();
        bits = bits << 64 | random_bits();
        for (__uint128_t x :
             {bits, bits >> random_bits() % 128, (__uint128_t)0, (__uint128_t)1 << (8 * sizeof(Integer) - 1)})
            comparison.add(field, (Integer)x);
    }
}

CASE(integers_print_as_fmt_prints_them)
{
    Comparison comparison;
    add_integers<signed char>(comparison);
    add_integers<int>(comparison);
    add_integers<unsigned>(comparison);
    add_integers<long long>(comparison);
    add_integers<unsigned long long>(comparison);
    add_integers<__int128_t>(comparison);
    add_integers<__uint128_t>(comparison);
    comparison.check();
}

CASE(words_and_pointers_print_as_fmt_prints_them)
{
    Comparison comparison;
    for (int i = 0; i < 2000; i++) {
        std::string layout = "{:" + random_alignment(), text;
        layout += random_width();
        for (size_t count = random_bits() % 12; count; count--)
            text += one_of({"a", "Z", " ", "\"", "\\", "\t", "{", "\u00e9", "\u03a9"});
        comparison.add(layout + "." + std::to_string(random_bits() % 14) + one_of({"}", "s}"}), text.c_str());
        /* fmt counts a precision in characters, and std::format in columns, so a wide character gets none here. */
        text += one_of({"", "\u4e2d", "\U0001f600"});
        comparison.add(layout + "}", text.c_str());
        comparison.add("{:?}", text.c_str());
        comparison.add(layout + one_of({"}", "s}", "d}", "x}"}), random_bits() % 2 == 0, "b|");
        comparison.add(layout + one_of({"}", "c}", "d}", "b}"}), (char)(' ' + random_bits() % 95), "c|");
        comparison.add(layout + one_of({"}", "p}"}), (const void *)(random_bits() >> random_bits() % 64));
    }
    comparison.check();
}

template <class Real> static Real random_real()
{
    uint64_t bits = random_bits();
    Real x;
    memcpy(&x, &bits, sizeof x);
    switch (random_bits() % 4) {
    case 0:
        return x;
    case 1:
        return (Real)((double)((int64_t)bits >> (20 + random_bits() % 44)) *
                      std::pow(10, (int)(random_bits() % 30) - 15));
    case 2:
        return (Real)std::ldexp((double)(int16_t)bits, (int)(random_bits() % 40) - 30);
    default:
        return (Real)((double)(int64_t)bits / 1e17);
    }
}

template <class Real> static void add_reals(Comparison &comparison)
{
    for (int i = 0; i < 6000; i++) {
        std::string letter = one_of({"e", "E", "f", "F", "g", "G", ""});
        std::string precision = letter.empty() || random_bits() % 4 ? "." + std::to_string(1 + random_bits() % 25) : "";
        /* fmt 9 has its own rules for # in the general form, and aligns an infinity or a NaN to the left. */
        std::string field = random_start(true, letter == "e" || letter == "f") + precision + letter + "}";
        for (int j = 0; j < 4; j++)
            if (Real x = random_real<Real>(); std::isfinite(x))
                comparison.add(field, x);
    }
}

CASE(floats_with_a_precision_print_as_fmt_prints_them)
{
    Comparison comparison;
    add_reals<float>(comparison);
    add_reals<double>(comparison);
    comparison.check();
}

/* std::format defines {} by std::to_chars, which picks the shorter notation. fmt has the same digits, but not that
 * rule. */
template <class Real> static void add_shortest(Comparison &comparison, Real x)
{
    char text[64];
    comparison.add("{}", "v|", cuout_detail::to_value(x), {text, std::to_chars(text, text + sizeof text, x).ptr});
}

template <class Real> static void add_all_shortest(Comparison &comparison)
{
    for (int i = 0; i < 150000; i++)
        add_shortest(comparison, random_real<Real>());
    for (int exponent = -1074; exponent <= 1024; exponent++) {
        for (Real x : {std::ldexp((Real)1, exponent), (Real)std::pow(10.0L, exponent / 3)}) {
            add_shortest(comparison, x);
            add_shortest(comparison, std::nextafter(x, (Real)0));
            add_shortest(comparison, std::nextafter(x, (Real)INFINITY));
        }
    }
}

CASE(the_default_float_is_that_of_to_chars)
{
    Comparison comparison;
    add_all_shortest<float>(comparison);
    add_all_shortest<double>(comparison);
    comparison.check();
}

CASE(every_half_reads_back_and_has_no_digit_to_spare)
{
    auto value_of = [](unsigned bits) {
        return std::ldexp(bits % 1024 + (bits >= 1024) * 1024, std::max((int)bits / 1024, 1) - 25);
    };
    cuout_output *out = open_memory();
    cuout_detail_site site = {0, 0, "{}\n", "", "v|", 0, CUOUT_DETAIL_SITE_BRACES, {CUOUT_DETAIL_TYPE_F16}};
    for (unsigned bits = 1; bits < 0x7c00; bits++) {
        cuout_chunk row = {{bits}};
        OK(cuout_detail_send(handle_of(out), CUOUT_INFO, &site, "", &row));
    }
    char *text = (char *)text_of(out);
    for (unsigned bits = 1; bits < 0x7c00; bits++) {
        double x = value_of(bits), low = (x + value_of(bits - 1)) / 2, high = (x + value_of(bits + 1)) / 2;
        auto reads_back = [=](double y) { return bits % 2 ? y > low && y < high : y >= low && y <= high; };
        double printed = strtod(text, &text);
        assert_true(x == std::floor(x) ? printed == x : reads_back(printed));
        int digits = 1;
        while (std::stod(fmt::format("{:.{}g}", printed, digits)) != printed)
            digits++;
        if (digits > 1 && x != std::floor(x))
            assert_false(reads_back(std::stod(fmt::format("{:.{}g}", x, digits - 1))));
    }
}

/* The wanted text is from the C++ standard's [format.string.std]. */
CASE(where_fmt_differs_the_standard_holds)
{
    Comparison like_std;
    auto add = [&](const char *field, auto x, const char *text) {
        like_std.add(field, "v|", cuout_detail::to_value(x), text);
    };
    add("{:<06}", -42, "-42   ");
    add("{:+}", 1u, "+1");
    add("{:3c}", 65, "  A");
    add("{:06}", INFINITY, "   inf");
    add("{:+F}", NAN, "+NAN");
    add("{:5}", -NAN, " -nan");
    add("{:a}", -1.5, "-1.8p+0");
    add("{:010.2A}", 255.0, "0001.FEP+7");
    add("{:#}", 1.0, "1.");
    add("{:#}", 1e30, "1.e+30");
    add("{:#g}", 1.0, "1.00000");
    add("{:.0f}", 2.5, "2");
    add("{:.0}", 25.0, "2e+01");
    add("{:08}", -0.0, "-0000000");
    add("{:.3}", "\u4e2d\u4e2d", "\u4e2d");
    add("{:?}", "\x1b\xff", R"("\u{1b}\x{ff}")");
    add("{:06P}", (void *)0xab, "0X00AB");
    like_std.add("{:x}", "c|", cuout_detail::to_value('\xff'), "ff");
    like_std.check();
}
