/* Compiled only, for check_recorder: loops with notes, with spans, and with neither. */
#include <cuout.h>

__device__ inline void step(volatile float *x)
{
    x[threadIdx.x] = x[threadIdx.x] * 3 + 1;
}

extern "C" __global__ void prints(int count)
{
    cuout_printf("%d\n", count);
}

#ifdef NOTES
extern "C" __global__ void with_notes(volatile float *x, int count)
{
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        cuout_note("first %d", i);
        step(x);
        cuout_note("second %d of %d", i, count);
        step(x);
        cuout_note("wide %p %d", x, i);
        if (*x < 0) {
            cuout_note("sometimes");
            step(x);
        }
    }
}
#endif

#ifdef SPANS
extern "C" __global__ void with_spans(volatile float *x, int count)
{
    cuout_timeline timeline;
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        cuout_span(timeline, "round", i);
        cuout_span_token token = cuout_span_begin(timeline, "token");
        step(x);
        cuout_span(timeline, "inner");
        cuout_span_end(timeline, token);
        if (*x < 0) {
            cuout_span(timeline, "sometimes");
            step(x);
        }
    }
}
#endif
