/*
 * Frames, sites and launch tags from a later cuout are skipped, counted and named. Overwritten ones are still damage.
 */
#include "simulator.h"

#include "ring/version.h"

enum { LATER_KIND = 200, LATER_SITE_FLAG = 1 << 12, LATER_TAG_FLAG = 1 << 12, LATER_STATUS = -200 };
#define NAMED "need a newer cuout than this library, which is " CUO_RELEASE_TEXT

static cuout_output *out;
static cuout_handle handle;
static cuout_device_control *control;
static cuout_detail_site *site;

static void begin(void)
{
    start(SMALL_RING, 0, 0);
    handle = handle_of(out = open_memory());
    control = open_ring(false);
}

/* Reserves and writes a frame, with `body` after its header. Returns its commit byte, which is not yet set. */
static unsigned char *write_frame(cuout_header header, const void *body, size_t size)
{
    header.cells = 1 + (cuout_u32)(size + CUOUT_CELL_BYTES - 1) / CUOUT_CELL_BYTES;
    cuout_u64 position = ADD(control->head, header.cells);
    EVENTUALLY(position + header.cells <= LOAD(control->host_control->room_end));
    header.checksum = cuout_header_checksum((cuout_u32)position, &header);
    cuout_chunk *frame = control->data + position % control->cells * CUOUT_CELL_CHUNKS;
    memcpy(frame, &header, sizeof header);
    if (size)
        memcpy(frame + CUOUT_HEADER_CHUNKS, body, size);
    return &control->commits[position % control->cells];
}

static void put(cuout_header header, const void *body, size_t size)
{
    unsigned char *commit = write_frame(header, body, size);
    STORE(*commit, CUOUT_COMMITTED);
}

static cuout_header frame_of(cuout_u32 kind, cuout_u32 lanes)
{
    return (cuout_header){.kind = kind, .lanes = lanes, .output = (cuout_u32)handle.bits};
}

static void print_block(unsigned block, unsigned lane)
{
    (void)lane;
    lane_print(handle, site, block);
}

static void say_at(cuout_detail_site *where, unsigned number, unsigned launch)
{
    site = where;
    run((struct warp){control, 1, print_block, number, .launch = launch});
}

static void say(unsigned number)
{
    static cuout_detail_site plain = SITE("%d ", "i");
    say_at(&plain, number, 0);
}

static void has_skipped(unsigned messages, const char *text)
{
    FAILS(cuout_sync(NULL), CUOUT_ERR_LOST, NAMED);
    OK(cuout_sync(NULL));
    assert_string_equal(text_of(out), text);
    assert_int_equal(stats_of(out).newer, messages);
    assert_int_equal(stats_of(out).dropped, messages);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, NAMED);
    assert_int_equal(totals().newer, messages);
    assert_int_equal(totals().damaged + totals().refused + totals().unfinished, 0);
    assert_int_equal(said(CUOUT_ERR_LOST, ""), 1);
    assert_int_equal(said(CUOUT_ERR_LOST, NAMED), 1);
}

CASE(a_later_kind_of_frame_is_skipped_in_order)
{
    char body[200];
    begin();
    say(1);
    put(frame_of(CUOUT_DETAIL_LAST_FRAME_KIND + 1, 7), memset(body, 0xa5, sizeof body), sizeof body);
    say(2);
    put(frame_of(UINT32_MAX, ALL_LANES), NULL, 0);
    put(frame_of(LATER_KIND, 0), NULL, 0);
    say(3);
    has_skipped(3 + LANES + 1, "1 2 3 ");
}

CASE(later_frames_give_their_cells_back_and_fail_each_sync_that_follows_one)
{
    begin();
    put(frame_of(LATER_KIND, 1), NULL, 0);
    FAILS(cuout_sync(NULL), CUOUT_ERR_LOST, NAMED);
    for (cuout_u32 i = 0; i < 3 * control->cells; i++)
        put(frame_of(LATER_KIND, 1), NULL, 0);
    say(1);
    has_skipped(1 + 3 * control->cells, "1 ");
}

CASE(a_later_frame_behind_a_hole_is_counted_once)
{
    begin();
    unsigned char *hole = write_frame(frame_of(LATER_KIND, 1), NULL, 0);
    put(frame_of(LATER_KIND, 3), NULL, 0);
    say(1);
    assert_string_equal(text_of(out), "1 ");
    assert_int_equal(stats_of(out).newer, 2);
    STORE(*hole, CUOUT_COMMITTED);
    say(2);
    has_skipped(3, "1 2 ");
}

CASE(each_unfinished_later_frame_is_counted_as_unfinished)
{
    begin();
    write_frame(frame_of(LATER_KIND, 1), NULL, 0);
    write_frame(frame_of(LATER_KIND, 1), NULL, 0);
    put(frame_of(LATER_KIND, 1), NULL, 0);
    write_frame(frame_of(LATER_KIND, 1), NULL, 0);
    retire_ring(control);
    assert_int_equal(totals().unfinished, 3);
    assert_int_equal(totals().newer, 1);
    assert_int_equal(totals().damaged, 0);
}

CASE(an_overwritten_kind_is_damage)
{
    begin();
    cuout_header *header = (void *)control->data;
    unsigned char *commit = write_frame(frame_of(CUOUT_FRAME_MESSAGE, 1), NULL, 0);
    header->kind = LATER_KIND;
    STORE(*commit, CUOUT_COMMITTED);
    say(1);
    FAILS(cuout_flush(), CUOUT_ERR_DAMAGED, "overwritten");
    assert_string_equal(text_of(out), "1 ");
    assert_int_equal(totals().newer, 0);
}

CASE(a_site_with_a_later_flag_or_type_is_not_rendered)
{
    static cuout_detail_site sites[] = {{.format = "%d", .types = "i", .flags = CUOUT_DETAIL_SITE_FLAGS + 1},
                                        {.format = "%d", .types = "i", .flags = 1u << 31 | CUOUT_DETAIL_SITE_LINE},
                                        {.format = "%d", .types = "z"},
                                        {.format = "%d", .types = "{"}};
    begin();
    for (unsigned i = 0; i < COUNT(sites); i++) {
        say_at(&sites[i], 9, 0);
        say(i);
        say_at(&sites[i], 9, 0);
    }
    has_skipped(2 * COUNT(sites), "0 1 2 3 ");
}

/* Defines site `id`, with no strings but its types. */
static void define(cuout_u32 id, const char *types, cuout_chunk numbers)
{
    cuout_chunk row[16] = {
        [CUOUT_DEFINE_TYPES] = {{1, 0, (cuout_u32)strlen(types), CUOUT_HEADER_CHUNKS + CUOUT_DEFINE_CHUNKS}}};
    row[CUOUT_DEFINE_NUMBERS] = numbers;
    memcpy(&row[CUOUT_DEFINE_CHUNKS], types, strlen(types) + 1);
    put((cuout_header){.kind = CUOUT_FRAME_DEFINITION, .lanes = 1, .site = id}, row, sizeof row);
}

CASE(a_later_sites_records_counts_and_long_rows_are_skipped)
{
    char many[CUOUT_DETAIL_MAX_VALUES + 2] = {0};
    cuout_chunk row = {{1}};
    begin();
    cuout_header header = frame_of(CUOUT_FRAME_RECORD, 1);
    header.site = 100;
    header.level = sizeof row;
    define(header.site, "", (cuout_chunk){{0, CUOUT_DETAIL_SITE_RECORD | LATER_SITE_FLAG}});
    unsigned char *first = write_frame(header, &row, sizeof row); /* committed last, so that the drain finds a run */
    for (int i = 0; i < 4; i++)
        put(header, &row, sizeof row);
    STORE(*first, CUOUT_COMMITTED);
    header.kind = CUOUT_FRAME_COUNT;
    put(header, &row, sizeof row);
    header.kind = CUOUT_FRAME_MESSAGE;
    define(++header.site, memset(many, CUOUT_DETAIL_TYPE_I32, sizeof many - 1), (cuout_chunk){{0}});
    put(header, NULL, 0);
    has_skipped(6, "");
}

CASE(an_overwritten_definition_is_damage)
{
    static const struct {
        const char *types;
        cuout_chunk numbers;
    } scribbles[] = {{"sis", {{0, 0xffffffff}}},
                     {"i", {{0, 0xa5a5a5a5}}},
                     {"i", {{0x100, 0x100, 0x100, 0x100}}},
                     {"\xa5", {{0}}},
                     {"\1", {{0}}}};
    begin();
    for (cuout_u32 i = 0; i < COUNT(scribbles); i++) {
        define(100 + i, scribbles[i].types, scribbles[i].numbers);
        assert_int_equal(cuout_flush(), i ? CUOUT_OK : CUOUT_ERR_DAMAGED);
        assert_int_equal(totals().damaged, i + 1);
    }
}

CASE(host_code_from_later_headers_has_no_argument_misread)
{
    static const cuout_detail_site later_type = {.types = "zs"}, later_flag = {.types = "s", .flags = LATER_SITE_FLAG};
    begin();
    cuout_detail_print(handle, CUOUT_INFO, &later_type, "f", "%f %s", 0.5, "text", 1L);
    cuout_detail_print(handle, CUOUT_INFO, &later_flag, "f", "%s", 1L, "text");
    has_skipped(2, "");
}

CASE(launches_under_a_tag_with_a_later_flag_are_skipped_where_it_sends_them)
{
    static cuout_detail_site plain = SITE("%d ", "i");
    begin();
    cuout_header launch_tag = frame_of(CUOUT_FRAME_LAUNCH_TAG, 1), builtin = {.kind = CUOUT_FRAME_BUILTIN, .lanes = 3};
    builtin.site = 2;
    builtin.level = CUOUT_HEADER_CHUNKS;
    handle.bits = 0;
    for (builtin.launch = 1; builtin.launch <= 3; builtin.launch++) {
        cuout_u32 flags = CUOUT_LAUNCH_TAG_SITES | (builtin.launch == 2 ? LATER_TAG_FLAG : 0);
        put(launch_tag, &(cuout_launch_tag){.first = builtin.launch, .flags = flags}, sizeof(cuout_launch_tag));
        put(builtin, "b ", 2);
        say_at(&plain, (unsigned)builtin.launch, (unsigned)builtin.launch);
    }
    has_skipped(3, "b b 1 b b 3 ");
}

CASE(a_later_refusal_is_not_given_an_earlier_reason)
{
    begin();
    cuout_header header = frame_of(CUOUT_FRAME_REFUSAL, 3);
    header.site = (cuout_u32)LATER_STATUS;
    put(header, NULL, 0);
    has_skipped(2, "");
}

CASE(code_with_only_a_handle_learns_the_wires_and_has_its_release_named)
{
    begin();
    assert_int_equal(control->wires, 3);
    cuout_header header = frame_of(CUOUT_FRAME_REFUSAL, 3);
    header.site = (cuout_u32)CUOUT_ERR_VERSION;
    header.level = 12034056;
    for (unsigned round = 0; round < 2; round++) {
        put(header, NULL, 0);
        say(round);
        FAILS(cuout_sync(NULL), CUOUT_ERR_VERSION, "compiled with cuout 12.34.56");
        CONTAINS(cuout_last_error(), "this library, which is " CUO_RELEASE_TEXT);
    }
    assert_string_equal(text_of(out), "0 1 ");
    assert_int_equal(stats_of(out).newer, 4);
    assert_int_equal(said(CUOUT_ERR_VERSION, "12.34.56"), 1);
    FAILS(cuout_close(out), CUOUT_ERR_LOST, NAMED);
}

CASE(the_first_releases_stats_are_filled_and_not_overrun)
{
    cuout_stats stats = {offsetof(cuout_stats, newer), .newer = 99};
    begin();
    put(frame_of(LATER_KIND, 3), NULL, 0);
    FAILS(cuout_flush(), CUOUT_ERR_LOST, NAMED);
    OK(cuout_get_stats(out, &stats));
    assert_true(stats.accepted == 2 && stats.dropped == 2 && stats.newer == 99);
}

CASE(a_capture_file_keeps_the_count)
{
    begin();
    OK(cuout_open_path(&out, "run.cuout", NULL));
    handle = handle_of(out);
    for (int round = 0; round < 2; round++) {
        put(frame_of(LATER_KIND, 7), NULL, 0);
        FAILS(cuout_sync(NULL), CUOUT_ERR_LOST, NAMED);
    }
    FAILS(cuout_close(out), CUOUT_ERR_LOST, NAMED);
    CONTAINS(fail_with("cuout stats run.cuout", 1, "6 of the dropped messages needed a newer cuout"),
             " 6  of the dropped needed a newer cuout");
}
