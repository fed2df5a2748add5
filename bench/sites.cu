/* The benchmark's rows for what a site costs a working kernel while it prints nothing, in time and in occupancy. */
#include "bench.cuh"
#include "wgmma.hpp"

#include "../tests/gpu/idle_sites.cuh"
#include "../tests/gpu/pipeline.cuh"

using Kernel = void (*)(const float *, float *);

struct Variant {
    const char *site;
    Kernel kernel;
};

#define EACH_SITE(kernel)                                                                             \
    {                                                                                                 \
        {"no site", kernel<Site::none>}, {"built-in", kernel<Site::built_in>},                        \
            {"cuout_printf", kernel<Site::cuout_printf>}, {"cuout_log", kernel<Site::cuout_log>},     \
            {"cuout_assert", kernel<Site::cuout_assert>}, {"cuout_check", kernel<Site::cuout_check>}, \
            {"cuout_write", kernel<Site::cuout_write>},                                               \
        {                                                                                             \
            "drop-in", kernel<Site::drop_in>                                                          \
        }                                                                                             \
    }

/* Asserts and records are never filtered. */
#define EACH_FILTERED_SITE(kernel)                                                                \
    {                                                                                             \
        {"no site", kernel<Site::none>}, {"built-in, off", kernel<Site::switched_off>},           \
            {"cuout_printf", kernel<Site::cuout_printf>}, {"cuout_log", kernel<Site::cuout_log>}, \
        {                                                                                         \
            "drop-in", kernel<Site::drop_in>                                                      \
        }                                                                                         \
    }

template <Site Kind> static __global__ void scale(const float *x, float *y)
{
    unsigned at = element();
    float value = 2 * x[at] + 1;
    REPORT(true, "%f at %u\n", value, at);
    y[at] = value;
}

/* Has its site before its load. The load must wait for the filter, so nothing hides the filter's time. */
template <Site Kind> static __global__ void scale_after_site(const float *x, float *y)
{
    unsigned at = element();
    REPORT(true, "at %u\n", at);
    y[at] = 2 * x[at] + 1;
}

enum { STAGES = 4, ROUNDS = 60000, PIPELINES = 132, GIVE_UP_NS = 2000000000 };

/* In each block, one warp feeds another through a ring of stages. Each warp prints what it waits for in every round. */
template <Site Kind> static __global__ void hand_over(const float *, [[maybe_unused]] float *y)
{
#if __CUDA_ARCH__ >= 900
    __shared__ StageBarrier full[STAGES], empty[STAGES];
    __shared__ float stages[STAGES][32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    float sum = 0;
    if (threadIdx.x < STAGES) {
        full[lane].init();
        empty[lane].init();
    }
    __syncthreads();
    for (int round = 0; round < ROUNDS; round++) {
        int stage = round % STAGES, phase = round / STAGES & 1;
        bool ready;
        if (!warp) {
            REPORT(!lane, "producer waits empty[%d] in round %d\n", stage, round);
            if ((ready = empty[stage].wait(phase ^ 1, GIVE_UP_NS))) {
                stages[stage][lane] = round;
                __syncwarp();
                if (!lane)
                    full[stage].arrive();
            }
        } else {
            REPORT(!lane, "consumer waits full[%d] in round %d\n", stage, round);
            if ((ready = full[stage].wait(phase, GIVE_UP_NS))) {
                sum += stages[stage][lane];
                __syncwarp();
                if (!lane)
                    empty[stage].arrive();
            }
        }
        if (!ready)
            return;
    }
    REPORT(!lane, "done after %d rounds\n", (int)ROUNDS);
    if (warp)
        y[blockIdx.x * 32 + lane] = sum;
#endif
}

static __global__ void fill(float *values)
{
    values[thread_id()] = 1;
}

struct Arrays {
    float *x, *y;
    Arrays()
    {
        OK(cudaMalloc(&x, sizeof *x * GRID * GRID));
        OK(cudaMalloc(&y, sizeof *y * GRID * GRID));
        fill<<<GRID / THREADS * GRID, THREADS>>>(x);
        fill<<<GRID / THREADS * GRID, THREADS>>>(y);
    }
    ~Arrays()
    {
        cudaFree(x);
        cudaFree(y);
    }
};

/* Reports each variant's time against that of variants[base]. Checks that all variants compute the same result. */
static void compare(const char *name, const std::vector<Variant> &variants, size_t base, const Arrays &arrays,
                    dim3 grid = {GRID / THREADS, GRID}, unsigned threads = THREADS)
{
    auto time_kernel = [&](size_t i) {
        return time_on_gpu([&] { variants[i].kernel<<<grid, threads>>>(arrays.x, arrays.y); });
    };
    std::vector<double> times = medians_in_turns(variants.size(), 21, time_kernel);
    float wanted = 0;
    for (size_t i = 0; i < variants.size(); i++) {
        float result;
        OK(cudaMemset(arrays.y + 1, 0, sizeof result));
        time_kernel(i);
        OK(cudaMemcpy(&result, arrays.y + 1, sizeof result, cudaMemcpyDeviceToHost));
        wanted = i ? wanted : result;
        CHECK(result > 0 && result == wanted);
        int blocks;
        cudaFuncAttributes attributes;
        OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, variants[i].kernel, threads, 0));
        OK(cudaFuncGetAttributes(&attributes, variants[i].kernel));
        fprintf(report, "%-36s %-13s %7.3f ms (%+5.1f%%) %4d registers %3d warps\n", i ? "" : name, variants[i].site,
                times[i], 100 * (times[i] / times[base] - 1), attributes.numRegs, blocks * threads / 32);
    }
}

static void check_that_nothing_was_sent()
{
    OK(cuout_sync(nullptr));
    SAME(stats_of(nullptr).accepted, 0);
    OK(cuout_shutdown());
}

void compare_idle_sites()
{
    Arrays arrays;
    start(0);
    fputs("\nsites that never run, against the built-in; warps are on one multiprocessor\n", report);
    compare("stencil", EACH_SITE(stencil), 1, arrays);
    compare("stencil with launch bounds", EACH_SITE(bounded_stencil), 1, arrays);
    compare("saxpy, two sites", EACH_SITE(saxpy), 1, arrays);
    compare("gather", EACH_SITE(gather), 1, arrays);
    compare("bisection, five sites", EACH_SITE(bisection), 1, arrays);
    compare("96 live values", EACH_SITE(heavy), 1, arrays);
    compare("tiled matrix product", EACH_SITE(product), 1, arrays, {SIDE / TILE, SIDE / TILE});
    check_that_nothing_was_sent();
}

void compare_filtered_sites()
{
    Arrays arrays;
    cuout_options by_level = CUOUT_OPTIONS_INIT, by_block = CUOUT_OPTIONS_INIT;
    by_level.level = CUOUT_ERROR;
    by_block.block[0] = {1000, 1};
    for (const cuout_options *options : {&by_level, &by_block}) {
        start(0, destination, options);
        fprintf(report, "\nsites that are reached and filtered out by %s, against no site\n",
                options->level ? "level" : "block");
        compare("elementwise", EACH_FILTERED_SITE(scale), 0, arrays);
        compare("elementwise, site before the load", EACH_FILTERED_SITE(scale_after_site), 0, arrays);
        if (has_wgmma())
            compare("mbarrier pipeline", EACH_FILTERED_SITE(hand_over), 0, arrays, PIPELINES, 64);
        check_that_nothing_was_sent();
    }
}
