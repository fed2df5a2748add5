/* Filters, limits and records, from whole warps of each side. */
#include "check.h"
#include "side.h"

static void run_grid(const struct side *side, int call, cuout_handle handle, int rounds)
{
    side->launch((struct grid){.call = call, .handle = handle, .rounds = rounds});
    side->wait();
}

CASE(a_filter_chooses_blocks_and_threads)
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.block[0] = (cuout_range){1, 1};
    options.thread[0] = (cuout_range){5, 2};
    options.thread[1] = (cuout_range){2, 1};
    options.sorted = 1;
    start_sides();
    struct memory memory = new_memory(&options);
    for (int i = 0; i < side_count; i++) {
        run_grid(&sides[i], CALL_NUMBER, memory.handle, 1);
        SAME_TEXT(take_text(memory), "1696\n1728\n"); /* the numbers of threads 32 + 2 * 8 + 5 and 32 + 2 * 8 + 6 */
    }
}

CASE(a_limit_counts_every_lane_that_it_holds_back)
{
    int calls = 0;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.limit = 3;
    start_sides();
    struct memory memory = new_memory(&options);
    for (int i = 0; i < side_count; i++) {
        run_grid(&sides[i], CALL_SHARED, memory.handle, 3);
        calls += 3 * sides[i].blocks * BLOCK_THREADS;
    }
    HAS(take_text(memory), "the limit held back");
    SAME(read_stats(memory.out).held_back, calls - 3);
    SAME(read_stats(memory.out).delivered, 3 + 1);
}

CASE(each_lanes_record_arrives_once)
{
    start_sides();
    for (int i = 0; i < side_count; i++) {
        size_t size, threads = (size_t)sides[i].blocks * BLOCK_THREADS;
        const char *bytes;
        struct memory memory = new_memory(NULL);
        run_grid(&sides[i], CALL_RECORD, memory.handle, 1);
        OK(cuout_sync(NULL));
        OK(cuout_memory_view(memory.out, &bytes, &size));
        SAME(size, threads * RECORD_WORDS * sizeof(int));
        bool *seen = calloc(threads, sizeof *seen);
        for (size_t at = 0; at < size; at += RECORD_WORDS * sizeof(int)) {
            int record[RECORD_WORDS];
            memcpy(record, bytes + at, sizeof record);
            size_t thread = (size_t)record[0] / ROUNDS;
            CHECK(seen && thread < threads && !seen[thread]);
            seen[thread] = true;
            for (int word = 0; word < RECORD_WORDS; word++)
                SAME(record[word], thread * ROUNDS + word);
        }
        free(seen);
    }
}
