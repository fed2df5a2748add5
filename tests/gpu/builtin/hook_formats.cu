/* The hook's table of formats, on real code: literals, formats that change, and more formats than the table holds. */
#include "../harness.cuh"

#include <cuout/builtin.h>

#define TEN(text) text text text text text text text text text text
#define LONG_TEXT TEN(TEN("twenty bytes of text"))

struct Capture : Memory {
    Capture()
    {
        OK(cuout_capture_builtin(out, 0));
    }
    /* Ends the capture, and returns its text, all of which must have come through the hook. */
    std::string finish() const
    {
        cuout_builtin_info info = CUOUT_BUILTIN_INFO_INIT;
        OK(cudaDeviceSynchronize());
        OK(cuout_get_builtin_info(&info));
        if (info.reason)
            fprintf(stderr, "the tap's reason: %s\n", info.reason);
        OK(cuout_release_builtin());
        OK(cuout_get_builtin_info(&info));
        SAME(info.tapped, 0);
        return text();
    }
};

static __device__ char changing[32] = "global %d\n";
static __device__ const char *from_table[] = {"table %d\n", &"..offset %d\n"[2]};
static __constant__ char constant[] = "constant %d\n";

static __global__ void print_from_everywhere(int sixteen)
{
    __shared__ char shared[32];
    char local[32];
    for (int round = 0; round < 2; round++) {
        printf("%d %.1f %lld " LONG_TEXT "\n", round, 0.5, 1ll << 40);
        printf("%*d %.*s %s " LONG_TEXT "\n", 3, round, 2, "abc", "def");
        printf(&"0123456789abcdefmiddle %d\n"[sixteen], round);
        printf(from_table[round], round);
        printf(constant, round);
        for (int i = 0; i < 12; i++)
            shared[i + 1] = local[i + 3] = changing[i];
        printf(changing, round);
        printf(shared + 1, round);
        printf(local + 3, round);
        changing[0] = 'G';
    }
}

CASE(formats_print_from_every_kind_of_memory_and_may_change)
{
    Capture capture;
    print_from_everywhere<<<1, 1>>>(16);
    std::string wanted;
    for (std::string n : {"0", "1"}) {
        std::string changed = (n == "0" ? "global " : "Global ") + n + "\n";
        wanted += n + " 0.5 1099511627776 L\n  " + n + " ab def L\nmiddle " + n +
                  (n == "0" ? "\ntable " : "\noffset ") + n + "\nconstant " + n + "\n" + changed + changed + changed;
    }
    std::string text = capture.finish();
    for (size_t at; (at = text.find(LONG_TEXT)) != std::string::npos;)
        text.replace(at, strlen(LONG_TEXT), "L");
    SAME(text, wanted);
}

/* These are variables, so that the compiler's own check of formats has no say. */
static __device__ const char *positional[] = {"%2$s %1$.1f|", "%b %#b|", "%2$.1s %2$.3s %3$p %1$d|",
                                              "%2$.*1$s %3$p %1$*1$d|", "%2$d %1$d %2$d|"};

static __global__ void print_with_positions(const char *unreadable)
{
    char unended[4] = {'w', 'x', 'y', (char)('z' + threadIdx.x)};
    printf(positional[0], 12.0, "a");
    printf(positional[1], 6, 6);
    printf(positional[2], 4, unended, unreadable);
    printf(positional[3], 4, unended, unreadable);
    printf(positional[4], 1, 2);
}

CASE(positions_and_binary_print_as_in_glibc)
{
    Capture capture;
    for (int round = 0; round < 2; round++)
        print_with_positions<<<1, 1>>>((const char *)16);
    std::string once = "a 12.0|110 0b110|w wxy 0x10 4|wxyz 0x10    4|2 1 2|";
    SAME(capture.finish(), once + once);
}

static __global__ void race_to_define()
{
    unsigned id = thread_id();
    if (id % 3 == 0)
        printf("%u\n", id);
    else if (id % 3 == 1)
        printf("%u%s", id, "\n");
    else
        printf("%.*u%.1s", 1, id, "\nunread");
}

CASE(warps_that_race_to_define_formats_lose_nothing)
{
    Capture capture;
    race_to_define<<<1024, 256>>>();
    check_each_number_once(capture.finish(), 1024 * 256);
}

/* Each thread's format starts with all but the last digit of its number. */
static __global__ void print_own_formats()
{
    char format[16] = "00000%u%s";
    for (unsigned rest = thread_id() / 10, at = 5; rest; rest /= 10)
        format[--at] = (char)('0' + rest % 10);
    printf(format, thread_id() % 10, "\n");
}

CASE(more_formats_than_the_table_holds_all_print)
{
    Capture capture;
    print_own_formats<<<512, 256>>>();
    check_each_number_once(capture.finish(), 512 * 256);
}

/*
 * Returns a module whose kernel prints one literal with the arguments 1 and 2. The kernel also stores the length that
 * the graft has put before the literal, which shows that the driver has given it the copy.
 */
static std::string module_with(const std::string &format)
{
    std::string bytes;
    for (char c : format)
        bytes += std::to_string(c) + ",";
    return ".version 7.0\n.target sm_75\n.address_size 64\n"
           ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
           ".global .align 1 .b8 $str[" +
           std::to_string(format.size() + 1) + "] = {" + bytes +
           "0};\n"
           ".visible .entry say(.param .b64 where) {\n"
           ".local .align 8 .b8 both[8]; .reg .b64 %a, %b, %w; .param .b64 a; .param .b64 b; .param .b32 r;\n"
           "st.local.u32 [both], 1; st.local.u32 [both+4], 2; cvta.global.u64 %a, $str; cvta.local.u64 %b, both;\n"
           "st.param.b64 [a], %a; st.param.b64 [b], %b; call (r), vprintf, (a, b);\n"
           "ld.param.u64 %w, [where]; ld.global.u32 %b, [%a+-8]; st.u64 [%w], %b; ret; }\n";
}

CASE(a_module_that_takes_anothers_place_prints_its_own_literals)
{
    Capture capture;
    OK(cudaFree(nullptr));
    uint64_t *length = mapped<uint64_t>();
    for (std::string format : {"a %d   \n", "b %d %d\n", "c %lld \n", "a %d   \n"}) {
        CUmodule module;
        CUfunction say;
        OK(DRIVER(cuModuleLoadData)(&module, module_with(format).c_str()));
        OK(DRIVER(cuModuleGetFunction)(&say, module, "say"));
        void *arguments[] = {&length};
        OK(DRIVER(cuLaunchKernel)(say, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
        OK(cudaDeviceSynchronize());
        SAME(*length, format.size());
        OK(DRIVER(cuModuleUnload)(module));
    }
    SAME(capture.finish(), "a 1   \nb 1 2\nc 8589934593 \na 1   \n");
}

static __global__ void print_round(int round)
{
    printf("round %d\n", round);
}

CASE(a_format_is_sent_again_after_a_shutdown)
{
    for (int round = 0; round < 2; round++) {
        Capture capture;
        print_round<<<1, 1>>>(round);
        SAME(capture.finish(), "round " + std::to_string(round) + "\n");
        OK(cuout_shutdown());
    }
}
