/* Text from kernels arrives whole, live and in order, where the host sent it. */
#include "harness.cuh"

CASE(sixteen_million_lines_arrive_once_each)
{
    Memory memory;
    print_numbers<<<1 << 16, 256>>>(memory.handle());
    check_each_number_once(memory.take(), 1 << 24);
    OK(cuout_close(memory.out));
}

enum { LONG_LINES = 100000, LONG_LINE = 1000 };

static __global__ void print_a_book(cuout_handle handle)
{
    cuout_fprintf(handle, "header\n");
    char text[101] = {};
    for (int line = 0; line < LONG_LINES; line++) {
        for (int i = 0; i < 100; i++)
            text[i] = 'a' + line % 26;
        cuout_fprintf(handle, "%-899d%s\n", line, text);
    }
}

CASE(one_thread_prints_100_megabytes_in_order)
{
    TempFile file;
    cuout_output *out;
    OK(cuout_open_path(&out, file.path.c_str(), nullptr));
    print_a_book<<<1, 1>>>(handle_of(out));
    OK(cuout_close(out));
    std::string want = "header\n";
    for (int line = 0; line < LONG_LINES; line++) {
        std::string number = std::to_string(line);
        want += number + std::string(899 - number.size(), ' ') + std::string(100, 'a' + line % 26) + "\n";
    }
    SAME(want.size(), 7 + LONG_LINES * LONG_LINE);
    CHECK(file.text() == want);
}

static __global__ void print_and_spin(cuout_handle handle, volatile int *go)
{
    cuout_fprintf(handle, "spinning\n");
    spin_until(go);
}

CASE(a_line_is_in_the_file_while_its_kernel_spins)
{
    TempFile file;
    cuout_output *out;
    volatile int *go = mapped<int>();
    OK(cuout_open_path(&out, file.path.c_str(), nullptr));
    print_and_spin<<<1, 1>>>(handle_of(out), go);
    CHECK(eventually([&] { return file.text() == "spinning\n"; }));
    SAME(cudaStreamQuery(nullptr), cudaErrorNotReady);
    *go = 1;
    OK(cuout_close(out));
}

CASE(a_new_output_per_launch_holds_only_its_own_text)
{
    for (unsigned i = 0; i < 1000; i++) {
        Memory memory;
        print_numbers<<<1, 1>>>(memory.handle(), i);
        SAME(memory.take(), std::to_string(i) + "\n");
        OK(cuout_close(memory.out));
    }
}

CASE(thousands_of_outputs_are_open_at_once)
{
    std::vector<Memory> memories(5000);
    for (unsigned i = 0; i < memories.size(); i++) {
        print_numbers<<<1, 1>>>(memories[i].handle(), i);
        OK(cuout_finish(memories[i].out, nullptr));
    }
    OK(cuout_sync(nullptr));
    for (unsigned i = 0; i < memories.size(); i++) {
        SAME(memories[i].text(), std::to_string(i) + "\n");
        OK(cuout_close(memories[i].out));
    }
}

CASE(concurrent_streams_fill_their_own_outputs)
{
    Memory a, b;
    cudaStream_t first = new_stream(), second = new_stream();
    print_numbers<<<4096, 256, 0, first>>>(a.handle());
    print_numbers<<<1024, 256, 0, second>>>(b.handle());
    check_each_number_once(b.take(second), 1024 * 256);
    check_each_number_once(a.take(first), 4096 * 256);
}

CASE(a_finish_ends_an_output_exactly_in_stream_order)
{
    Memory memory;
    cuout_handle handle = memory.handle();
    cudaStream_t stream = new_stream();
    volatile int *go = mapped<int>();
    print_numbers<<<1, 1, 0, stream>>>(handle, 0); /* loads the kernel now, since a load could wait for the spin */
    print_and_spin<<<1, 1, 0, stream>>>(handle, go);
    print_numbers<<<1, 1, 0, stream>>>(handle, 1);
    OK(cuout_finish(memory.out, stream));
    print_numbers<<<1, 3, 0, stream>>>(handle, 2);
    SAME(*go, 0);
    SAME(cuout_finish(memory.out, stream), CUOUT_ERR_HANDLE);
    *go = 1;
    SAME(memory.take(stream), "0\nspinning\n1\n");
    SAME(stats_of(memory.out).dropped, 3);
    SAME(cuout_close(memory.out), CUOUT_ERR_LOST);
}

CASE(closing_a_finished_output_waits_for_no_other_kernel)
{
    Memory done, other;
    volatile int *go = mapped<int>();
    cudaStream_t stream = new_stream();
    print_numbers<<<1, 1, 0, stream>>>(done.handle());
    print_and_spin<<<1, 1, 0, new_stream()>>>(other.handle(), go);
    OK(cuout_finish(done.out, stream));
    OK(cuout_close(done.out));
    SAME(*go, 0);
    SAME(stats_of(nullptr).dropped, 0);
    *go = 1;
    OK(cuout_close(other.out));
    SAME(stats_of(nullptr).delivered, 2);
}

CASE(the_default_switches_after_launched_work)
{
    DefaultMemory first;
    Memory second;
    cuout_output *current;
    print_numbers<<<4096, 256>>>({});
    OK(cuout_set_default(second.out));
    print_numbers<<<1, 1>>>({}, 7);
    SAME(second.take(), "7\n");
    check_each_number_once(first.take(), 4096 * 256);
    OK(cuout_close(second.out));
    OK(cuout_get_default(&current));
    CHECK(current != second.out && current != first.out);
}

static __global__ void print_with_status(cuout_handle handle, int *status)
{
    *status = cuout_fprintf(handle, "anyone there?\n");
}

CASE(a_stale_or_foreign_handle_is_counted_and_told)
{
    Memory closed, open;
    cuout_handle stale = closed.handle(), foreign = {open.handle().bits ^ 1ull << 50};
    int *status = mapped<int>(2);
    OK(cuout_close(closed.out));
    print_with_status<<<1, 1>>>(stale, status);
    print_with_status<<<1, 1>>>(foreign, status + 1);
    SAME(open.take(), "");
    SAME(status[0], CUOUT_ERR_HANDLE);
    SAME(status[1], CUOUT_ERR_HANDLE);
    SAME(stats_of(nullptr).stale, 2);
}

CASE(a_graph_replays_its_message_with_new_times)
{
    std::vector<unsigned long long> times, mapped;
    auto note = [&](const cuout_message &message) {
        SAME(message.bytes, "5\n");
        times.push_back(message.device_time_ns);
        mapped.push_back(message.time_ns);
    };
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cuout_output *out = open_callback(note);
    print_numbers<<<1, 1, 0, stream>>>(handle_of(out), 5); /* the first attach, in the middle of a capture */
    SAME(cuout_sync(stream), CUOUT_ERR_STATE);
    SAME(cuout_finish(out, stream), CUOUT_ERR_STATE);
    OK(cuout_flush());
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph, 0));
    for (int i = 0; i < 3; i++)
        OK(cudaGraphLaunch(replay, stream));
    OK(cuout_close(out));
    SAME(times.size(), 3);
    CHECK(times[0] < times[1] && times[1] < times[2]);
    CHECK(mapped[0] <= mapped[1] && mapped[1] <= mapped[2]); /* a tighter bound on the offset makes ties */
}

static __global__ void print_built_in()
{
    printf("built-in\n");
}

CASE(cuout_starts_after_the_built_in_printf_has_run)
{
    print_built_in<<<1, 1>>>();
    OK(cudaDeviceSynchronize());
    DefaultMemory memory;
    print_numbers<<<1, 2>>>({});
    SAME(memory.take(), "0\n1\n");
}

static __global__ void print_in_turn()
{
    for (unsigned turn = 0; turn < 4 * blockDim.x; turn++) {
        if (turn * 37 % blockDim.x == threadIdx.x)
            cuout_printf("%u\n", turn);
        __syncthreads();
    }
}

CASE(turns_across_a_barrier_keep_their_order)
{
    DefaultMemory memory;
    print_in_turn<<<1, 1024>>>(); /* which also needs a site to leave a small kernel within 64 registers */
    OK(cudaGetLastError());
    std::string want;
    for (int turn = 0; turn < 4096; turn++)
        want += std::to_string(turn) + "\n";
    SAME(memory.take(), want);
}

CASE(a_reader_that_pauses_for_a_minute_loses_nothing)
{
    int ends[2];
    OK(pipe(ends));
    std::string text;
    std::thread reader([&] {
        char block[65536];
        sleep_ms(60000);
        for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
            text.append(block, size);
    });
    cuout_output *out;
    OK(cuout_open_fd(&out, ends[1], nullptr));
    print_numbers<<<1 << 15, 256>>>(handle_of(out));
    sleep_ms(30000);
    SAME(cudaStreamQuery(nullptr), cudaErrorNotReady); /* the flood is more than the ring and backlog hold */
    OK(cuout_close(out));
    close(ends[1]);
    reader.join();
    check_each_number_once(text, 1 << 23);
}

static __global__ void print_own_place(cuout_handle handle)
{
    uint3 b = blockIdx, t = threadIdx;
    cuout_fprintf(handle, "%u %u %u %u %u %u %d", b.x, b.y, b.z, t.x, t.y, t.z, __LINE__);
}

CASE(a_callback_knows_where_each_message_came_from)
{
    auto compare = [](const cuout_message &m) {
        std::string place;
        for (unsigned number : {m.block[0], m.block[1], m.block[2], m.thread[0], m.thread[1], m.thread[2]})
            place += std::to_string(number) + " ";
        SAME(m.bytes, place + std::to_string(m.line));
        SAME(m.function, "print_own_place");
        SAME(m.file, __FILE__);
        SAME(m.device, 0);
    };
    cuout_output *out = open_callback(compare);
    print_own_place<<<dim3(3, 4, 2), dim3(5, 7, 3)>>>(handle_of(out));
    OK(cuout_sync(nullptr));
    SAME(stats_of(out).delivered, 24 * 105);
}

CASE(every_device_prints_into_one_output)
{
    int devices;
    Memory memory;
    OK(cudaGetDeviceCount(&devices));
    for (int device = 0; device < devices; device++) {
        OK(cudaSetDevice(device));
        print_numbers<<<4, 256>>>(memory.handle(), device * 1024);
        OK(cuout_sync(nullptr));
    }
    check_each_number_once(memory.take(), devices * 1024);
    SAME(cudaSetDevice(devices), cudaErrorInvalidDevice);
    SAME(cuout_attach(), CUOUT_ERR_NO_GPU);
    HAS(cuout_last_error(), "a device that does not exist");
}

/* Stores the cells that a lone lane's second call takes, and whether this code can send small frames. */
static __global__ void count_cells(unsigned *results)
{
    auto *control = (volatile cuout_detail::cuout_device_control *)cuout_binding_v1.control;
#pragma unroll 1
    for (int i = 0; i < 2; i++) {
        unsigned long long before = control->head;
        cuout_printf("%d ", i);
        results[0] = (unsigned)(control->head - before);
    }
#ifdef __CUDA_ARCH__
    results[1] = __CUDA_ARCH__ == 900;
#endif
}

CASE(a_lone_lanes_call_takes_one_cell_on_sm_90_and_two_elsewhere)
{
    DefaultMemory memory;
    int major;
    unsigned *results = mapped<unsigned>(2);
    OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    count_cells<<<1, 1>>>(results);
    SAME(memory.take(), "0 1 ");
    SAME(results[0], results[1] && major == 9 ? 1 : 2);
}
