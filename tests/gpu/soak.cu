/*
 * Many checksummed messages of mixed size, from whole warps and from lone lanes, through a small ring and the default
 * one, to several outputs at once.
 */
#include "traffic.cuh"

#include <atomic>

enum { THREADS = 1 << 15 };

/* How many outputs get each kind of traffic, each from a kernel of its own. */
struct Outputs {
    int lone_records = 0, warp_records = 0, lone_text = 0, warp_text = 0;
};
constexpr Outputs MIXED = {1, 1, 2, 5}, ALL_ALONE = {1, 0, 7, 0};

static Outputs lone_records(int count)
{
    return {count};
}

static Outputs warp_records(int count)
{
    return {0, count};
}

/* When lone lanes' records go without commit bytes. A small ring is too slow for a real flood. */
enum Covers { InFloods, Always };

static __global__ void count_as_a_flood()
{
    ((cuout_detail::cuout_device_control *)cuout_binding_v1.control)->flood_until = ~0ull;
}

static unsigned long long soak(size_t ring_bytes, unsigned rounds, Outputs outputs, Covers covers)
{
    start_with_ring(ring_bytes);
    const char *letters = device_pattern();
    if (covers == Always) {
        OK(cuout_attach());
        count_as_a_flood<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
    }
    std::vector<Turns *> ledgers;
    for (int i = 0; i < outputs.lone_records + outputs.warp_records; i++) {
        Turns *ledger = ledgers.emplace_back(new RecordLedger(THREADS));
        ledger->is_in_turns = i < outputs.lone_records;
        (ledger->is_in_turns ? write_alone
                             : write_together)<<<THREADS / 256, 256, 0, new_stream()>>>(handle_of(ledger->out), rounds);
    }
    for (int i = 0; i < outputs.lone_text + outputs.warp_text; i++) {
        Turns *ledger = ledgers.emplace_back(new Ledger(THREADS));
        ledger->is_in_turns = i < outputs.lone_text;
        (ledger->is_in_turns ? chatter_alone : chatter)<<<THREADS / 256, 256, 0, new_stream()>>>(handle_of(ledger->out),
                                                                                                 letters, 0, rounds);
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
    SAME(totals.delivered, ledgers.size() * THREADS * rounds);
    SAME(totals.damaged, 0);
    OK(cuout_shutdown());
    printf("%llu messages, %llu bytes, through a ring of %zu KiB\n", totals.delivered, totals.bytes, ring_bytes >> 10);
    fflush(stdout);
    return totals.delivered;
}

CASE(a_short_soak)
{
    for (Covers covers : {Always, InFloods}) {
        soak(65536, 8, MIXED, covers);
        soak(16 << 20, 256, lone_records(1), covers);
    }
    soak(65536, 8, ALL_ALONE, Always);
    soak(16 << 20, 128, MIXED, Always); /* whole warps' strings fill the link, and so make lone lanes' stores late */
    soak(16 << 20, 256, warp_records(2), InFloods);
}

CHILD(a_billion_messages)
{
    soak(65536, 64, ALL_ALONE, Always);
    for (Covers covers : {Always, InFloods}) {
        soak(65536, covers == Always ? 512 : 256, lone_records(2), covers);
        soak(65536, 512, warp_records(2), covers);
    }
    soak(65536, 32, MIXED, InFloods);
    CHECK(soak(65536, 128, MIXED, Always) + soak(1 << 20, 896, MIXED, Always) + soak(16 << 20, 3072, MIXED, Always) >=
          1000000000);
    soak(16 << 20, 32768, lone_records(1), InFloods);
    soak(16 << 20, 8192, warp_records(4), InFloods);
    soak(256 << 20, 256, MIXED, InFloods);
}
