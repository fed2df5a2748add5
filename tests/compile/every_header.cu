/* Uses each public header and each kind of site. .ci/matrix gives it to every compiler of device code. */
#include <cuout/dropin.cuh>

#include <cuout.h>
#ifndef __CUDACC_RTC__
#include <cuout/builtin.h>
#include <cuout/compat/cuPrintf.cuh>
#include <cuout/cuout.hpp>
#endif

struct Point {
    float x, y;
};
CUOUT_STRUCT(Point, x, y);

__global__ void sites(cuout_handle out, const char *text, const float *tile, Point point)
{
    cuout_timeline timeline;
    cuout_span(timeline, "all");
    cuout_note("thread %u", threadIdx.x);
    cuout_printf("%d\n", 1);
    cuout_fprintf(out, "%s\n", text);
    cuout_print("{} {}\n", point, cuout_matrix(tile, 2, 2));
    cuout_log(CUOUT_WARN, "%d", 1);
    cuout_log_once(CUOUT_INFO, "once");
    cuout_check(point.x > 0, "%f", point.x);
    cuout_assert(text, "%.1f", cuout_array(tile, 2));
    cuout_dbg(point.y);
    printf("%u\n", threadIdx.x);
    printf(text, 1);
#ifndef __CUDACC_RTC__
    cuPrintf("%d\n", 1);
#endif
}

/* A record takes another path for each address space and alignment, and where its size is not a constant. */
__global__ void records(cuout_handle out, const char *text, unsigned size)
{
    __shared__ float tile[8];
    unsigned word = threadIdx.x;
    uint4 pair[] = {{word, 1, 2, 3}, {size, 1, 2, 3}};
    char letters[] = {*text, 'b', 'c'};
    cuout_write(out, &word, sizeof word);
    cuout_write({}, pair, sizeof *pair);
    cuout_write(out, pair, size);
    cuout_write(out, letters, sizeof letters);
    cuout_write(out, tile, sizeof tile);
    cuout_write(out, text, size);
    cuout_write(out, "raw", 3);
    cuout_write(out, nullptr, 0);
}
