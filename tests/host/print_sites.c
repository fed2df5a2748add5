/* Sites of cuout_print as the library meets them: in warps of many lanes, and with descriptions that are unsound. */
#include "simulator.h"

#include "decode/site.h"

#include <cuout/detail/tile.h>

static cuout_handle handle;
static int statuses[LANES];
static unsigned char memory[64 * KIB];

static cuout_detail_site site_of(const char *format, const char *description, const char *types)
{
    cuout_detail_site site = {
        .format = format, .file = "a.cu", .expression = description, .flags = CUOUT_DETAIL_SITE_BRACES};
    snprintf(site.types, sizeof site.types, "%s", types);
    return site;
}

static cuout_detail_site tile_site;
static unsigned element_bytes;

/* Each lane has a shape of its own. Lane 31's tile is too large for the ring. */
static cuout_tile tile_of(unsigned lane, unsigned *rows)
{
    *rows = lane == 31 ? 20000 : lane % 5;
    return (cuout_tile){(const char *)memory + 32 * KIB + lane * element_bytes,
                        (lane % 2 ? -9LL : 11LL) * element_bytes, (long long)(lane % 3) * element_bytes, 1 + lane % 7,
                        element_bytes};
}

static void print_tile(unsigned block, unsigned lane)
{
    (void)block;
    unsigned rows;
    cuout_tile tile = tile_of(lane, &rows);
    cuout_chunk row[] = {cuout_string_chunk("<", 1),
                         cuout_string_chunk(&tile, CUOUT_UNIT_OF_TILE),
                         cuout_string_chunk(">", 1),
                         {{rows, tile.column_count}}};
    row[1].word[CUOUT_STRING_LENGTH] = rows * tile.column_count * element_bytes;
    statuses[lane] = lane_send(handle, &tile_site, row);
}

/* Checks that the JSON goes on with a lane's tile, and moves past it. */
static void take_tile(const char **json, unsigned lane)
{
    char wanted[2048], *end = wanted;
    unsigned rows;
    cuout_tile tile = tile_of(lane, &rows);
    end += sprintf(end, "\"args\":[\"<\",[");
    for (unsigned i = 0; i < rows * tile.column_count; i++) {
        unsigned long long element = 0;
        memcpy(&element,
               tile.elements + i / tile.column_count * tile.row_stride + i % tile.column_count * tile.column_stride,
               element_bytes);
        end += sprintf(end, "%s%llu", i % tile.column_count ? "," : i ? "],[" : "[", element);
    }
    sprintf(end, "%s],\">\"]", rows ? "]" : "");
    assert_non_null(*json = strstr(*json, "\"args\""));
    assert_memory_equal((*json)++, wanted, strlen(wanted));
}

CASE(each_lane_gathers_its_own_tile_between_its_strings)
{
    static const char *const types[] = {"sCuus", "sKuus", "sUuus", "sMuus"};
    for (size_t i = 0; i < sizeof memory; i++)
        memory[i] = (unsigned char)(i * 2654435761u >> 13);
    start(SMALL_RING, 2, 0);
    cuout_device_control *control = open_ring(false);
    for (size_t i = 0; i < COUNT(types); i++) {
        cuout_output *out = OPEN_WITH(.format = CUOUT_JSONL);
        handle = handle_of(out);
        element_bytes = 1u << i;
        tile_site = site_of("{}{}{}", "vmvv|", types[i]);
        run((struct warp){control, ALL_LANES, print_tile, .block = 0});
        const char *json = text_of(out);
        for (unsigned lane = 0; lane < 31; lane++)
            take_tile(&json, lane);
        assert_null(strstr(json, "\"args\""));
        assert_int_equal(statuses[31], CUOUT_ERR_LIMIT);
    }
}

CASE(values_are_named_by_their_paths)
{
    static const char *const names[] = {"p.at.x",         "p.at.y",       "p.pair[0]", "p.pair[1].real",
                                        "p.pair[1].imag", NULL,           "f(a, b)",   "tile",
                                        "tile.rows",      "tile.columns", NULL};
    cuout_detail_site wire =
        site_of("", "sP;at;xvv;pair;tvzvv;;;vvmv|p, 1.5, f(a, b), cuout_matrix(tile, 2, 2),", "ffiffdsFuu");
    const struct site *site = cuo_site_find(&wire, "f");
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i])
            assert_string_equal(cuo_value_name(site, i), names[i]);
        else
            assert_null(cuo_value_name(site, i));
    assert_true(site->format.texts == 1 << 6);
}

/* Returns the text of a site whose values are the ints 1 and 2. */
static const char *text_for(const char *format, const char *description)
{
    cuout_output *out = open_memory();
    cuout_detail_site site = site_of(format, description, "ii");
    OK(cuout_detail_send(handle_of(out), CUOUT_INFO, &site, "f", &(cuout_chunk){{1, 2}}));
    return text_of(out);
}

CASE(an_unsound_description_leaves_the_values_readable)
{
    static const char *const unsound[] = {"",
                                          "v|",
                                          "vvv|",
                                          "vv",
                                          "tvv|",
                                          "mvv|",
                                          "zv;v|",
                                          "eS;a;1v|",
                                          "sS;vv;|",
                                          "?vv|",
                                          "tttttttttttttttttvv;;;;;;;;;;;;;;;;;|"};
    for (size_t i = 0; i < COUNT(unsound); i++)
        assert_string_equal(text_for("{} {}", unsound[i]), "[unreadable types] 1 2");
    assert_string_equal(text_for("{}", "ttttttttttttttttvv;;;;;;;;;;;;;;;;|"), "((((((((((((((((1, 2))))))))))))))))");
}

CASE(an_unsound_format_gets_markers)
{
    assert_string_equal(text_for("{:s} {:y} {} } {0} {", "vv|"),
                        "[{:s}: wrong type] [{:y}: malformed field] [{}: no argument] [}: unmatched brace] "
                        "[{0}: mixes {} with indices] [{: unmatched brace]");
    assert_string_equal(text_for("{0:99999999999} {0:{1}}", "vb|"),
                        "[{0:99999999999}: too wide] [{0:{1}}: width needs an integer]");
}

CASE(a_format_cannot_multiply_a_message_without_bound)
{
    static char format[8 * 10000 + 1];
    for (size_t i = 0; i + 1 < sizeof format; i++)
        format[i] = "{0:4096}"[i % 8];
    const char *text = text_for(format, "vv|");
    assert_in_range(strlen(text), 2 * MIB, 3 * MIB);
    CONTAINS(text + 2 * MIB, "[too long]\n");
}
