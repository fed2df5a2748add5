/* The benchmark's rows for `cuout diff`. Its files go in the current folder, and the largest two take 4 GB. */
#include "bench.cuh"

#include <spawn.h>

enum { STEPS = 10, THREADS = 128 };

/* With `is_bad`, every value is one ulp off from the third step on. */
static __global__ void print_steps(unsigned lanes, bool is_bad)
{
    if (threadIdx.x % 32 >= lanes)
        return;
    for (int step = 0; step < STEPS; step++) {
        float value = thread_id() * 0.001f + step;
        cuout_printf("step %d a %f\n", step, is_bad && step >= 2 ? nextafterf(value, INFINITY) : value);
    }
}

/* Returns the number of messages, which is about `wanted`. */
static unsigned write_run(const TempFile &file, unsigned wanted, unsigned lanes, bool is_bad)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_CAPTURE;
    unsigned for_each_block = STEPS * lanes * THREADS / 32, blocks = wanted / for_each_block;
    start(0, file.path.c_str(), &options);
    print_steps<<<blocks, THREADS>>>(lanes, is_bad);
    OK(cuout_shutdown());
    return blocks * for_each_block;
}

static void time_diff(const char *name, const TempFile &good, const TempFile &bad, unsigned messages, int exit_status)
{
    const char *words[] = {COMMAND,           "diff",           "--memory", "32G", "-o", "/dev/null",
                           good.path.c_str(), bad.path.c_str(), nullptr};
    double mib = 0;
    double taken = median_of(3, [&] {
        pid_t child;
        int status;
        double since = seconds();
        OK(posix_spawn(&child, COMMAND, nullptr, nullptr, (char **)words, environ));
        for (; !waitpid(child, &status, WNOHANG); usleep(500))
            mib = std::max(mib, resident_mib(std::to_string(child)));
        SAME(status, exit_status << 8);
        return seconds() - since;
    });
    fprintf(report, "  %-32s %10u %8.2f %12.1f %10.0f\n", name, messages, taken, messages / taken / 1e6, mib);
}

void compare_diffs()
{
    fprintf(report, "\n%-34s %10s %8s %12s %10s\n", "cuout diff", "in each run", "s", "M messages/s", "MiB");
    for (unsigned lanes : {32, 1}) {
        unsigned fewer = lanes == 1 ? 1000000 : 10000000; /* a lone lane has a whole frame to itself */
        for (unsigned wanted : {fewer, 10 * fewer}) {
            uintmax_t bytes = 2ull * wanted * (lanes == 1 ? 160 : 19);
            if (std::filesystem::space(".").available < bytes + bytes / 8) {
                fprintf(report, "  skipped: %u messages need %ju GB of disk\n", wanted, bytes / 1000000000);
                continue;
            }
            TempFile good, bad;
            unsigned messages = write_run(good, wanted, lanes, false);
            write_run(bad, wanted, lanes, false);
            time_diff(lanes == 1 ? "one lane a warp, the same" : "whole warps, the same", good, bad, messages, 0);
            write_run(bad, wanted, lanes, true);
            time_diff(lanes == 1 ? "one lane a warp, 80% differ" : "whole warps, 80% differ", good, bad, messages, 1);
        }
    }
}
