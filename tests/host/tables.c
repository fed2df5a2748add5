/* A large table's rows are filled on several threads, and must be the same as on one. */
#include "frame_file.h"
#include "wrap.h"

#include "os/os.h"

#include <cuout/detail/table.h>
#include <errno.h>

#define PATH "run.cuout"

/* The first two sites pass 8 MiB of rows a third of the way through, and so does the one with strings later. */
enum { WIDE, NARROW, STRINGS, SITES, ROUNDS = 10000 };

static struct machine {
    int cores;
    int refuses_each;    /* one start of a thread in this many fails, unless it is zero */
    bool cancels;        /* a thread never runs, as on Windows if it is joined before it begins */
    bool lacks_huge;     /* a large sheet cannot grow once a thread has started */
    bool lacks_small;    /* nothing else can grow then */
    int starts, running; /* the threads that were asked for, and those that are not yet joined */
    int most_running, refused_allocations;
} machine;

WRAPS(cuo_core_count);
WRAPS(cuo_thread_start);
WRAPS(cuo_thread_join);
WRAPS(cuo_realloc_huge);

int WRAPPER(cuo_core_count)(void)
{
    return machine.cores;
}

static void *do_nothing(void *argument)
{
    return argument;
}

int WRAPPER(cuo_thread_start)(cuo_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    machine.starts++;
    if (machine.refuses_each && machine.starts % machine.refuses_each == 0)
        return EAGAIN;
    if (++machine.running > machine.most_running)
        machine.most_running = machine.running;
    return REAL(cuo_thread_start)(thread, name, machine.cancels ? do_nothing : run, argument);
}

void WRAPPER(cuo_thread_join)(cuo_thread thread)
{
    machine.running--;
    REAL(cuo_thread_join)(thread);
}

void *WRAPPER(cuo_realloc_huge)(void *block, size_t bytes)
{
    assert_non_null(block);
    if (machine.lacks_huge && machine.starts)
        return NULL;
    bool lacks_small = machine.lacks_small;
    machine.lacks_small = false;
    block = REAL(cuo_realloc_huge)(block, bytes);
    machine.lacks_small = lacks_small;
    return block;
}

#ifdef __linux__
WRAPS(realloc);

void *WRAPPER(realloc)(void *block, size_t size)
{
    bool is_refused = machine.lacks_small && machine.starts;
    machine.refused_allocations += is_refused;
    return is_refused ? NULL : REAL(realloc)(block, size);
}
#endif

/* Most calls are from whole warps. The others have one lane, or every other one. */
static void write_run(bool has_strings)
{
    const struct site *sites[SITES] = {site_at("k.cu", 1, "%d %f", "id", 0), site_at("k.cu", 2, "%d", "i", 0),
                                       site_at("k.cu", 3, "%d %s", "is", 0)};
    begin_job(PATH, 3);
    for (int round = 0; round < ROUNDS; round++) {
        struct from from = {round / 1000, (unsigned)round / 4, (unsigned)round % 4 * 32, .time = (uint64_t)round};
        from.lanes = round % 16 == 5 ? 1u << round % 32 : round % 16 == 9 ? 0xaaaaaaaa : UINT32_MAX;
        union cell cells[64];
        for (int i = 0; i < 64; i++)
            cells[i] = i % 2 ? (union cell){.d = round + i / 64.0} : (union cell){.m = (uint64_t)round * 64 + i};
        put_frame(from, sites[WIDE], cells);
        put_frame(from, sites[NARROW], cells);
        for (int i = 1; i < 64; i += 2)
            cells[i] = (union cell){.bytes = {"abcdefg", (size_t)(round + i) % 8}};
        if (has_strings && round % 2)
            put_frame(from, sites[STRINGS], cells);
    }
    end_job();
}

struct rows {
    void *bytes[SITES];
    size_t sizes[SITES];
    int status; /* of the last read */
};

/* Reads `count` messages at a time. */
static struct rows read_on(struct machine wanted, size_t count)
{
    struct rows rows = {0};
    cuout_detail_table *table;
    const char *json;
    machine = wanted;
    OK(cuout_detail_table_open(&table, PATH, CUOUT_DETAIL_TABLE_COLUMNS, NULL, 0));
    while (!rows.status) {
        rows.status = cuout_detail_table_read(table, count);
        assert_int_equal(machine.running, 0);
    }
    machine.lacks_small = false;
    for (size_t site = 0; site < SITES && !cuout_detail_table_describe(table, site, &json); site++)
        OK(cuout_detail_table_take(table, CUOUT_DETAIL_TABLE_ROWS, site, 0, &rows.bytes[site], &rows.sizes[site]));
    OK(cuout_detail_table_close(table));
    return rows;
}

static void free_rows(struct rows *rows)
{
    for (int site = 0; site < SITES; site++)
        cuout_detail_table_free(rows->bytes[site]);
}

static struct rows read_on_one_core(void)
{
    struct rows rows = read_on((struct machine){.cores = 1}, SIZE_MAX);
    assert_int_equal(machine.starts, 0);
    return rows;
}

static void check_same(const struct rows *wanted, struct machine on, size_t count)
{
    struct rows rows = read_on(on, count);
    assert_true(machine.starts > 0);
    assert_int_equal(rows.status, wanted->status);
    for (int site = 0; site < SITES; site++) {
        assert_int_equal(rows.sizes[site], wanted->sizes[site]);
        assert_true(!rows.sizes[site] || !memcmp(rows.bytes[site], wanted->bytes[site], rows.sizes[site]));
    }
    free_rows(&rows);
}

CASE(rows_are_the_same_on_any_number_of_cores)
{
    write_run(true);
    struct rows wanted = read_on_one_core();
    assert_int_equal(wanted.status, CUOUT_END);
    check_same(&wanted, (struct machine){.cores = 2}, SIZE_MAX);
    check_same(&wanted, (struct machine){.cores = 3}, 100000);
    check_same(&wanted, (struct machine){.cores = 64}, SIZE_MAX);
    assert_true(machine.most_running > 1);
    free_rows(&wanted);
}

CASE(rows_are_the_same_if_threads_do_not_run)
{
    write_run(false);
    struct rows wanted = read_on_one_core();
    check_same(&wanted, (struct machine){.cores = 2, .refuses_each = 1}, SIZE_MAX);
    check_same(&wanted, (struct machine){.cores = 8, .refuses_each = 2}, SIZE_MAX);
    check_same(&wanted, (struct machine){.cores = 8, .cancels = true}, SIZE_MAX);
    free_rows(&wanted);
}

LINUX_CASE(rows_are_the_same_with_no_memory_for_a_threads_frames)
{
    write_run(false);
    struct rows wanted = read_on_one_core();
    check_same(&wanted, (struct machine){.cores = 8, .lacks_small = true}, SIZE_MAX);
    assert_true(machine.refused_allocations > 0);
    free_rows(&wanted);
}

CASE(the_rows_before_a_failure_to_grow_are_whole)
{
    write_run(false);
    struct rows wanted = read_on_one_core(), rows = read_on((struct machine){.cores = 8, .lacks_huge = true}, SIZE_MAX);
    assert_int_equal(rows.status, CUOUT_ERR_MEMORY);
    for (int site = WIDE; site <= NARROW; site++) {
        assert_in_range(rows.sizes[site], 8 * MIB, wanted.sizes[site] - 1);
        assert_memory_equal(rows.bytes[site], wanted.bytes[site], rows.sizes[site]);
    }
    free_rows(&rows);
    free_rows(&wanted);
}
