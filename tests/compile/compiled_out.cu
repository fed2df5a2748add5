/*
 * With SITES, a kernel whose sites are all below CUOUT_ERROR. With ASSERTS, it also has an assert and a check, and
 * with RECORDER a note and spans, which only CUOUT_DISABLE removes.
 */
#ifdef SITES
#include <cuout.h>
#endif

extern "C" __global__ void kernel(float *x, int count)
{
#ifdef RECORDER
    cuout_timeline timeline;
#endif
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        float scaled = x[i] * 3;
#ifdef SITES
        cuout_printf("%d %f\n", i, scaled);
        cuout_log(CUOUT_WARN, "%g", cuout_array(x, count));
        cuout_log_once(CUOUT_TRACE, "%s", "text");
        cuout_print("{} {}\n", x[0]++, cuout_matrix(x, count, 2));
        cuout_dbg(x[1]++);
#endif
#ifdef ASSERTS
        cuout_assert(scaled > 0, "%d", i);
        cuout_check(scaled > 1, "%d", i);
#endif
#ifdef RECORDER
        cuout_note("%d %f", i, x[0]++);
        cuout_span(timeline, "scope", x[1]++);
        cuout_span_end(timeline, cuout_span_begin(timeline, "token", x[2]++));
#endif
        x[i] = scaled + 1;
    }
}

int main() {}
