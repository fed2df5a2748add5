/* The list of a program's sides. */
#include "side.h"

#include "check.h"

enum { MOST_SIDES = 4 };

struct side sides[MOST_SIDES];
int side_count;

void add_side(struct side side)
{
    CHECK(side_count < MOST_SIDES);
    sides[side_count++] = side;
}

void start_sides(void)
{
    cuout_config config = CUOUT_CONFIG_INIT;
    config.ring_bytes = 64 << 10;
    OK(cuout_init(&config));
    CHECK(side_count > 0);
    for (int i = 0; i < side_count; i++)
        if (sides[i].start)
            sides[i].start();
}
