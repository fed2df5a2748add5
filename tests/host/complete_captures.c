/* A capture file shows whether it is complete: each block of each writer, once and in order, through to an end. */
#include "read_capture.h"

#include "capture/fields.h"
#include "capture/sequence.h"

#include <float.h>
#include <math.h>

#ifdef __linux__
#include <sys/resource.h>
#endif

static struct {
    char bytes[16 * KIB];
    size_t starts[32], count; /* of its blocks; starts[count] is its size */
} file;

static void load(void)
{
    FILE *stream = fopen(PATH, "rb");
    size_t size = fread(file.bytes, 1, sizeof file.bytes, stream);
    fclose(stream);
    struct block_header header;
    for (file.count = 0; file.starts[file.count] < size; file.count++) {
        memcpy(&header, file.bytes + file.starts[file.count], sizeof header);
        file.starts[file.count + 1] = file.starts[file.count] + sizeof header + header.size;
    }
}

/* Writes the blocks that `order` numbers, with a digit for each. */
static void save(const char *order)
{
    FILE *stream = fopen(PATH, "wb");
    for (; *order; order++) {
        const size_t *start = &file.starts[*order - '0'];
        assert_int_equal(fwrite(file.bytes + *start, start[1] - *start, 1, stream), 1);
    }
    fclose(stream);
}

static cuout_output *open_to_append(void)
{
    cuout_output *out;
    OK(cuout_open_path(&out, PATH, &(cuout_options){sizeof(cuout_options), .append = 1}));
    OK(cuout_flush());
    return out;
}

static void print_block(cuout_output *out, char letter)
{
    cuout_fprintf(handle_of(out), "%c", letter);
    OK(cuout_flush());
}

/* Adds a start, a block for each letter, and an end. */
static void append_run(const char *letters)
{
    cuout_output *out = open_to_append();
    for (; *letters; letters++)
        print_block(out, *letters);
    OK(cuout_close(out));
    load();
}

/* Checks that the library and the command both give `text`, and the same `count` reports, which have `words`. */
static void reads_as(const char *text, int count, const char *words)
{
    read_capture();
    assert_int_equal(got.status, CUOUT_END);
    assert_string_equal(got.text, text);
    CONTAINS(got.reports, words);
    assert_int_equal(got.damages, count);
    struct outcome cat = run_shell("cuout cat " PATH);
    assert_string_equal(cat.out, text);
    assert_int_equal(cat.status, count != 0);
    if (!ON_WINDOWS) /* where the lines of stderr end in CR LF */
        assert_string_equal(cat.err, got.reports);
}

CASE(a_missing_block_is_reported_with_its_messages_and_place)
{
    char words[100];
    append_run("abcd");
    reads_as("abcd", 0, "");
    save("01345");
    snprintf(words, sizeof words, "is missing 1 block of process %d, with 1 message, at offset %zu\n", getpid(),
             file.starts[2]);
    reads_as("acd", 1, words);
    save("0145");
    reads_as("ad", 1, "is missing 2 blocks of process");
    assert_int_equal(got.info.missing, 2);
    CONTAINS(fail_with("cuout stats " PATH, 1, "with 2 messages"), " 2  missing from");
    fail_with("cuout trace " PATH, 1, "with 2 messages");

    save(""); /* a block with no messages counts none, whatever its place */
    append_run("a");
    save("12");
    reads_as("a", 1, "with 0 messages");
}

CASE(a_lost_beginning_or_end_is_reported)
{
    append_run("abcd");
    save("12345");
    reads_as("abcd", 1, "is missing the beginning: 1 block of process");
    save("5");
    reads_as("", 1, "with 4 messages, at offset 0");
    save("01234");
    reads_as("abcd", 1, "is missing the end of process");
    save("23");
    reads_as("bc", 2, "is missing the beginning");
}

CASE(a_repeated_block_is_reported_and_read_once)
{
    append_run("abcd");
    save("0122345");
    reads_as("abcd", 1, "repeated at offset");
    save("012345012345");
    reads_as("abcd", 1, "repeated at offset");
    save("0123455");
    reads_as("abcd", 1, "repeated at offset");
    save("01132245");
    reads_as("acbd", 4, "out of order at offset");
}

CASE(a_moved_block_is_reported_and_read)
{
    append_run("abcd");
    save("013245");
    reads_as("acbd", 2, "out of order at offset");
    assert_int_equal(got.info.missing, 0);
    save("345012");
    reads_as("cdab", 2, "out of order at offset");
    assert_true(!got.info.missing && got.info.start_ns);
}

/* Of the 3,905 files that up to five blocks can make, only the original is whole. */
CASE(every_other_choice_and_order_of_blocks_is_reported)
{
    append_run("abc");
    assert_int_equal(file.count, 5);
    for (int length = 1, choices = 5; length <= 5; length++, choices *= 5) {
        for (int choice = 0; choice < choices; choice++) {
            char order[6] = "", text[4] = "";
            for (int i = 0, rest = choice; i < length; i++, rest /= 5) {
                order[i] = (char)('0' + rest % 5);
                if (rest % 5 % 4 && !strchr(text, 'a' + rest % 5 - 1))
                    text[strlen(text)] = (char)('a' + rest % 5 - 1);
            }
            save(order);
            read_capture();
            assert_string_equal(got.text, text);
            assert_int_equal(!got.damages, !strcmp(order, "01234"));
            bool has_stray = false;
            for (int i = 1; i < length; i++)
                has_stray |= order[i] <= order[i - 1];
            assert_int_equal(strstr(got.reports, "repeated") || strstr(got.reports, "out of order"), has_stray);
        }
    }
}

CASE(damage_is_reported_with_the_messages_that_it_cost)
{
    append_run("abcd");
    file.bytes[file.starts[3] - 1] ^= 1;
    save("012345");
    reads_as("acd", 1, "is damaged at offset");
    CONTAINS(got.reports, "with 1 message,");
}

/* Both runs have this process's id, as they would in a container or after the id has come round again. */
CASE(a_killed_run_is_reported_before_or_behind_a_whole_one)
{
    append_run("a");
    append_run("b");
    reads_as("ab", 0, "");
    save("01345");
    reads_as("ab", 1, "or was killed");
    save("01234");
    reads_as("ab", 1, "or was killed");
    save("0134");
    reads_as("ab", 2, "or was killed");
    save("0145");
    reads_as("ab", 2, "is missing the beginning");
}

CHILD(opens_and_is_killed)
{
    cuout_output *out;
    if (getenv("CUOUT_OUTPUT"))
        cuout_init(NULL);
    else
        cuout_open_path(&out, PATH, &(cuout_options){sizeof(cuout_options), .append = 1});
    be_killed();
}

CASE(a_run_that_is_killed_just_after_its_open_is_reported)
{
    append_run("a");
    assert_int_equal(run_child("opens_and_is_killed").status, KILLED);
    reads_as("a", 1, "or was killed");
    setenv("CUOUT_OUTPUT", PATH, 1);
    setenv("CUOUT_APPEND", "1", 1);
    assert_int_equal(run_child("opens_and_is_killed").status, KILLED);
    reads_as("a", 2, "or was killed");
}

/* The file is changed to say that its process started at another time than this one, which has that id now. */
CASE(follow_does_not_wait_for_a_later_process_with_a_killed_writers_id)
{
    struct block_header header;
    struct field field = {0};
    append_run("a");
    memcpy(&header, file.bytes, sizeof header);
    struct span rest = {file.bytes + sizeof header, header.size - sizeof(struct block_trailer)};
    while (field.tag != FIELD_PROCESS_START)
        assert_true(cuo_field_next(&rest, &field));
    file.bytes[field.value.bytes - file.bytes + 4] ^= 1;
    header.body_crc = cuo_crc(file.bytes + sizeof header, header.size);
    header.header_crc = cuo_header_crc(&header);
    memcpy(file.bytes, &header, sizeof header);
    save("01");
    assert_string_equal(fail_with("timeout 30 cuout cat --follow " PATH, 1, "or was killed"), "a");
}

CASE(two_outputs_on_one_file_are_checked_apart)
{
    cuout_output *first = open_to_append(), *second = open_to_append();
    for (int i = 0; i < 4; i++)
        print_block(i % 2 ? second : first, (char)('a' + i));
    OK(cuout_close(first));
    OK(cuout_close(second));
    load();
    reads_as("abcd", 0, "");
    save("0123457");
    reads_as("abcd", 1, "is missing the end");
    save("0124567");
    reads_as("acd", 1, "is missing 1 block");
}

#ifdef __linux__ /* fork */
CHILD(prints_around_two_forks)
{
    cuout_printf("a");
    cuout_flush();
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (!child) {
            cuout_printf("%d", i);
            return;
        }
        wait_for(child);
    }
    cuout_printf("b");
}

LINUX_CASE(a_forked_child_is_checked_apart_from_its_parent)
{
    skip_if_sanitized();
    succeed("CUOUT_OUTPUT=" PATH " $SELF prints_around_two_forks");
    load();
    reads_as("a01b", 0, "");
    save("0134567");
    reads_as("a1b", 1, "is missing the beginning");
    save("0123467");
    reads_as("a01b", 1, "is missing the end");
}
#endif

#ifdef __linux__ /* Wine's appends are not atomic, so ranks that share a file overwrite each other's blocks */
enum { FLOOD = 100000 };

CHILD(floods)
{
    start(SMALL_RING, 4, 0);
    for (int i = 0; i < FLOOD; i++)
        cuout_printf("%d\n", i);
}

LINUX_CASE(floods_from_ranks_with_several_workers_are_in_sequence)
{
    succeed("for r in 0 1 2; do RANK=$r CUOUT_APPEND=1 CUOUT_OUTPUT=" PATH " $SELF floods & done; wait");
    read_capture();
    assert_string_equal(got.reports, "");
    assert_int_equal(got.messages, 3 * FLOOD);

    char script[200];
    struct block_header header = {0};
    long start = 0, end = 0;
    FILE *stream = fopen(PATH, "rb");
    while (header.kind != BLOCK_MESSAGES || header.rank != 1) {
        assert_int_equal(fseek(stream, start = end, SEEK_SET), 0);
        assert_int_equal(fread(&header, sizeof header, 1, stream), 1);
        end += (long)(sizeof header + header.size);
    }
    fclose(stream);
    snprintf(script, sizeof script, "{ head -c %ld " PATH "; tail -c +%ld " PATH "; } | cuout cat - >/dev/null", start,
             end + 1);
    fail_with(script, 1, "is missing 1 block of process");
}
#endif

/* Writes a block with no entries or fields, which claims one message. */
static void put_block(FILE *stream, enum block_kind kind, uint64_t writer, uint64_t number)
{
    struct block_trailer trailer = {writer, number, number, 1};
    struct block_header header = {{0}, 2, (uint16_t)kind, sizeof trailer, 1, -1, cuo_crc(&trailer, sizeof trailer), 0};
    memcpy(header.magic, CUO_CAPTURE_MAGIC, sizeof header.magic);
    header.header_crc = cuo_header_crc(&header);
    fwrite(&header, sizeof header, 1, stream);
    fwrite(&trailer, sizeof trailer, 1, stream);
}

#ifdef __linux__ /* getrusage */
LINUX_CASE(a_million_writers_take_bounded_memory_and_hide_no_killed_one)
{
    struct rusage before, after;
    FILE *stream = fopen(PATH, "wb");
    put_block(stream, BLOCK_START, 0, 0);
    for (uint64_t writer = 1; writer < 1000000; writer++)
        put_block(stream, BLOCK_END, writer, 0);
    fclose(stream);
    getrusage(RUSAGE_SELF, &before);
    read_capture();
    getrusage(RUSAGE_SELF, &after);
    CONTAINS(got.reports, "whose blocks stop at offset 64:");
    assert_int_equal(got.damages, 1);
    if (!SANITIZED) /* a sanitizer holds on to freed memory */
        assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 32 * KIB);
}
#endif

CASE(too_many_open_writers_are_reported_briefly)
{
    FILE *stream = fopen(PATH, "wb");
    for (uint64_t writer = 0; writer <= CUO_MAX_WRITERS; writer++)
        put_block(stream, BLOCK_START, writer, 0);
    fclose(stream);
    reads_as("", 18, "which is too many to check");
    CONTAINS(got.reports, "is missing the end of 32753 more writers");
}

CASE(a_late_block_is_still_read_after_more_gaps_than_are_kept)
{
    FILE *stream = fopen(PATH, "wb");
    for (uint64_t i = 0; i <= CUO_MAX_GAPS + 1; i++)
        put_block(stream, BLOCK_END, 0, 2 * i);
    put_block(stream, BLOCK_END, 0, 2 * CUO_MAX_GAPS + 1);
    fclose(stream);
    PRINTS("cuout cat " PATH " 2>&1 | tail -n 1 | grep -c 'repeated or out of order.*they are read here'; true", "1\n");
}

/* The bytes are those of IEEE 754 binary128, whatever this machine's long double is. */
CASE(a_long_double_is_stored_as_binary128)
{
    static const uint64_t one_and_a_half[] = {0, 0x3fff800000000000}, minus_four[] = {0, 0xc001000000000000};
    cuout_output *out = open_to_append();
    cuout_fprintf(handle_of(out), "%Lf %s %Lg", 1.5L, "and", -4.0L);
    OK(cuout_close(out));
    load();
    int found = 0;
    for (size_t at = 0; at < file.starts[file.count]; at += CUO_ENTRY_ALIGNMENT)
        found += !memcmp(file.bytes + at, one_and_a_half, 16) + 2 * !memcmp(file.bytes + at, minus_four, 16);
    assert_int_equal(found, 3);
    reads_as("1.500000 and -4", 0, "");
}

CASE(every_long_double_comes_back_as_it_was)
{
    static const long double values[] = {0, -0.0L, 1 + LDBL_EPSILON, LDBL_MAX, LDBL_MIN, -LDBL_TRUE_MIN, INFINITY, NAN};
    cuout_output *out = open_to_append(), *live = open_memory();
    for (size_t i = 0; i < 2 * COUNT(values); i++)
        cuout_fprintf(handle_of(i % 2 ? out : live), "%La\n", values[i / 2]);
    OK(cuout_close(out));
    PRINTS("cuout cat " PATH, text_of(live));
}
