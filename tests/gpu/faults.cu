/* Kernels that trap, write out of bounds, fail asserts, or write over the ring. */
#undef NDEBUG
#define NDEBUG /* cuout_assert must stay */
#include "traffic.cuh"

#include <array>
#include <random>

enum { THREADS = 64 * 256 };

static __device__ void fault(bool traps, int *nowhere)
{
    if (traps)
        __trap();
    *nowhere = 1;
}

enum Traffic { LONE_TEXT, WARPS_TEXT, LONE_RECORDS };

/* `finished` counts, per thread, the calls that have returned. */
template <Traffic Is>
static __global__ void chatter_until_fault(cuout_handle handle, const char *letters, volatile unsigned *finished,
                                           unsigned culprit, unsigned when, int *nowhere, bool traps)
{
    for (unsigned round = 0; round <= when + 20; round++) {
        auto step = [=] {
            if (Is == LONE_RECORDS)
                write_numbers(handle, thread_id(), round);
            else
                (Is == LONE_TEXT ? say_mostly_numbers : say)(handle, letters, thread_id(), round);
            finished[thread_id()] = round + 1;
            if (thread_id() == culprit && round + 1 == when)
                fault(traps, nowhere);
        };
        Is == WARPS_TEXT ? step() : in_turns(step);
    }
}

CHILD(faults_at_random)
{
    unsigned seed = std::stoi(argument);
    std::mt19937 random(seed);
    start_with_ring(seed % 4 < 2 ? 65536 : 0);
    const std::array kernels = {chatter_until_fault<LONE_TEXT>, chatter_until_fault<WARPS_TEXT>,
                                chatter_until_fault<LONE_RECORDS>};
    unsigned traffic = seed / 4 % kernels.size();
    Turns &ledger = *(traffic == LONE_RECORDS ? (Turns *)new RecordLedger(THREADS) : new Ledger(THREADS));
    unsigned *finished = mapped<unsigned>(THREADS), culprit = random() % THREADS, when = 1 + random() % 30;
    kernels[traffic]<<<THREADS / 256, 256>>>(handle_of(ledger.out), device_pattern(), finished, culprit, when, nullptr,
                                             seed % 2);
    CHECK(cudaDeviceSynchronize() != cudaSuccess);
    unsigned long long returned = 0;
    for (unsigned thread = 0; thread < THREADS; thread++)
        returned += finished[thread];
    if (seed % 3 == 0) /* with no further call, but to watch the count */
        CHECK(eventually([&] { return stats_of(ledger.out).delivered >= returned; }));
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    for (unsigned thread = 0; thread < THREADS; thread++)
        CHECK(ledger.next[thread] >= finished[thread]);
    SAME(ledger.next[culprit], when);
    SAME(stats_of(nullptr).damaged, 0);
    printf("%llu\n", stats_of(nullptr).unfinished);
    SAME(cuout_close(ledger.out), CUOUT_ERR_CUDA);
}

static void run_faults(int count)
{
    int with_holes = 0;
    for (int seed = 0; seed < count; seed++) {
        Child child("faults_at_random", std::to_string(seed));
        SAME(child.wait(), 0);
        if (child.out.text() != "0\n") {
            HAS(child.err.text(), "stopped inside a call");
            with_holes++;
        }
    }
    printf("%d of %d faults left unfinished frames\n", with_holes, count);
    CHECK(with_holes > 0);
}

FAULT_CASE(every_finished_message_survives_a_fault)
{
    run_faults(12);
}

CHILD(fifty_faults)
{
    run_faults(50);
}

static __global__ void count_and_fault(bool traps, int *nowhere)
{
    for (int i = 0; i < 3; i++)
        cuout_printf("%d ", i);
    fault(traps, nowhere);
}

CHILD(faults_right_after_a_call)
{
    DefaultMemory memory;
    count_and_fault<<<1, 1>>>(argument == "trap", nullptr);
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    SAME(memory.text(), "0 1 2 ");
}

/* A lone lane's call returns while its stores are still on their way. */
FAULT_CASE(a_lone_lanes_last_line_survives_a_fault_right_after_it)
{
    for (const char *fault : {"trap", "address"})
        SAME(Child("faults_right_after_a_call", fault).wait(), 0);
}

static __global__ void write_and_fault(cuout_handle handle, bool traps, int *nowhere)
{
    for (unsigned i = threadIdx.x; i < 96; i += 32)
        cuout_write(handle, &i, sizeof i);
    fault(traps, nowhere);
}

CHILD(faults_right_after_a_warps_records)
{
    Memory memory;
    std::string expected;
    for (unsigned i = 0; i < 96; i++)
        expected.append((const char *)&i, sizeof i);
    write_and_fault<<<1, 32>>>(memory.handle(), argument == "trap", nullptr);
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    CHECK(memory.text() == expected);
}

FAULT_CASE(a_whole_warps_last_records_survive_a_fault_right_after_them)
{
    for (const char *fault : {"trap", "address"})
        SAME(Child("faults_right_after_a_warps_records", fault).wait(), 0);
}

static __global__ void assert_small(int limit)
{
    int value = (int)thread_id() + 100;
    cuout_assert(value < limit, "value %d, limit %d", value, limit);
}

static __global__ void check_small(int limit, unsigned *passed)
{
    if (cuout_check((int)thread_id() < limit, "id %u\n", thread_id()))
        atomicAdd(passed, 1);
}

FAULT_CASE(an_assert_says_where_and_why_and_then_traps)
{
    DefaultMemory memory;
    unsigned *passed;
    const cuout_message *failure;
    OK(cudaMalloc(&passed, sizeof *passed));
    assert_small<<<3, 64>>>(1000);
    SAME(memory.take(), "");
    OK(cuout_get_failure(&failure));
    CHECK(!failure);
    check_small<<<1, 1>>>(0, passed);
    HAS(memory.take(), "check `(int)thread_id() < limit` failed: id 0\n");

    assert_small<<<3, 64>>>(291);
    print_numbers<<<1, 1>>>({});
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    HAS(cuout_last_error(), "assertion `value < limit` failed");
    OK(cuout_get_failure(&failure));
    SAME(
        memory.text(),
        __FILE__ ":" + std::to_string(failure->line) +
            ": assert_small: block (2,0,0), thread (63,0,0): assertion `value < limit` failed: value 291, limit 291\n");
    SAME(failure->bytes, memory.text());
    CHECK(failure->kind == CUOUT_KIND_ASSERT && failure->block[0] == 2 && failure->thread[0] == 63);
}

CASE(a_million_failures_give_a_few_lines_and_a_count)
{
    DefaultMemory memory;
    unsigned *passed, on_host;
    OK(cudaMalloc(&passed, sizeof *passed));
    OK(cudaMemset(passed, 0, sizeof *passed));
    check_small<<<4096, 256>>>(1000, passed);
    OK(cudaMemcpy(&on_host, passed, sizeof on_host, cudaMemcpyDeviceToHost));
    SAME(on_host, 1000);
    std::vector<std::string> lines = lines_of(memory.take());
    unsigned long long counted = 0;
    for (size_t i = 8; i < lines.size(); i++)
        counted += std::stoull(lines[i].substr(lines[i].find("` failed ") + 9));
    HAS(lines.at(7), "failed: id ");
    SAME(counted, (1 << 20) - 1000 - 8);
    SAME(stats_of(memory.out).held_back, counted);

    assert_small<<<4096, 256>>>(0);
    SAME(cuout_sync(nullptr), CUOUT_ERR_CUDA);
    lines = lines_of(memory.text());
    HAS(lines.at(7), "failed: value ");
    HAS(lines.at(8), "assertion `value < limit` failed at least ");
}

CHILD(ends_at_an_assert)
{
    OK(cuout_attach());
    assert_small<<<1, 1>>>(0);
    if (cudaDeviceSynchronize() != cudaSuccess)
        exit(3);
}

FAULT_CASE(an_assert_is_seen_with_no_further_call)
{
    Child child("ends_at_an_assert");
    SAME(child.wait(), 3);
    HAS(child.out.text(), "failed: value 100, limit 0\n");
}

/* Stray writes land on cells while others are being filled and read. */
static __global__ void scribble(cuout_handle handle, const char *letters)
{
    cuout_detail::cuout_device_control *control = (cuout_detail::cuout_device_control *)cuout_binding_v1.control;
    for (unsigned round = 0; round < 20; round++) {
        say(handle, letters, thread_id(), round);
        unsigned noise = checksum(round, thread_id());
        if (noise % 256 == 0)
            ((volatile unsigned *)control->data)[noise / 256 % (control->cells * 16)] = noise * 2654435761u;
        if (noise % 4096 == 1)
            ((volatile unsigned char *)control->commits)[noise / 4096 % control->cells] = noise >> 24 | 4;
    }
}

FAULT_CASE(a_scribbled_ring_is_reported_and_goes_on)
{
    start_with_ring(65536);
    Memory memory, later;
    scribble<<<16, 256>>>(memory.handle(), device_pattern());
    SAME(cuout_sync(nullptr), CUOUT_ERR_DAMAGED);
    CHECK(stats_of(nullptr).damaged > 0 && stats_of(memory.out).delivered > 16 * 256 * 10);
    print_numbers<<<64, 256>>>(memory.handle()); /* a lap of good frames clears what is left */
    print_numbers<<<64, 256>>>(later.handle());
    check_each_number_once(later.take(), 64 * 256);
}

static __global__ void overwrite_control()
{
    ((cuout_detail::cuout_device_control *)cuout_binding_v1.control)->magic = 0;
}

FAULT_CASE(an_overwritten_control_block_is_reported_and_mended)
{
    Memory memory, later;
    cuout_handle handle = memory.handle();
    overwrite_control<<<1, 1>>>();
    print_numbers<<<1, 1>>>(handle);
    SAME(cuout_close(memory.out), CUOUT_ERR_DAMAGED);
    SAME(cuout_flush(), CUOUT_ERR_DAMAGED);
    print_numbers<<<1, 1>>>(later.handle(), 7);
    SAME(later.take(), "7\n");
}
