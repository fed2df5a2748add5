/*
 * Many checksummed messages of mixed size, from whole warps and from lone lanes, through a small ring and the default
 * one, to several outputs at once.
 */
#include "traffic.cuh"

#include <atomic>

enum { OUTPUTS = 8, THREADS = 1 << 15 };

/* Only a flood's records go without commit bytes. While this is set, records count as a flood at any rate. */
static bool is_always_a_flood = true;

static __global__ void count_as_a_flood()
{
    ((cuout_detail::cuout_device_control *)cuout_binding_v1.control)->flood_until = ~0ull;
}

/* Lone lanes write records to the first `record_outputs`, and print to the rest of the first `lone_outputs`. */
static unsigned long long soak(size_t ring_bytes, unsigned rounds, int lone_outputs = 3, int record_outputs = 1,
                               int outputs = OUTPUTS)
{
    start_with_ring(ring_bytes);
    const char *letters = device_pattern();
    if (is_always_a_flood) {
        OK(cuout_attach());
        count_as_a_flood<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
    }
    std::vector<Turns *> ledgers;
    for (int i = 0; i < record_outputs; i++) {
        ledgers.push_back(new RecordLedger(THREADS));
        ledgers[i]->is_in_turns = true;
        write_alone<<<THREADS / 256, 256, 0, new_stream()>>>(handle_of(ledgers[i]->out), rounds);
    }
    for (int i = record_outputs; i < outputs; i++) {
        ledgers.push_back(new Ledger(THREADS));
        ledgers[i]->is_in_turns = i < lone_outputs;
        (i < lone_outputs ? chatter_alone : chatter)<<<THREADS / 256, 256, 0, new_stream()>>>(
            handle_of(ledgers[i]->out), letters, 0, rounds);
    }
    std::atomic<bool> is_done{false};
    std::thread flusher([&] { /* each flush looks past the frames that are unfinished just then */
                              while (!is_done)
                                  OK(cuout_flush());
    });
    for (Turns *ledger : ledgers)
        ledger->close_after(rounds);
    is_done = true;
    flusher.join();
    cuout_stats totals = stats_of(nullptr);
    SAME(totals.delivered, 1ull * outputs * THREADS * rounds);
    SAME(totals.damaged, 0);
    OK(cuout_shutdown());
    printf("%llu messages, %llu bytes, through a ring of %zu KiB\n", totals.delivered, totals.bytes, ring_bytes >> 10);
    fflush(stdout);
    return totals.delivered;
}

CASE(a_short_soak)
{
    soak(65536, 8);
    soak(65536, 8, OUTPUTS);
    soak(16 << 20, 128); /* whole warps' strings fill the link, and so make lone lanes' stores late */
    soak(16 << 20, 256, 1, 1, 1);
    is_always_a_flood = false;
    soak(16 << 20, 256, 1, 1, 1);
}

CHILD(a_billion_messages)
{
    soak(65536, 64, OUTPUTS);
    soak(65536, 512, 2, 2, 2);
    CHECK(soak(65536, 128) + soak(1 << 20, 896) + soak(16 << 20, 3072) >= 1000000000);
    is_always_a_flood = false;
    soak(16 << 20, 32768, 1, 1, 1);
    soak(256 << 20, 256);
}
