/* cuout trace and cuout stats, on capture files that have timelines. */
#include "timeline_file.h"

#include "notes/store.h"
#include "os/os.h"

/* Prints each event that jq's `condition` chooses as "process/thread: name", and then what `more` gives. */
#define EVENTS(condition, more)                                                                      \
    " | jq -r '.traceEvents | def names(kind): map(select(.name == kind) | "                         \
    "{key: \"\\(.tid)\", value: (.args.name | ltrimstr(\"[\") | rtrimstr(\"]\"))}) | from_entries; " \
    "names(\"process_name\") as $p | names(\"thread_name\") as $t | .[] | select(" condition ") | "  \
    "\"\\($p[\"\\(.pid)\"])/\\($t[\"\\(.tid)\"]): \\(.name)" more "\"'"

/* Parses a picture, and prints a Python expression of its elements `all`, with tags that have no namespace. */
#define SVG(path, expression)                                                                             \
    "python3 -c 'import xml.etree.ElementTree as E; all = list(E.parse(\"" path "\").iter())\n"           \
    "for e in all: e.tag = e.tag.split(\"}\")[1]\n"                                                       \
    "of = lambda tag, kind=None: [e for e in all if e.tag == tag and kind in (None, e.get(\"class\"))]\n" \
    "print(" expression ")'"

/* Fails unless the slices of each thread nest. Prints the number of spans, and of threads. */
#define CHECK_NESTING                                                                        \
    " | python3 -c 'import json, sys\n"                                                      \
    "events, stacks = json.load(sys.stdin)[\"traceEvents\"], {}\n"                           \
    "for e in sorted((e for e in events if e[\"ph\"] == \"X\"), key=lambda e: e[\"ts\"]):\n" \
    "    start = round(e[\"ts\"] * 1000); stop = start + round(e[\"dur\"] * 1000)\n"         \
    "    stack = stacks.setdefault(e[\"tid\"], [])\n"                                        \
    "    while stack and stack[-1] <= start: stack.pop()\n"                                  \
    "    assert not stack or stop <= stack[-1], e\n"                                         \
    "    stack.append(stop)\n"                                                               \
    "print(sum(e.get(\"cat\") == \"span\" and e[\"ph\"] != \"e\" for e in events), len(stacks))'"

static void make_small(const char *path, int rank, uint64_t offset)
{
    begin_job(path, rank);
    job.context.clock_offset = offset + 900;
    struct recording first = start_warp(3 * 64, 7, 1, 0), second = start_warp(64, 8, 0, 0),
                     silent = start_warp(9, 9, 0, 0);
    put_message(&first, 1500, "inside\n");
    put_message(&silent, 2500, "elsewhere\n");
    span_at(&first, 1000, 2000, LOAD_SITE, 42);
    put_note(&first, 1250, 5);
    end_warp(&first, 6400);
    end_block();
    job.context.clock_offset = offset;
    second.stored.launch = 2;
    span_at(&second, 3000, 4000, MATH_SITE, 0x7fc00000);
    end_warp(&second, 6400);
    put_note(&first, 1250, 5);
    end_block();
    job.context = (struct stored_context){.device = -1, .kilohertz = 1000000};
    job.gigahertz = 1;
    struct recording host = start_warp(0, 4, 0, offset);
    span_at(&host, offset + 500, offset + 5500, STORE_SITE, 0);
    end_warp(&host, offset + 6400);
    end_job();
}

CASE(spans_messages_and_notes_lie_on_their_warps_tracks_on_one_axis)
{
    static const char wanted[] = "host/thread 4: timeline 0 6.4\n"
                                 "host/thread 4: store 0.5 5\n"
                                 "device 0, SM 1/block 8,0,0 warp 0: launch 2 0 6.4\n"
                                 "device 0, SM 1/block 8,0,0 warp 0: math 3 1\n"
                                 "device 0, SM 3/block 7,0,0 warp 1: launch 1 0 6.4\n"
                                 "device 0, SM 3/block 7,0,0 warp 1: load 1 1\n"
                                 "device 0, SM 3/block 7,0,0 warp 1: round 5 1.25 null\n"
                                 "device 0, SM 3/block 7,0,0 warp 1: inside 1.5 null\n"
                                 "device 0/launch 1: elsewhere 2.5 null\n"
                                 "device 0/launch 1: launch 1 2.5 0.001\n";
    make_small("run.cuout", -1, OFFSET);
    PRINTS("cuout trace run.cuout" EVENTS(".ph != \"M\"", " \\(.ts + 0) \\(.dur | if . then . + 0 else . end)"),
           wanted);
    succeed("cmp <(cuout trace run.cuout) <(cat run.cuout | cuout trace -)");
    PRINTS("cuout trace run.cuout | jq -c '.traceEvents[] | select(.name == \"load\" or .name == \"math\") | .args'",
           "{\"cycles\":1400,\"payload\":\"nan\",\"line\":20,\"file\":\"k.cu\"}\n"
           "{\"cycles\":1400,\"payload\":42,\"line\":10,\"file\":\"k.cu\"}\n");
}

CASE(ranks_are_aligned_by_the_wall_clock_and_filters_choose_spans)
{
#define CHOSEN(options)    \
    "cuout trace " options \
    " 0.cuout 1.cuout | jq -r '.traceEvents[] | select(.cat == \"span\" or .cat == \"note\") | .name' | xargs"
    make_small("0.cuout", 0, OFFSET);
    make_small("1.cuout", 1, OFFSET + 64000);
    PRINTS("cuout trace 1.cuout 0.cuout" EVENTS(".name == \"load\"", " \\(.ts + 0)"),
           "rank 0, device 0, SM 3/block 7,0,0 warp 1: load 1\nrank 1, device 0, SM 3/block 7,0,0 warp 1: load 65\n");
    PRINTS(CHOSEN("--rank 1"), "store math load round 5\n");
    PRINTS(CHOSEN("--rank 1 --block 8"), "store math\n");
    PRINTS(CHOSEN("--rank ' 0 ' --thread 40"), "store load round 5\n");
    PRINTS(CHOSEN("--launch 2"), "math math\n");
    PRINTS(CHOSEN("--from 2.5us --until '0.06 MS'"), "store math\n");
    PRINTS("cuout cat --rank 1 --prefix '{rank} {device_time_ns} ' 0.cuout 1.cuout",
           "1 1700000000000001500 inside\n1 1700000000000002500 elsewhere\n");
    PRINTS("cuout cat --format jsonl 0.cuout | grep -o 'device_time_ns[^,]*'",
           "device_time_ns\":1700000000000001500\ndevice_time_ns\":1700000000000002500\n");
    fail_with("cuout trace --from 5 0.cuout", 2, "--from is \"5\"; it takes a time");
    fail_with("cuout trace --until nans 0.cuout", 2, "--until is \"nans\"");
    fail_with("cuout trace --from 2us --until 1us 0.cuout", 2, "--until must be later");
    fail_with("cuout trace --from 1s 0.cuout", 2, "past the end of the trace");
    fail_with("cuout trace --rank -1 0.cuout", 2, "--rank is \"-1\"");
    fail_with("cuout trace --top 3 0.cuout", 2, "only for a picture");
    fail_with("cuout trace -o m.png 0.cuout", 2, "cannot write a .png file; end the name in .svg");
    fail_with("cuout trace -o m.PDF 0.cuout", 2, "cannot write a .pdf file");
    succeed("test ! -e m.png && cuout trace -o m.png.trace 0.cuout");
}

static void make_overlapping(uint32_t in_flight)
{
    static uint32_t tokens[200];
    begin_job("run.cuout", -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    for (uint32_t i = 0; i < 100 + in_flight; i++) {
        uint32_t wait = begin_at(&warp, 100 * i, WAIT_SITE, 0);
        if (i >= in_flight)
            end_at(&warp, 100 * i + 20, tokens[i - in_flight]);
        if (i < 100)
            tokens[i] = begin_at(&warp, 100 * i + 40, COPY_SITE, i);
        end_at(&warp, 100 * i + 60, wait);
    }
    end_warp(&warp, 32000);
    end_job();
}

CASE(overlapping_spans_get_tracks_on_which_they_nest)
{
    make_overlapping(3);
    PRINTS("cuout trace run.cuout" CHECK_NESTING, "203 4\n");
    PRINTS("cuout trace run.cuout" EVENTS(".name == \"wait\"", "") " | uniq",
           "device 0, SM 0/block 0,0,0 warp 0: wait\n");
    make_overlapping(40);
    PRINTS("cuout trace run.cuout" CHECK_NESTING, "240 16\n");
    PRINTS("cuout trace -o run.svg run.cuout && grep -c 'drawn over each other' run.svg", "1\n");
}

CASE(the_id_that_perfetto_appends_cannot_be_read_as_part_of_a_warps_name)
{
    make_small("run.cuout", -1, OFFSET);
    PRINTS("cuout trace --block 7 run.cuout | jq -r '.traceEvents[] | select(.ph == \"M\") | .args.name // empty'",
           "[host]\n[thread 4]\n[device 0, SM 3]\n[block 7,0,0 warp 1]\ndevice 0\nlaunch 1\n");
}

CASE(many_short_warps_share_their_hardware_tracks)
{
    begin_job("run.cuout", -1);
    job.step = 1024;
    for (uint32_t block = 0; block < 2000; block++) {
        uint64_t start = block / 4 * 1510;
        struct recording warp = start_warp(64 + block % 4, block, 0, start);
        span_at(&warp, start + 10, start + 1490, WAIT_SITE, 0);
        end_warp(&warp, start + 1500);
        if (block == 1002)
            put_message(&warp, start + 700, "here\n");
    }
    end_job();
    CONTAINS(succeed("cuout trace run.cuout" CHECK_NESTING), "2000 ");
    PRINTS("cuout trace run.cuout" EVENTS(".name == \"here\" or .name == \"block 1002,0,0 warp 0\"", ""),
           "device 0, SM 1/warp slot 2: block 1002,0,0 warp 0\ndevice 0, SM 1/warp slot 2: here\n");
    PRINTS("cuout trace run.cuout | grep -c thread_name", "4\n");
}

CASE(stats_give_each_spans_count_median_tail_and_share)
{
    begin_job("run.cuout", -1);
    job.gigahertz = 1;
    struct recording busy = start_warp(0, 0, 0, 0), other = start_warp(1, 0, 1, 0), hung = start_warp(2, 37, 3, 0);
    for (uint32_t i = 0; i < 200; i++)
        span_at(&busy, 4000 * i, 4000 * i + 10 * (i * 77 % 200 + 1), LOAD_SITE, 0);
    end_warp(&busy, 800000);
    uint32_t first = begin_at(&other, 0, COPY_SITE, 0), second = begin_at(&other, 16000, COPY_SITE, 0);
    end_at(&other, 32000, first);
    end_at(&other, 48000, second);
    end_warp(&other, 64000);
    begin_at(&hung, 400000, MATH_SITE, 0x3fc00000);
    put_warp(&hung);
    end_job();
    PRINTS("cuout stats run.cuout | sed -n '/^By span/,$p'",
           "By span\n"
           "       count     median       99th   share  unfinished\n"
           "           1          -          -   50.0%           1  math  k.cu:20\n"
           "         200    1.00 us    1.98 us   25.1%           0  load  k.cu:10\n"
           "           2    32.0 us    32.0 us   75.0%           0  copy  k.cu:40\n"
           "\nEach warp's last unfinished span, by when it began\n"
           "      400 us  device 0, launch 1, block 37,0,0 warp 3: math  k.cu:20, payload 1.5\n");
    CONTAINS(succeed("cuout stats --top 1 run.cuout"), "and 2 more");
}

/* Writes two replays of a graph, far apart, in which each of 64 warps has an event every `gap` ns. */
static void make_busy(uint32_t flags, uint64_t gap)
{
    begin_job("run.cuout", -1);
    job.context.flags = flags;
    for (uint32_t i = 0; i < 128; i++) {
        uint64_t start = i / 64 * 10000000;
        struct recording warp = start_warp(i % 64, i % 64, 0, start);
        for (uint64_t n = 0; n < 200; n += 2)
            span_at(&warp, start + n * gap, start + (n + 1) * gap, WAIT_SITE, 0);
        end_warp(&warp, start + 200 * gap);
    }
    end_job();
}

CASE(a_busy_link_is_reported)
{
    make_busy(CUO_EVENTS_CROSS_THE_LINK, 128);
    fail_with("cuout stats run.cuout", 0, "launch 1 on device 0 wrote 500 million events a second");
    fail_with("cuout trace run.cuout", 0, "set CUOUT_TIMELINE=device, or record fewer blocks with CUOUT_BLOCK");
    make_busy(CUO_EVENTS_CROSS_THE_LINK, 192);
    succeed("cuout stats run.cuout");
    make_busy(0, 128);
    succeed("cuout stats run.cuout");
}

static void run_producer(uint32_t block, uint32_t rounds, bool hangs)
{
    struct recording warp = start_warp(block * 64, block, 0, 0);
    uint32_t tokens[2];
    for (uint32_t round = 0; round < rounds + 2; round++) {
        uint64_t time = 1000 * round + block % 7 * 30;
        if (round >= 2)
            end_at(&warp, time, tokens[round % 2]);
        if (round >= rounds)
            continue;
        span_at(&warp, time + 10, time + 250 + round * 37 % 200, WAIT_SITE, 0);
        tokens[round % 2] = begin_at(&warp, time + 460, COPY_SITE, round);
    }
    if (hangs) {
        begin_at(&warp, 1000 * (rounds + 1) + 300, WAIT_SITE, 0);
        put_note(&warp, 1000 * (rounds + 1) + 350, rounds);
        put_warp(&warp);
    } else {
        end_warp(&warp, 1000 * (rounds + 2));
    }
}

static void run_consumer(uint32_t block, uint16_t index, uint32_t rounds, bool hangs)
{
    struct recording warp = start_warp(block * 64 + index, block, index, 0);
    uint32_t all = begin_at(&warp, 100, LOAD_SITE, 0);
    for (uint32_t round = 0; round < rounds; round++) {
        uint64_t time = 1000 * (round + 2) + block % 7 * 30, ready = time + 100 + (round * 53 + index * 29u) % 200;
        span_at(&warp, round ? time : 200, ready, WAIT_SITE, 0);
        span_at(&warp, ready + 10, time + 980, MATH_SITE, 0);
    }
    if (index == 1)
        put_message(&warp, 2500, "first tile\n");
    if (hangs) {
        begin_at(&warp, 1000 * (rounds + 2) + 200, WAIT_SITE, 0);
        put_warp(&warp);
        return;
    }
    end_at(&warp, 1000 * (rounds + 2) + 200, all);
    span_at(&warp, 1000 * (rounds + 2) + 210, 1000 * (rounds + 4), STORE_SITE, 0);
    end_warp(&warp, 1000 * (rounds + 4) + 100);
}

/* A pipeline of a producer and two consumers in each of 40 blocks. Block 37 hangs half way. */
static void make_pipeline(uint32_t rounds)
{
    begin_job("run.cuout", -1);
    for (uint32_t block = 0; block < 40; block++, end_block()) {
        run_producer(block, block == 37 ? rounds / 2 : rounds, block == 37);
        for (uint16_t index = 1; index < 3; index++)
            run_consumer(block, index, block == 37 ? rounds / 2 : rounds, block == 37 && index == 2);
    }
    end_job();
}

CASE(a_picture_prefers_unfinished_rows_and_says_what_it_leaves_out)
{
    make_pipeline(16);
    PRINTS("cuout trace run.cuout" EVENTS(".cat == \"unfinished\"", " \\((.ts + .dur) * 10 | round)"),
           "device 0, SM 37/block 37,0,0 warp 0: wait (unfinished) 221\n"
           "device 0, SM 37/block 37,0,0 warp 2: load (unfinished) 221\n"
           "device 0, SM 37/block 37,0,0 warp 2: wait (unfinished) 221\n");
    succeed("cuout trace --top 7 -o top.SVG run.cuout");
    PRINTS(SVG("top.SVG", "[e.text for e in of(\"text\", \"head\") + of(\"text\", \"bad\")]"),
           "['device 0, SM 0', 'device 0, SM 37', 'block 37,0,0 warp 0', 'block 37,0,0 warp 2']\n");
    PRINTS(
        SVG("top.SVG",
            "{round(float(e.get(\"x\")) + float(e.get(\"width\")) + .5) for e in of(\"rect\", \"open\")[1:]}, "
            "len(of(\"rect\", \"open\")), len(of(\"path\", \"message\")), len(of(\"path\", \"note\")), of(\"script\")"),
        "{1104} 4 3 2 []\n"); /* the legend has one of each */
    const char *picture = read_file("top.SVG");
    CONTAINS(picture, "Shows 6 of 120 rows");
    CONTAINS(picture, "Leaves out 38 messages and notes");
    CONTAINS(picture, "<title>round 8</title>");
    CONTAINS(picture, "<title>copy 3: 1.54 \xc2\xb5s at 3.46 \xc2\xb5s\nblock 0,0,0 warp 0, launch 1</title>");
    succeed("cuout trace --top 1 -o run.svg run.cuout");
    CONTAINS(read_file("run.svg"), "Leaves out 1 of the 2 rows that have unfinished spans");
    succeed("cuout trace --block 0 --from 4.1us --until 5.1us -o run.svg run.cuout");
    PRINTS(SVG("run.svg", "[e.text[:3] for e in of(\"text\", \"dim mid\")[::2]], sorted(e.text[:6] for e in "
                          "of(\"title\") if \"copy\" in e.text)"),
           "['4.2', '4.4', '4.6', '4.8', '5.0'] ['copy 3', 'copy 4']\n");
    fail_with("cuout trace --block 99 -o run.svg run.cuout", 1, "the picture is empty, since no span or note passes");
}

CASE(notes_of_other_warps_and_earlier_launches_stay_out_of_a_picture)
{
    begin_job("run.cuout", -1);
    struct recording earlier = start_warp(1, 9, 0, 0), warp = start_warp(0, 1, 0, 400000);
    put_note(&earlier, 100, 1);
    put_note(&earlier, 400500, 2);
    span_at(&warp, 400000, 600000, 1, 0);
    end_warp(&warp, 600000);
    end_job();
    succeed("cuout trace -o run.svg run.cuout");
    assert_null(strstr(read_file("run.svg"), ">block 9"));
    CONTAINS(read_file("run.svg"), ">0 \xc2\xb5s<");
    PRINTS(SVG("run.svg", "max(float(e.get(\"width\")) for e in of(\"rect\", \"c0\")) > 800"), "True\n");
}

CASE(a_picture_of_many_spans_stays_small)
{
    make_pipeline(3000);
    succeed("cuout trace -o run.svg run.cuout");
    assert_in_range(strlen(read_file("run.svg")), 10 * KIB, 100 * KIB);
    PRINTS(SVG("run.svg", "sum(int(e.text.split()[1]) for e in of(\"title\") if e.text.startswith(\"math: \"))"),
           "57000\n"); /* two warps in each of nine blocks, and in block 37 */
}

CASE(a_name_stays_text)
{
    begin_job("run.cuout", -1);
    struct recording warp = start_warp(0, 0, 0, 0);
    span_at(&warp, 0, 3000, AWKWARD_SITE, 0);
    put_message(&warp, 100, AWKWARD);
    end_warp(&warp, 6400);
    end_job();
    PRINTS("cuout trace run.cuout | python3 -c 'import json, sys; print(*{ascii(e[\"name\"]) for e in "
           "json.load(sys.stdin)[\"traceEvents\"] if e.get(\"cat\") in (\"span\", \"info\")})'",
           "'<a href=\"x\">&amp;]]>\\\\ %s \\x1b\\ufffd\\uffff'\n");
    succeed("cuout trace -o run.svg run.cuout");
    PRINTS(SVG("run.svg", "of(\"a\"), ascii(of(\"title\")[-1].text)"),
           "[] '<a href=\"x\">&amp;]]>\\\\ %s \\ufffd\\ufffd\\ufffd'\n");
    assert_null(strchr(succeed("cuout stats run.cuout"), '\033'));
}

#ifdef __linux__
/* Leaves "round 77" in this process's notes file, as warp 1 of block 7 would on multiprocessor 0. */
static void leave_note(uint64_t time)
{
    char folder[4096];
    struct own_table table;
    assert_non_null(getcwd(folder, sizeof folder));
    OK(cuo_notes_add_table(&table, folder, 0, CUOUT_SEATS_PER_SM, 2 * MIB));
    table.entry->context = job.context.context;
    table.entry->clock_offset = job.context.clock_offset + 500;
    cuo_label_make((cuout_label *)(void *)table.bytes + 1, (struct label_strings){"i", "round %d", "k.cu"}, 70);
    char *cells = table.bytes + cuo_notes_label_bytes(table.entry->sites);
    uint32_t turn = 1u << CUOUT_TURN_SHIFT, warp = turn | CUOUT_SEAT_IS_TAKEN | 1;
    cuout_occupant occupant = {7, 0, 1, warp, EPOCH, 0, warp};
    cuout_note_cell cell = {(uint32_t)time, (uint32_t)(time >> 32) + turn, .first_values = {77}};
    memcpy(cells, &occupant, sizeof occupant);
    memcpy(cells + cuo_notes_column_bytes(table.entry->seats), &cell, sizeof cell);
}

LINUX_CASE(a_running_job_has_the_notes_of_its_notes_file)
{
#define NOTES EVENTS(".cat == \"note\"", " \\(.ts + 0)")
    char script[8192];
    begin_job("run.cuout", -1);
    job.context.clock_offset = cuo_wall_time() - EPOCH - 1000000;
    struct recording warp = start_warp(0, 7, 1, 0);
    begin_at(&warp, 1000, WAIT_SITE, 0);
    put_warp(&warp);
    leave_note(EPOCH + 1500);
    kill_job();
    static const char wanted[] = "device 0, SM 0/block 7,0,0 warp 1: round 77 1.5\n";
    PRINTS("CUOUT_NOTES_DIR=$PWD cuout trace run.cuout 2>err" NOTES "; grep -q 'still running' err", wanted);
    snprintf(script, sizeof script, "cp %s notes", cuo_notes_path());
    succeed(script);
    cuo_notes_end(false);
    PRINTS("CUOUT_NOTES_DIR=/nowhere cuout trace run.cuout notes 2>err" NOTES "; true", wanted);
    PRINTS("cuout trace -o alone.json notes && cat alone.json" NOTES,
           "device 0, SM 0/block 7,0,0 warp 1: round 77 0\n");
    fail_with("truncate -s 100 notes; cuout trace notes", 1, "notes");
}
#endif
