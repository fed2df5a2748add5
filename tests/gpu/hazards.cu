/* Warps, streams, contexts and host threads at their most awkward. */
#include "traffic.cuh"

enum { TINY_RING = 65536 };

/* Each thread makes the same calls, at its own pace and from several depths of branching. */
static __global__ void straggle(cuout_handle handle, const char *letters, unsigned rounds)
{
    unsigned thread = thread_id();
    for (unsigned round = 0, step = 0; round < rounds; step++) {
        unsigned dice = checksum(thread / (1 + step % 5), step) % 4;
        if (dice == 0)
            say(handle, letters, thread, round++);
        else if (dice == 1)
            for (unsigned burst = thread % 3; burst && round < rounds; burst--)
                say(handle, letters, thread, round++);
        else if (dice == 2)
            __nanosleep(thread % 7 * 100);
    }
}

CASE(divergent_and_partial_warps)
{
    start_with_ring(TINY_RING);
    for (unsigned block : {1, 2, 3, 5, 31, 33, 77, 256}) {
        Ledger ledger(8 * block);
        straggle<<<8, block>>>(handle_of(ledger.out), device_pattern(), 40);
        ledger.close_after(40);
    }
}

struct Handles {
    cuout_handle of[5];
};

static __global__ void mix_handles(Handles handles, const char *letters, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++)
        say(handles.of[thread_id() % 5], letters, thread_id() / 5, round);
}

CASE(lanes_with_different_handles_and_lengths)
{
    start_with_ring(TINY_RING);
    Ledger ledgers[5] = {Ledger(1024), Ledger(1024), Ledger(1024), Ledger(1024), Ledger(1024)};
    Handles handles;
    for (int i = 0; i < 5; i++)
        handles.of[i] = handle_of(ledgers[i].out);
    mix_handles<<<20, 256>>>(handles, device_pattern(), 20);
    for (Ledger &ledger : ledgers)
        ledger.close_after(20);
}

static __global__ void mix_formats()
{
    const char *formats[] = {"%d\n", "%.0f\n", "%i%s\n"};
    cuout_printf(formats[thread_id() % 3], thread_id(), "");
}

CASE(lanes_with_different_formats)
{
    DefaultMemory memory;
    mix_formats<<<16, 100>>>();
    check_each_number_once(memory.take(), 1600);
}

/* An odd number of cells a frame, in a ring of a power of two, starts a frame in every cell. */
static __global__ void print_nine_cells(unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++)
        cuout_printf("%u\n", round * 32 + threadIdx.x);
}

CASE(wrap_around_at_every_offset)
{
    start_with_ring(TINY_RING);
    DefaultMemory memory;
    unsigned rounds = 2 * TINY_RING / cuout_detail::CUOUT_CELL_BYTES;
    print_nine_cells<<<1, 32>>>(rounds);
    check_each_number_once(memory.take(), rounds * 32);
}

CASE(thirty_two_streams_keep_their_own_orders)
{
    start_with_ring(4 * TINY_RING);
    const char *letters = device_pattern();
    std::vector<Ledger *> ledgers;
    std::vector<cudaStream_t> streams;
    for (int i = 0; i < 32; i++) {
        ledgers.push_back(new Ledger(256));
        streams.push_back(new_stream());
    }
    for (unsigned launch = 0; launch < 8; launch++)
        for (int i = 0; i < 32; i++)
            chatter<<<2, 128, 0, streams[i]>>>(handle_of(ledgers[i]->out), letters, launch * 4, 4);
    for (Ledger *ledger : ledgers)
        ledger->close_after(32);
}

static CUcontext new_context()
{
    CUcontext context;
#if CUDA_VERSION >= 13000
    OK(DRIVER(cuCtxCreate)(&context, nullptr, 0, 0));
#else
    OK(DRIVER(cuCtxCreate)(&context, 0, 0));
#endif
    return context;
}

CASE(two_contexts_one_of_them_destroyed)
{
    DefaultMemory memory;
    cuout_handle of_the_first = memory.handle();
    print_numbers<<<256, 256>>>({});
    for (unsigned run = 1; run <= 2; run++) {
        CUcontext second = new_context();
        print_numbers<<<256, 256>>>(memory.handle(), run * 65536);
        print_numbers<<<1, 1>>>(of_the_first);
        OK(cudaDeviceSynchronize());
        OK(DRIVER(cuCtxDestroy)(second));
    }
    check_each_number_once(memory.take(), 3 * 65536);
    SAME(stats_of(nullptr).stale, 2);
    CUcontext last = new_context();
    OK(cuout_attach());
    OK(DRIVER(cuCtxDestroy)(last));
    std::thread([&] { OK(cuout_close(memory.out)); }).join(); /* on a thread that has no context */
    OK(cuout_shutdown());
}

CASE(many_host_threads_open_launch_and_close)
{
    std::vector<std::thread> threads;
    for (unsigned t = 0; t < 12; t++) {
        threads.emplace_back([t] {
            cudaStream_t stream = new_stream();
            for (unsigned i = 0; i < 40; i++) {
                Memory memory;
                print_numbers<<<1 + t, 64, 0, stream>>>(memory.handle());
                if (i % 2)
                    OK(cuout_finish(memory.out, stream));
                check_each_number_once(memory.take(stream), (1 + t) * 64);
                OK(cuout_close(memory.out));
            }
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

static __global__ void never_launched_before() {}

CASE(a_flood_ends_whatever_the_main_thread_is_in)
{
    start_with_ring(TINY_RING);
    void *on_device, *pinned, *more;
    char pageable[64];
    CUmodule module;
    OK(cudaMalloc(&on_device, 1 << 26));
    OK(cudaMalloc(&more, 64));
    OK(cudaHostAlloc(&pinned, 1 << 24, 0));
    for (int call = 0; call < 6; call++) {
        Memory memory;
        print_numbers<<<8192, 256>>>(memory.handle());
        SAME(cudaStreamQuery(nullptr), cudaErrorNotReady);
        if (call == 0)
            OK(cudaFree(on_device));
        if (call == 1)
            OK(cudaFreeHost(pinned));
        if (call == 2)
            OK(cudaMemcpy(pageable, more, sizeof pageable, cudaMemcpyDeviceToHost));
        if (call == 3)
            OK(DRIVER(cuModuleLoadData)(
                &module, ".version 7.0\n.target sm_75\n.address_size 64\n.global .u32 g;\n.entry k() { ret; }"));
        for (int i = 0; i < (call == 4 ? 1 : call == 5 ? 20000 : 0); i++)
            never_launched_before<<<1, 1>>>();
        check_each_number_once(memory.take(), 8192 * 256);
        OK(cuout_close(memory.out));
    }
}

static cuout_options impatient(int overflow)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.overflow = overflow;
    options.timeout_ms = overflow == CUOUT_WAIT ? 200 : 0;
    options.backlog_bytes = 65536;
    return options;
}

CASE(a_callback_that_waits_for_its_own_kernel_is_timed_out)
{
    start_with_ring(TINY_RING);
    Memory echo;
    cuout_handle echo_handle = echo.handle();
    std::atomic<int> calls{0};
    auto wait_for_the_gpu = [&](const cuout_message &) {
        if (calls.load() == 0) {
            OK(cudaDeviceSynchronize());
            OK(cuout_fprintf(echo_handle, "from a callback\n"));
        }
        calls++;
    };
    cuout_options options = impatient(CUOUT_WAIT);
    cuout_output *out = open_callback(wait_for_the_gpu, &options);
    print_numbers<<<4096, 256>>>(handle_of(out));
    CHECK(eventually([&] { return calls > 0; }));
    SAME(echo.take(), "from a callback\n");
    cuout_stats stats = stats_of(out);
    CHECK(stats.dropped > 0);
    SAME(stats.accepted, 4096 * 256);
    SAME(stats.delivered, calls);
    SAME(cuout_close(out), CUOUT_ERR_LOST);
}

static __global__ void print_until_told_of_loss(cuout_handle handle, int *told, unsigned *calls)
{
    for (*calls = 0; !*told && *calls < 2000000; ++*calls)
        *told = cuout_fprintf(handle, "%100d\n", 0);
}

CASE(a_kernel_learns_of_drops_and_each_is_counted)
{
    std::atomic<bool> go{false};
    auto stuck = [&](const cuout_message &) { CHECK(eventually([&] { return go.load(); })); };
    cuout_options options = impatient(CUOUT_DROP);
    cuout_output *out = open_callback(stuck, &options);
    int *told = mapped<int>(2);
    unsigned *calls = mapped<unsigned>();
    OK(cuout_attach());
    OK(cuout_set_default(out));
    print_until_told_of_loss<<<1, 1>>>({}, told, calls);
    OK(cudaDeviceSynchronize());
    go = true;
    OK(cuout_flush());
    SAME(*told, CUOUT_ERR_LOST);
    SAME(stats_of(out).accepted, *calls);
    SAME(cuout_close(out), CUOUT_ERR_LOST);
}
