/* The timeline on a GPU: what is recorded, how exactly, and through what. */
#include "recorded.cuh"

#include <set>

__global__ void nest(int rounds)
{
    cuout_timeline timeline;
    cuout_span(timeline, "all", blockIdx.x);
    for (int round = 0; round < rounds; round++) {
        cuout_span_token copy = cuout_span_begin(timeline, "copy", round);
        cuout_span(timeline, "math", 0.5f);
        spin_for(100);
        cuout_span_end(timeline, copy);
    }
}

static void check_nest(const std::vector<Span> &spans, unsigned warps, unsigned rounds)
{
    unsigned each = 1 + 2 * rounds;
    SAME(spans.size(), warps * each);
    for (size_t i = 0; i < spans.size(); i++) {
        const Span &span = spans[i], &all = spans[i - i % each];
        unsigned place = i % each;
        SAME(span.called, !place ? "all" : place % 2 ? "copy" : "math");
        CHECK(span.payload == (!place ? span.block[0] : place % 2 ? place / 2 : 0.5));
        CHECK(span.finished && span.cycles >= 100 && span.depth == (place != 0));
        CHECK(span.block[0] == all.block[0] && span.warp == all.warp && span.launch == all.launch);
        CHECK(span.start_ns >= all.start_ns && span.start_ns + span.duration_ns <= all.start_ns + all.duration_ns);
    }
}

CASE(every_warp_has_its_spans_in_either_memory)
{
    for (int mode : {CUOUT_TIMELINE_HOST, CUOUT_TIMELINE_DEVICE, CUOUT_TIMELINE_HOST}) {
        OK(cuout_set_timeline(mode));
        Recording recording;
        nest<<<3000, 96>>>(3);
        nest<<<3000, 96>>>(3);
        std::vector<Span> spans = recording.spans();
        check_nest(spans, 2 * 3000 * 3, 3);
        std::set<std::tuple<long long, unsigned, unsigned>> warps;
        for (const Span &span : spans)
            warps.emplace(span.launch, span.block[0], span.warp);
        SAME(warps.size(), 2 * 3000 * 3);
        OK(cuout_close(recording.out));
    }
}

__global__ void tell_lane()
{
    cuout_timeline timeline;
    cuout_span(timeline, "lane", threadIdx.x);
}

CASE(the_filter_chooses_blocks_warps_and_the_lane)
{
    Recording recording([](cuout_options &options) {
        options.block[0] = {5, 2};
        options.thread[0] = {37, 40};
        options.level = CUOUT_OFF;
    });
    tell_lane<<<100, 256>>>();
    std::multiset<std::pair<unsigned, double>> seen;
    for (const Span &span : recording.spans())
        seen.emplace(span.block[0], span.payload);
    CHECK((seen == decltype(seen){{5, 37}, {5, 64}, {6, 37}, {6, 64}}));
}

CASE(the_timeline_can_be_switched_off_and_on_also_for_a_graph)
{
    Recording recording;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    nest<<<2, 64, 0, stream>>>(2);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&instance, graph, 0));
    for (int replay = 0; replay < 6; replay++) {
        OK(cuout_set_timeline(replay % 2 ? CUOUT_TIMELINE_AUTO : CUOUT_TIMELINE_OFF));
        OK(cudaGraphLaunch(instance, stream));
        OK(cuout_sync(stream));
    }
    check_nest(recording.spans(), 3 * 4, 2);
}

__global__ void measure(long long cycles, long long *measured)
{
    cuout_timeline timeline;
    for (int round = 0; round < 100; round++) {
        cuout_span(timeline, "work", round);
        long long start = clock64();
        spin_for(cycles);
        measured[round] = clock64() - start;
    }
}

CASE(a_span_holds_its_work_and_keeps_its_place_among_messages)
{
    Recording recording;
    long long *measured = mapped<long long>(100);
    measure<<<1, 1>>>(2000, measured);
    std::vector<Span> spans = recording.spans();
    SAME(spans.size(), 100);
    for (size_t i = 0; i < spans.size(); i++) {
        CHECK(spans[i].cycles >= (unsigned long long)measured[i]);
        CHECK(!i || spans[i].start_ns + 1 >= spans[i - 1].start_ns + spans[i - 1].duration_ns);
    }
}

__global__ void two_timelines()
{
    cuout_timeline outer;
    cuout_span(outer, "outer");
    if (threadIdx.x % 2) {
        cuout_timeline inner;
        cuout_span(inner, "inner", threadIdx.x);
    }
}

CASE(a_warp_can_have_two_timelines_at_once)
{
    Recording recording;
    two_timelines<<<20, 64>>>();
    std::map<std::string, int> counts;
    for (const Span &span : recording.spans()) {
        CHECK(span.finished && (span.called == "outer" || span.payload == span.warp * 32 + 1));
        counts[span.called]++;
    }
    CHECK((counts == decltype(counts){{"inner", 40}, {"outer", 40}}));
}

__global__ void many(int rounds)
{
    cuout_timeline timeline;
    for (int round = 0; round < rounds; round++) {
        cuout_span(timeline, "round", round);
    }
}

CASE(what_does_not_fit_is_counted_and_the_newest_is_kept)
{
    OK(cuout_set_timeline(CUOUT_TIMELINE_DEVICE)); /* so that nothing is read before the sync */
    Recording recording;
    many<<<1, 32>>>(100000);
    std::string losses;
    std::vector<Span> spans = recording.spans(&losses);
    CHECK(spans.size() >= 16 && spans.size() < 100000);
    for (size_t i = 0; i < spans.size(); i++)
        CHECK(spans[i].finished && spans[i].payload == 100000 - spans.size() + i);
    HAS(losses, std::to_string(2 * (100000 - spans.size())) + " of the timeline's events");
    HAS(losses, "CUOUT_TIMELINE_SIZE");
}

__global__ void stop_in_one_block(volatile int *flag)
{
    cuout_timeline timeline;
    cuout_span(timeline, "all");
    {
        cuout_span(timeline, "load");
        spin_for(10000);
    }
    if (blockIdx.x != 3)
        return;
    cuout_span(timeline, "wait");
    cuout_note("waits for the flag");
    if (!threadIdx.x)
        cuout_log(CUOUT_WARN, "about to stop");
    __syncwarp();
    spin_for(10000000);
    if (!flag)
        __trap();
    spin_until(flag);
}

CHILD(stop)
{
    OK(cuout_attach());
    stop_in_one_block<<<8, 32>>>(argument == "trap" ? nullptr : mapped<int>());
    cudaDeviceSynchronize();
}

static std::string unfinished_in(const std::string &path)
{
    std::string names;
    std::vector<Span> spans = spans_of(path);
    for (const Span &span : spans)
        names += span.finished ? "" : std::to_string(span.block[0]) + " " + span.called + "; ";
    return names + std::to_string(spans.size());
}

static void check_stopped(const std::string &path)
{
    SAME(unfinished_in(path), "3 all; 3 wait; 17");
    std::string trace = output_of("'" COMMAND "' trace " + path + "; true");
    for (const char *part : {"\"wait (unfinished)\"", "about to stop", "waits for the flag"})
        HAS(trace, part);
}

struct CaptureFile : TempFile {
    CaptureFile()
    {
        setenv("CUOUT_FORMAT", "capture", 1);
    }
};

CASE(the_trace_is_there_during_a_hang_and_after_a_kill)
{
    CaptureFile file;
    Child child("stop", "hang", "CUOUT_OUTPUT=./" + file.path);
    CHECK(eventually(
        [&] { return file.text().find("about to stop") + 1 && unfinished_in(file.path) == "3 all; 3 wait; 17"; }));
    check_stopped(file.path);
    kill(child.pid, SIGKILL);
    SAME(child.wait(), 128 + SIGKILL);
    check_stopped(file.path);
    OK(unlink(notes_file_of(child.pid).c_str()));
}

FAULT_CASE(the_trace_survives_a_trap)
{
    CaptureFile file;
    Child child("stop", "trap", "CUOUT_OUTPUT=./" + file.path);
    OK(child.wait());
    OK(unlink(notes_file_of(child.pid).c_str())); /* the capture file has the notes too */
    check_stopped(file.path);
}

CASE(spans_go_on_after_a_reset_and_after_a_shutdown)
{
    for (int round = 0; round < 3; round++) {
        Recording recording;
        nest<<<2, 64>>>(2);
        check_nest(recording.spans(), 4, 2);
        OK(round ? cuout_shutdown() : cudaDeviceReset());
    }
}

CHILD(nest_with_no_attach)
{
    nest<<<2, 64>>>(2);
    OK(cudaDeviceSynchronize());
}

CASE(cuout_run_records_with_no_call_of_cuout)
{
    CaptureFile file;
    for (std::string mode : {"host", "device"}) {
        output_of("CUOUT_TIMELINE=" + mode + " '" COMMAND "' run -o ./" + file.path + " -- /proc/" +
                  std::to_string(getpid()) + "/exe nest_with_no_attach");
        check_nest(spans_of(file.path), 4, 2);
    }
}
