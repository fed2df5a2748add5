/* Reading spans back from a capture file, through the public calls. */
#include "timeline_file.h"

#include <math.h>

#define PATH "run.cuout"

static cuout_spans *spans;
static cuout_span_info got[4096];
static char reports[4096];

/* Reads PATH into `got`, a few at a time, and its reports into `reports`. Returns the number of spans. */
static size_t read_spans(void)
{
    size_t total, done = 0, count;
    if (spans)
        OK(cuout_spans_close(spans));
    OK(cuout_spans_open(&spans, PATH, &total));
    assert_in_range(total, 0, COUNT(got) - 3);
    *reports = 0;
    for (int status; (status = cuout_spans_read(spans, got + done, sizeof *got, 3, &count)) != CUOUT_END; done += count)
        if (status)
            snprintf(reports + strlen(reports), sizeof reports - strlen(reports), "%s\n", cuout_last_error());
    assert_int_equal(done, total);
    return total;
}

/* Returns each span's name and depth, with ! if it is unfinished. */
static const char *outline(void)
{
    static char text[4096];
    *text = 0;
    for (size_t i = 0, count = read_spans(); i < count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%u%s ", got[i].name, got[i].depth,
                 got[i].finished ? "" : "!");
    return text;
}

CASE(spans_have_their_places_payloads_and_depths)
{
    begin_job(PATH, 2);
    job.context.device = 3;
    struct recording warp = start_warp(5 * 64 + 9, 37, 2, 0);
    warp.stored.block_yz = 4 | 6 << 16;
    warp.stored.launch = -7;
    uint32_t load = begin_at(&warp, 1000, LOAD_SITE, (uint32_t)-5);
    span_at(&warp, 2000, 3000, MATH_SITE, 0x3fc00000);
    uint32_t copy = begin_at(&warp, 4000, COPY_SITE, 0xffffffff);
    put_warp(&warp);
    end_block();
    end_at(&warp, 5000, load);
    span_at(&warp, 6000, 7000, WAIT_SITE, 0);
    end_at(&warp, 8000, copy);
    end_warp(&warp, 64000);
    end_job();
    assert_string_equal(outline(), "load0 math1 copy0 wait1 ");
    assert_string_equal(reports, "");
    assert_true(got[0].payload == -5 && got[1].payload == 1.5 && got[2].payload == 4294967295.0 &&
                isnan(got[3].payload));
    assert_true(got[0].rank == 2 && got[0].device == 3 && got[0].launch == -7 && got[0].multiprocessor == 5);
    assert_true(got[0].block[0] == 37 && got[0].block[1] == 4 && got[0].block[2] == 6 && got[0].warp == 2);
    assert_true(got[1].line == 20 && !strcmp(got[1].file, "k.cu"));
    assert_int_equal(got[0].start_ns, EPOCH + OFFSET + 1000);
    assert_int_equal(got[0].duration_ns, 4000);
    assert_int_equal(got[0].cycles, 5600);
    PRINTS("cuout cat " PATH, "");
}

/* Writes `launches` launches of 64 warps that last `life`, each with a span of 1 us. Returns the worst error in ns. */
static long worst_error(uint64_t step, uint64_t life, uint32_t launches, bool has_hung_warp)
{
    long worst = 0;
    begin_job(PATH, -1);
    job.step = step;
    for (uint32_t i = 0; i < launches * 64; i++) {
        uint64_t start = i / 64 * (life + 20377) + i % 64 * 3;
        struct recording warp = start_warp(i % 64, i % 64, 0, start);
        warp.stored.launch = (int32_t)(i / 64);
        span_at(&warp, start + 10, start + 1010, WAIT_SITE, 0);
        if (has_hung_warp && i + 1 == launches * 64)
            put_warp(&warp);
        else
            end_warp(&warp, start + life);
    }
    end_job();
    assert_int_equal(read_spans(), launches * 64);
    for (size_t i = 0; i < launches * 64; i++)
        worst = labs((long)got[i].duration_ns - 1000) > worst ? labs((long)got[i].duration_ns - 1000) : worst;
    return worst;
}

CASE(a_microsecond_is_within_five_percent_whatever_the_nominal_rate)
{
    assert_in_range(worst_error(32, 1100, 1, true), 0, 50);
    assert_in_range(worst_error(32, 50000, 1, true), 0, 5);
    assert_in_range(worst_error(1024, 200000, 1, true), 0, 10);
    assert_in_range(worst_error(1024, 30000, 1, false), 0, 50);
    assert_in_range(worst_error(1024, 4600, 60, true), 0, 50); /* each launch alone would be 11% off */
    assert_in_range(worst_error(1024, 1500, 60, true), 0, 50);
}

CASE(each_launch_has_its_own_rate_and_the_nominal_one_comes_last)
{
    begin_job(PATH, -1);
    for (int launch = 0; launch < 2; launch++) {
        job.gigahertz = launch ? 2 : 1;
        for (uint32_t track = 0; track < 2; track++) {
            struct recording warp = start_warp(track + 2 * (uint32_t)launch, track, 0, 0);
            warp.stored.launch = launch;
            span_at(&warp, 0, 1000, WAIT_SITE, 0);
            if (track)
                put_warp(&warp);
            else
                end_warp(&warp, 320000);
        }
    }
    end_block();
    job.context.context = 2;
    job.gigahertz = 1.82;
    struct recording alone = start_warp(0, 0, 0, 0);
    span_at(&alone, 0, 1000, WAIT_SITE, 0);
    put_warp(&alone);
    end_job();
    assert_int_equal(read_spans(), 5);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(got[i].duration_ns, 1000);
    fail_with("cuout stats " PATH, 0, "the spans of 1 warp are timed at the nominal rate");
}

CASE(a_context_has_the_least_of_its_offsets)
{
    static const int64_t offsets[] = {0, 7000, -9000, -2000};
    begin_job(PATH, -1);
    for (uint32_t i = 0; i < COUNT(offsets); i++, end_block()) {
        job.context.clock_offset = (uint64_t)offsets[i];
        struct recording warp = start_warp(i, i, 0, 0);
        span_at(&warp, 0, 1000, WAIT_SITE, 0);
        end_warp(&warp, 6400);
    }
    end_job();
    assert_int_equal(read_spans(), COUNT(offsets));
    for (size_t i = 0; i < COUNT(offsets); i++)
        assert_int_equal(got[i].start_ns, EPOCH - 9000);
}

CASE(a_killed_job_keeps_its_unfinished_spans_wherever_the_file_is_cut)
{
    begin_job(PATH, -1);
    struct recording hung = start_warp(0, 0, 0, 0), leaky = start_warp(1, 0, 1, 0), done = start_warp(2, 0, 2, 0);
    begin_at(&hung, 100, LOAD_SITE, 0);
    begin_at(&hung, 1000, WAIT_SITE, 0);
    put_warp(&hung);
    begin_at(&leaky, 1000, COPY_SITE, 0);
    end_warp(&leaky, 6400);
    end_warp(&done, 64000);
    end_block();
    put_note(&hung, 96000, 1);
    kill_job();
    assert_string_equal(outline(), "load0! wait1! copy0! ");
    CONTAINS(reports, "still running or was killed");
    assert_true(got[1].duration_ns == 95000 && got[1].cycles == 0);
    assert_int_equal(got[2].duration_ns, 5400);
    succeed("truncate -s -50 " PATH);
    assert_string_equal(outline(), "load0! wait1! copy0! ");
    CONTAINS(reports, "cut short");
    assert_int_equal(got[1].duration_ns, 63000);
}

CASE(a_span_whose_end_may_be_in_a_gap_is_lost_and_not_hung)
{
    begin_job(PATH, -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    uint32_t outer = begin_at(&warp, 100, STORE_SITE, 0), load = begin_at(&warp, 200, LOAD_SITE, 0);
    put_warp(&warp);
    end_at(&warp, 300, load);
    uint32_t math = begin_at(&warp, 400, MATH_SITE, 0);
    lose_events(&warp);
    end_at(&warp, 500, math);
    span_at(&warp, 600, 700, COPY_SITE, 0);
    end_at(&warp, 800, outer);
    begin_at(&warp, 900, WAIT_SITE, 0);
    put_warp(&warp);

    struct recording overwritten = start_warp(1, 1, 0, 0), next = start_warp(1, 2, 0, 3200);
    begin_at(&overwritten, 100, LOAD_SITE, 0);
    put_warp(&overwritten);
    end_warp(&next, 32000);
    put_field(FIELD_TIMELINE_LOSSES, &(struct stored_losses){4, 30, 5}, sizeof(struct stored_losses), NULL, 0);
    end_job();
    assert_string_equal(outline(), "store0 copy1 wait0! ");
    CONTAINS(reports, "32 of the timeline's events were overwritten");
    CONTAINS(reports, "4 of the job's cuout_timelines were overwritten");
    CONTAINS(reports, "raise CUOUT_TIMELINE_SIZE, or record fewer blocks with CUOUT_BLOCK");
    CONTAINS(reports, "leaves out 3 spans");
    CONTAINS(reports, "5 of the job's cuout_timelines found no free track");
    fail_with("cuout stats " PATH, 1, "leaves out 3 spans");
    fail_with("cuout trace " PATH, 1, "leaves out 3 spans");
    PRINTS("cuout cat " PATH, "");
}

CASE(a_span_whose_end_may_be_in_a_missing_block_is_lost_and_not_hung)
{
    begin_job(PATH, -1);
    struct recording ended = start_warp(0, 0, 0, 0), hung = start_warp(1, 1, 0, 0);
    uint32_t load = begin_at(&ended, 100, LOAD_SITE, 0);
    begin_at(&hung, 100, MATH_SITE, 0);
    put_warp(&ended);
    put_warp(&hung);
    end_block();
    end_at(&ended, 200, load);
    end_warp(&ended, 300);
    job.loses_block = true;
    end_block();
    begin_at(&hung, 400, WAIT_SITE, 0);
    put_warp(&hung);
    end_job();
    assert_string_equal(outline(), "math0! wait1! ");
    CONTAINS(reports, "is missing 1 block");
    CONTAINS(reports, "leaves out 1 span ");
}

CASE(tokens_end_in_any_order_and_a_second_end_changes_nothing)
{
    enum { TOKENS = 3001 };
    static uint32_t tokens[TOKENS];
    begin_job(PATH, -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    for (uint32_t i = 0; i < TOKENS; i++)
        tokens[i] = begin_at(&warp, 0, COPY_SITE, i);
    for (uint32_t i = 0; i < TOKENS; i++) {
        end_at(&warp, 10 * (i + 1), tokens[i * 1000 % TOKENS]);
        if (i == 1)
            end_at(&warp, 25, tokens[0]);
    }
    end_at(&warp, 50000, tokens[5]);
    end_at(&warp, 50000, warp.cursor + 2);
    end_warp(&warp, 64000);
    end_job();
    assert_int_equal(read_spans(), TOKENS);
    for (uint32_t i = 0; i < TOKENS; i++)
        assert_in_range(got[i * 1000 % TOKENS].duration_ns, 10 * i + 9, 10 * i + 11);
    fail_with("cuout stats " PATH, 0, "3 calls of cuout_span_end matched no open span");
}

CASE(sites_past_the_limit_share_a_name_and_labels_last_for_one_context)
{
    begin_job(PATH, -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    span_at(&warp, 0, 10, 0, 0);
    span_at(&warp, 20, 30, CUOUT_SPAN_SITES + 1, 0);
    put_warp(&warp);
    put_field(FIELD_CONTEXT, &job.context, sizeof job.context, NULL, 0);
    span_at(&warp, 40, 50, LOAD_SITE, 0);
    end_warp(&warp, 6400);
    end_job();
    assert_string_equal(outline(), "(other spans)0 (other spans)0 (other spans)0 ");
    CONTAINS(reports, "passed its limit of 1000 sites of spans, so \"(other spans)\" names 2 spans");
}

CASE(a_malformed_block_is_reported_and_the_rest_is_read)
{
    static const char zeros[128];
    static const struct {
        enum field_tag tag;
        size_t size;
    } fields[] = {{FIELD_CONTEXT, 16}, {FIELD_LABEL, 40},           {FIELD_VISIT, 56},
                  {FIELD_VISIT, 72},   {FIELD_TIMELINE_LOSSES, 16}, {FIELD_NOTE, 40}};
    for (size_t i = 0; i <= COUNT(fields); i++) {
        begin_job(PATH, -1);
        if (i < COUNT(fields)) {
            begin_block();
            put_field(fields[i].tag, zeros, fields[i].size, NULL, 0);
        } else {
            put_field(FIELD_VISIT, zeros, sizeof(struct stored_visit), NULL, 0); /* with no context */
        }
        end_block();
        struct recording warp = start_warp(0, 0, 0, 0);
        begin_block();
        put_field(FIELD_NOTE + 100, zeros, 3, NULL, 0); /* a later release's */
        span_at(&warp, 0, 10, WAIT_SITE, 0);
        end_warp(&warp, 6400);
        end_job();
        assert_string_equal(outline(), "wait0 ");
        CONTAINS(reports, "has a malformed block");
        PRINTS("cuout cat " PATH, "");
    }
}

/* Writes the file that is kept as tests/captures/lossy/timeline.cuout, which has each kind of field. */
CHILD(write_kept_timeline)
{
    begin_job("timeline.cuout", 2);
    job.context.flags = CUO_EVENTS_CROSS_THE_LINK;
    struct recording warp = start_warp(5 * 64 + 1, 37, 1, 0), hung = start_warp(5 * 64 + 2, 37, 2, 0);
    uint32_t load = begin_at(&warp, 1000, LOAD_SITE, 7);
    span_at(&warp, 2000, 3000, MATH_SITE, 0x3fc00000);
    uint32_t copy = begin_at(&warp, 4000, COPY_SITE, 0xffffffff);
    put_message(&warp, 4500, "inside\n");
    put_warp(&warp);
    end_block();
    end_at(&warp, 5000, load);
    end_at(&warp, 8000, copy);
    end_warp(&warp, 64000);
    span_at(&hung, 100, 200, WAIT_SITE, 0);
    lose_events(&hung);
    begin_at(&hung, 1000, WAIT_SITE, 0);
    put_warp(&hung);
    put_note(&hung, 1100, 5);
    put_field(FIELD_TIMELINE_LOSSES, &(struct stored_losses){1, 4, 0}, sizeof(struct stored_losses), NULL, 0);
    end_block();
    job.context = (struct stored_context){.device = -1, .kilohertz = 1000000};
    job.gigahertz = 1;
    struct recording host = start_warp(0, 1, 0, 0);
    host.stored.launch = 0;
    host.stored.start_time += OFFSET;
    span_at(&host, 500, 5500, STORE_SITE, 0);
    end_warp(&host, 6400);
    end_job();
}

CASE(the_kept_timeline_is_still_read)
{
    succeed("cp '" SOURCE_DIR "/tests/captures/lossy/timeline.cuout' " PATH);
    assert_string_equal(outline(), "load0 math1 copy0 wait0! store0 ");
    assert_true(got[1].start_ns == EPOCH + OFFSET + 2000 && got[1].duration_ns == 1000 && got[1].payload == 1.5);
    assert_true(got[4].device == -1 && got[4].start_ns == EPOCH + OFFSET + 500 && got[4].duration_ns == 5000);
    CONTAINS(reports, "6 of the timeline's events were");
    CONTAINS(reports, "1 of the job's cuout_timelines were overwritten");
}

CASE(the_calls_refuse_bad_arguments_and_fill_a_later_struct)
{
    struct {
        cuout_span_info info;
        uint64_t later;
    } wide[2] = {{.later = 1}, {.later = 1}};
    size_t count;
    FAILS(cuout_spans_open(&spans, "absent.cuout", NULL), CUOUT_ERR_IO, "cannot open absent.cuout");
    succeed("echo some text >text");
    FAILS(cuout_spans_open(&spans, "text", &count), CUOUT_ERR_INVALID, "not a capture file");
    assert_null(spans);
    FAILS(cuout_spans_open(NULL, PATH, NULL), CUOUT_ERR_INVALID, "NULL");
    FAILS(cuout_spans_close(NULL), CUOUT_ERR_INVALID, "NULL");
    begin_job(PATH, -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    span_at(&warp, 0, 10, WAIT_SITE, 0);
    span_at(&warp, 20, 30, LOAD_SITE, 0);
    end_warp(&warp, 6400);
    end_job();
    OK(cuout_spans_open(&spans, PATH, NULL));
    FAILS(cuout_spans_read(spans, got, 8, 1, &count), CUOUT_ERR_INVALID, "sizeof(cuout_span_info)");
    FAILS(cuout_spans_read(spans, NULL, sizeof *got, 1, &count), CUOUT_ERR_INVALID, "buffer is NULL");
    OK(cuout_spans_read(spans, &wide->info, sizeof *wide, 2, &count));
    assert_true(count == 2 && !wide[0].later && !strcmp(wide[1].info.name, "load"));
    OK(cuout_spans_close(spans));
}
