/* The flight recorder on a GPU: what is kept, for whom, and through what. */
#include "pipeline.cuh"
#include "recorded.cuh"

#include <cuda_fp16.h>
#include <set>

__device__ unsigned warp_in_block()
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32;
}

/* Keeps every warp resident until all have noted, so that none takes another's seat. */
__device__ void await_all(unsigned *arrived)
{
    __syncthreads();
    if (!threadIdx.x && !threadIdx.y && !threadIdx.z) {
        atomicAdd(arrived, 1);
        for (int i = 0; i < 1000000 && *(volatile unsigned *)arrived < gridDim.x * gridDim.y * gridDim.z; i++)
            __nanosleep(1000);
    }
    __syncthreads();
}

__device__ unsigned arrivals;

__global__ void note_places(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        cuout_note("early %d", round);
        cuout_note("at %u %u %u %u", blockIdx.x, blockIdx.y, blockIdx.z, warp_in_block());
    }
    spin_for(10000);
    cuout_note("last");
    await_all(&arrivals);
}

CASE(each_warp_keeps_its_latest_note_at_each_site)
{
    OK(cuout_attach());
    note_places<<<dim3(3, 2, 2), dim3(16, 3, 2)>>>(100);
    OK(cuout_sync(nullptr));
    std::set<std::string> places;
    std::vector<Note> notes = notes_of();
    SAME(notes.size(), 12 * 3 * 3);
    for (const Note &note : notes) {
        char place[100];
        snprintf(place, sizeof place, "at %u %u %u %u", note.block[0], note.block[1], note.block[2], note.warp);
        SAME(note.text, !note.place ? "last" : note.text[0] == 'a' ? place : "early 99");
        SAME(note.launch, notes[0].launch);
        places.insert(place);
    }
    SAME(places.size(), 12 * 3);
}

__global__ void note_types(const void *pointer)
{
    cuout_note("1: %.1f %lld", 1.5, -5000000000ll);
    cuout_note("2: %.2f %c %x %.1f", 0.25f, 'c', 255u, __float2half(2.5f));
    cuout_note("3: %p 100%%", pointer);
    if (threadIdx.x % 7 == 5)
        cuout_note("4: lane %u", threadIdx.x);
}

CASE(values_keep_their_types_and_come_from_the_first_active_lane)
{
    OK(cuout_attach());
    note_types<<<1, 32>>>((void *)0x1234);
    OK(cuout_sync(nullptr));
    std::set<std::string> texts;
    for (const Note &note : notes_of())
        texts.insert(note.text);
    CHECK((texts == std::set<std::string>{"1: 1.5 -5000000000", "2: 0.25 c ff 2.5", "3: 0x1234 100%", "4: lane 5"}));
}

/* Each note's values say who left it. Only some warps reach each site, so a seat holds notes of earlier warps. */
__global__ void note_identities(unsigned rounds)
{
    unsigned who = blockIdx.x * 32 + warp_in_block();
    for (unsigned round = 0; round < rounds; round++) {
        if (who % 3 != 1)
            cuout_note("%u %u %u %u", who, round, who ^ round, ~round);
        if (who % 5 != 2)
            cuout_note("%u %u", who, ~who);
    }
}

CASE(no_note_is_torn_or_another_warps)
{
    OK(cuout_attach());
    std::atomic<bool> is_read{false};
    note_identities<<<1, 32>>>(1);
    OK(cuout_sync(nullptr));
    std::thread launcher([&] {
        for (int i = 0; !is_read; i++) {
            note_identities<<<i % 2 ? 50000 : 1000, 128>>>(i % 2 ? 2 : 500);
            OK(cudaDeviceSynchronize());
        }
    });
    std::vector<Note> notes;
    CHECK(eventually([&] { return (notes = notes_of(getpid(), 100)).size() > 100000; }, 2));
    is_read = true;
    launcher.join();
    for (const Note &note : notes) {
        unsigned v[4];
        int count = sscanf(note.text.c_str(), "%u %u %u %u", v, v + 1, v + 2, v + 3);
        SAME(v[0], note.block[0] * 32 + note.warp);
        CHECK(count == 4 ? v[2] == (v[0] ^ v[1]) && v[3] == ~v[1] && v[0] % 3 != 1 : v[1] == ~v[0] && v[0] % 5 != 2);
    }
}

__global__ void hang_in_one_of_many(volatile int *flag)
{
    cuout_note("starts tile %u", blockIdx.x);
    if (blockIdx.x == 1234) {
        cuout_note("waits for its neighbour");
        spin_until(flag);
    }
    cuout_note("ends tile %u", blockIdx.x);
}

static std::string first_screen(const std::string &arguments)
{
    std::string screen = output_of("'" COMMAND "' where " + arguments + " | sed -n 1,24p");
    fputs(screen.c_str(), stderr);
    return screen;
}

CASE(a_hung_warp_keeps_its_notes_while_a_million_blocks_pass)
{
    int *flag = mapped<int>();
    OK(cuout_attach());
    hang_in_one_of_many<<<1000000, 32>>>(flag);
    CHECK(eventually([] {
        std::vector<Note> notes = notes_of();
        return std::any_of(notes.begin(), notes.end(),
                           [](const Note &note) { return note.text == "ends tile 999999"; });
    }));
    std::string screen = first_screen(std::to_string(getpid()));
    *flag = 1;
    HAS(screen, "waits for its neighbour");
    HAS(screen, "starts tile 1234");
    OK(cuout_sync(nullptr));
}

CHILD(hang_in_pipeline)
{
    OK(cuout_attach());
    run_pipeline<true><<<132, PIPELINE_THREADS>>>({60000, 37, 50001, 20000000000ull}, nullptr);
    if (argument == "timeout")
        SAME(cuout_sync_timeout(nullptr, 1000), (int)CUOUT_ERR_TIMEOUT);
    else
        cudaDeviceSynchronize();
}

static void check_pipeline(const std::string &report)
{
    HAS(report, "block 37");
    HAS(report, "50001");
}

CASE(where_finds_the_stuck_block_during_a_hang_and_after_a_kill)
{
    Child child("hang_in_pipeline");
    std::string process = std::to_string(child.pid);
    CHECK(eventually([&] { return !notes_file_of(child.pid).empty(); }));
    CHECK(eventually([&] { return output_of("'" COMMAND "' where " + process + " 2>&1; true").find("50001") + 1; }, 5));
    sleep_ms(200);
    kill(child.pid, SIGSTOP); /* the job gives no help */
    check_pipeline(first_screen(process));
    kill(child.pid, SIGKILL);
    SAME(child.wait(), 128 + SIGKILL);
    check_pipeline(first_screen(process));
    HAS(output_of("'" COMMAND "' where"), process);
    OK(unlink(notes_file_of(child.pid).c_str()));
}

CASE(a_timed_sync_reports_the_stuck_block)
{
    Child child("hang_in_pipeline", "timeout");
    OK(child.wait());
    check_pipeline(child.err.text());
    OK(unlink(notes_file_of(child.pid).c_str()));
}

__device__ unsigned finished;

__global__ void note_and_trap(bool asserts)
{
    for (int round = 0; round < 100; round++)
        cuout_note("round %d", round);
    if (atomicAdd(&finished, 1) != gridDim.x * blockDim.x - 1) {
        spin_for(4000000000ll);
        return;
    }
    cuout_note("is the last to arrive");
    cuout_assert(!asserts, "");
    __trap();
}

CHILD(trap)
{
    OK(cuout_attach());
    note_and_trap<<<count_multiprocessors(), 1024>>>(argument == "assert");
    CHECK(cudaDeviceSynchronize());
    if (argument == "assert")
        sleep_ms(30000);
}

FAULT_CASE(every_note_survives_a_trap)
{
    Child child("trap");
    OK(child.wait());
    HAS(child.err.text(), "cuout: a kernel faulted");
    HAS(child.err.text(), "is the last to arrive");
    std::vector<Note> notes = notes_of(child.pid);
    SAME(std::count_if(notes.begin(), notes.end(), [](const Note &note) { return note.text == "round 99"; }),
         count_multiprocessors() * 32);
    OK(unlink(notes_file_of(child.pid).c_str()));
}

FAULT_CASE(a_failed_assert_reports_with_no_call_of_cuout)
{
    Child child("trap", "assert");
    bool has_reported = eventually([&] { return child.err.text().find("is the last to arrive") + 1; }, 20);
    kill(child.pid, SIGKILL);
    child.wait();
    CHECK(has_reported);
    HAS(child.err.text(), "cuout: an assert failed");
    OK(unlink(notes_file_of(child.pid).c_str()));
}

__global__ void note_number(int number)
{
    cuout_note("number %d", number);
}

static std::string latest_text()
{
    OK(cuout_sync(nullptr));
    std::vector<Note> notes = notes_of();
    auto is_newer = [](const Note &a, const Note &b) { return a.age_us < b.age_us; };
    return notes.empty() ? "" : std::min_element(notes.begin(), notes.end(), is_newer)->text;
}

CASE(notes_can_be_switched_off_and_on)
{
    OK(cuout_attach());
    for (int number = 0; number < 4; number++) {
        OK(cuout_set_notes(number % 2));
        note_number<<<1, 1>>>(number);
        SAME(latest_text(), number ? "number " + std::to_string((number - 1) | 1) : "");
    }
}

CASE(notes_work_in_a_graph_after_a_reset_and_after_a_shutdown)
{
    for (int number = 0; number < 3; number++) {
        cudaGraph_t graph;
        cudaGraphExec_t instance;
        OK(cuout_attach());
        cudaStream_t stream = new_stream();
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        note_number<<<1, 1, 0, stream>>>(number);
        OK(cudaStreamEndCapture(stream, &graph));
        OK(cudaGraphInstantiate(&instance, graph, 0));
        OK(cudaGraphLaunch(instance, stream));
        OK(cudaGraphLaunch(instance, stream));
        OK(cuout_sync(stream));
        SAME(latest_text(), "number " + std::to_string(number));
        OK(number ? cuout_shutdown() : cudaDeviceReset());
    }
}

CASE(a_notes_age_counts_from_when_it_was_left)
{
    OK(cuout_attach());
    note_number<<<1, 1>>>(0);
    OK(cuout_sync(nullptr));
    auto before = std::chrono::steady_clock::now();
    note_number<<<1, 1>>>(1);
    OK(cuout_sync(nullptr));
    sleep_ms(300);
    for (const Note &note : notes_of())
        if (note.text == "number 1") {
            auto most =
                std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - before);
            CHECK(note.age_us > 0 && note.age_us <= (unsigned long long)most.count());
            return;
        }
    CHECK(false);
}

#define SITE_NUMBERED(number) cuout_note("site " CUOUT_DETAIL_SPELLING(number));

template <int Copy> __device__ void note_in_template()
{
    cuout_note("copy %d", Copy);
    if constexpr (Copy > 0)
        note_in_template<Copy - 1>();
}

__global__ void note_at_sites(bool at_many)
{
    note_in_template<20>();
    if (!at_many)
        return;
#define FOUR_SITES \
    SITE_NUMBERED(__COUNTER__) SITE_NUMBERED(__COUNTER__) SITE_NUMBERED(__COUNTER__) SITE_NUMBERED(__COUNTER__)
    FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES FOUR_SITES
}

CASE(copies_of_a_site_count_once_and_passing_the_limit_is_said)
{
    setenv("CUOUT_NOTES_SIZE", (std::to_string(count_multiprocessors() * 32 + 2048) + "K").c_str(), 1);
    OK(cuout_attach());
    note_at_sites<<<1, 32>>>(false);
    SAME(latest_text(), "copy 0");
    CHECK(first_screen(std::to_string(getpid())).find("CUOUT_NOTES_SIZE") == std::string::npos);
    note_at_sites<<<1, 32>>>(true);
    OK(cuout_sync(nullptr));
    HAS(output_of("'" COMMAND "' where " + std::to_string(getpid()) + " 2>&1; true"), "CUOUT_NOTES_SIZE");
}

CASE(a_note_with_no_attach_is_reported)
{
    note_number<<<4, 64>>>(1);
    SAME(cuout_sync(nullptr), (int)CUOUT_ERR_UNATTACHED);
}

CHILD(note_once)
{
    OK(cuout_attach());
    note_number<<<1, 1>>>(1);
    OK(cuout_sync(nullptr));
}

CASE(a_clean_exit_leaves_no_file_and_a_bad_folder_stops_nothing)
{
    Child clean("note_once"), missing("note_once", "", "CUOUT_NOTES_DIR=/no/such/folder");
    OK(clean.wait());
    SAME(clean.err.text() + notes_file_of(clean.pid), "");
    OK(missing.wait());
    HAS(missing.err.text(), "cannot keep notes in /no/such/folder");
}
