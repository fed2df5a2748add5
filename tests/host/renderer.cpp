/* Random formats and values against the C library's snprintf. C++, since only there does a float travel as one. */
#include <cmath>
#include <cwchar>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "positional.h"
#include "support.h"

#pragma GCC diagnostic ignored "-Wformat-security"

/* TEST_SEED in the environment explores further. */
static const unsigned long seed = getenv("TEST_SEED") ? strtoul(getenv("TEST_SEED"), nullptr, 0) : 1;
static std::mt19937_64 bits(seed);

static int below(int limit)
{
    return (int)(bits() % (unsigned)limit);
}

static char one_of(const char *letters)
{
    return letters[below((int)strlen(letters))];
}

struct expectation {
    std::string format, text;
};
static std::vector<expectation> expected;
static cuout_output *memory;
static cuout_handle handle;

static void compare()
{
    const char *text;
    size_t size, at = 0;
    OK(cuout_memory_view(memory, &text, &size));
    for (const expectation &one : expected) {
        if (size - at < one.text.size() || memcmp(text + at, one.text.data(), one.text.size()) != 0)
            fail_msg("seed %lu, \"%s\": expected \"%.300s\", got \"%.300s\"", seed, one.format.c_str(),
                     one.text.c_str(), text + at);
        at += one.text.size();
    }
    assert_int_equal(at, size);
    assert_int_equal(stats_of(memory).format_errors, 0);
    OK(cuout_memory_clear(memory));
    expected.clear();
}

template <class Round> static void repeat(int rounds, Round round)
{
    handle = handle_of(memory = open_memory());
    for (int i = 1; i <= rounds; i++) {
        round();
        if (i % 500 == 0 || i == rounds)
            compare();
    }
    OK(cuout_close(memory));
}

template <class... Arguments> static void expect(const char *format, Arguments... arguments)
{
    static char text[16 * KIB];
    /* Through a pointer, because the sanitizers' own reading of a format is narrower than glibc's. */
    static auto *const reference = (decltype(&snprintf))dlsym(dlopen(LIBC_SO, RTLD_NOW), "snprintf");
    int size = reference(text, sizeof text, format, arguments...);
    assert_in_range(size, 0, sizeof text - 1);
    expected.push_back({format, std::string(text, (size_t)size)});
}

#define LITERAL(...) (expect(__VA_ARGS__), OK(cuout_fprintf(handle, __VA_ARGS__)))

/* The number after the value shows that the conversion took exactly its own arguments. */
template <class... Arguments> static void check(const std::string &conversion, Arguments... arguments)
{
    std::string whole = "<" + conversion + ">%%%d\n";
    const char *format = whole.c_str();
    expect(format, arguments..., 7);
    OK(cuout_fprintf(handle, format, arguments..., 7));
}

static int amount()
{
    return below(200) ? below(below(4) ? 20 : 70) : below(CUOUT_MAX_WIDTH + 1);
}

/* Gives a conversion random flags, width and precision. */
template <class T> static void check_decorated(const char *length, char letter, T value, bool has_precision = true)
{
    enum { NONE, NUMBER, STAR, POINT_ONLY };
    int width = below(3), precision = has_precision ? below(4) : NONE;
    std::string text = "%";
    for (int flags = below(4); flags; flags--)
        text += one_of("-+ #0");
    text += width == NUMBER ? std::to_string(amount()) : width == STAR ? "*" : "";
    text += precision == NONE ? "" : ".";
    text += precision == NUMBER ? std::to_string(amount()) : precision == STAR ? "*" : "";
    text = text + length + letter;
    int wide = below(2) ? amount() : -amount(), places = below(8) ? amount() : -amount();
    if (width == STAR && precision == STAR)
        check(text, wide, places, value);
    else if (width == STAR || precision == STAR)
        check(text, width == STAR ? wide : places, value);
    else
        check(text, value);
}

template <class T> static T integer()
{
    uint64_t value = bits(), power = 1;
    for (int digits = below(20); digits; digits--)
        power *= 10;
    int kind = below(4), near = below(3) - 1;
    if (kind)
        value = kind == 1 ? value >> below(64) : (kind == 2 ? power : (uint64_t)1 << below(64)) + (uint64_t)near;
    return (T)(below(2) ? value : 0 - value);
}

template <class T> static T magnitude()
{
    using limits = std::numeric_limits<T>;
    int kind = below(8), small = below(2000000), shift = below(24);
    switch (kind) {
    case 0:
        if constexpr (sizeof(T) <= sizeof(uint64_t)) { /* most patterns of a long double's bits are not values */
            uint64_t pattern = bits();
            T value;
            memcpy(&value, &pattern, sizeof value);
            return value;
        } else {
            int exponent = below(2 * limits::max_exponent) - limits::max_exponent;
            return std::ldexp((T)bits(), exponent - 64);
        }
    case 1: /* an exact tie at some precision */
        return std::ldexp((T)(small >> below(21) | 1), -shift);
    case 2: /* as near to a decimal tie as the type can come */
        return (T)(((small >> below(21)) + 0.5L) / std::pow(10.0L, shift / 2));
    case 3:
        return (T)std::pow(10.0L,
                           below(2) ? shift * 2 - 24 : small % (2 * limits::max_exponent10) - limits::max_exponent10);
    case 4: /* nines that carry into a new digit */
        return (T)((1 - 0.5L * std::pow(10.0L, -below(17))) * std::pow(10.0L, shift - 8));
    case 5:
        return limits::denorm_min() * (T)(small >> shift);
    case 6: {
        const T edges[] = {0, 1, limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN(), 0x1p63, 0x1p64};
        return edges[below(COUNT(edges))];
    }
    default:
        return std::ldexp((T)bits(), small % 140 - 134);
    }
}

template <class T> static T real()
{
    T value = magnitude<T>();
    if (!below(3))
        value = std::nextafter(value, below(2) ? 0 : std::numeric_limits<T>::infinity());
    return below(2) ? value : -value;
}

template <class... Types> static void check_integers(const char *length)
{
    for (const char *letter = "diuoxXbB"; *letter; letter++)
        (check_decorated(length, *letter, integer<Types>()), ...);
}

CASE(integers_match_snprintf)
{
    repeat(1000, [] {
        check_integers<signed char, unsigned char, char, int>("hh");
        check_integers<short, unsigned short, unsigned>("h");
        check_integers<int, unsigned, short, unsigned char, bool>("");
        check_integers<long, unsigned long>("l");
        check_integers<long long, unsigned long long>("ll");
        check_integers<intmax_t, uintmax_t>("j");
        check_integers<size_t, ssize_t>("z");
        check_integers<ptrdiff_t>("t");
    });
}

template <class T> static void check_reals(int rounds, const char *length, const char *other_length)
{
    repeat(rounds, [=] {
        for (const char *letter = "fFeEgGaA"; *letter; letter++)
            check_decorated(below(4) ? length : other_length, *letter, real<T>());
    });
}

CASE(floats_match_snprintf)
{
    check_reals<float>(20000, "", "l");
}

CASE(doubles_match_snprintf)
{
    check_reals<double>(20000, "", "l");
}

CASE(long_doubles_match_snprintf)
{
    check_reals<long double>(2000, "L", "L");
}

CASE(strings_characters_and_pointers_match_snprintf)
{
    repeat(10000, [] {
        std::string text((size_t)amount(), 0);
        std::wstring wide((size_t)amount(), 0);
        for (char &c : text)
            c = (char)(1 + below(255));
        for (wchar_t &c : wide)
            c = 1 + below(127);
        check_decorated("", 's', below(8) ? text.c_str() : nullptr);
        check_decorated("l", 's', below(8) ? wide.c_str() : nullptr);
        check_decorated("", 'c', below(512) - 256, false);
        check_decorated("l", 'c', (wint_t)(1 + below(127)), false);
        check_decorated("", 'p', below(8) ? (void *)integer<uintptr_t>() : nullptr);
        check_decorated("", 'p', text.c_str());
    });
}

static void print_by_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OK(cuout_vfprintf_at(handle, "", 0, format, arguments));
    va_end(arguments);
}

CASE(positions_match_snprintf)
{
    repeat(20000, [] {
        std::string text = random_positional_format(below);
        const char *format = text.c_str();
        positional_arguments a = {below(41) - 20,       "a string of some length", real<double>(), below(30) - 5,
                                  integer<long long>(), integer<unsigned>(),       "short"};
        expect(format, POSITIONAL_ARGUMENTS(a));
        OK(cuout_fprintf(handle, format, POSITIONAL_ARGUMENTS(a)));
        expect(format, POSITIONAL_ARGUMENTS(a));
        print_by_format(format, POSITIONAL_ARGUMENTS(a));
    });
}

template <class T> static void check_plain_reals()
{
    T x = real<T>();
    LITERAL("%f %.0f %.1f %.2f %.3f %.9f %.15f %.19f %g %e\n", x, x, x, x, x, x, x, x, x, x);
    check("%." + std::to_string(below(45)) + "f", x);
}

CASE(plain_conversions_match_snprintf)
{
    repeat(25000, [] {
        auto n = integer<long long>();
        LITERAL("%d %i %u %lld %llu %ld %zu %x\n", (int)n, (int)n, (unsigned)n, n, (unsigned long long)n, (long)n,
                (size_t)n, (unsigned)n);
        check("%d %u %lld %llu", (unsigned)n, (int)n, (unsigned long long)n, n);
        check_plain_reals<float>();
        check_plain_reals<double>();
    });
}

template <class T> static void check_json_real(T value)
{
    char text[400];
    int digits = std::numeric_limits<T>::digits10;
    do
        snprintf(text, sizeof text, "%.*g", digits++, value);
    while ((sizeof value == sizeof(float) ? strtof(text, nullptr) : strtod(text, nullptr)) != value);
    OK(cuout_memory_clear(memory));
    OK(cuout_fprintf(handle, "%g", value));
    assert_string_equal(strstr(text_of(memory), "\"args\""),
                        ("\"args\":[" + std::string(text) + (strpbrk(text, ".e") ? "" : ".0") + "]}\n").c_str());
}

template <class T> static void check_json_reals()
{
    for (T value : {real<T>(), (T)std::ldexp(1, below(120) - 60), (T)(below(1 << 24) * 0.37)})
        if (std::isfinite(value))
            check_json_real(value);
}

CASE(a_real_in_json_has_just_the_digits_that_read_back)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_JSONL;
    handle = handle_of(memory = open_memory_with(options));
    for (int round = 0; round < 10000; round++) {
        check_json_reals<float>();
        check_json_reals<double>();
    }
}
