/* Kernels that say printf, built with -include cuout/dropin.cuh: plainly, with -rdc, and with -G. */
#include "../harness.cuh"
#include "recursive.cuh"

#include <cinttypes>
#include <cuda_fp16.h>

void print_in_other_file(int number);

#define REPORT(...) printf("report: " __VA_ARGS__)

template <class T, int N> __device__ T times(T x)
{
    return x * N;
}

__host__ __device__ void say_both(const char *where)
{
    printf("both, on the %s\n", where);
}

static __global__ void spell_it()
{
    printf("plain\n");
    ::printf("global %d\n", 1);
    std::printf("std %s %.1f\n", "two", 3.0f);
    using std::printf;
    printf("using %" PRIu64 "\n", (uint64_t)1 << 40);
    REPORT("%d\n", times<int, 2>(21));
    [](auto x) { printf("lambda \"%c\"\n", x); }('x');
    say_both("device");
    printf("%zu %.*s %g %5s|\n", sizeof(int), 2, "abcd", __float2half(1.5f), "ab");
}

CASE(each_spelling_is_a_site)
{
    DefaultMemory memory;
    spell_it<<<1, 1>>>();
    print_in_other_file(7);
    SAME(memory.take(), "plain\nglobal 1\nstd two 3.0\nusing 1099511627776\nreport: 42\nlambda \"x\"\n"
                        "both, on the device\n4 ab 1.5    ab|\nother file 7\n");
}

static __global__ void choose_formats(int *results, const char *none)
{
    char changing[] = "a%d\n";
    for (int i = 0; i < 2; i++, changing[0]++) {
        printf(i ? "odd %d\n" : "even %d\n", i);
        printf("xy%d\n" + i, i);
        printf(changing, i);
    }
    results[0] = printf("none\n");
    results[1] = printf("%d %s %f\n", 1, "2", 3.0);
    results[2] = printf(none, 1);
}

CASE(formats_can_change_and_a_call_gives_its_argument_count)
{
    DefaultMemory memory;
    int *results = mapped<int>(3);
    results[0] = 9;
    choose_formats<<<1, 1>>>(results, nullptr);
    cuout_sync(nullptr); /* whose status may tell of the NULL format */
    SAME(memory.text(), "even 0\nxy0\na0\nodd 1\ny1\nb1\nnone\n1 2 3.000000\n");
    SAME(results[0], 0);
    SAME(results[1], 3);
    SAME(results[2], -1);
    SAME(stats_of(memory.out).refused, 1);
}

enum { FLOOD_LINE = __LINE__ + 3 };
static __global__ void flood_and_whisper()
{
    printf("%u\n", thread_id());
    if (thread_id() == 99)
        printf("%u\n", 1000000u);
}

CASE(each_call_has_its_own_place_and_limit)
{
    std::map<int, int> count_at;
    auto hear = [&](const cuout_message &message) {
        HAS(message.file, "dropin.cu");
        SAME(message.function, "flood_and_whisper");
        count_at[message.line] += message.kind == CUOUT_KIND_TEXT;
    };
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.limit = 5;
    OK(cuout_attach());
    cuout_output *out = open_callback(hear, &options);
    OK(cuout_set_default(out));
    flood_and_whisper<<<64, 256>>>();
    OK(cuout_close(out));
    SAME(count_at.size(), 2);
    SAME(count_at[FLOOD_LINE], 5);
    SAME(count_at[FLOOD_LINE + 2], 1);
}

namespace wrapping
{
template <class... Arguments> __host__ __device__ void printf(const char *format, Arguments... arguments)
{
    ::printf(format, arguments...);
}
} // namespace wrapping

static __global__ void flood_through_wrapper()
{
    wrapping::printf("flood %d\n", 1);
}

static __global__ void whisper_through_wrapper()
{
    wrapping::printf("rare %d\n", 7);
}

CASE(a_flood_through_a_wrapper_hides_no_other_kernel)
{
    Memory memory([](cuout_options &o) { o.limit = 2; });
    OK(cuout_attach());
    OK(cuout_set_default(memory.out));
    flood_through_wrapper<<<1, 256>>>();
    whisper_through_wrapper<<<1, 1>>>();
    std::string text = memory.take();
    HAS(text, "flood 1\nflood 1\nrare 7\n");
    HAS(text, ": printf: \"flood %d\\n\": the limit held back 254 more messages\n");
    SAME(lines_of(text).size(), 4);
}

static __device__ void say_value(int value)
{
    printf("value %d\n", value);
}

template <int Value> __global__ void say_through_helper()
{
    say_value(Value);
}

CASE(a_flood_through_a_helper_hides_no_kernel_of_the_same_shape)
{
    Memory memory([](cuout_options &o) { o.limit = 2; });
    OK(cuout_attach());
    OK(cuout_set_default(memory.out));
    say_through_helper<1><<<1, 64>>>();
    say_through_helper<2><<<1, 64>>>();
    std::string text = memory.take();
    HAS(text, "value 1\nvalue 1\nvalue 2\n");
    HAS(text, ": say_value: the limit held back 125 more messages\n");
}

static __global__ void count_off()
{
    printf("%u\n", thread_id());
}

CASE(a_flood_arrives_whole)
{
    DefaultMemory memory;
    count_off<<<4096, 256>>>();
    check_each_number_once(memory.take(), 4096 * 256);
}

/* With 1,024 threads, a kernel cannot be launched if it needs more than 64 registers. */
static __global__ void reverse_columns(float *cells)
{
    float column[16];
    cells += threadIdx.x; /* or CUDA 12.0 keeps each row's address, and needs over 64 registers with any printf */
    for (int row = 0; row < 16; row++)
        column[row] = cells[row * 1024];
    if (threadIdx.x == 1023)
        printf("corner %g\n", column[15]);
    for (int row = 0; row < 16; row++)
        cells[row * 1024] = column[15 - row] + 1;
}

CASE(a_kernel_with_1024_threads_still_launches)
{
    DefaultMemory memory;
    float *cells = mapped<float>(16 * 1024);
    cells[16 * 1024 - 1] = 7;
    reverse_columns<<<1, 1024>>>(cells);
    OK(cudaGetLastError());
    SAME(memory.take(), "corner 7\n");
    SAME(cells[1023], 8.0f);
}

static __global__ void print_and_spin(volatile int *flag)
{
    printf("spinning\n");
    spin_until(flag);
}

CASE(text_is_live)
{
    DefaultMemory memory;
    volatile int *flag = mapped<int>();
    print_and_spin<<<1, 1>>>(flag);
    CHECK(eventually([&] { return memory.text() == "spinning\n"; }));
    SAME(*flag, 0);
    *flag = 1;
    OK(cudaDeviceSynchronize());
}

static __global__ void make_mistakes()
{
#pragma nv_diagnostic push
#pragma nv_diag_suppress 181, 224
    printf("%d %d\n", 1);
    printf("%s\n", 42);
#pragma nv_diagnostic pop
}

CASE(a_mistake_is_a_marker)
{
    DefaultMemory memory;
    make_mistakes<<<1, 1>>>();
    SAME(memory.take(), "1 [%d: no argument]\n[%s: given 42]\n");
}

struct Counter {
    int sum;
    __device__ void printf(const char *, int amount)
    {
        sum += amount;
    }
};

template <class Call> static __global__ void call(Call what)
{
    what();
}

CASE(members_and_extended_lambdas_still_work)
{
    DefaultMemory memory;
    auto first = [] __device__() { printf("first\n"); };
    printf("%s", ""); /* between the two, so that anything it added to one pass would renumber the second */
    auto second = [] __device__() {
        Counter counter = {1};
        counter.printf("not printed\n", 2);
        printf("second %d\n", counter.sum);
    };
    call<<<1, 1>>>(first);
    call<<<1, 1>>>(second);
    OK(cudaGetLastError());
    SAME(memory.take(), "first\nsecond 3\n");
}

CASE(a_recursion_that_fills_the_default_stack_prints)
{
    DefaultMemory memory;
    recurse<<<1, 1>>>(11);
    SAME(memory.take(), "bottom of 11\n");
}

struct Wrapped {
    int value;
};

static __global__ void use_the_built_in()
{
    (printf)("parenthesised %d\n", 1);
#pragma nv_diagnostic push
#pragma nv_diag_suppress 181
    printf("struct %d\n", Wrapped{2});
#pragma nv_diagnostic pop
    printf("site\n");
}

CHILD(prints_and_returns)
{
    OK(cuout_attach());
    say_both("host");
    use_the_built_in<<<1, 1>>>();
    OK(cudaDeviceSynchronize());
}

CASE(host_code_and_the_built_in_keep_stdout_and_exit_delivers_the_rest)
{
    TempFile file;
    Child child("prints_and_returns", "", "CUOUT_OUTPUT=" + file.path);
    SAME(child.wait(), 0);
    SAME(child.out.text(), "both, on the host\nparenthesised 1\nstruct 2\n");
    SAME(file.text(), "site\n");
}
