/* Prints 1,000 lines of 10 bytes to a memory output whose size is the argument, and counts what does not fit. */
#include "check.h"

#include <cuout.h>

enum { LINES = 1000 };

__host__ __device__ void print_line(cuout_handle out, int number)
{
    cuout_fprintf(out, "line %4d\n", number);
}

__global__ void print_lines(cuout_handle out)
{
    print_line(out, threadIdx.x);
}

int main(int argc, char **argv)
{
    cuout_output *memory;
    cuout_handle handle;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.memory_bytes = argc > 1 ? atoi(argv[1]) : 0; /* 0 means the default */
    check(cuout_open_memory(&memory, &options));
    check(cuout_get_handle(memory, &handle));

    if (cuout_attach() == CUOUT_ERR_NO_GPU) {
        for (int number = 0; number < LINES; number++)
            print_line(handle, number);
    } else {
        print_lines<<<1, LINES>>>(handle);
    }
    check(cuout_sync(NULL));

    cuout_stats stats = CUOUT_STATS_INIT;
    check(cuout_get_stats(memory, &stats));
    printf("accepted %llu, delivered %llu, dropped %llu\n", stats.accepted, stats.delivered, stats.dropped);

    int status = cuout_close(memory);
    if (status == CUOUT_ERR_LOST)
        printf("cuout_close says: %s\n", cuout_last_error());
    else
        check(status);
}
