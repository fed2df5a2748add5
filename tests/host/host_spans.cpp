/* A cuout_timeline in host code. */
#include "support.h"

#include <algorithm>
#include <string>
#include <thread>
#include <vector>

struct Span : cuout_span_info {
    std::string called, path; /* copies of `name` and `file`, which the reader frees */
};

static int problems;

static std::vector<Span> read_spans(const char *path)
{
    std::vector<Span> all;
    cuout_spans *spans;
    OK(cuout_spans_open(&spans, path, nullptr));
    cuout_span_info info;
    size_t count;
    for (int status; (status = cuout_spans_read(spans, &info, sizeof info, 1, &count)) != CUOUT_END;)
        if (status)
            problems += status == CUOUT_ERR_LOST;
        else
            all.push_back({info, info.name, info.file});
    OK(cuout_spans_close(spans));
    return all;
}

static cuout_output *record()
{
    cuout_output *out;
    OK(cuout_open_path(&out, "run.cuout", nullptr));
    OK(cuout_set_default(out));
    return out;
}

CASE(spans_nest_overlap_and_carry_payloads)
{
    cuout_output *out = record();
    uint64_t before = wall_time();
    {
        cuout_timeline timeline;
        cuout_span(timeline, "step 100%", -3);
        cuout_span_token copy = cuout_span_begin(timeline, "copy", 0.5f);
        {
            cuout_span(timeline, "sleep");
            sleep_ms(5);
            cuout_span_end(timeline, copy);
        }
    }
    OK(cuout_close(out));
    std::vector<Span> spans = read_spans("run.cuout");
    assert_int_equal(spans.size(), 3);
    assert_true(spans[0].called == "step 100%" && spans[0].payload == -3 && spans[0].depth == 0);
    assert_true(spans[1].called == "copy" && spans[1].payload == 0.5 && spans[1].depth == 1);
    for (const Span &span : spans) {
        assert_true(span.finished && span.device == -1 && span.cycles >= 5000000);
        assert_in_range(span.start_ns, before, wall_time());
        CONTAINS(span.path.c_str(), "host_spans.cpp");
    }
}

CASE(each_thread_has_its_own_track)
{
    cuout_output *out = record();
    std::vector<std::thread> threads;
    threads.reserve(8);
    for (int number = 0; number < 8; number++)
        threads.emplace_back([number] {
            cuout_timeline timeline;
            for (int i = 0; i < 1000; i++) {
                cuout_span(timeline, "work", number);
            }
        });
    for (std::thread &thread : threads)
        thread.join();
    OK(cuout_close(out));
    std::vector<Span> spans = read_spans("run.cuout");
    assert_int_equal(spans.size(), 8000);
    unsigned thread_of[8] = {};
    for (const Span &span : spans) {
        unsigned &thread = thread_of[(int)span.payload];
        thread = thread ? thread : span.block[0];
        assert_int_equal(span.block[0], thread);
    }
    std::sort(thread_of, thread_of + 8);
    assert_true(std::unique(thread_of, thread_of + 8) == thread_of + 8);
}

CASE(timelines_past_the_last_track_are_reported)
{
    cuout_output *out = record();
    {
        std::vector<cuout_timeline> timelines(257);
        for (cuout_timeline &timeline : timelines) {
            cuout_span(timeline, "work");
        }
    }
    OK(cuout_close(out));
    assert_int_equal(read_spans("run.cuout").size(), 256);
    assert_int_equal(problems, 1);
}

CASE(nothing_is_recorded_while_the_timeline_is_off)
{
    cuout_output *out = record();
    OK(cuout_set_timeline(CUOUT_TIMELINE_OFF));
    {
        cuout_timeline timeline;
        cuout_span(timeline, "work");
    }
    OK(cuout_close(out));
    assert_int_equal(read_spans("run.cuout").size(), 0);
}

#ifdef __linux__
LINUX_CASE(a_forked_child_records_only_its_own_timelines)
{
    skip_if_sanitized();
    cuout_output *out = record();
    pid_t child;
    {
        cuout_timeline timeline;
        cuout_span(timeline, "fork");
        child = fork();
    }
    if (!child) {
        {
            cuout_timeline timeline;
            cuout_span(timeline, "child");
        }
        exit(0);
    }
    assert_int_equal(wait_for(child), 0);
    OK(cuout_close(out));
    std::vector<Span> spans = read_spans("run.cuout");
    assert_int_equal(spans.size(), 2);
    assert_true(spans[0].called != spans[1].called && spans[0].finished && spans[1].finished);
}
#endif
