/* How many messages a batch takes. On the clock of simulated_clock.c, the drain finds a whole series of them at once.
 */
#include "simulator.h"

#include "output/batches.h"
#include "wrap.h"

enum { WIDE_LINES = 2000 };

static unsigned splits; /* atomic */

WRAPS(cuo_batch_queue);
struct batch *WRAPPER(cuo_batch_queue)(struct output *out, struct batch *split, struct ring_holds *ring,
                                       uint64_t position, const struct message_group *groups, size_t count)
{
    ADD(splits, split != NULL);
    return REAL(cuo_batch_queue)(out, split, ring, position, groups, count);
}

static unsigned splits_of_wide_lines(cuout_output *out)
{
    unsigned before = LOAD(splits);
    for (int line = 0; line < WIDE_LINES; line++)
        OK(cuout_fprintf(handle_of(out), "%2000d\n", line));
    OK(cuout_flush());
    return LOAD(splits) - before;
}

CASE(a_batch_ends_before_it_needs_a_split_once_its_messages_are_known_to_be_long)
{
    start(0, 0, 0);
    cuout_output *out = open_memory();
    assert_true(splits_of_wide_lines(out));
    assert_int_equal(splits_of_wide_lines(out), 0);
    assert_int_equal(stats_of(out).delivered, 2 * WIDE_LINES);
}
