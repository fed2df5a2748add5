/* The benchmark's rows for one note, and one event of a span, against a bare store of a tag and the clock. */
#include "recorder.cuh"

namespace
{

enum class Event { none, bare, span, note, wide_note };

/* A round has two events. A warp's track holds 2,048 events, which is room for two short launches and a long one. */
enum { SHORT_ROUNDS = 8, LONG_ROUNDS = 1000, SLOTS = 2048, RUNS = 7 };

__device__ void store_bare(uint2 *slots, unsigned tag)
{
    asm volatile("{.reg .pred p; .reg .u32 t; setp.eq.u32 p, %2, 0; mov.u32 t, %%clock;"
                 "@p st.global.v2.u32 [%0], {%1, t};}" ::"l"(slots + tag % SLOTS),
                 "r"(tag), "r"(threadIdx.x % 32)
                 : "memory");
}

/* Has an event before each `Repeats` times 256 FMAs. `first` numbers the first event, to tell launches apart. */
template <Event Kind, int Repeats> __global__ void work(uint2 *slots, float *results, unsigned first, int rounds)
{
    [[maybe_unused]] std::conditional_t<Kind == Event::span, cuout_timeline, int> timeline;
    [[maybe_unused]] cuout_span_token token;
    float value = *results;
    slots += thread_id() / 32 * SLOTS;
#pragma unroll 1
    for (unsigned number = first; number != first + 2 * rounds; number += 2) {
        if constexpr (Kind == Event::bare)
            store_bare(slots, number);
        if constexpr (Kind == Event::span)
            token = cuout_span_begin(timeline, "work", number);
        if constexpr (Kind == Event::note)
            cuout_note("begins %u of %d", number, rounds);
        if constexpr (Kind == Event::wide_note)
            cuout_note("%p begins %u of %d", results, number, rounds);
        run_fmas(value, Repeats);

        if constexpr (Kind == Event::bare)
            store_bare(slots, number + 1);
        if constexpr (Kind == Event::span)
            cuout_span_end(timeline, token);
        if constexpr (Kind == Event::note)
            cuout_note("ends %u of %d", number + 1, rounds);
        if constexpr (Kind == Event::wide_note)
            cuout_note("%p ends %u of %d", results, number + 1, rounds);
        run_fmas(value, Repeats);
    }
    results[1 + thread_id()] = value;
}

struct Variant {
    const char *name;
    Event kind;
    void (*kernel)(uint2 *, float *, unsigned, int);
    cuout_timeline_mode mode = CUOUT_TIMELINE_OFF;
    bool notes_are_on = true;
};

struct Times {
    double short_ms, long_ms;
};

/* Times a short launch and a long one, and checks that each recorded what it should. */
Times measure(const Variant &variant, int blocks, int warps_a_block)
{
    static unsigned first = 1000000;
    size_t warps = blocks * warps_a_block;
    uint2 *slots, last_slot;
    float *results;
    OK(cudaMalloc(&slots, warps * SLOTS * sizeof *slots));
    OK(cudaMalloc(&results, (1 + warps * 32) * sizeof *results));
    OK(cudaMemset(results, 0, sizeof *results));
    OK(cuout_set_notes(variant.notes_are_on));
    Capture capture(variant.mode);
    auto time = [&](int rounds) {
        first += 2 * LONG_ROUNDS;
        return time_on_gpu([&] { variant.kernel<<<blocks, warps_a_block * 32>>>(slots, results, first, rounds); });
    };
    time(LONG_ROUNDS); /* touches all the memory that the events go to */
    OK(cuout_sync(nullptr));
    time(SHORT_ROUNDS);
    Times times = {time(SHORT_ROUNDS), time(LONG_ROUNDS)};

    unsigned last = first + 2 * LONG_ROUNDS - 1;
    OK(cudaMemcpy(&last_slot, slots + (warps - 1) * SLOTS + last % SLOTS, sizeof last_slot, cudaMemcpyDefault));
    SAME(last_slot.x == last, variant.kind == Event::bare);
    SAME(capture.count(), variant.mode == CUOUT_TIMELINE_OFF ? 0 : warps * 2 * (SHORT_ROUNDS + LONG_ROUNDS));
    bool has_notes = variant.kind >= Event::note && variant.notes_are_on;
    SAME(is_noted("ends " + std::to_string(last) + " of"), has_notes);
    CHECK(!has_notes || is_noted(": " + std::to_string(warps) + " warps in " + std::to_string(blocks) + " blocks"));
    OK(cudaFree(slots));
    OK(cudaFree(results));
    return times;
}

/* An event's cost is the slope from the short launch to the long one. What is left is the cost to a launch. */
template <int Repeats> void compare(int blocks, int warps_a_block)
{
    const std::vector<Variant> variants = {
        {"no event", Event::none, work<Event::none, Repeats>},
        {"bare store to device memory", Event::bare, work<Event::bare, Repeats>},
        {"span's event, to host memory", Event::span, work<Event::span, Repeats>, CUOUT_TIMELINE_HOST},
        {"span's event, to device memory", Event::span, work<Event::span, Repeats>, CUOUT_TIMELINE_DEVICE},
        {"span's event, switched off", Event::span, work<Event::span, Repeats>},
        {"note of 8 bytes", Event::note, work<Event::note, Repeats>},
        {"note of 16 bytes", Event::wide_note, work<Event::wide_note, Repeats>},
        {"note of 8 bytes, switched off", Event::note, work<Event::note, Repeats>, CUOUT_TIMELINE_OFF, false}};
    std::vector<std::vector<double>> shorts(variants.size());
    std::vector<double> longs = medians_in_turns(variants.size(), RUNS, [&](size_t i) {
        Times times = measure(variants[i], blocks, warps_a_block);
        shorts[i].push_back(times.short_ms);
        return times.long_ms;
    });
    auto added_to_short_ns = [&](size_t i) { return 1e6 * (median(shorts[i]) - median(shorts[0])); };
    auto event_ns = [&](size_t i) {
        return (1e6 * (longs[i] - longs[0]) - added_to_short_ns(i)) / (2 * (LONG_ROUNDS - SHORT_ROUNDS));
    };

    char title[100];
    snprintf(title, sizeof title, "an event each %d FMAs, on %d warps", Repeats * 256, blocks * warps_a_block);
    fprintf(report, "\n%-42s %9s %8s %11s %7s %11s\n", title, "kernel ms", "added", "ns an event", "x bare",
            "us a launch");
    fprintf(report, "  %-40s %9.3f\n", variants[0].name, longs[0]);
    for (size_t i = 1; i < variants.size(); i++)
        fprintf(report, "  %-40s %9.3f %+7.1f%% %11.1f %7.2f %11.1f\n", variants[i].name, longs[i],
                percent_over(longs[i], longs[0]), event_ns(i), event_ns(i) / event_ns(1),
                (added_to_short_ns(i) - 2 * SHORT_ROUNDS * event_ns(i)) / 1e3);
}

} // namespace

void compare_events(int multiprocessors)
{
    compare<1>(multiprocessors, 1);
    compare<1>(multiprocessors, 8);
    compare<8>(multiprocessors, 8);
    OK(cuout_set_notes(1));
}
