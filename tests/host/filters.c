/* Filters and limits as whole warps meet them. */
#include "simulator.h"

#include "config/rule.h"

#include <cuout/detail/filter.h>

static unsigned noise(void)
{
    static uint64_t state = 1;
    return (unsigned)((state = state * 6364136223846793005u + 1442695040888963407u) >> 33);
}

/*
 * Returns a random index. Most are near zero, the largest index, or a power of two, which is where a packed field would
 * go wrong.
 */
static unsigned edge_value(unsigned most)
{
    unsigned near = noise() % 3   ? (1u << noise() % 31) + noise() % 5 - 2
                    : noise() % 2 ? noise() % 4
                                  : most - noise() % 3;
    return near & most;
}

static bool choose(cuout_range *ranges, unsigned *index, const unsigned *most)
{
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        ranges[i] = noise() % 2 ? (cuout_range){edge_value(most[i]), edge_value(most[i])} : (cuout_range){0, 0};
        unsigned edges[] = {ranges[i].first, ranges[i].first + ranges[i].count, edge_value(most[i])};
        index[i] = (edges[noise() % 3] + noise() % 3 - 1) & most[i];
        inside &= index[i] >= ranges[i].first && (!ranges[i].count || index[i] - ranges[i].first < ranges[i].count);
    }
    return inside;
}

CASE(a_packed_rule_passes_exactly_its_ranges)
{
    int passed = 0;
    for (int round = 0; round < 1000000; round++) {
        cuout_options options = {.level = (int)(noise() % 7)};
        cuout_rule rule;
        unsigned b[3], t[3], level = 1 + noise() % 5;
        bool block = choose(options.block, b, cuo_last_block), thread = choose(options.thread, t, cuo_last_thread);
        bool wanted = block && thread && ((int)level >= options.level);
        OK(cuo_rule_make(&rule, &options));
        bool near = cuout_level_passes(rule.threads, level) &&
                    cuout_in_box(rule.threads, cuout_pack_thread(t[0], t[1], t[2]), CUOUT_DETAIL_THREAD_GUARDS) &&
                    cuout_in_box(rule.near_blocks, cuout_pack_block(b[0], b[1], b[2]), CUOUT_DETAIL_BLOCK_GUARDS);
        assert_int_equal(near && cuout_block_passes(rule.block_x, rule.block_yz, b[0], b[1] | b[2] << 16), wanted);
        assert_true(near == wanted || b[0] >= 0x1ffff || b[1] >= 0xff || b[2] >= 0xf);
        passed += wanted;
    }
    assert_in_range(passed, 10000, 900000);
}

static bool is_narrowed(cuout_options options)
{
    cuout_rule rule;
    OK(cuo_rule_make(&rule, &options));
    OK(cuo_rule_set_level(&rule, CUOUT_WARN));
    return rule.threads & CUOUT_DETAIL_NARROWED;
}

/* If the rule's bit is clear, a site and the usual path test only the level. */
CASE(a_rule_says_if_it_has_more_than_a_level)
{
    assert_false(is_narrowed((cuout_options){.level = CUOUT_ERROR}));
    assert_false(is_narrowed((cuout_options){.thread = {{0, 1024}, {0, 1024}, {0, 64}}}));
    assert_true(is_narrowed((cuout_options){.limit = 1}));
    for (int i = 0; i < 3; i++)
        for (unsigned first = 0; first < 2; first++) {
            cuout_options by_block = {0}, by_thread = {0};
            by_block.block[i] = by_thread.thread[i] = (cuout_range){first, 1 - first};
            assert_true(is_narrowed(by_block));
            assert_true(is_narrowed(by_thread));
        }
    assert_true(is_narrowed((cuout_options){.block = {{0, 200000}}}));
}

static cuout_handle handles[2];
static int filtered;

static void print_lane(unsigned block, unsigned lane)
{
    static cuout_detail_site site = SITE("%d.%d ", "ii");
    lane_use_level(lane < 4 ? CUOUT_DEBUG : CUOUT_WARN);
    ADD(filtered, lane_print(handles[lane % 2], &site, block, lane) == CUOUT_FILTERED);
}

CASE(lanes_with_different_levels_blocks_and_limits)
{
    start(SMALL_RING, 0, 0);
    cuout_output *limited = OPEN_WITH(.limit = 5, .prefix = "{level} "),
                 *placed = OPEN_WITH(.block = {{200000, 1}, {5, 1}, {0, 7}});
    handles[0] = handle_of(limited);
    handles[1] = handle_of(placed);
    cuout_device_control *control = open_ring(false);
    for (unsigned block = 199999; block <= 200001; block++)
        run((struct warp){control, 0x3f, print_lane, .block = block});
    OK(cuout_sync(NULL));
    CONTAINS(text_of(limited), "DEBUG 199999.0 DEBUG 199999.2 WARN 199999.4 DEBUG 200000.0 DEBUG 200000.2 ");
    CONTAINS(text_of(limited), "held back 4 more messages\n");
    assert_string_equal(text_of(placed), "200000.1 200000.3 200000.5 ");
    assert_int_equal(filtered, 4 + 6);
}

#define ONCE                                                \
    {                                                       \
        .format = "once\n", .flags = CUOUT_DETAIL_SITE_ONCE \
    }

/* Each ring has its own copy of the once site, as each context has. */
static void print_once_and_often(unsigned block, unsigned lane)
{
    static cuout_detail_site often[2] = {SITE("often\n", ""), SITE("often\n", "")}, once[2] = {ONCE, ONCE};
    (void)lane;
    lane_print(handles[0], &once[block]);
    for (int i = 0; i < 10; i++)
        lane_print(handles[0], &often[block]);
}

CASE(a_limit_and_the_once_form_hold_over_all_contexts)
{
    start(SMALL_RING, 0, 0);
    cuout_output *out = OPEN_WITH(.limit = 2);
    handles[0] = handle_of(out);
    for (unsigned ring = 0; ring < 2; ring++)
        run((struct warp){open_ring(false), ALL_LANES, print_once_and_often, .block = ring});
    OK(cuout_sync(NULL));
    CONTAINS(text_of(out), "once\noften\noften\n" __FILE__);
    CONTAINS(text_of(out), "held back 638 more messages\n");
    assert_int_equal(stats_of(out).delivered, 4);
}
