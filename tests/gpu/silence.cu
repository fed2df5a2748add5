/* When a kernel's text does not come, cuout says why; and it reports no loss where there is none. */
#include "harness.cuh"

CHILD(launches_too_many_threads)
{
    Memory memory;
    print_numbers<<<1, 2048>>>(memory.handle());
    cudaError_t error = cudaPeekAtLastError();
    CHECK(error);
    if (argument == "sync") {
        OK(cuout_sync(nullptr));
        OK(cuout_sync(nullptr));
    }
    if (argument == "cleared")
        SAME(cudaGetLastError(), error);
    if (argument != "exit")
        OK(cuout_close(memory.out));
    SAME(cudaPeekAtLastError(), argument == "cleared" ? cudaSuccess : error);
    if (argument != "exit")
        _exit(0);
}

CASE(a_failed_launch_is_named_once_and_changes_no_status)
{
    for (const char *call : {"sync", "close", "exit"}) {
        Child child("launches_too_many_threads", call);
        SAME(child.wait(), 0);
        SAME(lines_of(child.err.text()).size(), 1);
        HAS(child.err.text(), "its kernel did not run and printed nothing; check the grid, the block");
    }
    Child child("launches_too_many_threads", "cleared");
    SAME(child.wait(), 0);
    SAME(child.err.text(), "");
}

CASE(a_sync_of_one_output_names_the_stuck_one_that_its_kernel_waits_for)
{
    start_with_ring(65536);
    std::atomic<bool> open{false};
    std::atomic<unsigned> lines{0};
    auto gate = [&](const cuout_message &) {
        eventually([&] { return open.load(); }, 35);
        lines++;
    };
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.timeout_ms = CUOUT_FOREVER;
    options.backlog_bytes = 16384;
    cuout_output *stuck = open_callback(gate, &options);
    Memory own;
    cuout_handle of_stuck = handle_of(stuck), of_own = own.handle();
    print_numbers<<<1, 1>>>(of_stuck);
    print_numbers<<<1, 1>>>(of_own, 1);
    OK(cuout_sync_output(own.out, nullptr, CUOUT_FOREVER));
    SAME(own.text(), "1\n");

    print_numbers<<<1024, 32>>>(of_stuck);
    print_numbers<<<1, 1>>>(of_own, 2);
    SAME(cuout_sync_output(own.out, nullptr, CUOUT_FOREVER), CUOUT_ERR_TIMEOUT);
    HAS(cuout_last_error(), "kernels are waiting for another output, a callback");
    open = true;
    SAME(own.take(), "1\n2\n");
    SAME(lines.load(), 1 + 1024 * 32);
}

CHILD(prints_from_three_launches)
{
    OK(cuout_attach());
    for (unsigned i = 0; i < 3; i++) {
        print_numbers<<<8, 128>>>({}, i * 1024);
        if (i == 1)
            OK(cuout_sync(nullptr));
    }
    OK(cudaDeviceSynchronize());
}

CASE(nsight_computes_replays_give_each_line_once_and_no_report)
{
    skip_if(system("command -v ncu >/dev/null"), "there is no ncu");
    TempFile text, log, errors;
    int status =
        system(("CUOUT_OUTPUT=" + text.path + " ncu --set full --clock-control none /proc/" + std::to_string(getpid()) +
                "/exe prints_from_three_launches >" + log.path + " 2>" + errors.path)
                   .c_str());
    skip_if(log.text().find("ERR_NVGPUCTRPERM") != std::string::npos, "this user may not profile");
    HAS(log.text(), " passes");
    SAME(errors.text(), "");
    SAME(status, 0);
    check_each_number_once(text.text(), 3 * 1024);
}
