/* Sides whose threads are the lanes of simulated warps. */
#ifndef GRID_H
#define GRID_H

#include "side.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a call on a lane, as make_call in calls.h does. */
typedef int lane_call(int call, cuout_handle handle, int number);
lane_call make_released_call;

enum { SIMULATED_BLOCKS = 2 };

/* Launches a grid whose lanes each call `make`, once the last grid in its stream has ended. */
void launch_warps(lane_call *make, struct grid grid);
void wait_for_warps(void);

#ifdef __cplusplus
}
#endif
#endif
