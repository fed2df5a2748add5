/* Runs grids on simulated warps, and adds the released producer as a side. */
#include "grid.h"

#include "../../host/lane.h"
#include "../../host/simulator.h"

static cuout_device_control *ring;

static struct stream {
    lane_call *make; /* NULL while the stream is idle */
    struct grid grid;
    struct warp warps[SIMULATED_BLOCKS];
} streams[STREAMS];

/* A warp's launch number is its stream. */
static void run_rounds(unsigned block, unsigned lane)
{
    const struct stream *stream = &streams[this_lane()->launch];
    const struct grid *grid = &stream->grid;
    int thread = grid->first_thread + (int)(block * BLOCK_THREADS + lane);
    for (int round = grid->first_round; round < grid->first_round + grid->rounds; round++)
        stream->make(grid->call, grid->handle, thread * ROUNDS + round);
}

static void wait_for_stream(struct stream *stream)
{
    for (int block = 0; stream->make && block < SIMULATED_BLOCKS; block++)
        join(&stream->warps[block]);
    stream->make = NULL;
}

void launch_warps(lane_call *make, struct grid grid)
{
    struct stream *stream = &streams[grid.stream];
    wait_for_stream(stream);
    *stream = (struct stream){.make = make, .grid = grid};
    for (unsigned block = 0; block < SIMULATED_BLOCKS; block++) {
        stream->warps[block] = (struct warp){ring, ALL_LANES, run_rounds, .block = block, .launch = grid.stream};
        launch(&stream->warps[block]);
    }
}

void wait_for_warps(void)
{
    for (int i = 0; i < STREAMS; i++)
        wait_for_stream(&streams[i]);
}

static struct single_call {
    int call, number, status;
    cuout_handle handle;
} single;

static void run_single_call(unsigned block, unsigned lane)
{
    (void)block, (void)lane;
    single.status = make_released_call(single.call, single.handle, single.number);
}

static int call_released(int call, cuout_handle handle, int number)
{
    single = (struct single_call){.call = call, .number = number, .handle = handle};
    run((struct warp){ring, 1, run_single_call, .block = 0});
    return single.status;
}

static void start_released(void)
{
    ring = open_ring(false);
}

static void launch_released(struct grid grid)
{
    launch_warps(make_released_call, grid);
}

__attribute__((constructor)) static void add_released_side(void)
{
    add_side((struct side){start_released, call_released, SIMULATED_BLOCKS, launch_released, wait_for_warps});
}
