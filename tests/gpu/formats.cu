/* Formats and argument types from device code. The renderer itself is held against snprintf in tests/host. */
#define __CUDA_NO_HALF_CONVERSIONS__ /* as PyTorch's extensions are built */
#include "harness.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

template <class Body> static __global__ void run(Body body)
{
    body();
}

/* What one thread prints in running the statements. */
#define PRINTED(...) (run<<<1, 1>>>([=] __device__() { __VA_ARGS__; }), memory.take())

CASE(the_formats_that_the_built_in_gets_wrong)
{
    DefaultMemory memory;
    std::string text =
        PRINTED(cuout_printf("%zu %td %d|", (size_t)3, (ptrdiff_t)-4, 5); cuout_printf("%hhd %hhu %d|", -1, 255, 7);
                cuout_printf("%.*s:%*.*f|", 2, "abcd", 6, 2, 3.14159);
                cuout_printf("%d %d|", 1ll << 40, (1ull << 63) + 1); cuout_printf("%d|", 4294967295u);
                cuout_printf("%ls %lc %Lf %a %%|", L"wide", L'w', 1.5, 1.5); cuout_printf("a%cb", 0));
    SAME(text,
         std::string("3 -4 5|-1 255 7|ab:  3.14|1099511627776 9223372036854775809|-1|wide w 1.500000 0x1.8p+0 %|a") +
             '\0' + "b");
}

enum class Colour : char { red = 3 };

CASE(small_floats_and_wide_integers_need_no_cast)
{
    DefaultMemory memory;
    std::string text =
        PRINTED(cuout_printf("%g %g %g %g %g|", __float2half(1.5f), __float2bfloat16(1.5f), __nv_fp8_e4m3(1.5f),
                             __nv_fp8_e5m2(1.5f), 1.5f);
                cuout_printf("%d %x %d %d", -((__int128)1 << 100), ~(unsigned __int128)0, Colour::red, true));
    SAME(text, "1.5 1.5 1.5 1.5 1.5|-1267650600228229401496703205376 ffffffffffffffffffffffffffffffff 3 1");
}

static __global__ void print_every_small_float()
{
    unsigned bits = thread_id();
    __half half = __ushort_as_half(bits);
    __nv_bfloat16 brain = __ushort_as_bfloat16(bits);
    __nv_fp8_e4m3 narrow;
    __nv_fp8_e5m2 wide;
    narrow.__x = wide.__x = bits;
    cuout_printf("%a %a %a %a=%a %a %a %a\n", half, brain, narrow, wide, __half2float(half), __bfloat162float(brain),
                 (float)narrow, (float)wide);
}

CASE(every_small_float_prints_as_cuda_converts_it)
{
    DefaultMemory memory;
    print_every_small_float<<<256, 256>>>();
    std::vector<std::string> lines = lines_of(memory.take());
    SAME(lines.size(), 65536);
    for (std::string line : lines) {
        for (size_t at; (at = line.find("-nan")) != std::string::npos;) /* CUDA's conversions drop a NaN's sign */
            line.erase(at, 1);
        SAME(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
    }
}

#define FORMAT8 "%d %.1f %s %lld %d %.1f %s %lld "
#define VALUES8(n) n, n + 0.5, "s" #n, n * 10000000000ll, -n, n + 0.5f, "", -n * 1ll

CASE(calls_with_33_and_64_arguments)
{
    DefaultMemory memory;
    char want[2000];
#define CALL33 FORMAT8 FORMAT8 FORMAT8 FORMAT8 "%d", VALUES8(1), VALUES8(2), VALUES8(3), VALUES8(4), 33
#define CALL64                                                                                                       \
    FORMAT8 FORMAT8 FORMAT8 FORMAT8 FORMAT8 FORMAT8 FORMAT8 FORMAT8, VALUES8(1), VALUES8(2), VALUES8(3), VALUES8(4), \
        VALUES8(5), VALUES8(6), VALUES8(7), VALUES8(8)
    snprintf(want, sizeof want, CALL33);
    std::string text = PRINTED(cuout_printf(CALL33));
    SAME(text, want);
    snprintf(want, sizeof want, CALL64);
    text = PRINTED(cuout_printf(CALL64));
    SAME(text, want);
}

static __device__ char in_global[8] = "global";
static __constant__ char in_constant[9] = "constant";

static __global__ void print_then_overwrite(const char *none)
{
    __shared__ char in_shared[3];
    char in_local[4] = {'l', 'o', (char)('c' + threadIdx.x), 0}, unended[2] = {'u', (char)('n' + threadIdx.x)};
    in_shared[0] = 's';
    in_shared[1] = 'h';
    in_shared[2] = 0;
    cuout_printf("%s %s %s %s %s %s %.2s %p", in_local, in_shared, in_global, in_constant, none, nullptr, unended,
                 none + 16);
    *(volatile char *)in_local = *(volatile char *)in_shared = *(volatile char *)in_global = 'X';
}

CASE(strings_are_copied_at_the_call_and_only_under_s)
{
    DefaultMemory memory;
    print_then_overwrite<<<1, 1>>>(nullptr);
    SAME(memory.take(), "loc sh global constant (null) (null) un 0x10");
}

static __global__ void print_with_positions(const char *format, const char *unreadable, int *status)
{
    char unended[4] = {'w', 'x', 'y', (char)('z' + threadIdx.x)};
    cuout_printf("%2$s %1$.1f|", 12.0, "a");
    cuout_printf("%b %#b|", 6, 6);
    cuout_printf("%2$.1s %2$.*1$s %2$.2s %3$p %4$*1$d|", 4, unended, unreadable, 7);
    cuout_printf(format, 4, unended, unreadable, 7);
    *status = cuout_printf("%1$*2$d", 1, 5000);
}

CASE(positions_and_binary_bound_their_strings)
{
    DefaultMemory memory;
    char *format = mapped<char>(64);
    int *status = mapped<int>();
    strcpy(format, "%4$#B %3$p %2$.3s %2$.*1$s %s");
    print_with_positions<<<1, 1>>>(format, (const char *)16, status);
    SAME(memory.take(), "a 12.0|110 0b110|w wxyz wx 0x10    7|0B111 0x10 wxy wxyz "
                        "[%s: give all arguments a position, or none]");
    SAME(*status, CUOUT_ERR_LIMIT);
}

static __global__ void print_with_format(const char *format, int *status)
{
    *status = cuout_printf(format, 7, "text", 1.5);
}

CASE(a_format_chosen_at_run_time_is_marked_where_it_is_wrong)
{
    DefaultMemory memory;
    char *format = mapped<char>(64);
    int *status = mapped<int>();
    auto printed = [&](const char *text) {
        print_with_format<<<1, 1>>>(strcpy(format, text), status);
        return memory.take();
    };
    SAME(printed("%03d %6s %.2e"), "007   text 1.50e+00");
    SAME(printed("%s %s %f %d"), "[%s: given 7] text 1.500000 [%d: no argument]");
    SAME(printed("%n %s %d"), "[%n: not supported] text [%d: given 1.5]");
    SAME(stats_of(memory.out).format_errors, 4);
    SAME(printed("%4096d").size(), 4096);
    SAME(*status, 0);
    SAME(printed("%4097d"), "");
    SAME(*status, CUOUT_ERR_LIMIT);
    print_with_format<<<1, 1>>>(nullptr, status);
    SAME(memory.take(), "");
    SAME(*status, CUOUT_ERR_INVALID);
    SAME(stats_of(memory.out).refused, 2);
}

static __global__ void print_string(const char *text, int *status)
{
    status[threadIdx.x] = cuout_printf("%s\n", text + threadIdx.x);
}

CASE(long_strings_arrive_and_longer_ones_are_refused)
{
    DefaultMemory memory;
    char *text;
    size_t limit = 4 << 20, length = 200000;
    int *status = mapped<int>(32);
    OK(cudaMalloc(&text, limit + 2));
    OK(cudaMemset(text, 'x', limit + 1));
    OK(cudaMemset(text + limit + 1, 0, 1));
    print_string<<<1, 32>>>(text + limit + 1 - length, status); /* too much for one frame, so the lanes go one by one */
    std::vector<std::string> lines = lines_of(memory.take());
    SAME(lines.size(), 32);
    for (size_t lane = 0; lane < 32; lane++)
        CHECK(!status[lane] && lines[lane] == std::string(length - lane, 'x'));
    print_string<<<1, 1>>>(text, status);
    SAME(memory.take(), "");
    SAME(*status, CUOUT_ERR_LIMIT);
    SAME(cuout_close(memory.out), CUOUT_ERR_LOST);
}

/* Built with -fmad=false. */
template <bool Prints> static __global__ void iterate(float *results)
{
    float x = 0.001f * thread_id(), y = 1;
    for (int i = 0; i < 100; i++) {
        float product = x * y;
        if (Prints && i % 25 == 0)
            cuout_printf("%f\n", product);
        y = product * 0.37f + sqrtf(y) - x * 0.11f;
    }
    results[thread_id()] = y;
}

CASE(sites_change_no_bit_of_a_result)
{
    DefaultMemory memory;
    float *with = mapped<float>(1024), *without = mapped<float>(1024);
    iterate<true><<<4, 256>>>(with);
    iterate<false><<<4, 256>>>(without);
    SAME(lines_of(memory.take()).size(), 4096);
    CHECK(with[1000] > 1 && !memcmp(with, without, 1024 * sizeof *with));
}
