/* Compiled only, by each compiler and in each mode: notes and spans wherever a program can put them. */
#include <cuout.h>

#ifndef __CUDACC__
#define __host__
#define __device__
#endif

enum class Stage { load, store };

template <class Number> __host__ __device__ Number twice(cuout_timeline &timeline, Number number)
{
    cuout_span(timeline, "twice", number);
    cuout_note("twice %g", (double)number);
    return number + number;
}

struct Queue {
    int head;
    unsigned ready : 1;
    static constexpr int depth = 4;

    __host__ __device__ void wait(cuout_timeline &timeline) const
    {
        cuout_span(timeline, "wait", head);
        cuout_note("%p waits at %d of %d", this, head, depth);
    }
    __host__ __device__ static void idle()
    {
        cuout_note("idle");
    }
};

__host__ __device__ inline int work(Queue queue, int count)
{
    cuout_timeline timeline;
    cuout_span(timeline, "all");
    cuout_span(timeline, "100% of it", Stage::load); /* a name is not a format */
    cuout_span_token tokens[2] = {cuout_span_begin(timeline, "first"), cuout_span_begin(timeline, "second", 0.5f)};
    auto step = [&](short index) {
        cuout_span(timeline, "step", index);
        cuout_note("%d %d %c %u", index, count, 'x', queue.ready);
    };
    for (int i = 0; i < count; i++) {
        cuout_span(timeline, "round");
        if (i == queue.head)
            return cuout_note("leaves early"), i;
        step((short)i);
    }
    queue.wait(timeline);
    Queue::idle();
    cuout_span_end(timeline, tokens[0]);
    cuout_span_end(timeline, tokens[1]);
    return twice(timeline, count) + (int)twice(timeline, 1.5f);
}

#ifdef __CUDACC__
__device__ int table, notes, id, at, p, low, high, now, seat, hash, left, a, x, warp; /* words of the sites' asms */

static __device__ __noinline__ void called(cuout_timeline &timeline)
{
    cuout_span(timeline, "called");
    cuout_note("called by %u", threadIdx.x);
}

extern "C" __global__ void kernel(Queue queue, int *result)
{
    cuout_timeline timeline;
    called(timeline);
    [=] { cuout_note("%lld %f", clock64(), 1.0); }();
    *result = work(queue, *result);
}
#endif

#ifndef __CUDACC_RTC__
int main(int count, char **)
{
    return work({1, 1}, count);
}
#endif
