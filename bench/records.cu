/* The benchmark's rows for records. */
#include "bench.cuh"

#include <atomic>

enum : unsigned { RECORDS = 1 << 28, SPARSE_THREADS = 1 << 28, LOOPS = 64000, SLOTS = 1024, COPY_BYTES = 256 << 20 };

template <unsigned Every> static __global__ void write_records(cuout_handle handle)
{
    ulonglong2 record = {thread_id(), ~(unsigned long long)thread_id()};
    if (thread_id() % Every == blockIdx.x % Every)
        cuout_write(handle, &record, sizeof record);
}

/* What the callback does with the records. One thread cannot read them at the link's speed. */
enum Reader { Counts, Reads, ReadsInParallel };

struct Sums {
    bool reads;
    std::atomic<unsigned long long> count{0}, sum{0}, torn{0};
};

static int take(void *user, const cuout_batch *batch)
{
    Sums *sums = (Sums *)user;
    const ulonglong2 *records = (const ulonglong2 *)batch->bytes;
    unsigned long long sum = 0, torn = 0;
    for (size_t i = 0; i < (sums->reads ? batch->count : 0); i++) {
        sum += records[i].x;
        torn |= ~(records[i].x ^ records[i].y);
    }
    sums->count += batch->count;
    sums->sum += sum;
    sums->torn |= torn;
    return 0;
}

/* Returns records per second, timed from the launch until the callback has had the last record. */
template <unsigned Every> static double record_rate(unsigned threads, Reader reader)
{
    bool reads = reader != Counts;
    Sums sums = {reads};
    cuout_output *out;
    OK((reader == ReadsInParallel ? cuout_open_parallel_callback : cuout_open_batch_callback)(&out, take, &sums,
                                                                                              nullptr));
    cuout_handle handle = handle_of(out);
    double since = seconds();
    write_records<Every><<<threads / BLOCK, BLOCK>>>(handle);
    OK(cuout_close(out));
    double rate = sums.count / (seconds() - since);
    unsigned long long wanted = 0;
    for (unsigned long long block = 0; reads && block < threads / BLOCK; block++)
        wanted += (BLOCK / Every) * (2 * (block * BLOCK + block % Every) + BLOCK - Every) / 2;
    CHECK(sums.count == threads / Every && sums.sum == wanted && !sums.torn);
    return rate;
}

static double copy_rate()
{
    char *host, *device;
    OK(cudaMallocHost(&host, COPY_BYTES));
    OK(cudaMalloc(&device, COPY_BYTES));
    double ms = median_of(
        5, [=] { return time_on_gpu([=] { cudaMemcpy(host, device, COPY_BYTES, cudaMemcpyDeviceToHost); }); });
    OK(cudaFreeHost(host));
    OK(cudaFree(device));
    return COPY_BYTES / ms * 1e3;
}

static void compare_with_copy()
{
    double copy = copy_rate();
    fprintf(report, "%-52s %8.2f GB/s\n", "pinned cudaMemcpy", copy / 1e9);
    const char *names[] = {"16-byte records to a batch callback", "  the same, where the callback reads every record",
                           "  the same, to a parallel callback"};
    for (Reader reader : {Counts, Reads, ReadsInParallel}) {
        double bytes = 16 * median_of(5, [=] { return record_rate<1>(RECORDS, reader); });
        fprintf(report, "%-52s %8.2f GB/s, %.0f%% of that\n", names[reader], bytes / 1e9, 100 * bytes / copy);
    }
    for (Reader reader : {Reads, ReadsInParallel})
        fprintf(report, "%-52s %8.2f M records/s\n", reader == Reads ? "one lane of each warp" : names[reader],
                median_of(5, [=] { return record_rate<32>(SPARSE_THREADS, reader); }) / 1e6);
}

/*
 * What `search` does with a hit. `Published` is the least that any fenced protocol does: a reservation, a store, and a
 * store with release order.
 */
enum Hit { Counted, Published, Written };

/* Each thread hashes its own candidate. One in 2^18 is a hit, so four launches of 65,536 threads have about one. */
template <Hit Is>
static __global__ void search(cuout_handle handle, unsigned launch, unsigned long long *hits,
                              unsigned long long *on_host)
{
    unsigned long long candidate = (unsigned long long)launch << 32 | thread_id(), hash = candidate;
    for (int round = 0; round < 64; round++)
        hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9ull + round;
    if (hash >> 46)
        return;
    if (Is == Written) {
        cuout_write(handle, &candidate, sizeof candidate);
    } else if (unsigned long long place = atomicAdd(hits, 1); Is == Published) {
        on_host[place % SLOTS] = candidate;
        asm volatile("st.release.sys.u64 [%0], %1;" ::"l"(on_host + SLOTS), "l"(place) : "memory");
    }
}

template <Hit Is> static double time_search(unsigned long long &found)
{
    static unsigned long long *on_host = mapped<unsigned long long>(SLOTS + 1);
    cuout_output *queue;
    unsigned long long *hits;
    OK(cudaMalloc(&hits, sizeof *hits));
    OK(cudaMemset(hits, 0, sizeof *hits));
    OK(cuout_open_queue(&queue, nullptr));
    cuout_handle handle = handle_of(queue);
    found = 0;
    std::thread reader([&] {
        size_t size;
        for (unsigned long long hit; Is == Written && !cuout_read(queue, &hit, sizeof hit, &size, CUOUT_FOREVER);)
            found++;
    });
    double since = seconds();
    for (unsigned launch = 0; launch < 4 * LOOPS; launch++)
        search<Is><<<256, BLOCK>>>(handle, launch, hits, on_host);
    OK(cuout_finish(queue, nullptr));
    OK(cuout_sync(nullptr));
    double taken = seconds() - since;
    reader.join();
    OK(cuout_close(queue));
    if (Is != Written)
        OK(cudaMemcpy(&found, hits, sizeof found, cudaMemcpyDeviceToHost));
    OK(cudaFree(hits));
    return taken;
}

static void compare_loops()
{
    double (*loops[])(unsigned long long &) = {time_search<Counted>, time_search<Published>, time_search<Written>};
    unsigned long long found[3];
    std::vector<double> taken = medians_in_turns(3, 3, [&](size_t i) { return loops[i](found[i]); });
    SAME(found[Published], found[Counted]);
    SAME(found[Written], found[Counted]);
    fprintf(report,
            "%u loops of four kernels, with %llu results read from a queue: %.3f s; with no output: %.3f s (%+.1f%%)\n",
            LOOPS, found[Written], taken[Written], taken[Counted], 100 * (taken[Written] / taken[Counted] - 1));
    fprintf(report, "  with a bare store and release to the host for each: %.3f s (%+.1f%%)\n", taken[Published],
            100 * (taken[Published] / taken[Counted] - 1));
}

static double flush_time()
{
    return median_of(201, [] {
        double since = seconds();
        OK(cuout_flush());
        return seconds() - since;
    });
}

/* Returns records per second by the kernel's own time. The ring must hold them all, so that only the link limits it. */
template <unsigned Every> static double link_rate(unsigned threads)
{
    Sums sums = {false};
    cuout_output *out;
    OK(cuout_open_batch_callback(&out, take, &sums, nullptr));
    cuout_handle handle = handle_of(out);
    double ms = time_on_gpu([=] { write_records<Every><<<threads / BLOCK, BLOCK>>>(handle); });
    OK(cuout_close(out));
    SAME(sums.count.load(), threads / Every);
    return threads / Every / ms * 1e3;
}

static void measure_largest_ring()
{
    start_with_ring(size_t{1} << 30);
    OK(cuout_attach());
    fprintf(report, "  with a ring of 1 GiB: %.1f us\n", 1e6 * flush_time());
    double every = median_of(5, [] { return link_rate<1>(1 << 23); });
    double lone = median_of(5, [] { return link_rate<32>(1 << 25); });
    fprintf(report, "records that fit that ring, by kernel time: every lane %.2f GB/s, one lane %.2f M/s\n",
            16 * every / 1e9, lone / 1e6);
    OK(cuout_shutdown());
}

void compare_records()
{
    start(0);
    fputc('\n', report);
    compare_with_copy();
    double after_flood = flush_time();
    compare_loops();
    fprintf(report, "a flush with nothing to write: %.1f us; after a flood from lone lanes: %.1f us\n",
            1e6 * flush_time(), 1e6 * after_flood);
    OK(cuout_shutdown());
    measure_largest_ring();
}
