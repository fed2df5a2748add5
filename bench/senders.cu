/* The benchmark's rows for each kind of site when it does print, beside the same site from release 0.1's headers. */
#include "bench.cuh"
#include "sender.hpp"

enum : unsigned {
    FITS_RING = 3 << 18, /* calls with only numbers that the ring holds without a wait */
    FAILURES_SHOWN = 8   /* of one site's failed checks, from one sync to the next */
};

/*
 * Returns the seconds from the launch until everything is written. Checks that cuout delivered every call, or for
 * failed checks, that it held back and counted all but the first FAILURES_SHOWN.
 */
template <class Launch> static double time_to_send(const Sender &sender, unsigned calls, Launch launch)
{
    if (sender.is_built_in)
        return time_to_print<true>(calls, launch);
    if (!sender.is_failed_check)
        return time_to_print<false>(calls, launch);
    unsigned long long held_before = stats_of(nullptr).held_back;
    double start = seconds();
    launch();
    OK(cuout_sync(nullptr));
    double taken = seconds() - start;
    SAME(stats_of(nullptr).held_back - held_before, calls - FAILURES_SHOWN);
    return taken;
}

template <unsigned Threads> static double call_cycles(const Sender &sender)
{
    static long long *cycles = mapped<long long>();
    time_to_send(sender, TIMED_CALLS * Threads, [&] { sender.time_calls<<<1, Threads>>>(cycles); });
    return *cycles;
}

static double kernel_rate(const Sender &sender)
{
    double ms;
    unsigned calls = sender.has_string ? FITS_RING / 4 : FITS_RING;
    time_to_send(sender, calls, [&] { ms = time_on_gpu([&] { sender.flood<<<calls / BLOCK, BLOCK>>>(); }); });
    return calls / ms / 1e3;
}

static double whole_rate(const Sender &sender)
{
    unsigned calls = sender.is_built_in ? BUILT_IN_FLOOD : FLOOD;
    return calls / time_to_send(sender, calls, [&] { sender.flood<<<calls / BLOCK, BLOCK>>>(); }) / 1e6;
}

static void compare(const char *workload, int runs, double (*measure)(const Sender &))
{
    std::vector<Sender> sides[] = {released_senders(), current_senders()};
    fprintf(report, "%-36s %-13s %10s %10.1f\n", workload, sides[1][0].site, "",
            median_of(3, [&] { return measure(sides[1][0]); }));
    for (size_t site = 1; site < sides[1].size(); site++) {
        std::vector<double> got = medians_in_turns(2, runs, [&](size_t side) { return measure(sides[side][site]); });
        fprintf(report, "%-36s %-13s %10.1f %10.1f (%+5.1f%%)\n", "", sides[1][site].site, got[0], got[1],
                100 * (got[1] / got[0] - 1));
    }
}

void compare_senders()
{
    start(0);
    fprintf(report, "\n%-50s %10s %10s\n", "sites that print, by their headers", "0.1", "current");
    compare("one call in one thread, cycles", 11, call_cycles<1>);
    compare("one call in one warp, cycles", 11, call_cycles<32>);
    compare("flood, kernel time, M calls/s", 11, kernel_rate);
    compare("flood, end to end, M calls/s", 5, whole_rate);
    OK(cuout_shutdown());
}
