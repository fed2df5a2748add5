/* The mapping of a device's clock onto the host's. */
#include "support.h"

#include "ring/clock.h"

CASE(calls_share_a_time_where_the_earlier_one_was_read_late)
{
    struct clock clock = {0};
    uint64_t first = 1;
    cuo_clock_map(&clock, &first, 1);
    uint64_t together[] = {2, 3600 * UINT64_C(1000000000)}; /* so the first was read an hour late */
    cuo_clock_map(&clock, together, 2);
    assert_int_equal(together[0], first);
}

CASE(a_mapped_time_lies_between_the_call_and_its_reading_and_keeps_order)
{
    for (uint64_t skew = 12345; skew; skew = skew == 12345 ? -UINT64_C(9000000000000000) : 0) {
        struct clock clock = {0};
        uint64_t made[60], given[COUNT(made)];
        for (size_t i = 0; i < COUNT(made); i++) {
            given[i] = (made[i] = wall_time()) + skew;
            sleep_ms((int)(i % 2));
        }
        for (size_t i = 0; i < COUNT(made); i += 20) /* each reading finds later frames, and so a tighter bound */
            cuo_clock_map(&clock, given + i, 20);
        for (size_t i = 0; i < COUNT(made); i++)
            assert_true(given[i] >= made[i] && given[i] <= wall_time() && (!i || given[i] >= given[i - 1]));
        assert_int_equal(given[19] - given[0], made[19] - made[0]);
    }
}
