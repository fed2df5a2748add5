/* The benchmark's rows for text unlike the flood's: other formats, one lane of each warp, and a file on disk. */
#include "bench.cuh"

enum : unsigned { CHECKED = 1 << 14, BUILT_IN_LINES = 1 << 18, LINES = 1 << 23 };

static __host__ __device__ unsigned long long scramble(unsigned long long n)
{
    n = (n + 1) * 0x9e3779b97f4a7c15ull;
    return (n ^ n >> 29) * 0xbf58476d1ce4e5b9ull;
}

/* Returns a double of either sign, with 52 random bits of fraction, and a size from 2^-range to 2^range. */
static __host__ __device__ double real(unsigned n, unsigned range)
{
    unsigned long long bits = scramble(n) & 0x800fffffffffffffull;
    double value;
    bits |= (1023 - range + scramble(~n) % (2 * range)) << 52;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static __host__ __device__ const char *word(unsigned n)
{
    return n % 3 == 0 ? "converged" : n % 3 == 1 ? "stalled at its upper bound" : "nan";
}

/* Defines a workload in which every nth thread prints. The arguments are expressions of the line's number, `n`. */
#define TEXT(Name, nth, ...)                                                     \
    struct Name {                                                                \
        enum : unsigned { EVERY = nth };                                         \
        template <bool BuiltIn> static __device__ void say(unsigned n)           \
        {                                                                        \
            if (BuiltIn)                                                         \
                printf(__VA_ARGS__);                                             \
            else                                                                 \
                cuout_printf(__VA_ARGS__);                                       \
        }                                                                        \
        static std::string line(unsigned n)                                      \
        {                                                                        \
            char text[200];                                                      \
            return {text, size_t(snprintf(text, sizeof text, __VA_ARGS__) - 1)}; \
        }                                                                        \
    }

TEXT(Hex, 1, "%08x %#llx %llX\n", n, scramble(n), scramble(~n) >> n % 64);
TEXT(Exponents, 1, "%e %.15e\n", real(n, 40), real(~n, 200));
TEXT(Shortest, 1, "%g %.10g\n", real(n, 20), real(~n, 40));
TEXT(Strings, 1, "%u %s, was %s\n", n, word(n), word(n / 3));
TEXT(Widths, 1, "|%9u|%-8d|%+12.3f|%06.1f|\n", n, (int)(scramble(n) >> 44) - 500000, real(n, 16), real(~n, 6));
TEXT(OneLane, 32, LINE(n, n / BLOCK));

template <class Text, bool BuiltIn> static __global__ void speak()
{
    if (threadIdx.x % Text::EVERY == blockIdx.x % Text::EVERY)
        Text::template say<BuiltIn>(thread_id() / Text::EVERY);
}

template <class Text, bool BuiltIn> static double rate_of(unsigned lines)
{
    return flood_rate<BuiltIn>(lines, speak<Text, BuiltIn>, Text::EVERY);
}

template <class Text> static void check(const TempFile &file)
{
    std::vector<std::string> wanted;
    for (unsigned n = 0; n < CHECKED; n++)
        wanted.push_back(Text::line(n));
    check_lines_in_any_order(file, wanted);
}

template <class Text> static void compare(const char *name, int workers)
{
    check_both([] { rate_of<Text, false>(CHECKED); }, [] { rate_of<Text, true>(CHECKED); }, check<Text>);
    double built_in = median_of(3, [] { return rate_of<Text, true>(BUILT_IN_LINES); });
    start(0);
    double rate = median_of(3, [] { return rate_of<Text, false>(LINES); });
    OK(cuout_shutdown());
    row(name, workers, built_in / 1e6, rate / 1e6, "M lines/s", rate / built_in);
}

/* Compares floods into a new file each time, in the current folder. Neither side waits for the disk itself. */
static void compare_on_disk(int workers)
{
    double built_in = median_of(3, [] {
        TempFile file;
        send_stdout_to(file.path.c_str());
        return flood_rate<true>(BUILT_IN_FLOOD);
    });
    send_stdout_to(destination);
    double ours = median_of(3, [] {
        TempFile file;
        start(0, file.path.c_str());
        double rate = flood_rate<false>(FLOOD);
        OK(cuout_shutdown());
        return rate;
    });
    row("flood into a file on disk", workers, built_in / 1e6, ours / 1e6, "M lines/s", ours / built_in);
}

void compare_texts(int workers)
{
    compare_on_disk(workers);
    compare<OneLane>("one lane of each warp", workers);
    compare<Hex>("hexadecimal", workers);
    compare<Exponents>("%e", workers);
    compare<Shortest>("%g", workers);
    compare<Strings>("strings", workers);
    compare<Widths>("widths and flags", workers);
}
