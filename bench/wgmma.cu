/* The benchmark's one kernel that is built for Hopper alone. */
#include "../tests/gpu/wgmma.cuh"
#include "wgmma.hpp"

bool has_wgmma()
{
    int major = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    return major == 9;
}

void launch_pipeline(int site)
{
    static float *results;
    if (!results)
        cudaMalloc(&results, 128 * sizeof *results);
    auto kernel = site == 0 ? pipeline<Site::none> : site == 1 ? pipeline<Site::built_in> : pipeline<Site::cuout>;
    kernel<<<128, 128>>>(results, 30000, -1);
}
