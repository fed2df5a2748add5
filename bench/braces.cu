/* The benchmark's rows for cuout_print: floods of it beside cuout_printf's, with the same values. */
#include "bench.cuh"

struct Sample {
    unsigned thread, block;
    float value;
};
CUOUT_STRUCT(Sample, thread, block, value);

enum Form { PERCENT, SAME_TEXT, SHORTEST, STRUCT, FORMS };

template <Form Kind> static __global__ void flood_as()
{
    Sample sample = {thread_id(), blockIdx.x, thread_id() * 0.37f};
    if (Kind == PERCENT)
        cuout_printf("thread %u block %u value %f\n", sample.thread, sample.block, sample.value);
    else if (Kind == SAME_TEXT)
        cuout_print("thread {} block {} value {:f}\n", sample.thread, sample.block, sample.value);
    else if (Kind == SHORTEST)
        cuout_print("thread {} block {} value {}\n", sample.thread, sample.block, sample.value);
    else
        cuout_print("{}\n", sample);
}

void compare_braces()
{
    static const char *const names[] = {"cuout_printf", "cuout_print, the same text", "cuout_print, the shortest float",
                                        "cuout_print, a struct"};
    static void (*const kernels[])() = {flood_as<PERCENT>, flood_as<SAME_TEXT>, flood_as<SHORTEST>, flood_as<STRUCT>};
    std::vector<double> rates[2];
    for (int workers : {0, 1}) {
        start(workers);
        rates[workers] =
            medians_in_turns(FORMS, 3, [](size_t form) { return flood_rate<false>(FLOOD / 4, kernels[form]); });
        OK(cuout_shutdown());
    }
    fprintf(report, "\n%-42s %12s %12s\n", "a flood of three values, M lines/s", "default", "one thread");
    for (int form = 0; form < FORMS; form++)
        fprintf(report, "%-42s %12.1f %12.1f\n", names[form], rates[0][form] / 1e6, rates[1][form] / 1e6);
}
