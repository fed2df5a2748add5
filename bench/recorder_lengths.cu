/* The benchmark's rows for a span's measured length, against the GPU's own clocks around the same work. */
#include "recorder.cuh"

#include <numeric>

enum { SAMPLES = 200 };

/* Runs the same work three times for each sample: in a span, between two clock64, and between two %globaltimer. */
static __global__ void measure_work(int repeats, double *cycles, double *ns, float *result)
{
    cuout_timeline timeline;
    __shared__ unsigned lengths[2][SAMPLES]; /* so that nothing else crosses the link meanwhile */
    float value = *result;
#pragma unroll 1
    for (int i = 0; i < SAMPLES; i++) {
        {
            cuout_span(timeline, "work");
            run_fmas(value, repeats);
        }
        long long start = clock64();
        run_fmas(value, repeats);
        lengths[0][i] = clock64() - start;
        unsigned long long start_ns = nanoseconds();
        run_fmas(value, repeats);
        lengths[1][i] = nanoseconds() - start_ns;
    }
    for (int i = 0; i < SAMPLES; i++) {
        cycles[i] = lengths[0][i];
        ns[i] = lengths[1][i];
    }
    *result = value;
}

/* %globaltimer is too coarse for a median. The first sample, whose code is cold, does not count. */
static double mean(const double *samples)
{
    return std::accumulate(samples + 1, samples + SAMPLES, 0.0) / (SAMPLES - 1);
}

void compare_span_lengths()
{
    double *cycles = mapped<double>(SAMPLES), *ns = mapped<double>(SAMPLES);
    float *result = mapped<float>();
    fprintf(report, "\n%-28s %10s %10s %8s %12s %10s %8s\n", "a span's length (means)", "clock64", "its cycles",
            "error", "globaltimer", "its ns", "error");
    for (int repeats : {2, 20, 200}) { /* about 1, 10 and 100 microseconds */
        std::vector<double> span_cycles, span_ns;
        Capture capture(CUOUT_TIMELINE_HOST);
        measure_work<<<1, 1>>>(repeats, cycles, ns, result);
        size_t count = capture.read([&](const cuout_span_info &span) {
            span_cycles.push_back(span.cycles);
            span_ns.push_back(span.duration_ns);
        });
        SAME(count, (size_t)SAMPLES);
        double our_cycles = mean(span_cycles.data()), our_ns = mean(span_ns.data());
        fprintf(report, "  %5d FMAs %15s %10.0f %10.0f %+7.2f%% %12.0f %10.0f %+7.2f%%\n", repeats * 256, "",
                mean(cycles), our_cycles, percent_over(our_cycles, mean(cycles)), mean(ns), our_ns,
                percent_over(our_ns, mean(ns)));
    }
}
