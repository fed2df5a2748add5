/* Records, queues and capture files, on a GPU. */
#include "traffic.cuh"

#include <poll.h>

static __host__ __device__ unsigned char noise_at(unsigned at)
{
    return at * 2654435761u >> 24;
}

static __host__ __device__ unsigned size_for(unsigned thread)
{
    return thread % 128 < 64 ? 1 + thread % 61 : thread / 32 % 50 + 1;
}

/* Each of three spaces in turn, at every alignment. Half of the warps have one size in all their lanes. */
static __global__ void write_noise(cuout_handle handle, const unsigned char *global)
{
    __shared__ __align__(16) unsigned char shared[128];
    __align__(16) unsigned char local[128];
    for (unsigned i = 0; i < 128; i++)
        local[i] = noise_at(i);
    if (threadIdx.x < 128)
        shared[threadIdx.x] = noise_at(threadIdx.x);
    __syncthreads();
    const unsigned char *spaces[] = {global, shared, local};
    cuout_write(handle, spaces[thread_id() % 3] + thread_id() % 17, size_for(thread_id()));
}

static __global__ void write_sized(cuout_handle handle, const unsigned char *bytes, size_t size, int *status)
{
    status[threadIdx.x] = cuout_write(handle, bytes + threadIdx.x, size);
}

static unsigned char *noise_on_device(std::string &noise, size_t size)
{
    unsigned char *bytes;
    for (unsigned i = 0; i < size; i++)
        noise += (char)noise_at(i);
    OK(cudaMalloc(&bytes, size));
    OK(cudaMemcpy(bytes, noise.data(), size, cudaMemcpyHostToDevice));
    return bytes;
}

CASE(records_of_any_size_space_and_alignment_arrive_whole)
{
    Memory memory([](cuout_options &o) { o.sorted = 1, o.level = CUOUT_OFF, o.limit = 1, o.thread[0] = {3, 1}; });
    std::string noise, expected;
    write_noise<<<32, 256>>>(memory.handle(), noise_on_device(noise, 128));
    for (unsigned thread = 0; thread < 32 * 256; thread++)
        expected += noise.substr(thread % 17, size_for(thread));
    CHECK(memory.take() == expected);
}

CASE(a_warp_of_mebibyte_records_passes_and_a_larger_one_is_refused)
{
    Memory memory([](cuout_options &o) { o.sorted = 1; });
    std::string noise, expected;
    unsigned char *bytes = noise_on_device(noise, 2 << 20);
    int *status = mapped<int>(32);
    write_sized<<<1, 32>>>(memory.handle(), bytes, 1 << 20, status);
    for (int lane = 0; lane < 32; lane++)
        expected += noise.substr(lane, 1 << 20);
    CHECK(memory.take() == expected);
    SAME(std::count(status, status + 32, 0), 32);
    for (size_t size : {0ul, 4ul << 20, (1ul << 32) + 4}) {
        write_sized<<<1, 2>>>(memory.handle(), bytes, size, status);
        SAME(memory.take(), "");
        SAME(status[1], size ? CUOUT_ERR_LIMIT : CUOUT_ERR_INVALID);
    }
    SAME(stats_of(memory.out).refused, 6);
}

struct Pair {
    unsigned long long number, mixed;
};

static __global__ void write_pairs(cuout_handle handle, unsigned first = 0)
{
    Pair pair = {first + thread_id(), (first + thread_id()) * 0x9e3779b97f4a7c15ull};
    cuout_write(handle, &pair, sizeof pair);
}

struct Pairs {
    std::vector<bool> seen;
    size_t count = 0;
    void take(const void *bytes, size_t size)
    {
        CHECK(size % sizeof(Pair) == 0);
        for (const Pair *pair = (const Pair *)bytes; size; size -= sizeof *pair, pair++, count++) {
            CHECK(pair->number < seen.size() && !seen[pair->number] &&
                  pair->mixed == pair->number * 0x9e3779b97f4a7c15ull);
            seen[pair->number] = true;
        }
    }
};

static cuout_output *open_pairs(Pairs &pairs)
{
    cuout_output *out;
    OK(cuout_open_batch_callback(
        &out, [](void *user, const cuout_batch *batch) { return ((Pairs *)user)->take(batch->bytes, batch->size), 0; },
        &pairs, nullptr));
    return out;
}

CASE(a_flood_of_records_reaches_a_batch_callback_once_each)
{
    Pairs pairs{std::vector<bool>(1 << 26)};
    cuout_output *out = open_pairs(pairs);
    write_pairs<<<1 << 18, 256>>>(handle_of(out));
    OK(cuout_close(out));
    SAME(pairs.count, 1 << 26);
}

CASE(a_lone_lanes_records_arrive_in_order)
{
    RecordLedger ledger(1024);
    write_alone<<<4, 256>>>(handle_of(ledger.out), 16);
    ledger.close_after(16);
}

CASE(a_whole_warps_records_keep_their_order_with_a_lone_lanes)
{
    RecordLedger ledger(1024);
    write_together<<<4, 256>>>(handle_of(ledger.out), 64);
    ledger.close_after(64);
}

/* The first round defines the site. */
static __global__ void measure_frame(cuout_handle handle, long long *spare_cells)
{
    const volatile auto *control = (cuout_detail::cuout_device_control *)cuout_binding_v1.control;
#pragma unroll 1
    for (int round = 0; round < 2; round++) {
        unsigned long long before = control->head;
        __syncwarp();
        cuout_write(handle, &round, sizeof round);
        __syncwarp();
#ifdef __CUDA_ARCH__
        *spare_cells = control->head - before - (__CUDA_ARCH__ == 900 && control->wires & 2 ? 8 : 9);
#endif
    }
}

CASE(a_whole_warps_records_have_no_header_on_sm_90)
{
    Memory memory;
    long long *spare_cells = mapped<long long>();
    *spare_cells = -1;
    OK(cuout_attach());
    measure_frame<<<1, 32>>>(memory.handle(), spare_cells);
    SAME(memory.take().size(), 2 * 32 * sizeof(int));
    SAME(*spare_cells, 0);
}

static __global__ void write_local_values(cuout_handle handle, size_t size)
{
    double number = threadIdx.x + 0.5;
    uint4 words = {threadIdx.x, 1, 2, 3};
    cuout_write(handle, &number, sizeof number);
    number = -number; /* which must not change the record before */
    cuout_write(handle, &words, size);
    cuout_write(handle, &number, sizeof number);
}

CASE(a_whole_warps_local_variables_arrive_with_each_size)
{
    Memory memory;
    for (size_t size = 1; size <= sizeof(uint4); size++) {
        std::string parts[3];
        for (unsigned lane = 0; lane < 32; lane++) {
            double numbers[] = {lane + 0.5, -(lane + 0.5)};
            uint4 words = {lane, 1, 2, 3};
            parts[0].append((const char *)&numbers[0], sizeof(double));
            parts[1].append((const char *)&words, size);
            parts[2].append((const char *)&numbers[1], sizeof(double));
        }
        write_local_values<<<1, 32>>>(memory.handle(), size);
        CHECK(memory.take() == parts[0] + parts[1] + parts[2]);
    }
}

CASE(a_flood_of_records_reaches_a_parallel_callback_once_each)
{
    std::vector<unsigned char> seen(1 << 24);
    cuout_output *out;
    auto take = [](void *user, const cuout_batch *batch) {
        for (const Pair *pair = (const Pair *)batch->bytes, *end = pair + batch->count; pair < end; pair++) {
            CHECK(pair->number < 1 << 24 && pair->mixed == pair->number * 0x9e3779b97f4a7c15ull);
            ((unsigned char *)user)[pair->number]++;
        }
        return 0;
    };
    OK(cuout_open_parallel_callback(&out, take, seen.data(), nullptr));
    write_pairs<<<1 << 16, 256>>>(handle_of(out));
    OK(cuout_close(out));
    SAME(std::count(seen.begin(), seen.end(), 1), 1 << 24);
}

CASE(a_finish_cuts_a_run_of_records_exactly)
{
    for (int round = 0; round < 20; round++) {
        Pairs pairs{std::vector<bool>(96)};
        cuout_output *out = open_pairs(pairs);
        cuout_handle handle = handle_of(out);
        sleep_ms(30); /* so that the drain sleeps, and finds both launches' frames at once */
        write_pairs<<<1, 96>>>(handle);
        OK(cuout_finish(out, nullptr));
        write_pairs<<<1, 96>>>(handle, 96);
        OK(cuout_sync(nullptr));
        SAME(cuout_close(out), CUOUT_ERR_LOST);
        SAME(pairs.count, 96);
    }
}

CASE(closing_a_full_queue_frees_its_kernel)
{
    cuout_output *queue;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.memory_bytes = options.backlog_bytes = 1000;
    options.timeout_ms = CUOUT_FOREVER;
    OK(cuout_open_queue(&queue, &options));
    write_pairs<<<1 << 14, 256>>>(handle_of(queue));
    CHECK(eventually([&] { return stats_of(queue).accepted > 1000; }));
    SAME(cuout_close(queue), CUOUT_ERR_LOST);
    SAME(stats_of(nullptr).accepted, 1 << 22);
}

enum : unsigned { LOOPS = 64000 };

static __global__ void find_now_and_then(cuout_handle handle, unsigned long long loop, unsigned stage)
{
    if (loop % 4 == stage && threadIdx.x == loop % 64)
        cuout_write(handle, &loop, sizeof loop);
}

static void launch_loops(cuout_output *out)
{
    cuout_handle handle = handle_of(out);
    for (unsigned loop = 0; loop < LOOPS; loop++)
        for (unsigned stage = 0; stage < 4; stage++)
            find_now_and_then<<<1, 64>>>(handle, loop, stage);
    OK(cuout_finish(out, nullptr));
}

static void read_loops(cuout_output *queue)
{
    unsigned long long result, count = 0;
    size_t size;
    int status;
    while (!(status = cuout_read(queue, &result, sizeof result, &size, 60000)))
        CHECK(size == sizeof result && result == count++);
    SAME(status, CUOUT_END);
    SAME(count, LOOPS);
}

CASE(each_result_of_a_long_loop_is_read_once_meanwhile_or_afterwards)
{
    cuout_output *queue;
    OK(cuout_open_queue(&queue, nullptr));
    std::thread reader(read_loops, queue);
    launch_loops(queue);
    reader.join();
    OK(cuout_close(queue));

    OK(cuout_open_queue(&queue, nullptr));
    launch_loops(queue);
    read_loops(queue);
    OK(cuout_close(queue));
}

CASE(a_pipe_takes_a_long_loops_results_before_anyone_reads)
{
    int ends[2];
    cuout_output *out;
    OK(pipe(ends));
    OK(cuout_open_fd(&out, ends[1], nullptr));
    launch_loops(out);
    FILE *results = fdopen(ends[0], "r");
    for (unsigned long long loop = 0, result; loop < LOOPS; loop++)
        CHECK(fread(&result, sizeof result, 1, results) && result == loop);
    OK(cuout_close(out));
}

static __global__ void write_and_wait(cuout_handle handle, volatile int *go, bool faults)
{
    cuout_write(handle, "early", 5);
    spin_until(go);
    if (faults)
        __trap();
}

FAULT_CASE(a_queue_is_live_and_ends_even_after_a_fault)
{
    for (bool faults : {false, true}) {
        cuout_output *queue;
        pollfd ready = {-1, POLLIN, 0};
        char record[8];
        size_t size;
        int *go = mapped<int>();
        OK(cuout_open_queue(&queue, nullptr));
        OK(cuout_get_poll_fd(queue, &ready.fd));
        write_and_wait<<<1, 1>>>(handle_of(queue), go, faults);
        OK(cuout_finish(queue, nullptr));
        SAME(poll(&ready, 1, 30000), 1);
        OK(cuout_read(queue, record, sizeof record, &size, 0));
        SAME(cuout_read(queue, record, sizeof record, &size, 30), CUOUT_ERR_TIMEOUT);
        *go = 1;
        SAME(cuout_read(queue, record, sizeof record, &size, 30000), CUOUT_END);
        SAME(cuout_close(queue), faults ? CUOUT_ERR_CUDA : CUOUT_OK);
    }
}

CASE(a_flood_of_text_and_records_comes_back_from_a_capture_file)
{
    TempFile file;
    cuout_output *out;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_CAPTURE;
    OK(cuout_open_path(&out, file.path.c_str(), &options));
    print_numbers<<<16384, 256>>>(handle_of(out));
    write_pairs<<<16384, 256>>>(handle_of(out));
    OK(cuout_close(out));

    Pairs pairs{std::vector<bool>(1 << 22)};
    std::string text;
    cuout_reader *reader;
    const cuout_message *m;
    int status;
    OK(cuout_reader_open(&reader, file.path.c_str()));
    while (!(status = cuout_reader_next(reader, &m))) {
        bool is_record = m->kind == CUOUT_KIND_RECORD;
        Pair pair = {is_record ? 0 : strtoull(m->bytes, nullptr, 10), 0};
        if (is_record)
            pairs.take(memcpy(&pair, m->bytes, sizeof pair), m->size);
        else
            text += m->bytes;
        CHECK(pair.number == m->block[0] * 256 + m->thread[0] && m->device == 0);
    }
    SAME(status, CUOUT_END);
    SAME(pairs.count, 1 << 22);
    check_each_number_once(text, 1 << 22);
    OK(cuout_reader_close(reader));
}
