/* The current producer on simulated warps, as a side that can only flood. */
#include "grid.h"

#include "../../host/simulator.h"

static int flood(int call, cuout_handle handle, int number)
{
    static cuout_detail_site even = SITE("%d\n", "i"), odd = SITE("%d %s\n", "is");
    (void)call;
    return number % 2 ? lane_print(handle, &odd, number, &FLOOD_LETTERS[number % FLOOD_CHOICES])
                      : lane_print(handle, &even, number);
}

static void launch_current(struct grid grid)
{
    launch_warps(flood, grid);
}

__attribute__((constructor)) static void add_current_side(void)
{
    add_side((struct side){NULL, NULL, SIMULATED_BLOCKS, launch_current, wait_for_warps});
}
