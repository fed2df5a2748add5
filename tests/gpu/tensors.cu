/* cuout_dump on a GPU: each element, the summary, graphs and streams. */
#include "recorded.cuh"

#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <random>

struct Dump : cuout_dumped {
    std::string called, bytes;
};

static size_t bytes_of(int dtype)
{
    const size_t sizes[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 1, 1, 2, 2, 4, 8, 8, 16};
    return sizes[dtype];
}

static std::vector<Dump> close_and_read(const Recording &recording)
{
    std::vector<Dump> all;
    cuout_tensors *tensors;
    cuout_dumped *dumped;
    OK(cuout_close(recording.out));
    OK(cuout_tensors_open(&tensors, recording.path.c_str()));
    for (int status; (status = cuout_tensors_next(tensors, &dumped)) != CUOUT_END; cuout_dumped_free(dumped)) {
        OK(status);
        size_t size = dumped->has_elements ? bytes_of(dumped->tensor.type) : 0;
        for (int i = 0; i < dumped->tensor.dimensions; i++)
            size *= dumped->tensor.shape[i];
        all.push_back({*dumped, dumped->name, std::string(size ? (const char *)dumped->tensor.data : "", size)});
    }
    OK(cuout_tensors_close(tensors));
    return all;
}

static char *on_device(const void *bytes, size_t size)
{
    char *copy;
    OK(cudaMalloc(&copy, size));
    OK(cudaMemcpy(copy, bytes, size, cudaMemcpyHostToDevice));
    OK(cudaDeviceSynchronize());
    return copy;
}

static void dump(const char *name, const void *data, int dtype, std::vector<long long> shape,
                 std::vector<long long> strides = {}, int flags = 0, cudaStream_t stream = nullptr)
{
    cuout_tensor tensor = {data, dtype, (int)shape.size(), shape.data(), strides.empty() ? nullptr : strides.data()};
    OK(cuout_dump(nullptr, name, &tensor, flags, stream));
}

CASE(random_views_come_back_bit_for_bit_through_the_smallest_ring)
{
    enum { POOL = 32 << 20 };
    std::mt19937_64 random(1);
    std::vector<unsigned long long> pool(POOL / 8);
    std::generate(pool.begin(), pool.end(), std::ref(random));
    const char *host = (const char *)pool.data(), *device = on_device(host, POOL);
    start_with_ring(64 << 10);
    Recording recording;
    std::vector<std::string> wanted;
    for (int round = 0; round < 340; round++) {
        int dtype = 1 + round % CUOUT_COMPLEX128;
        long long size = bytes_of(dtype), start = POOL / 2 / size + random() % 3, count = 1;
        std::vector<long long> shape(random() % 5), strides(shape.size());
        for (size_t i = shape.size(); i--; count *= shape[i]) {
            shape[i] = random() % 30 ? 1 + random() % (shape.size() < 3 ? 300 : 14) : 0;
            strides[i] = random() % 2 ? count : (long long)(random() % 201) - 100;
        }
        wanted.emplace_back();
        for (long long index = 0; index < count; index++) {
            long long place = start, rest = index;
            for (size_t i = shape.size(); i--; rest /= shape[i])
                place += rest % shape[i] * strides[i];
            wanted.back().append(host + place * size, size);
        }
        dump(std::to_string(round).c_str(), device + start * size, dtype, shape, strides);
    }
    std::vector<Dump> dumps = close_and_read(recording);
    SAME(dumps.size(), wanted.size());
    for (size_t i = 0; i < dumps.size(); i++)
        SAME(dumps[i].called + (dumps[i].bytes == wanted[i] ? "" : " differs"), std::to_string(i));
}

/* Dumps every value of a type of 1 or 2 bytes, or some of a larger one, and checks the summary against the host's. */
template <class Element, class Value = double> void check_summary(int dtype)
{
    std::vector<Element> elements(sizeof(Element) == 1 ? 256 : 65536);
    for (size_t i = 0; i < elements.size(); i++) {
        if (sizeof(Element) <= 2)
            memcpy((void *)&elements[i], &i, std::min(sizeof(Element), sizeof i));
        else
            elements[i] = (Element)(std::is_unsigned_v<Element> ? i * 60000.0 : i * 3.0 - 1000);
    }
    size_t finite = std::stable_partition(elements.begin(), elements.end(),
                                          [](Element x) { return std::isfinite((double)(Value)x); }) -
                    elements.begin();
    double least = INFINITY, most = -INFINITY, sum = 0, size = 0;
    size_t nans = 0;
    for (size_t i = 0; i < elements.size(); i++) {
        double value = (Value)elements[i];
        nans += std::isnan(value);
        if (i < finite)
            least = std::min(least, value), most = std::max(most, value), sum += value, size += std::abs(value);
    }
    const char *device = on_device(elements.data(), elements.size() * sizeof(Element));
    Recording recording;
    dump("finite", device, dtype, {(long long)finite}, {}, CUOUT_SUMMARY_ONLY);
    dump("all", device, dtype, {(long long)elements.size()});
    std::vector<Dump> dumps = close_and_read(recording);
    fprintf(stderr, "dtype %d\n", dtype);
    CHECK(!dumps.at(0).has_elements && dumps[0].least == least && dumps[0].most == most && !dumps[0].nan_count);
    CHECK(std::abs(dumps[0].mean - sum / finite) <= 1e-12 * size / finite);
    SAME(dumps.at(1).nan_count, nans);
    CHECK(std::isnan(dumps[1].mean) == (nans > 0) && dumps[1].least <= least);
}

CASE(the_summary_is_right_for_each_type)
{
    check_summary<signed char>(CUOUT_INT8);
    check_summary<unsigned char>(CUOUT_UINT8);
    check_summary<short>(CUOUT_INT16);
    check_summary<unsigned short>(CUOUT_UINT16);
    check_summary<int>(CUOUT_INT32);
    check_summary<unsigned>(CUOUT_UINT32);
    check_summary<long long>(CUOUT_INT64);
    check_summary<unsigned long long>(CUOUT_UINT64);
    check_summary<__nv_fp8_e4m3, float>(CUOUT_FLOAT8_E4M3);
    check_summary<__nv_fp8_e5m2, float>(CUOUT_FLOAT8_E5M2);
    check_summary<__half, float>(CUOUT_FLOAT16);
    check_summary<__nv_bfloat16, float>(CUOUT_BFLOAT16);
    check_summary<float>(CUOUT_FLOAT32);
    check_summary<double>(CUOUT_FLOAT64);
}

CASE(text_gets_one_line_and_a_hash_ignores_strides)
{
    const float values[] = {1, 2, 3, 6, 1, 3, 2, 6};
    const char *device = on_device(values, sizeof values);
    DefaultMemory memory;
    dump("m", device, CUOUT_FLOAT32, {2, 2});
    dump("m", device + 16, CUOUT_FLOAT32, {2, 2}, {1, 2});
    dump("m", device + 16, CUOUT_FLOAT32, {2, 2});
    std::vector<std::string> lines = lines_of(memory.take());
    SAME(lines.size(), 3);
    HAS(lines[0], "m: float32[2, 2], range 1 to 6, mean 3, 0 NaN, hash ");
    CHECK(lines[0] == lines[1] && lines[0] != lines[2]);
}

__global__ void add_one(unsigned *values)
{
    values[thread_id()] += 1;
}

CASE(each_replay_in_each_stream_has_its_own_copy)
{
    enum { STREAMS = 8, REPLAYS = 10, COUNT = 1 << 18 };
    std::vector<unsigned> zeros(COUNT);
    cudaStream_t streams[STREAMS];
    cudaGraphExec_t instances[STREAMS];
    for (int i = 0; i < STREAMS; i++) { /* cuout has not started, and the first dump is inside a capture */
        unsigned *values = (unsigned *)on_device(zeros.data(), COUNT * sizeof(unsigned));
        cudaGraph_t graph;
        OK(cudaStreamBeginCapture(streams[i] = new_stream(), cudaStreamCaptureModeGlobal));
        add_one<<<COUNT / 256, 256, 0, streams[i]>>>(values);
        dump(std::to_string(i).c_str(), values, CUOUT_UINT32, {COUNT}, {}, 0, streams[i]);
        OK(cudaStreamEndCapture(streams[i], &graph));
        OK(cudaGraphInstantiate(&instances[i], graph, 0));
    }
    Recording recording;
    for (int i = 0; i < STREAMS * REPLAYS; i++)
        OK(cudaGraphLaunch(instances[i % STREAMS], streams[i % STREAMS]));
    std::map<std::string, unsigned> replays;
    for (const Dump &dump : close_and_read(recording)) {
        std::vector<unsigned> wanted(COUNT, ++replays[dump.called]);
        CHECK(dump.bytes == std::string((const char *)wanted.data(), COUNT * sizeof(unsigned)) &&
              dump.mean == wanted[0]);
    }
    for (int i = 0; i < STREAMS; i++)
        SAME(replays[std::to_string(i)], REPLAYS);
}

__global__ void wait_and_set(volatile int *flag, int *value)
{
    spin_until(flag);
    *value = 7;
}

CASE(a_dump_waits_for_no_kernel_and_keeps_stream_order)
{
    int zero = 0, *flag = mapped<int>(), *value = (int *)on_device(&zero, sizeof zero);
    Recording recording;
    dump("before", value, CUOUT_INT32, {});
    wait_and_set<<<1, 1>>>(flag, value);
    dump("after", value, CUOUT_INT32, {});
    *flag = *flag ? -1 : 1;
    std::vector<Dump> dumps = close_and_read(recording);
    SAME(*flag, 1);
    CHECK(dumps.at(0).mean == 0 && dumps.at(1).mean == 7);
}

CASE(a_tensor_past_four_gibibytes_has_its_summary)
{
    const signed char values[] = {-1, 2};
    Recording recording;
    dump("huge", on_device(values, sizeof values), CUOUT_INT8, {2, 3ll << 30}, {1, 0}, CUOUT_SUMMARY_ONLY);
    Dump huge = close_and_read(recording).at(0);
    CHECK(huge.least == -1 && huge.most == 2 && huge.mean == 0.5);
}

CASE(memory_that_cuda_does_not_know_is_refused_and_a_reset_is_survived)
{
    float on_host[4] = {};
    long long shape[] = {4}, far[] = {1ll << 40};
    for (int round = 0; round < 2; round++) {
        DefaultMemory memory;
        cuout_tensor host = {on_host, CUOUT_FLOAT32, 1, shape, nullptr};
        cuout_tensor beyond = {on_device(on_host, sizeof on_host), CUOUT_FLOAT32, 1, shape, far};
        for (const cuout_tensor &tensor : {host, beyond}) {
            SAME(cuout_dump(nullptr, "x", &tensor, 0, nullptr), (int)CUOUT_ERR_INVALID);
            HAS(cuout_last_error(), "not all device memory or pinned memory");
        }
        dump("pinned", mapped<float>(4), CUOUT_FLOAT32, {4});
        HAS(memory.take(), "pinned: float32[4], range 0 to 0");
        OK(cudaDeviceReset());
    }
}
