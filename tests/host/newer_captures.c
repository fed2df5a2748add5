/* Capture files with parts from a later cuout, which are skipped, counted and named while the rest is read. */
#include "read_capture.h"

#include "capture/layout.h"
#include "ring/version.h"

#define NAMED PATH " needs a newer cuout than this one, which is " CUO_RELEASE_TEXT ": skipped "

enum { LATER_KIND = 200, LATER_VERSION = 200 };

static struct {
    char bytes[4 * KIB];
    size_t size;
} file, body;

static void put(const void *bytes, size_t size)
{
    memcpy(body.bytes + body.size, bytes, size);
    body.size += size;
}

/* Makes a block of what has been put since the last one. */
static void end_block(uint16_t version, uint16_t kind)
{
    static uint64_t number;
    if (version == 2)
        put(&(struct block_trailer){.number = number++}, sizeof(struct block_trailer));
    struct block_header header = {{0}, version, kind, (uint32_t)body.size, 1, -1, cuo_crc(body.bytes, body.size), 0};
    memcpy(header.magic, CUO_CAPTURE_MAGIC, sizeof header.magic);
    header.header_crc = cuo_header_crc(&header);
    memcpy(file.bytes + file.size, &header, sizeof header);
    memcpy(file.bytes + file.size + sizeof header, body.bytes, body.size);
    file.size += sizeof header + body.size;
    body.size = 0;
}

static void put_entry(uint32_t kind, uint32_t site, const void *bytes, uint32_t size)
{
    put(&(struct entry_header){.kind = kind, .size = size, .site = site, .count = 1, .device = -1},
        sizeof(struct entry_header));
    put(bytes, size);
}

static void put_site(uint32_t number, uint32_t flags, char type)
{
    struct {
        struct site_numbers numbers;
        char strings[8];
    } site = {{1, flags}, {'%', 'd', 0, 0, 0, 0, type, 0}};
    put_entry(ENTRY_SITE, number, &site, sizeof site);
}

static void put_message(uint32_t site, uint32_t value)
{
    struct {
        cuout_header header;
        cuout_chunk row[CUOUT_CELL_CHUNKS];
    } frame = {{.lanes = 1, .level = CUOUT_INFO}, {{{value}}}};
    put_entry(ENTRY_FRAME, site, &frame, sizeof frame);
}

static void add_message(uint16_t version, uint16_t kind, uint32_t value)
{
    put_site(0, 0, CUOUT_DETAIL_TYPE_I32);
    put_message(0, value);
    end_block(version, kind);
}

static void add_end(uint16_t version)
{
    put(&(struct capture_counts){0}, sizeof(struct capture_counts));
    end_block(version, BLOCK_END);
}

static void save(void)
{
    FILE *stream = fopen(PATH, "wb");
    assert_int_equal(fwrite(file.bytes, 1, file.size, stream), file.size);
    fclose(stream);
}

static void reads_as(const char *text, unsigned parts, int damages)
{
    save();
    read_capture();
    assert_string_equal(got.text, text);
    assert_int_equal(got.damages, damages);
    assert_int_equal(got.status, parts ? CUOUT_ERR_VERSION : CUOUT_END);
    assert_int_equal(got.info.newer_parts, parts);
    CONTAINS(got.last_error, parts ? NAMED : "no more");
}

static void make_mixed_file(void)
{
    add_message(LATER_VERSION, BLOCK_MESSAGES, 9);
    add_message(1, BLOCK_MESSAGES, 1);
    add_message(1, BLOCK_END + 1, 9);
    add_message(1, BLOCK_MESSAGES, 2);
    add_end(1);
    end_block(1, LATER_KIND); /* which does not make its writer's end an early one */
}

CASE(blocks_of_a_later_kind_or_version_are_skipped)
{
    make_mixed_file();
    reads_as("12", 3, 0);
    CONTAINS(got.last_error, "3 parts from offset 0 on, in capture format version 200");
}

CASE(a_file_that_is_all_of_a_later_version_is_named)
{
    end_block(LATER_VERSION, BLOCK_START);
    add_message(LATER_VERSION, BLOCK_MESSAGES, 9);
    add_end(LATER_VERSION);
    reads_as("", 3, 0);
    CONTAINS(fail_with("cuout stats " PATH, 1, NAMED), " 3  parts skipped");
    fail_with("timeout 30 cuout cat --follow " PATH, 1, NAMED);
}

CASE(later_entries_sites_and_counts_cost_only_themselves)
{
    char noise[48];
    add_message(1, BLOCK_MESSAGES, 1);
    size_t offset = file.size;
    put_site(0, 0, CUOUT_DETAIL_TYPE_I32);
    put_entry(ENTRY_SUMMARY + 1, 0, memset(noise, 0xa5, sizeof noise), sizeof noise);
    put_entry(LATER_KIND, UINT32_MAX, noise, 0);
    put_site(1, CUOUT_DETAIL_SITE_FLAGS + 1, CUOUT_DETAIL_TYPE_I32);
    put_message(1, 9);
    put_message(0, 2);
    put_site(0, 0, 'z');
    put_message(0, 9);
    put_site(1, 0, CUOUT_DETAIL_TYPE_I32);
    put_message(1, 3);
    end_block(1, BLOCK_MESSAGES);
    put((uint64_t[8]){5}, 8 * sizeof(uint64_t));
    end_block(1, BLOCK_END);
    reads_as("123", 5, 0);
    assert_int_equal(got.info.dropped, 5);
    snprintf(noise, sizeof noise, "from offset %zu on", offset);
    CONTAINS(got.last_error, noise);
}

static void put_field(uint32_t tag, uint32_t size, uint64_t value)
{
    put(&(struct field_header){tag, size}, sizeof(struct field_header));
    put(&value, sizeof value);
}

/* Makes a file with a later field, block, entry and field of a site, whose kind or tag is `later`. */
static void make_version_2_file(uint16_t later)
{
    struct {
        struct site_numbers numbers;
        char strings[8];
        struct field_header field;
        uint64_t value;
    } site = {{1, 0}, {'%', 'd', 0, 0, 0, 0, CUOUT_DETAIL_TYPE_I32, 0}, {later, 8}, 9};
    put_field(later, 3, 9);
    put_field(FIELD_START_NS, 8, 7);
    end_block(2, BLOCK_START);
    add_message(2, later, 9);
    put_entry(later, 0, &site, sizeof site);
    put_entry(ENTRY_SITE, 1, &site, sizeof site);
    put_message(1, 1);
    add_message(2, BLOCK_MESSAGES, 2);
    put_field(FIELD_DROPPED, 8, 5);
    end_block(2, BLOCK_END);
}

CASE(later_fields_and_kinds_are_skipped_and_break_no_sequence)
{
    make_version_2_file(LATER_KIND);
    reads_as("2", 4, 0);
    assert_true(got.info.start_ns == 7 && got.info.dropped == 5);
}

CASE(later_fields_and_kinds_that_are_optional_are_not_reported)
{
    make_version_2_file(CUO_OPTIONAL + LATER_KIND);
    reads_as("12", 0, 0);
    assert_true(got.info.start_ns == 7 && got.info.dropped == 5);
}

CASE(a_field_that_overruns_its_block_or_a_count_of_another_size_is_damage)
{
    put_field(FIELD_HOST, UINT32_MAX, 0);
    end_block(2, BLOCK_START);
    add_message(2, BLOCK_MESSAGES, 1);
    put_field(FIELD_DROPPED, 4, 5);
    end_block(2, BLOCK_END);
    reads_as("1", 0, 2);
}

CASE(a_later_block_with_a_bad_checksum_and_kinds_of_zero_are_damage)
{
    add_message(LATER_VERSION, LATER_KIND, 9);
    file.bytes[file.size - 1] ^= 1;
    add_message(1, BLOCK_MESSAGES, 1);
    add_message(1, 0, 9);
    add_message(0, LATER_KIND, 9);
    put_site(0, 0, CUOUT_DETAIL_TYPE_I32);
    put_entry(0, 0, (cuout_header[2]){{.lanes = 1}}, 2 * sizeof(cuout_header));
    end_block(1, BLOCK_MESSAGES);
    add_end(1);
    reads_as("1", 0, 4);
}

CASE(a_file_with_later_parts_can_be_cut_short_too)
{
    add_message(1, BLOCK_MESSAGES, 1);
    end_block(1, LATER_KIND);
    reads_as("1", 1, 1);
}

CASE(each_command_reads_on_and_says_what_it_skipped)
{
    make_mixed_file();
    save();
    assert_string_equal(fail_with("cuout cat " PATH, 1, NAMED "3 parts"), "12");
    assert_string_equal(run_shell("cuout cat " PATH " 2>&1 >/dev/null | grep -c .").out, "1\n");
    CONTAINS(fail_with("cuout stats " PATH, 1, NAMED), " 3  parts skipped, which need a newer cuout");
    CONTAINS(fail_with("cuout trace " PATH, 1, NAMED), "\"name\":\"2\"");
}

#ifdef __linux__ /* kill */
LINUX_CASE(cat_follow_names_a_later_part_while_it_waits)
{
    add_message(1, BLOCK_MESSAGES, 1);
    end_block(1, LATER_KIND);
    save();
    succeed("cuout cat --follow " PATH " >/dev/null 2>said & trap 'kill $!' EXIT\n"
            "for i in $(seq 300); do grep -qs 'needs a newer cuout' said && exit; sleep 0.1; done; exit 1");
}
#endif
