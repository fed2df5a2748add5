/* Built with --default-stream per-thread, where a NULL stream is the calling thread's own. */
#include "harness.cuh"

static __global__ void hang(volatile int *go)
{
    spin_until(go);
}

CASE(a_null_stream_is_this_threads_own)
{
    Memory memory;
    volatile int *go = mapped<int>();
    print_numbers<<<1, 1>>>(memory.handle());
    std::thread([&] { hang<<<1, 1>>>(go); }).join(); /* the legacy stream would wait for this */
    OK(cuout_finish(memory.out, nullptr));
    SAME(memory.take(), "0\n");
    OK(cuout_close(memory.out));
    SAME(*go, 0);
    *go = 1;
}
