/* What the report puts first, for the hangs and faults that it is meant for. */
#include "seats.h"
#include "support.h"

#include "notes/report.h"

enum { SMS = 132, SEATS = SMS * CUOUT_SEATS_PER_SM, NONE = -1 };

static struct own_table table;
static struct notes_snapshot snapshots[8];
static size_t snapshot_count;
static uint64_t base;

static void add_device(int device)
{
    base = base ? base : wall_time() - 60000 * CUO_MS;
    OK(cuo_notes_add_table(&table, getenv("CUOUT_NOTES_DIR"), device, SEATS, 16 * MIB));
}

/* Keeps the notes so far as those of a rank that was killed, and begins again. */
static void end_rank(int rank)
{
    struct notes_snapshot *snapshot = &snapshots[snapshot_count++];
    OK(cuo_snapshot_of_process(snapshot));
    snapshot->rank = rank;
    snapshot->process = 100 + (unsigned)rank;
    snapshot->is_running = false;
    cuo_notes_remove_table(&table);
}

static const char *report_with(struct note_filter filter, size_t top)
{
    static struct buffer text;
    if (!snapshot_count)
        end_rank(NONE);
    text.size = 0;
    assert_true(cuo_notes_report(snapshots, snapshot_count, &filter, top, &text));
    return text.bytes;
}

static const char *report(void)
{
    return report_with((struct note_filter){0}, CUO_DEFAULT_TOP);
}

static const char *after_lines(const char *text, int count)
{
    for (; count; count--, text++)
        assert_non_null(text = strchr(text, '\n'));
    return text;
}

static const char *line_of(const char *text, int number)
{
    static char line[1024];
    text = after_lines(text, number);
    snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\n"), text);
    return line;
}

/* A producer and a consumer in each block. In `hung_block` they stop in rounds 50005 and 50001. */
static void run_pipeline(int64_t launch, uint32_t first_seat, uint64_t start, int hung_block, bool says_done)
{
    uint32_t waits[] = {site_in(&table, "ii", "producer waits empty[%d] it %d", 45),
                        site_in(&table, "ii", "consumer waits full[%d] it %d", 55)};
    uint32_t done = site_in(&table, "", "done", 69);
    for (uint32_t block = 0; block < SMS; block++) {
        for (uint32_t number = 0; number < 2; number++) {
            struct warp warp =
                sit(&table, block * CUOUT_SEATS_PER_SM + first_seat + number, launch, block, number, start);
            bool hangs = (int)block == hung_block;
            uint32_t round = !hangs ? 59999 : number ? 50001 : 50005;
            uint64_t time = start + round * 130 + block * 37 % SMS * 100 + number * 32;
            LEAVE(warp, waits[number], time, round % 4, round);
            if (says_done && !hangs)
                LEAVE(warp, done, time + 96, 0);
        }
    }
}

CASE(a_hung_pipeline_comes_first)
{
    add_device(0);
    run_pipeline(1, 0, base, 37, false);
    assert_string_equal(
        after_lines(report(), 1),
        "device 0, launch 1: 264 warps in 132 blocks\n"
        "  1 warp (block 37 warp 1), 1.3 ms old: consumer waits full[1] it 50001  [pipe.cu:55]\n"
        "  1 warp (block 37 warp 0), 1.3 ms old: producer waits empty[1] it 50005  [pipe.cu:45]\n"
        "  131 warps (oldest: block 0 warp 0), 13 us old: producer waits empty[3] it 59999  [pipe.cu:45]\n"
        "    all: blocks 0-36 warp 0; blocks 38-131 warp 0\n"
        "  131 warps (oldest: block 0 warp 1), 13 us old: consumer waits full[3] it 59999  [pipe.cu:55]\n"
        "    all: blocks 0-36 warp 1; blocks 38-131 warp 1\n");
}

CASE(a_hung_pipeline_comes_before_the_blocks_that_are_done)
{
    add_device(0);
    run_pipeline(1, 0, base, 37, true);
    assert_string_equal(after_lines(report(), 2),
                        "  1 warp (block 37 warp 1), 1.3 ms old: consumer waits full[1] it 50001  [pipe.cu:55]\n"
                        "  1 warp (block 37 warp 0), 1.3 ms old: producer waits empty[1] it 50005  [pipe.cu:45]\n"
                        "  262 warps (oldest: block 0 warp 0), 13 us old: done  [pipe.cu:69]\n"
                        "      96 ns earlier: producer waits empty[3] it 59999  [pipe.cu:45]\n"
                        "    all: blocks 0-36 warps 0-1; blocks 38-131 warps 0-1\n");
    CONTAINS(report_with((struct note_filter){0}, 1), "it 50001  [pipe.cu:55]\n  and 2 more groups\n");
}

/* The last wave of a grid of a million blocks of 8 warps. Most tiles have 64 steps, and the others all differ. */
static void run_last_wave(void)
{
    uint32_t id = site_in(&table, "ii", "tile %d, step %d", 12);
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        uint32_t block = 999999 - seat / 8;
        uint64_t time = base + 20 * CUO_MS - seat;
        LEAVE(sit(&table, seat, 1, block, seat % 8, base), id, time, block, seat % 3 ? 64 : 100 + seat);
    }
}

CASE(a_hung_block_among_a_million_comes_first)
{
    add_device(0);
    run_last_wave();
    for (uint32_t number = 0; number < 8; number++)
        LEAVE(sit(&table, 800 + number, 1, 123456, number, base), site_in(&table, "ii", "tile %d, step %d", 12),
              base + CUO_MS, 123456, 64);
    const char *text = report();
    assert_string_equal(line_of(text, 2),
                        "  8 warps (oldest: block 123456 warp 0), 19 ms old: tile 123456, step 64  [pipe.cu:12]");
    assert_string_equal(line_of(text, 3), "    all: block 123456 warps 0-7");
    CONTAINS(text, "\n    with other values: block 998945 warp ");
    assert_null(strstr(text, "more group"));
}

CASE(a_warp_that_trapped_comes_first)
{
    add_device(0);
    run_last_wave();
    add_device(1);
    run_last_wave();
    struct warp warp = sit(&table, 77, 1, 5 | UINT64_C(2) << 32, 3, base);
    LEAVE(warp, site_in(&table, "ii", "tile %d, step %d", 12), base + 20 * CUO_MS - 2000, 5, 64);
    LEAVE(warp, site_in(&table, "i", "loads index %d", 20), base + 20 * CUO_MS - 500, -1);
    table.entry->has_faulted = 1;
    const char *text = report();
    CONTAINS(line_of(text, 0), ": killed after a fault");
    CONTAINS(line_of(text, 1), "device 1, launch 1: 8448 warps in 1057 blocks; a kernel has faulted");
    assert_string_equal(line_of(text, 2), "  1 warp (block 5,2,0 warp 3), 500 ns old: loads index -1  [pipe.cu:20]");
    assert_string_equal(line_of(text, 3), "      1.5 us earlier: tile 5, step 64  [pipe.cu:12]");
}

CASE(a_warp_that_spins_on_comes_first)
{
    add_device(0);
    run_last_wave();
    LEAVE(sit(&table, 9, 1, 42, 1, base), site_in(&table, "ii", "tile %d, step %d", 12), base + 900 * CUO_MS, 42, 64);
    CONTAINS(line_of(report(), 2), "  1 warp (block 42 warp 1), 0 ns old");
}

CASE(in_one_block_the_warp_that_missed_the_barrier_comes_first)
{
    add_device(0);
    for (uint32_t number = 0; number < 32; number++)
        LEAVE(sit(&table, number, 1, 0, number, base), site_in(&table, "", number == 9 ? "polls" : "barrier", 1),
              base + number, 0);
    CONTAINS(line_of(report(), 2), "  1 warp (block 0 warp 9)");
    assert_string_equal(line_of(report(), 4), "    all: block 0 warps 0-8,10-31");
}

/* 30 launches of a pipeline have left remains, and launch 16 is another. */
static void run_launches_around_16(void)
{
    add_device(0);
    for (uint32_t launch = 1; launch <= 31; launch++)
        if (launch != 16)
            run_pipeline(launch, 2 * launch, base + launch * 10 * CUO_MS, NONE, false);
}

CASE(remains_do_not_crowd_out_a_hung_launch_of_the_same_kernel)
{
    run_launches_around_16();
    run_pipeline(16, 0, base + 160 * CUO_MS, 37, false);
    CONTAINS(line_of(report(), 1), "launch 31:");
    CONTAINS(line_of(report(), 7),
             "  launch 16: 1 warp (block 37 warp 1), 151 ms old: consumer waits full[1] it 50001");
    CONTAINS(report(), "\n  and 20 more launches\n");
    const char *text = report_with((struct note_filter){.has_launch = true, .launch = 16}, 10);
    CONTAINS(line_of(text, 2), "it 50001");
    assert_null(strstr(text, "other launches"));
}

CASE(remains_do_not_crowd_out_a_kernel_that_is_stuck_as_a_whole)
{
    run_launches_around_16();
    for (uint32_t block = 0; block < SMS; block++)
        LEAVE(sit(&table, block * CUOUT_SEATS_PER_SM, 16, block, 0, base), site_in(&table, "", "waits for a peer", 9),
              base + 160 * CUO_MS, 0);
    CONTAINS(line_of(report(), 7), "  launch 16: 132 warps (oldest: block 0 warp 0)");
}

static void run_rank(int rank, int step)
{
    add_device(rank);
    LEAVE(sit(&table, 0, 1, 0, 0, base), site_in(&table, "ii", "rank %d, step %d", 1), base, rank, step);
    end_rank(rank);
}

CASE(the_rank_that_differs_is_named_and_shown_first)
{
    for (int rank = 0; rank < 4; rank++)
        run_rank(rank, rank == 2 ? 7 : 8);
    const char *text = report();
    assert_string_equal(line_of(text, 0), "rank 2, process 102 differs from the others");
    CONTAINS(line_of(text, 4), "rank 2, step 7");
    CONTAINS(line_of(text, 8), "rank 0, step 8");
    assert_string_equal(after_lines(text, 10), "and 2 more of the 4 processes, which --top all shows\n");
    CONTAINS(report_with((struct note_filter){0}, SIZE_MAX), "rank 3, step 8");
}

CASE(of_two_ranks_the_one_with_a_hung_block_differs)
{
    for (int rank = 0; rank < 2; rank++) {
        add_device(0);
        run_pipeline(1, 0, base, rank ? 37 : NONE, false);
        end_rank(rank);
    }
    assert_string_equal(line_of(report(), 0), "rank 1, process 101 differs from the others");
    CONTAINS(line_of(report(), 4), "it 50001");
}

CASE(a_rank_differs_by_having_no_notes_no_file_or_another_fate)
{
    run_rank(0, 8);
    run_rank(2, 8);
    run_rank(3, 8);
    CONTAINS(line_of(report(), 0), "rank 1 is not among these files");
    assert_string_equal(line_of(report(), 1), "none of the 3 processes here stands out");
    end_rank(1);
    assert_string_equal(line_of(report(), 0), "rank 1, process 101 differs from the others: it has no notes");
    assert_string_equal(line_of(report(), 1), "");
    snapshots[0].is_running = snapshots[1].is_running = true;
    assert_string_equal(line_of(report(), 1), "rank 3, process 103 differs from the others");
}

CASE(the_brief_report_has_the_odd_device_in_a_dozen_lines)
{
    struct buffer text = {0};
    assert_true(cuo_notes_report_briefly(&text));
    assert_int_equal(text.size, 0);
    for (int device = 0; device < 8; device++) {
        add_device(device);
        run_pipeline(1, 0, base, device == 6 ? 37 : NONE, false);
    }
    assert_true(cuo_notes_report_briefly(&text));
    assert_string_equal(line_of(text.bytes, 0),
                        "device 6, launch 1: 264 warps in 132 blocks; differs from the other devices");
    CONTAINS(line_of(text.bytes, 1), "consumer waits full[1] it 50001");
    assert_string_equal(after_lines(text.bytes, 11), "");
    cuo_buffer_free(&text);
}

CASE(text_from_a_file_cannot_act_on_a_terminal)
{
    add_device(0);
    LEAVE(sit(&table, 0, 1, 0, 0, base), site_in(&table, "i", "a\033[2J\n%c\xff", 1), base, '\r');
    LEAVE(sit(&table, 1, 1, 1, 0, base), site_in(&table, "ii", "%*d", 2), base, 4000, 1);
    end_rank(NONE);
    snprintf(snapshots->program, sizeof snapshots->program, "p\033");
    snprintf(snapshots->host, sizeof snapshots->host, "h\a");
    CONTAINS(report(), "(p\\x1b on h\\x07)");
    CONTAINS(report(), "old: a\\x1b[2J\\n\\r\\xff  [");
    CONTAINS(line_of(report(), 3), "   ...  [pipe.cu:2]");
}

#ifdef __linux__
LINUX_CASE(the_command_takes_filters_and_a_top)
{
    char folder[4096];
    setenv("CUOUT_NOTES_DIR", getcwd(folder, sizeof folder), 1);
    add_device(0);
    run_pipeline(4, 0, base, 37, true);
    CONTAINS(line_of(succeed("cuout where *.notes"), 2), "  1 warp (block 37 warp 1), ");
    CONTAINS(succeed("cuout where --block 30-39 *.notes"), "all: blocks 30-36 warps 0-1; blocks 38-39 warps 0-1\n");
    CONTAINS(succeed("cuout where --top 2 --launch 4 *.notes"), "\n  and 1 more group\n");
    CONTAINS(fail_with("cuout where --launch 5 *.notes", 0, "nothing is from launch 5; the"),
             "no notes pass the filters");
    fail_with("cuout where --thread 0 *.notes", 2, "where does not take --thread");
    CONTAINS(fail_with("cuout where *.notes absent", 1, "cannot open absent"), "it 50001");
    CONTAINS(fail_with("cuout where *.notes $$; exit $?", 1, "has no notes file"),
             " differs from the others: it has no notes\n");
}
#endif
