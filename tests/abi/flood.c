/* All sides fill one small ring at once. */
#include "flood.h"
#include "side.h"

enum { STEPS = 4, ATTEMPTS = 20 };

/* The sides take turns in each stream, so a thread's order spans the releases, and the streams race each other. */
CASE(racing_sides_fill_a_small_ring_and_keep_each_threads_order)
{
    start_sides();
    struct memory memory = new_memory(NULL);
    int threads = sides[0].blocks * BLOCK_THREADS;
    bool raced = false;
    for (int attempt = 0; !raced && attempt < ATTEMPTS; attempt++) {
        for (int step = 0; step < STEPS; step++)
            for (int stream = 0; stream < STREAMS; stream++)
                sides[(step + stream) % side_count].launch((struct grid){
                    CALL_FLOOD, memory.handle, stream, stream * threads, step * ROUNDS / STEPS, ROUNDS / STEPS});
        sides[0].wait();
        raced = check_flood(take_text(memory), STREAMS * threads) > STREAMS * STEPS; /* more than if they took turns */
    }
    CHECK(raced);
    OK(cuout_shutdown());
}
