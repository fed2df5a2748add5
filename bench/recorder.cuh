/* What the rows for notes and spans share: their work, and reading back what was recorded. */
#pragma once

#include "bench.cuh"

void compare_events(int multiprocessors);
void compare_span_lengths();
void compare_noted_pipelines(int multiprocessors);
void compare_products(int multiprocessors);

/* Runs `repeats` times 256 dependent FMAs. Their code is the same in every kernel, and stays between its events. */
__device__ __forceinline__ void run_fmas(float &value, int repeats)
{
#pragma unroll 1
    for (int repeat = 0; repeat < repeats; repeat++)
#pragma unroll
        for (int i = 0; i < 256; i++)
            asm volatile("fma.rn.f32 %0, %0, 0f3F000000, %0;" : "+f"(value));
}

/* A new capture file as the default output, for the spans of the first `blocks` blocks, or with zero of all. */
struct Capture : TempFile {
    cuout_output *out;

    explicit Capture(cuout_timeline_mode mode, unsigned blocks = 0)
    {
        cuout_options options = CUOUT_OPTIONS_INIT;
        options.format = CUOUT_CAPTURE;
        options.block[0].count = blocks;
        OK(cuout_open_path(&out, path.c_str(), &options));
        OK(cuout_set_default(out));
        OK(cuout_set_timeline(mode));
    }

    /* Closes the file, passes each span to `take`, and returns their number. A lost or unfinished span is a failure. */
    template <class Take> size_t read(Take take)
    {
        OK(cuout_sync(nullptr));
        OK(cuout_set_timeline(CUOUT_TIMELINE_OFF));
        OK(cuout_close(out));
        cuout_spans *spans;
        cuout_span_info span;
        size_t all, one;
        OK(cuout_spans_open(&spans, path.c_str(), &all));
        for (int status; (status = cuout_spans_read(spans, &span, sizeof span, 1, &one)) != CUOUT_END; take(span))
            CHECK(status == CUOUT_OK && span.finished);
        OK(cuout_spans_close(spans));
        return all;
    }

    size_t count()
    {
        return read([](const cuout_span_info &) {});
    }
};

/* Returns true if the report of this process's notes has `text`. */
inline bool is_noted(const std::string &text)
{
    int length = cuout_where(nullptr, -1, nullptr, 0);
    CHECK(length >= 0);
    std::string all(2 * length + 1, 0); /* the ages can get longer */
    CHECK(cuout_where(nullptr, -1, all.data(), all.size()) >= 0);
    return all.find(text) != std::string::npos;
}

inline double percent_over(double value, double base)
{
    return 100 * (value / base - 1);
}
