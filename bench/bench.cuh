/* What the benchmark's parts share: the flood, medians, and the report's rows. */
#pragma once

#define HARNESS_NO_MAIN
#include "../tests/gpu/harness.cuh"
#include "line.h"
#include "resources.hpp"

enum : unsigned { BUILT_IN_FLOOD = 1 << 20, FLOOD = 1 << 24 };

inline const char *destination = "/dev/null";
inline FILE *report; /* the real stdout; descriptor 1 is the built-in printf's */

void compare_loggers(int workers, double built_in_rate);
void compare_captures(int workers, double built_in_rate);
void compare_unmodified(int workers, double built_in_rate);
void compare_texts(int workers);
void compare_braces();
void compare_diffs();
void compare_senders();
void compare_idle_sites();
void compare_filtered_sites();
void compare_records();
void compare_tensors();
void compare_unmodified_launches();

__device__ inline unsigned long long nanoseconds()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

template <bool BuiltIn> static __global__ void flood()
{
    if (BuiltIn)
        printf(LINE(thread_id(), blockIdx.x));
    else
        cuout_printf(LINE(thread_id(), blockIdx.x));
}

inline double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/*
 * Returns the median of `runs` measurements for each of `count` variants. The variants take turns, because the GPU's
 * clock drifts. A first round warms up, and does not count.
 */
template <class Measure> inline std::vector<double> medians_in_turns(size_t count, int runs, Measure measure)
{
    std::vector<std::vector<double>> variants(count);
    std::vector<double> medians;
    for (int run = 0; run <= runs; run++)
        for (size_t i = 0; i < count; i++)
            variants[i].push_back(measure(i));
    for (const std::vector<double> &values : variants)
        medians.push_back(median({values.begin() + 1, values.end()}));
    return medians;
}

template <class Measure> inline double median_of(int runs, Measure measure)
{
    return medians_in_turns(1, runs, [&](size_t) { return measure(); })[0];
}

inline void send_stdout_to(const char *path)
{
    CHECK(freopen(path, "w", stdout));
}

/* Starts cuout, and returns a new default output that writes to `path`. Zero `workers` means the default number. */
inline cuout_output *start(int workers, const char *path = destination, const cuout_options *options = nullptr)
{
    cuout_config config = CUOUT_CONFIG_INIT;
    cuout_output *out;
    config.workers = workers;
    OK(cuout_init(&config));
    OK(cuout_attach());
    OK(cuout_open_path(&out, path, options));
    OK(cuout_set_default(out));
    return out;
}

/* Returns the seconds from the launch until the last byte has been written. Checks that cuout delivered `lines`. */
template <bool BuiltIn, class Launch> static double time_to_print(unsigned lines, Launch launch)
{
    unsigned long long before = BuiltIn ? 0 : stats_of(nullptr).delivered;
    double start = seconds();
    launch();
    OK(BuiltIn ? cudaDeviceSynchronize() || fflush(stdout) : cuout_sync(nullptr));
    double taken = seconds() - start;
    if (!BuiltIn)
        SAME(stats_of(nullptr).delivered - before, lines);
    return taken;
}

/* Runs a flood, and returns its lines per second. */
template <bool BuiltIn>
static double flood_rate(unsigned lines, void (*kernel)() = flood<BuiltIn>, unsigned threads_a_line = 1)
{
    return lines / time_to_print<BuiltIn>(lines, [=] { kernel<<<lines / BLOCK * threads_a_line, BLOCK>>>(); });
}

inline void check_lines_in_any_order(const TempFile &file, std::vector<std::string> want)
{
    std::vector<std::string> got = lines_of(file.text());
    std::sort(got.begin(), got.end());
    std::sort(want.begin(), want.end());
    CHECK(got == want);
}

/* Checks that `file` has exactly the lines of a flood of BUILT_IN_FLOOD, and those of a flood of `warm_up`. */
inline void check_flood(const TempFile &file, unsigned warm_up = 0)
{
    std::vector<std::string> want;
    for (unsigned i = 0; i < BUILT_IN_FLOOD + warm_up; i++) {
        unsigned thread = i % BUILT_IN_FLOOD;
        char line[100];
        want.emplace_back(line, snprintf(line, sizeof line, LINE(thread, thread / BLOCK)) - 1);
    }
    check_lines_in_any_order(file, std::move(want));
}

/* Prints once with cuout and once with the built-in, each into a file for `check`. */
inline void check_both(void (*with_cuout)(), void (*with_built_in)(), void (*check)(const TempFile &))
{
    TempFile ours, theirs;
    start(0, ours.path.c_str());
    with_cuout();
    OK(cuout_shutdown());
    check(ours);
    send_stdout_to(theirs.path.c_str());
    with_built_in();
    check(theirs);
    send_stdout_to(destination);
}

/* Prints one row of the main table. chart.py parses this layout. */
inline void row(const char *workload, int threads, double built_in, double ours, const char *unit, double ratio)
{
    fprintf(report, "%-42s %7d %10.2f %10.2f  %-10s %7.1fx\n", workload, threads, built_in, ours, unit, ratio);
}
