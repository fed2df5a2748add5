/* The benchmark's rows for prefixes and JSON Lines. */
#include "bench.cuh"

#include <regex>

enum : unsigned { CHECKED = 1 << 14 };

/*
 * A flood with the built-in printf, which imitates cuout's default prefix. The device has no time of day, so the prefix
 * shows clock cycles instead.
 */
static __global__ void prefixed_flood()
{
    unsigned now = (unsigned)clock64();
    printf("[%02u:%02u:%02u.%06u INFO bench.cuh:%d block %u,%u,%u thread %u,%u,%u] " FORMAT, now % 24, now % 60,
           now % 59, now % 1000000, __LINE__, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z,
           VALUES(thread_id(), blockIdx.x));
}

/*
 * Checks that `file` has each line of a flood once. The groups of `pattern` are the block, the thread, and the text
 * with no newline.
 */
static void check_lines(const TempFile &file, const char *pattern)
{
    std::regex whole(pattern);
    std::vector<bool> seen(CHECKED);
    for (const std::string &line : lines_of(file.text())) {
        std::smatch parts;
        char want[100];
        CHECK(std::regex_match(line, parts, whole));
        unsigned thread = std::stoul(parts[1]) * BLOCK + std::stoul(parts[2]);
        snprintf(want, sizeof want, LINE(thread, thread / BLOCK));
        SAME(parts[3].str() + "\n", want);
        CHECK(!seen.at(thread));
        seen[thread] = true;
    }
    SAME(std::count(seen.begin(), seen.end(), true), (unsigned)CHECKED);
}

static double styled_rate(const cuout_options &options, const char *pattern)
{
    TempFile file;
    start(0, file.path.c_str(), &options);
    flood_rate<false>(CHECKED);
    OK(cuout_shutdown());
    check_lines(file, pattern);
    start(0, destination, &options);
    double rate = median_of(5, [] { return flood_rate<false>(FLOOD); });
    OK(cuout_shutdown());
    return rate;
}

static void compare_prefixes(int workers)
{
    const char *pattern = R"(\[\d\d:\d\d:\d\d\.\d{6} INFO bench\.cuh:\d\d block (\d+),0,0 thread (\d+),0,0\] (.*))";
    TempFile file;
    send_stdout_to(file.path.c_str());
    flood_rate<true>(CHECKED, prefixed_flood);
    check_lines(file, pattern);
    send_stdout_to(destination);
    double built_in = median_of(3, [] { return flood_rate<true>(BUILT_IN_FLOOD, prefixed_flood); });

    cuout_options options = CUOUT_OPTIONS_INIT;
    options.prefix = CUOUT_DEFAULT_PREFIX;
    double ours = styled_rate(options, pattern);
    row("flood, both with the default prefix", workers, built_in / 1e6, ours / 1e6, "M lines/s", ours / built_in);
}

static void compare_json(int workers, double built_in)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_JSONL;
    double ours = styled_rate(options, R"(\{"time_ns":.*"block":\[(\d+),0,0\],"thread":\[(\d+),0,0\].*)"
                                       R"("text":"(.*)\\n","args":\[\d+,\d+,[\d.]+\]\})");
    row("flood, JSON Lines against plain text", workers, built_in / 1e6, ours / 1e6, "M lines/s", ours / built_in);
}

void compare_loggers(int workers, double built_in_rate)
{
    compare_prefixes(workers);
    compare_json(workers, built_in_rate);
}
