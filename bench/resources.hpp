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

/* Returns the share of a core that the whole process uses while this thread sleeps for `ms`, `sleep_ms` at a time. */
inline double share_of_a_core(int ms, int sleep_ms)
{
    std::clock_t used = std::clock();
    double since = seconds();
    for (; ms > 0; ms -= sleep_ms)
        std::this_thread::sleep_for(std::chrono::milliseconds(sleep_ms));
    return (double)(std::clock() - used) / CLOCKS_PER_SEC / (seconds() - since);
}

inline double resident_mib(const std::string &process = "self")
{
    size_t mapped = 0, resident = 0;
    std::ifstream("/proc/" + process + "/statm") >> mapped >> resident;
    return (double)resident * getpagesize() / (1 << 20);
}

/* Runs `work`, and returns the process's peak resident memory, sampled every millisecond. */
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

/* Returns the milliseconds between two CUDA events, recorded before and after `launch`. Waits for the device. */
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
