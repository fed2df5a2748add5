/* What the GPU tests share. `program NAME` runs one CASE; with no GPU it exits with 77, which means skipped. */
#pragma once

#include <cuda.h>
#include <cuout.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

[[noreturn]] inline void fail(const char *file, int line, const std::string &what)
{
    fprintf(stderr, "%s:%d: %s\n  last error: %s\n", file, line, what.substr(0, 2000).c_str(), cuout_last_error());
    _exit(1);
}

template <class A, class B> void same(const char *file, int line, const char *code, const A &got, const B &want)
{
    std::ostringstream left, right;
    left << got;
    right << want;
    if (left.str() != right.str())
        fail(file, line, code + (" is [" + left.str().substr(0, 800) + "], not [" + right.str().substr(0, 800) + "]"));
}

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, "not so: " #condition))
#define SAME(got, want) same(__FILE__, __LINE__, #got, got, want)
#define OK(call) same(__FILE__, __LINE__, #call, (int)(call), 0)
#define HAS(text, part)                                \
    (std::string(text).find(part) != std::string::npos \
         ? (void)0                                     \
         : fail(__FILE__, __LINE__, "no [" + std::string(part) + "] in [" + (text) + "]"))

/*
 * The tests must start where there is no libcuda, so they do not link it. cuda.h's macros choose each call's version.
 */
#define DRIVER(call) ((decltype(&call))dlsym(dlopen("libcuda.so.1", RTLD_NOW), CUOUT_DETAIL_SPELLING(call)))

inline std::map<std::string, void (*)()> &cases()
{
    static std::map<std::string, void (*)()> all;
    return all;
}

/* CTest runs each CASE. A CHILD is a whole program's life, which a CASE runs and watches. */
#define CASE(name)                                                        \
    static void name();                                                   \
    static const bool name##_known = cases().emplace(#name, name).second; \
    static void name()
#define FAULT_CASE(name) CASE(name) /* makes a kernel fault, so CTest runs it alone */
#define CHILD(name) CASE(name)

inline std::string argument; /* of a CHILD */

#ifndef HARNESS_NO_MAIN
int main(int count, char **words)
{
    int devices = 0;
    CHECK(count > 1 && cases().count(words[1]));
    if (cudaGetDeviceCount(&devices) != cudaSuccess || !devices) {
        puts("skipped: there is no GPU");
        return 77;
    }
    argument = count > 2 ? words[2] : "";
    cases()[words[1]]();
}
#endif

inline void skip_if(bool condition, const char *why)
{
    if (!condition)
        return;
    printf("skipped: %s\n", why);
    exit(77);
}

/* A driver runs a later toolkit's cubins, within a major release, but cannot compile its PTX. */
inline void skip_if_ptx_is_too_new(int toolkit = CUDART_VERSION)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    skip_if(driver < toolkit, "the driver is too old for this toolkit's PTX");
}

inline void sleep_ms(int ms)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(ms));
}

template <class Condition> bool eventually(Condition holds, int seconds = 30)
{
    for (int ms = 0; ms < seconds * 1000 && !holds(); ms++)
        sleep_ms(1);
    return holds();
}

inline void start_with_ring(size_t bytes)
{
    cuout_config config = CUOUT_CONFIG_INIT;
    config.ring_bytes = bytes;
    OK(cuout_init(&config));
}

inline cuout_handle handle_of(cuout_output *out)
{
    cuout_handle handle;
    OK(cuout_get_handle(out, &handle));
    return handle;
}

/* Returns an output's statistics, or with NULL the totals. */
inline cuout_stats stats_of(cuout_output *out)
{
    cuout_stats stats = CUOUT_STATS_INIT;
    OK(out ? cuout_get_stats(out, &stats) : cuout_get_totals(&stats));
    SAME(stats.accepted, stats.delivered + stats.dropped + stats.pending);
    return stats;
}

struct Memory {
    cuout_output *out;
    Memory()
    {
        OK(cuout_open_memory(&out, nullptr));
    }
    explicit Memory(void (*choose)(cuout_options &))
    {
        cuout_options options = CUOUT_OPTIONS_INIT;
        choose(options);
        OK(cuout_open_memory(&out, &options));
    }
    cuout_handle handle() const
    {
        return handle_of(out);
    }
    std::string text() const
    {
        const char *bytes;
        size_t size;
        OK(cuout_memory_view(out, &bytes, &size));
        return {bytes, size};
    }
    /* Returns what has been printed since the last take. */
    std::string take(cudaStream_t stream = nullptr) const
    {
        OK(cuout_sync(stream));
        std::string all = text();
        OK(cuout_memory_clear(out));
        return all;
    }
};

struct DefaultMemory : Memory {
    DefaultMemory()
    {
        OK(cuout_attach());
        OK(cuout_set_default(out));
    }
};

template <class Call> cuout_output *open_callback(Call &call, const cuout_options *options = nullptr)
{
    cuout_output *out;
    OK(cuout_open_callback(
        &out, [](void *user, const cuout_message *message) { return (*(Call *)user)(*message), 0; }, &call, options));
    return out;
}

struct TempFile {
    std::string path = "cuout-test-XXXXXX";
    int fd = mkstemp(&path[0]);
    ~TempFile()
    {
        close(fd);
        unlink(path.c_str());
    }
    std::string text() const
    {
        std::ostringstream all;
        all << std::ifstream(path).rdbuf();
        return all.str();
    }
};

/* Runs this program again as one CHILD, with its stdout and stderr in files. `setting` is NAME=value. */
struct Child {
    TempFile out, err;
    pid_t pid;
    explicit Child(const char *name, const std::string &word = "", std::string setting = "UNUSED=") : pid(fork())
    {
        if (pid)
            return;
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* so that a test that fails leaves no kernel spinning */
        dup2(out.fd, 1);
        dup2(err.fd, 2);
        putenv(&setting[0]);
        execl("/proc/self/exe", "child", name, word.c_str(), nullptr);
        _exit(127);
    }
    /* Waits for the child. Returns its exit status, or 128 + n if signal n ended it. */
    int wait() const
    {
        int status;
        SAME(waitpid(pid, &status, 0), pid);
        fputs(err.text().c_str(), stderr);
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
};

inline std::vector<std::string> lines_of(const std::string &text)
{
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

/* Checks that the text is the numbers below `count`, one to a line, each once. */
inline void check_each_number_once(const std::string &text, size_t count)
{
    std::vector<bool> seen(count);
    size_t lines = 0;
    for (char *at = (char *)text.c_str(); *at; at++, lines++) {
        size_t number = strtoul(at, &at, 10);
        CHECK(*at == '\n' && number < count && !seen[number]);
        seen[number] = true;
    }
    SAME(lines, count);
}

/* Returns zeroed host memory that kernels can use. */
template <class T> T *mapped(size_t count = 1)
{
    T *memory = (T *)mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    OK(cudaHostRegister(memory, count * sizeof(T), cudaHostRegisterMapped | cudaHostRegisterPortable));
    return memory;
}

inline cudaStream_t new_stream()
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

__device__ inline unsigned thread_id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

/*
 * Stands for a hang, and gives up after 40 s. Then it sets the flag to -1, which tells a test that it waited in vain.
 */
__device__ inline void spin_until(volatile int *flag)
{
    for (int ms = 0; !*flag && ms < 40000; ms++)
        for (long long start = clock64(); clock64() - start < 2000000;)
            continue;
    if (!*flag)
        *flag = -1;
}

[[maybe_unused]] static __global__ void print_numbers(cuout_handle handle, unsigned first = 0)
{
    cuout_fprintf(handle, "%u\n", first + thread_id());
}
