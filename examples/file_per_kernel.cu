/* Two kernels each write a file of their own, sorted by thread. An argument chooses the device. */
#include "check.h"

#include <cuout.h>

__global__ void squares(cuout_handle out)
{
    long long n = blockIdx.x * blockDim.x + threadIdx.x;
    cuout_fprintf(out, "%lld squared is %lld\n", n, n * n);
}

__global__ void halves(cuout_handle out)
{
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    cuout_fprintf(out, "half of %d is %.1f\n", n, n / 2.0);
}

static cuout_output *launch_into(const char *path, void (*kernel)(cuout_handle))
{
    cuout_output *file;
    cuout_handle handle;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.sorted = 1;
    check(cuout_open_path(&file, path, &options));
    check(cuout_get_handle(file, &handle));
    kernel<<<1000, 256>>>(handle);
    check(cuout_finish(file, NULL)); /* the file ends after this launch; the host does not wait */
    return file;
}

int main(int argc, char **argv)
{
    cudaSetDevice(argc > 1 ? atoi(argv[1]) : 0);
    check(cuout_attach());
    cuout_output *first = launch_into("squares.txt", squares);
    cuout_output *second = launch_into("halves.txt", halves);
    check(cuout_close(first)); /* waits for squares, but not for halves */
    check(cuout_close(second));

    cuout_stats totals = CUOUT_STATS_INIT;
    check(cuout_get_totals(&totals));
    printf("%llu lines are in squares.txt and halves.txt\n", totals.delivered);
}
