/* Writing capture files, and reading them with the library: whole, cut, damaged and foreign. */
#include "read_capture.h"

#include <fcntl.h>
#include <zlib.h>

#ifdef __linux__
#include <sys/resource.h>
#endif

enum { HEADER = 32, LINES = 4 };

static cuout_output *open_capture(cuout_options options)
{
    cuout_output *out;
    options.struct_size = sizeof options;
    OK(cuout_open_path(&out, PATH, &options));
    return out;
}

static struct {
    unsigned char bytes[8 * KIB];
    size_t size, ends[LINES + 1]; /* `ends` has the first block's end, and then that of each line's block */
} file;

static size_t load(void)
{
    int fd = open(PATH, O_RDONLY);
    file.size = (size_t)read(fd, file.bytes, sizeof file.bytes);
    close(fd);
    return file.size;
}

static void save(size_t size)
{
    int fd = creat(PATH, 0666);
    assert_int_equal(write(fd, file.bytes, size), size);
    close(fd);
}

/* "0123", with a block for each digit. */
static void make_file(void)
{
    cuout_output *out = open_capture((cuout_options){0});
    for (int i = 0; i <= LINES; i++) {
        if (i)
            cuout_fprintf(handle_of(out), "%d", i - 1);
        OK(cuout_flush());
        file.ends[i] = load();
    }
    OK(cuout_close(out));
    load();
}

static void change_header(size_t block, size_t at, uint32_t value, size_t size)
{
    memcpy(file.bytes + block + at, &value, size);
    memcpy(file.bytes + block + 28, &(uint32_t){(uint32_t)crc32(0, file.bytes + block, 28)}, 4);
}

CASE(a_file_says_where_it_came_from_and_what_each_call_was)
{
    char host[256];
    cuout_reader *reader;
    const cuout_message *m;
    const cuout_capture_info *info;
    setenv("RANK", "5", 1);
    cuout_output *out = open_capture((cuout_options){.prefix = "ignored ", .sorted = 1});
    cuout_flog_at(handle_of(out), "k.cu", 7, CUOUT_WARN, "%s %.1f", "is", 0.5);
    cuout_write(handle_of(out), "a\0b", 3);
    OK(cuout_close(out));

    OK(cuout_reader_open(&reader, PATH));
    OK(cuout_reader_get_info(reader, &info));
    gethostname(host, sizeof host);
    assert_string_equal(info->host, host);
    CONTAINS(info->program, "host_captures");
    assert_true(info->process == (unsigned)getpid() && info->rank == 5);
    OK(cuout_reader_next(reader, &m));
    assert_string_equal(m->bytes, "is 0.5\n");
    assert_true(!strcmp(m->file, "k.cu") && m->line == 7 && m->level == CUOUT_WARN && m->rank == 5 && m->device == -1);
    assert_in_range(m->time_ns - info->start_ns, 0, PATIENCE_MS * 1000000ULL);
    OK(cuout_reader_next(reader, &m));
    assert_true(m->kind == CUOUT_KIND_RECORD && m->size == 3 && !memcmp(m->bytes, "a\0b", 4));
    FAILS(cuout_reader_next(reader, &m), CUOUT_END, "no more");
    OK(cuout_reader_close(reader));
}

CASE(more_sites_than_a_block_numbers_keep_their_places)
{
    cuout_reader *reader;
    const cuout_message *m;
    cuout_output *out = open_capture((cuout_options){0});
    cuout_handle handle = handle_of(out);
    for (int i = 0; i < 50000; i++)
        cuout_fprintf_at(handle, "f", i % 300, "%d", i);
    OK(cuout_close(out));
    OK(cuout_reader_open(&reader, PATH));
    for (int i = 0; i < 50000; i++) {
        OK(cuout_reader_next(reader, &m));
        assert_true(m->line == i % 300 && strtol(m->bytes, NULL, 10) == i);
    }
    OK(cuout_reader_close(reader));
}

CASE(a_file_cut_anywhere_gives_its_whole_blocks_and_the_offset)
{
    make_file();
    for (size_t size = 0, blocks = 0; size < file.size; size++) {
        char offset[40];
        blocks += blocks <= LINES && size == file.ends[blocks];
        save(size);
        read_capture();
        assert_true(got.status == CUOUT_END && got.damages == 1);
        assert_int_equal(strlen(got.text), blocks ? blocks - 1 : 0);
        snprintf(offset, sizeof offset, "at offset %zu", blocks ? file.ends[blocks - 1] : 0);
        CONTAINS(got.reports, offset);
    }
}

CASE(a_byte_damaged_anywhere_costs_only_its_block)
{
    static const char *const left[] = {"0123", "123", "023", "013", "012", "0123"};
    make_file();
    for (size_t at = 0, block = 0; at < file.size; at++) {
        char offset[40];
        block += block <= LINES && at == file.ends[block];
        file.bytes[at] ^= 0x40;
        save(file.size);
        file.bytes[at] ^= 0x40;
        read_capture();
        assert_true(got.status == CUOUT_END && got.damages == 1);
        assert_string_equal(got.text, left[block]);
        snprintf(offset, sizeof offset, "at offset %zu;", block ? file.ends[block - 1] : 0);
        CONTAINS(got.reports, offset);
    }
}

CASE(a_run_appended_after_half_a_block_is_read)
{
    make_file();
    for (size_t torn = 1; torn < 80; torn += 13) {
        save(file.ends[2] + torn);
        cuout_output *out = open_capture((cuout_options){.append = 1});
        cuout_fprintf(handle_of(out), "%s", " again");
        OK(cuout_close(out));
        read_capture();
        assert_string_equal(got.text, "01 again");
        assert_int_equal(got.damages, 2); /* the half block, and the first run's missing end */
    }
}

CASE(a_newer_version_or_another_kind_of_file_is_named)
{
    cuout_reader *reader;
    make_file();
    memcpy(file.bytes + file.size, file.bytes, file.ends[0]);
    change_header(file.size, 8, 200, 2);
    save(file.size + file.ends[0]);
    read_capture();
    assert_true(got.status == CUOUT_ERR_VERSION && !got.damages && !strcmp(got.text, "0123"));
    CONTAINS(got.last_error, "capture format version 200");
    for (size_t size = 3; size < sizeof file.bytes; size *= 7) {
        memset(file.bytes, 'x', size);
        save(size);
        FAILS(cuout_reader_open(&reader, PATH), CUOUT_ERR_INVALID, PATH " is not a capture file");
    }
    FAILS(cuout_reader_open(&reader, "/dev/zero"), CUOUT_ERR_INVALID, "not a capture file");
    FAILS(cuout_reader_open(&reader, "."), CUOUT_ERR_IO, "Is a directory");
    FAILS(cuout_reader_open(&reader, "absent"), CUOUT_ERR_IO, "cannot open absent");
    FAILS(cuout_reader_open(&reader, NULL), CUOUT_ERR_INVALID, "NULL");
    assert_null(reader);
}

#ifdef __linux__ /* getrusage */
LINUX_CASE(a_block_that_claims_a_great_size_takes_no_memory_and_hides_nothing)
{
    struct rusage before, after;
    make_file();
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < 2; i++) {
        change_header(file.ends[1], 12, i ? 500 * MIB : UINT32_MAX, 4);
        save(file.size);
        read_capture();
        assert_string_equal(got.text, "023");
    }
    getrusage(RUSAGE_SELF, &after);
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 50 * KIB);
}
#endif

CHILD(prints_and_returns)
{
    cuout_printf("parent ");
    cuout_flush();
}

CHILD(prints_and_is_killed)
{
    cuout_printf("last words");
    EVENTUALLY(totals().delivered);
    be_killed();
}

CASE(an_exit_closes_the_file_and_a_kill_leaves_it_readable)
{
    setenv("CUOUT_OUTPUT", PATH, 1);
    assert_int_equal(run_child("prints_and_returns").status, 0);
    read_capture();
    assert_true(!strcmp(got.text, "parent ") && !got.damages);
    assert_int_equal(run_child("prints_and_is_killed").status, KILLED);
    read_capture();
    assert_string_equal(got.text, "last words");
    CONTAINS(got.reports, "was killed");
}

#ifdef __linux__ /* fork */
CHILD(prints_and_forks)
{
    prints_and_returns();
    pid_t child = fork();
    if (!child)
        cuout_printf("child ");
    if (child > 0 && !wait_for(child))
        cuout_printf("parent again");
}

LINUX_CASE(a_forked_child_adds_to_its_parents_file)
{
    skip_if_sanitized();
    setenv("CUOUT_OUTPUT", PATH, 1);
    assert_int_equal(run_child("prints_and_forks").status, 0);
    read_capture();
    assert_string_equal(got.text, "parent child parent again");
    assert_int_equal(got.damages, 0);
}
#endif

CASE(losses_and_limits_are_in_the_file)
{
    start(0, 0, 0);
    cuout_output *out = open_capture((cuout_options){.limit = 1});
    for (int i = 0; i < 3; i++)
        cuout_fprintf(handle_of(out), "x\n");
    cuout_write(handle_of(out), NULL, 1);
    OK(cuout_flush());
    read_capture();
    assert_int_equal(got.info.refused, 1);
    assert_int_equal(cuout_close(out), CUOUT_ERR_LOST);
    read_capture();
    assert_true(got.info.refused == 1 && got.info.held_back == 2 && !got.damages);
    CONTAINS(got.text, "the limit held back 2 more messages\n");
}

CASE(a_capture_needs_a_file)
{
    cuout_output *out;
    cuout_options options = {sizeof options, .format = CUOUT_CAPTURE};
    FAILS(cuout_open_memory(&out, &options), CUOUT_ERR_INVALID, "CUOUT_CAPTURE is for a path");
    OK(cuout_open_fd(&out, creat(PATH, 0666), &options));
    cuout_fprintf(handle_of(out), "by descriptor");
    OK(cuout_close(out));
    read_capture();
    assert_string_equal(got.text, "by descriptor");
}
