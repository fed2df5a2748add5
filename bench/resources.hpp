/* Time, processor time, memory and threads, as the system counts them for this process. */
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>
#include <unistd.h>

inline double seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/* What the whole process uses while this thread sleeps, in naps of `nap_ms`. */
inline double share_of_a_core(int ms, int nap_ms)
{
    std::clock_t used = std::clock();
    double since = seconds();
    for (; ms > 0; ms -= nap_ms)
        std::this_thread::sleep_for(std::chrono::milliseconds(nap_ms));
    return (double)(std::clock() - used) / CLOCKS_PER_SEC / (seconds() - since);
}

inline double resident_mib(const std::string &process = "self")
{
    size_t mapped = 0, resident = 0;
    std::ifstream("/proc/" + process + "/statm") >> mapped >> resident;
    return (double)resident * getpagesize() / (1 << 20);
}

/* Sampled every millisecond. */
template <class Work> double peak_resident_mib(Work work)
{
    double peak = 0;
    std::atomic<bool> done{false};
    std::thread sampler([&] {
        for (; !done; usleep(1000))
            peak = std::max(peak, resident_mib());
    });
    work();
    done = true;
    sampler.join();
    return std::max(peak, resident_mib());
}

inline int threads_named(const std::string &wanted)
{
    int count = 0;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(task.path() / "comm") >> name;
        count += name == wanted;
    }
    return count;
}

/* Milliseconds, between two events. */
template <class Launch> double time_on_gpu(Launch launch)
{
    cudaEvent_t start, end;
    float ms = 0;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    launch();
    cudaEventRecord(end);
    if (cudaDeviceSynchronize() || cudaGetLastError() || cudaEventElapsedTime(&ms, start, end))
        abort();
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return ms;
}
