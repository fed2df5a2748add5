/* Green contexts, which share their primary context's ring. */
#include "harness.cuh"

#include "green.cuh"

static CUcontext primary_context()
{
    CUcontext primary;
    OK(cudaSetDevice(0));
    OK(DRIVER(cuCtxGetCurrent)(&primary));
    return primary;
}

CASE(handles_work_in_both_contexts_and_outlive_the_green_one)
{
    CUcontext primary = primary_context();
    GreenContext green;
    CHECK(green.create());
    Memory memory;
    cuout_handle first = memory.handle();
    print_numbers<<<1, 1>>>(first, 1);
    SAME(memory.take(), "1\n");
    OK(DRIVER(cuCtxSetCurrent)(green.context));
    cuout_handle second = memory.handle();
    print_numbers<<<1, 1, 0, green.stream>>>(second, 2);
    print_numbers<<<1, 1, 0, green.stream>>>(first, 3);
    SAME(memory.take(green.stream), "2\n3\n");
    print_numbers<<<1024, 256>>>(second);
    check_each_number_once(memory.take(), 1024 * 256);
    OK(DRIVER(cuCtxSetCurrent)(primary));
    print_numbers<<<1, 1>>>(first, 4);
    SAME(memory.take(), "4\n");
    CHECK(green.destroy());
    print_numbers<<<1, 1>>>(second, 5);
    SAME(memory.take(), "5\n");
    OK(cuout_close(memory.out));
    OK(cuout_shutdown());
}

CASE(an_attach_in_a_green_context_serves_the_default_output_after_it_is_gone)
{
    CUcontext primary = primary_context();
    GreenContext green;
    CHECK(green.create());
    OK(DRIVER(cuCtxSetCurrent)(green.context));
    DefaultMemory memory;
    print_numbers<<<1, 1, 0, green.stream>>>({}, 1);
    SAME(memory.take(green.stream), "1\n");
    OK(DRIVER(cuCtxSetCurrent)(primary));
    CHECK(green.destroy());
    print_numbers<<<1024, 256>>>({});
    check_each_number_once(memory.take(), 1024 * 256);
    OK(cuout_shutdown());
}

static __global__ void print_late(cuout_handle handle)
{
    for (long long start = clock64(); clock64() - start < 200000000;)
        continue;
    cuout_fprintf(handle, "late\n");
}

CASE(a_close_and_a_finish_wait_for_a_green_contexts_kernels)
{
    CUcontext primary = primary_context();
    GreenContext green;
    CHECK(green.create());
    int lines = 0;
    auto count = [&](const cuout_message &) { lines++; };
    cuout_output *closed = open_callback(count), *finished = open_callback(count);
    OK(DRIVER(cuCtxSetCurrent)(green.context));
    print_late<<<1, 1, 0, green.stream>>>(handle_of(closed));
    OK(cuout_close(closed));
    SAME(lines, 1);
    print_late<<<1, 1, 0, green.stream>>>(handle_of(finished));
    OK(cuout_finish(finished, green.stream));
    OK(cudaStreamSynchronize(green.stream));
    OK(DRIVER(cuCtxSetCurrent)(primary));
    CHECK(green.destroy());
    OK(cuout_close(finished));
    SAME(lines, 2);
}

static void attach_during_a_capture_of_a_blocking_stream()
{
    cudaStream_t stream;
    cudaGraph_t graph;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cuout_attach());
    OK(cudaStreamEndCapture(stream, &graph));
}

CASE(an_attach_in_a_primary_context_spoils_no_stream_capture)
{
    attach_during_a_capture_of_a_blocking_stream();
}

CASE(an_attach_in_a_green_context_spoils_no_stream_capture)
{
    primary_context();
    GreenContext green;
    CHECK(green.create());
    OK(DRIVER(cuCtxSetCurrent)(green.context));
    attach_during_a_capture_of_a_blocking_stream();
}
