/* Sites that several kernels share, and what a refusal says, on a GPU. */
#include "harness.cuh"

static size_t count_of(const std::string &text, const std::string &part)
{
    size_t count = 0;
    for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at++)
        count++;
    return count;
}

static __device__ void report(cuout_handle handle, int value)
{
    cuout_fprintf(handle, "value %d\n", value);
}

static __device__ __noinline__ void report_in_a_call(cuout_handle handle, int value)
{
    cuout_fprintf(handle, "value %d\n", value);
}

template <int Value> __global__ void reporter(cuout_handle handle)
{
    report(handle, Value);
}

template <int Value> __global__ void calling_reporter(cuout_handle handle)
{
    report_in_a_call(handle, Value);
}

CASE(a_loop_of_launches_stays_limited_and_hides_no_kernel_of_the_same_shape)
{
    Memory memory([](cuout_options &o) { o.limit = 2; });
    cuout_handle handle = memory.handle();
    for (int i = 0; i < 100; i++)
        reporter<1><<<4, 64>>>(handle);
    for (int i = 0; i < 100; i++) {
        reporter<2><<<4, 64>>>(handle);
        reporter<3><<<4, 64>>>(handle);
    }
    std::string text = memory.take();
    HAS(text, "value 1\nvalue 1\nvalue 2\nvalue 3\n" __FILE__);
    HAS(text, ": report: the limit held back 76796 more messages\n");
}

CASE(kernels_that_call_one_function_are_told_apart_by_their_shapes)
{
    Memory memory([](cuout_options &o) { o.limit = 2; });
    calling_reporter<1><<<4, 64>>>(memory.handle());
    calling_reporter<2><<<1, 64>>>(memory.handle());
    calling_reporter<3><<<1, 32>>>(memory.handle());
    HAS(memory.take(), "value 1\nvalue 1\nvalue 2\nvalue 3\n" __FILE__);
}

static __device__ __noinline__ int count_in_a_call(cuout_handle handle, unsigned *accepted)
{
    return cuout_fprintf(handle, "grid %u\n", gridDim.x) ? 0 : atomicAdd(accepted, 1);
}

static __global__ void flood_and_count(cuout_handle handle, unsigned *accepted, int calls)
{
    for (int i = 0; i < calls; i++)
        count_in_a_call(handle, accepted);
}

CASE(overlapping_floods_send_few_frames_and_hide_no_kernel)
{
    constexpr int calls = 20000;
    Memory memory([](cuout_options &o) { o.limit = 1; });
    cudaStream_t streams[2];
    unsigned *accepted, count;
    OK(cudaMalloc(&accepted, sizeof count));
    OK(cudaMemset(accepted, 0, sizeof count));
    for (cudaStream_t &stream : streams)
        OK(cudaStreamCreate(&stream));
    flood_and_count<<<2, 32, 0, streams[0]>>>(memory.handle(), accepted, calls);
    flood_and_count<<<3, 32, 0, streams[1]>>>(memory.handle(), accepted, calls);
    OK(cudaDeviceSynchronize());
    std::string text = memory.take();
    SAME(count_of(text, "grid 2\n"), 1);
    SAME(count_of(text, "grid 3\n"), 1);
    SAME(stats_of(memory.out).held_back, 5 * 32 * calls - 2);
    OK(cudaMemcpy(&count, accepted, sizeof count, cudaMemcpyDeviceToHost));
    SAME(count <= 3, true); /* the limit, and a call for each launch */
}

static __global__ void unrolled_reporter(cuout_handle handle, unsigned *accepted)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (!cuout_fprintf(handle, "value %d\n", i))
            atomicAdd(accepted, 1);
}

CASE(the_copies_of_an_unrolled_site_share_its_limit)
{
    Memory memory([](cuout_options &o) { o.limit = 3; });
    unsigned *accepted, count;
    OK(cudaMalloc(&accepted, sizeof count));
    OK(cudaMemset(accepted, 0, sizeof count));
    for (int i = 0; i < 20; i++)
        unrolled_reporter<<<1, 1>>>(memory.handle(), accepted);
    HAS(memory.take(), "value 0\nvalue 1\nvalue 2\n" __FILE__);
    OK(cudaMemcpy(&count, accepted, sizeof count, cudaMemcpyDeviceToHost));
    SAME(count, 3);
}

static __device__ __noinline__ void log_at(cuout_handle handle, const char *file, int line)
{
    cuout_fprintf_at(handle, file, line, "line %d\n", line);
}

static __global__ void log_from_places(cuout_handle handle)
{
    log_at(handle, "a.cu", threadIdx.x < 62 ? 5 : 6);
}

CASE(each_place_through_a_wrapper_has_its_own_limit_and_count)
{
    Memory memory([](cuout_options &o) { o.limit = 2; });
    log_from_places<<<1, 64>>>(memory.handle());
    std::string text = memory.take();
    SAME(count_of(text, "line 5\n"), 2);
    SAME(count_of(text, "line 6\n"), 2);
    SAME(lines_of(text).size(), 5);
    SAME(lines_of(text).back(), "a.cu:5: log_at: the limit held back 60 more messages");
}

static __device__ bool is_small(cuout_handle handle, int value)
{
    return cuout_fcheck(handle, value < 0, "value %d", value);
}

template <int Value> __global__ void checker(cuout_handle handle)
{
    is_small(handle, Value);
}

CASE(a_flood_of_failed_checks_hides_no_other_kernels)
{
    Memory memory;
    cuout_handle handle = memory.handle();
    for (int i = 0; i < 100; i++)
        checker<1><<<4, 64>>>(handle);
    checker<2><<<4, 64>>>(handle);
    std::string text = memory.take();
    SAME(count_of(text, "check `value < 0` failed: value 1\n"), 16);
    SAME(count_of(text, "check `value < 0` failed: value 2\n"), 1);
    SAME(stats_of(memory.out).held_back, 101 * 256 - 17);
}

static __global__ void write_too_much(cuout_handle handle, const char *bytes, int width)
{
    cuout_write(handle, bytes, 8 << 20);
    cuout_fprintf(handle, "%*d", width, 1);
    cuout_write(handle, bytes, 0);
}

CHILD(is_refused)
{
    Memory memory;
    write_too_much<<<2, 64>>>(memory.handle(), mapped<char>(8 << 20), 5000);
    SAME(memory.take(), "");
    SAME(stats_of(memory.out).refused, 3 * 128);
    SAME(cuout_close(memory.out), CUOUT_ERR_LOST);
    HAS(cuout_last_error(), "8388608 bytes");
}

CASE(each_refusal_names_its_place_value_limit_and_remedy_once)
{
    Child child("is_refused");
    SAME(child.wait(), 0);
    std::string said = child.err.text();
    SAME(count_of(said, "was refused at "), 3);
    HAS(said, "shared_sites.cu:");
    HAS(said, "its record has 8388608 bytes, and the limit is 4194240");
    HAS(said, "set CUOUT_RING_SIZE (or cuout_config.ring_bytes) to 64M or more");
    HAS(said, "a field's width is 5000, and the limit is 4096");
    HAS(said, "its record has 0 bytes");
}
