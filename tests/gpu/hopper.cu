/* Sites among Hopper's own instructions. */
#include "harness.cuh"
#include "wgmma.cuh"

static void need_hopper()
{
    int major;
    OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    if (major != 9) {
        puts("skipped: this GPU is not a Hopper");
        exit(77);
    }
}

CASE(a_site_runs_inside_a_wgmma_pipeline)
{
    need_hopper();
    DefaultMemory memory;
    float *results = mapped<float>(128);
    pipeline<Site::cuout><<<1, 128>>>(results, 10, 5);
    std::vector<std::string> lines = lines_of(memory.take());
    SAME(std::count(lines.begin(), lines.end(), "stuck at 5 of 10"), 128);
    SAME(std::count(results, results + 128, 10 * 4 * 16 * 64.0f), 128);
}

#ifdef CUOUT_INLINE_SITES
constexpr bool BOTH_ROLES_PRINT = true;
#else
constexpr bool BOTH_ROLES_PRINT = false;
#endif

static __global__ void __launch_bounds__(384, 1) specialise(const char *ending, int *worked)
{
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        cuout_assert(*ending, "no ending in block %u", blockIdx.x);
        if (!*ending)
            cuout_write({}, ending, 1);
        cuout_printf("%u%.*s", blockIdx.x * 128 + threadIdx.x, 1, ending);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        *worked = 1;
        if constexpr (BOTH_ROLES_PRINT)
            if (threadIdx.x == 128)
                cuout_printf("%u\n", gridDim.x * 128 + blockIdx.x);
    }
}

CASE(a_site_works_in_a_warp_with_24_registers)
{
    need_hopper();
    start_with_ring(65536);
    DefaultMemory memory;
    int *worked = mapped<int>();
    specialise<<<512, 384>>>(strcpy(mapped<char>(3), "\n!"), worked);
    check_each_number_once(memory.take(), 512 * (128 + BOTH_ROLES_PRINT));
    SAME(*worked, 1);
}
