/* Measures cuout and the built-in printf side by side. `bench [FILE [PART]]` writes to FILE, or else to /dev/null. */
#include "bench.cuh"
#include "wgmma.hpp"

/*
 * Sends `count` messages, and times each until the callback's answer is back on the GPU. That is a little longer than
 * the time to the callback.
 */
static __global__ void ping(cuout_handle handle, volatile int *answered, int count, unsigned pause_ns,
                            double *microseconds)
{
    for (int i = 0; i < count; i++) {
        for (unsigned long long until = nanoseconds() + pause_ns + i * 37u % 100 * (pause_ns / 1000);
             nanoseconds() < until;)
            continue;
        unsigned long long start = nanoseconds();
        cuout_fprintf(handle, LINE(i, 0));
        while (*answered <= i && nanoseconds() - start < 1000000000)
            continue;
        microseconds[i] = (nanoseconds() - start) / 1e3;
    }
}

/* Returns the median microseconds from a call to its callback and back, with about `pause_ns` between calls. */
static double latency(int count, unsigned pause_ns)
{
    volatile int *answered = mapped<int>();
    double *microseconds = mapped<double>(count);
    auto answer = [&](const cuout_message &) { *answered = *answered + 1; };
    cuout_output *out = open_callback(answer);
    ping<<<1, 1>>>(handle_of(out), answered, count, pause_ns, microseconds);
    OK(cuout_close(out));
    SAME(*answered, count);
    return median({microseconds, microseconds + count});
}

static void compare_floods(int default_workers, double built_in)
{
    for (int workers : {1, 0}) {
        start(workers);
        double ours = median_of(5, [] { return flood_rate<false>(FLOOD); });
        OK(cuout_shutdown());
        row(workers ? "flood, end to end, one rendering thread" : "flood, end to end, default settings",
            workers ? workers : default_workers, built_in / 1e6, ours / 1e6, "M lines/s", ours / built_in);
    }
}

static void compare_pipelines(int workers)
{
    float *results, sums[4];
    OK(cudaMalloc(&results, 4 * 128 * sizeof *results));
    OK(cudaMemset(results, 0, 4 * 128 * sizeof *results));
    std::vector<double> times = medians_in_turns(
        4, 11, [=](size_t site) { return time_on_gpu([=] { launch_pipeline(site, results + site * 128); }); });
    for (int site = 0; site < 4; site++) {
        OK(cudaMemcpy(&sums[site], results + site * 128, sizeof *sums, cudaMemcpyDeviceToHost));
        CHECK(sums[site] > 0 && sums[site] == sums[0]);
    }
    OK(cudaFree(results));
    row("wgmma pipeline, a site that never runs", workers, times[1], times[2], "ms", times[1] / times[2]);
    fprintf(report, "%-42s %29.2f  ms\n", "  the same branch around plain stores", times[3]);
    fprintf(report, "%-42s %29.2f  ms\n", "  no branch", times[0]);
}

static void compare_calls(int workers)
{
    start(0);
    if (has_wgmma())
        compare_pipelines(workers);
    fprintf(report, "\ncall to callback and back, busy: %.1f us", latency(2001, 0));
    fprintf(report, "; from idle: %.0f us\n", latency(41, 50000000));
    OK(cuout_shutdown());
}

/*
 * Reports cuout's use of processor time and memory, and returns the default number of workers. It runs first, while the
 * heap holds nothing that cuout could reuse.
 */
static int measure_resources()
{
    double bare = share_of_a_core(4000, 3), before = resident_mib();
    start(0);
    sleep_ms(200);
    double idle = resident_mib() - before, busy = share_of_a_core(4000, 4000);
    fprintf(report, "idle: %.2f%% of a core (with no cuout, a thread that wakes as often: %.2f%%), %.1f MiB\n",
            100 * busy, 100 * bare, idle);
    for (unsigned lines : {(unsigned)FLOOD, 10 * FLOOD})
        fprintf(report, "peak in a flood of %u lines: %.1f MiB\n", lines,
                peak_resident_mib([=] { flood_rate<false>(lines); }) - before);
    int workers = threads_named("cuout-worker");
    OK(cuout_shutdown());
    return workers;
}

/* Runs a program that measures something, and copies its rows into the report. */
static void report_rows_of(const char *command)
{
    FILE *rows = popen(command, "r");
    CHECK(rows);
    for (char line[256]; fgets(line, sizeof line, rows);)
        fputs(line, report);
    OK(pclose(rows));
}

static void compare_recorders()
{
    report_rows_of("'" RECORDER "'");
}

static void compare_tables()
{
    report_rows_of("PYTHONPATH='" SOURCE "/python' python3 -B '" SOURCE "/bench/tables.py' '" BUILTIN "' '" COMMAND
                   "'");
}

/* The parts of the report that follow the main table. Each part can also run by itself. */
static const std::map<std::string, void (*)()> parts = {
    {"braces", compare_braces},           {"calls", compare_senders},   {"diff", compare_diffs},
    {"filtered", compare_filtered_sites}, {"idle", compare_idle_sites}, {"launches", compare_unmodified_launches},
    {"recorder", compare_recorders},      {"records", compare_records}, {"tables", compare_tables},
    {"tensors", compare_tensors}};

int main(int count, char **words)
{
    cudaDeviceProp gpu;
    int driver;
    if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
        fputs("bench: there is no GPU to measure\n", stderr);
        return 77;
    }
    destination = count > 1 ? words[1] : destination;
    std::string only = count > 2 ? words[2] : "";
    if (!only.empty() && !parts.count(only)) {
        fprintf(stderr, "bench: there is no part named %s. The parts are:", only.c_str());
        for (const auto &part : parts)
            fprintf(stderr, " %s", part.first.c_str());
        fputc('\n', stderr);
        return 2;
    }
    report = fdopen(dup(1), "w");
    setlinebuf(report);
    OK(cudaDriverGetVersion(&driver));
    OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 30));
    fprintf(report, "%s, driver for CUDA %d.%d, %u CPU threads, writing to %s\n\n", gpu.name, driver / 1000,
            driver % 1000 / 10, std::thread::hardware_concurrency(), destination);
    if (!only.empty()) {
        send_stdout_to(destination);
        parts.at(only)();
        return 0;
    }
    int workers = measure_resources();
    check_both([] { flood_rate<false>(BUILT_IN_FLOOD); }, [] { flood_rate<true>(BUILT_IN_FLOOD); },
               [](const TempFile &file) { check_flood(file); });
    fprintf(report, "both print all of a flood as snprintf does\n\n%-42s %7s %10s %10s  %-10s %8s\n",
            "workload (medians)", "threads", "built-in", "cuout", "unit", "ratio");
    double built_in = median_of(3, [] { return flood_rate<true>(BUILT_IN_FLOOD); });
    compare_floods(workers, built_in);
    compare_texts(workers);
    compare_loggers(workers, built_in);
    compare_captures(workers, built_in);
    compare_unmodified(workers, built_in);
    compare_calls(workers);
    for (const auto &part : parts)
        part.second();
}
