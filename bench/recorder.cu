/*
 * The benchmark's part for notes and spans. It is a program of its own, because cuout sets memory aside in any program
 * that has them, which would change the other parts' rows.
 */
#include "recorder.cuh"
#include "wgmma.hpp"

int main()
{
    cudaDeviceProp gpu;
    if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
        fputs("bench: there is no GPU to measure\n", stderr);
        return 77;
    }
    report = stdout;
    setlinebuf(report);
    OK(cuout_attach());
    compare_events(gpu.multiProcessorCount);
    compare_span_lengths();
    if (has_wgmma()) {
        compare_noted_pipelines(gpu.multiProcessorCount);
        compare_products(gpu.multiProcessorCount);
    }
}
