/* Levels, filters, limits, order and arrays, on a GPU. */
#include "harness.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

static __global__ void each_level(cuout_handle handle)
{
    cuout_flog(handle, CUOUT_TRACE + threadIdx.x, "%u", threadIdx.x);
}

static cudaGraphExec_t graph_of(cudaStream_t stream, void (*launch)(cudaStream_t))
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&ready, graph));
    return ready;
}

CASE(a_level_holds_from_the_next_launch_or_replay)
{
    DefaultMemory memory;
    Memory other([](cuout_options &o) { o.level = CUOUT_WARN, o.sorted = 1, o.prefix = "{level} "; });
    cudaStream_t stream = new_stream();
    cudaGraphExec_t graph = graph_of(stream, [](cudaStream_t s) { each_level<<<1, 5, 0, s>>>({}); });
    for (int round = 0; round < 60; round++) {
        int level = CUOUT_TRACE + round * 5 % 6;
        OK(cuout_set_level(memory.out, level));
        OK(cudaGraphLaunch(graph, stream));
        SAME(lines_of(memory.take(stream)).size(), CUOUT_OFF - level);
    }
    each_level<<<1, 5>>>(other.handle());
    SAME(other.take(), "WARN 3\nERROR 4\n");
    OK(cuout_set_default(other.out));
    OK(cudaGraphLaunch(graph, stream));
    SAME(other.take(stream), "WARN 3\nERROR 4\n");
    SAME(stats_of(other.out).accepted, 4);
}

static __global__ void say_where(cuout_handle handle, unsigned *filtered)
{
    if (cuout_fprintf(handle, "%u %u\n", blockIdx, threadIdx) == CUOUT_FILTERED && filtered)
        atomicAdd(filtered, 1);
}

CHILD(says_where)
{
    OK(cuout_attach());
    say_where<<<dim3(8, 4, 2), dim3(16, 4, 2)>>>({}, nullptr);
    OK(cudaDeviceSynchronize());
}

CASE(one_thread_of_one_block_is_chosen_at_run_time)
{
    setenv("CUOUT_THREAD", "0", 1);
    Child child("says_where", "", "CUOUT_BLOCK= 3, 1 ");
    SAME(child.wait(), 0);
    SAME(child.out.text(), "[3, 1, 0] [0, 0, 0]\n");
}

CASE(ranges_of_blocks_and_threads_are_filtered_on_the_device)
{
    unsigned *filtered, count;
    Memory memory([](cuout_options &o) {
        o.block[0] = {140000, 2}, o.block[1] = {1, 0}, o.thread[0] = {3, 1}, o.thread[2] = {1, 1}, o.sorted = 1;
    });
    cuout_handle handle = memory.handle();
    OK(cudaMalloc(&filtered, sizeof count));
    OK(cudaMemset(filtered, 0, sizeof count));
    say_where<<<dim3(150000, 2), dim3(4, 1, 2)>>>(handle, filtered);
    SAME(memory.take(), "[140000, 1, 0] [3, 0, 1]\n[140001, 1, 0] [3, 0, 1]\n");
    OK(cudaMemcpy(&count, filtered, sizeof count, cudaMemcpyDeviceToHost));
    SAME(count, 150000 * 16 - 2);
    SAME(stats_of(memory.out).accepted, 2);
}

static __global__ void flood_and_whisper(cuout_handle handle, bool faults = false)
{
    cuout_flog(handle, CUOUT_INFO, "flood");
    if (thread_id() == 777777)
        cuout_flog(handle, CUOUT_WARN, "rare");
    if (thread_id() == 999999 && faults)
        __trap();
}

static __global__ void read_head(unsigned long long *head)
{
    *head = ((cuout_detail::cuout_device_control *)cuout_binding_v1.control)->head;
}

CASE(a_limit_gives_the_first_few_one_count_and_the_rare_message)
{
    unsigned long long *head = mapped<unsigned long long>();
    for (int round = 0; round < 3; round++) {
        Memory memory([](cuout_options &o) { o.limit = 3; });
        flood_and_whisper<<<4096, 256>>>(memory.handle());
        std::vector<std::string> lines = lines_of(memory.take());
        SAME(lines.size(), 5);
        SAME(std::count(lines.begin(), lines.end(), "flood"), 3);
        SAME(std::count(lines.begin(), lines.end(), "rare"), 1);
        HAS(lines[4], ": flood_and_whisper: the limit held back 1048573 more messages");
        OK(cuout_close(memory.out));
    }
    read_head<<<1, 1>>>(head);
    OK(cudaDeviceSynchronize());
    CHECK(*head <
          4096 * 8 * 3 / 2); /* at most the racing warps' definitions, which a frame from each warp would pass */

    Memory memory([](cuout_options &o) { o.limit = 3; });
    flood_and_whisper<<<4096, 256>>>(memory.handle(), true);
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    HAS(memory.text(), "the limit held back at least ");
}

CHILD(floods_and_returns)
{
    OK(cuout_attach());
    flood_and_whisper<<<100, 100>>>({});
    OK(cudaDeviceSynchronize());
}

/* For compute-sanitizer. */
CHILD(floods_with_a_limit)
{
    Memory memory([](cuout_options &o) { o.limit = 40; });
    flood_and_whisper<<<10, 100>>>(memory.handle());
    HAS(memory.take(), "held back 960 more");
}

CASE(a_limits_count_is_exact_at_exit)
{
    Child child("floods_and_returns", "", "CUOUT_LIMIT=1");
    SAME(child.wait(), 0);
    SAME(lines_of(child.out.text()).size(), 2);
    HAS(child.out.text(), "held back 9999 more messages\n");
}

CASE(a_limit_per_second_opens_again)
{
    Memory memory([](cuout_options &o) { o.limit = 4, o.limit_per_second = 1; });
    for (int second = 0; second < 3; second++, sleep_ms(1100)) {
        flood_and_whisper<<<64, 256>>>(memory.handle());
        std::vector<std::string> lines = lines_of(memory.take());
        SAME(std::count(lines.begin(), lines.end(), "flood"), 4);
    }
    SAME(stats_of(memory.out).held_back, 3 * (64 * 256 - 4));
}

static __global__ void say_once()
{
    cuout_log_once(CUOUT_WARN, "once");
}

CASE(the_once_form_speaks_once_in_all_threads_launches_and_contexts)
{
    DefaultMemory memory;
    for (int launch = 0; launch < 3; launch++)
        say_once<<<4096, 256>>>();
    SAME(memory.take(), "once\n");
    OK(cudaDeviceReset());
    OK(cuout_attach());
    say_once<<<1, 1>>>();
    SAME(memory.take(), "");
}

static __global__ void build_line(cuout_handle handle)
{
    cuout_fprintf(handle, "%u", thread_id() / 100);
    __syncthreads();
    cuout_fprintf(handle, "%u", thread_id() / 10 % 10);
    __syncthreads();
    cuout_fprintf(handle, "%u\n", thread_id() % 10);
}

CASE(pieces_are_joined_into_whole_lines)
{
    Memory memory([](cuout_options &o) { o.whole_lines = 1; });
    for (unsigned blocks : {1, 1024}) {
        build_line<<<blocks, 256>>>(memory.handle());
        check_each_number_once(memory.take(), blocks * 256);
    }
}

static __global__ void pause_in_a_line(cuout_handle handle, volatile int *go, bool faults)
{
    cuout_fprintf(handle, "begun");
    spin_until(go);
    if (faults)
        __trap();
    cuout_fprintf(handle, " and ended\n");
}

FAULT_CASE(a_line_is_cut_by_a_fault_and_not_by_another_streams_sync)
{
    Memory memory([](cuout_options &o) { o.whole_lines = 1; });
    int *go = mapped<int>();
    cudaStream_t own = new_stream(), other = new_stream();
    pause_in_a_line<<<1, 1, 0, own>>>(memory.handle(), go, false);
    CHECK(eventually([&] { return stats_of(memory.out).accepted == 1; }));
    SAME(memory.take(other), "");
    *go = 1;
    SAME(memory.take(own), "begun and ended\n");
    pause_in_a_line<<<1, 1, 0, own>>>(memory.handle(), go, true);
    SAME(cuout_sync(own), CUOUT_ERR_CUDA);
    SAME(memory.text(), "begun\n");
}

static __global__ void say_place(cuout_handle handle, unsigned first)
{
    unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    unsigned number = first + 2 * (block * 60 + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
    __nanosleep(number * 2654435761u >> 20);
    cuout_fprintf(handle, "%u\n", number);
    cuout_fprintf(handle, "%u\n", number + 1);
}

enum : unsigned { PLACES = 2 * 20 * 10 * 5 * 60 };

static void launch_two(cudaStream_t stream)
{
    for (unsigned launch = 0; launch < 2; launch++)
        say_place<<<dim3(20, 10, 5), dim3(5, 4, 3), 0, stream>>>({}, launch * PLACES);
}

CASE(sorted_text_is_the_same_in_every_run_and_replay)
{
    std::string expected;
    for (unsigned number = 0; number < 2 * PLACES; number++)
        expected += std::to_string(number) + "\n";
    Memory memory([](cuout_options &o) { o.sorted = 1; });
    OK(cuout_attach());
    OK(cuout_set_default(memory.out));
    cudaStream_t stream = new_stream();
    launch_two(stream);
    CHECK(memory.take(stream) == expected);
    cudaGraphExec_t graph = graph_of(stream, launch_two);
    for (int replay = 0; replay < 2; replay++) {
        OK(cudaGraphLaunch(graph, stream));
        OK(cuout_sync(stream));
    }
    CHECK(memory.text() == expected + expected);
}

static __global__ void print_arrays(cuout_handle handle, const int *numbers)
{
    cuout_flog(handle, CUOUT_INFO, "%d", cuout_array(numbers + thread_id(), thread_id() % 100));
}

static __global__ void print_vectors(cuout_handle handle)
{
    __shared__ __half halves[2];
    double local[] = {0.5, 1e10};
    halves[0] = 1.5f;
    halves[1] = -2.0f;
    cuout_fprintf(handle, "%.1f %d %x %g %g %g %g %u %lld", make_float4(1, 2, 3, 4), make_char3(-1, 2, 3),
                  make_ushort1(255), __floats2half2_rn(1.5f, 2), __floats2bfloat162_rn(3, 4), cuout_array(halves, 2),
                  cuout_array(local, 2), dim3(7, 8), make_longlong2(-1, 1ll << 40));
}

CASE(arrays_and_vectors_print_as_one_message_each)
{
    Memory memory([](cuout_options &o) { o.sorted = 1; });
    int *numbers = mapped<int>(2148);
    std::string expected;
    for (int i = 0; i < 2148; i++)
        numbers[i] = i;
    for (int thread = 0; thread < 2048; thread++) {
        expected += "[";
        for (int i = 0; i < thread % 100; i++)
            expected += (i ? ", " : "") + std::to_string(thread + i);
        expected += "]\n";
    }
    print_arrays<<<8, 256>>>(memory.handle(), numbers);
    SAME(memory.take(), expected);
    print_vectors<<<1, 1>>>(memory.handle());
    SAME(memory.take(),
         "[1.0, 2.0, 3.0, 4.0] [-1, 2, 3] [ff] [1.5, 2] [3, 4] [1.5, -2] [0.5, 1e+10] [7, 8, 1] [-1, 1099511627776]");
}

static unsigned long long wall_time()
{
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

CASE(a_messages_time_is_by_the_hosts_clock)
{
    std::vector<cuout_message> seen;
    auto keep = [&](const cuout_message &message) { seen.push_back(message); };
    cuout_handle handle = handle_of(open_callback(keep));
    for (int round = 0; round < 5; round++, sleep_ms(20)) {
        unsigned long long before = wall_time();
        each_level<<<1, 1>>>(handle);
        OK(cuout_sync(nullptr));
        CHECK(seen.back().time_ns >= before && seen.back().time_ns <= wall_time());
        SAME(seen.back().level, CUOUT_TRACE);
    }
    CHECK(seen[4].device_time_ns > seen[0].device_time_ns);
}
