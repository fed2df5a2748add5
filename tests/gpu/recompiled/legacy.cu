/* A program that uses cuPrintf, in several files and libraries. It is built plainly and with -rdc. */
#include "../harness.cuh"

#include "cuPrintf.cu"

extern "C" {
void in_other_file(void);
void in_shared_library(void);
int run_from_c(FILE *file);
}

static std::string displayed(bool with_ids = false, cudaError_t expected = cudaSuccess)
{
    TempFile temporary;
    FILE *file = fopen(temporary.path.c_str(), "w");
    SAME((int)cudaPrintfDisplay(file, with_ids), (int)expected);
    fclose(file);
    return temporary.text();
}

static __global__ void speak(int *result = nullptr)
{
    int sent = cuPrintf("%s %d %.1f\n", "main", 1, 2.5f);
    if (result)
        *result = sent;
}

CASE(every_file_and_library_prints_after_one_init)
{
    OK(cudaPrintfInit());
    speak<<<1, 1>>>();
    in_other_file();
    in_shared_library();
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    CHECK(plugin);
    SAME(displayed(), "main 1 2.5\nin_other_file\nin_shared_library\n");
    ((void (*)())dlsym(plugin, "in_plugin"))();
    OK(cudaDeviceSynchronize());
    OK(dlclose(plugin));
    SAME(displayed(), "in_plugin\n");
    SAME(displayed(), "");
    cudaPrintfEnd();
}

CASE(main_can_be_in_plain_c)
{
    TempFile temporary;
    FILE *file = fopen(temporary.path.c_str(), "w");
    OK(run_from_c(file));
    fclose(file);
    SAME(temporary.text(), "[0, 0]: in_other_file\n");
}

static __global__ void give_ids()
{
    cuPrintf("%u %u\n", (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x,
             (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

CASE(the_prefix_has_linear_ids)
{
    OK(cudaPrintfInit());
    give_ids<<<dim3(5, 7, 9), dim3(3, 4, 5)>>>();
    std::vector<std::string> got = lines_of(displayed(true)), want;
    for (int block = 0; block < 5 * 7 * 9; block++) {
        for (int thread = 0; thread < 3 * 4 * 5; thread++) {
            std::string b = std::to_string(block), t = std::to_string(thread);
            want.push_back("[" + b + ", " + t + "]: " + b + " " + t);
        }
    }
    std::sort(got.begin(), got.end());
    std::sort(want.begin(), want.end());
    CHECK(got == want);
    cudaPrintfEnd();
}

static __global__ void count_off()
{
    cuPrintf("%u\n", thread_id());
}

CASE(a_small_buffer_loses_nothing)
{
    OK(cudaPrintfInit(256));
    count_off<<<4096, 256>>>();
    check_each_number_once(displayed(), 4096 * 256);
    cudaPrintfEnd();
}

static __global__ void restrict_to(int thread, int block)
{
    cuPrintfRestrict(thread, block);
}

CASE(a_restriction_holds_in_every_file_until_the_next_init)
{
    int *sent = mapped<int>();
    OK(cudaPrintfInit());
    restrict_to<<<1, 1>>>(5, 3);
    give_ids<<<dim3(2, 2), dim3(4, 2)>>>();
    in_other_file();
    in_shared_library();
    *sent = 9;
    speak<<<1, 1>>>(sent);
    SAME(displayed(), "3 5\n");
    SAME(*sent, 0);
    give_ids<<<4, 8>>>();
    SAME(displayed(), "3 5\n");

    restrict_to<<<1, 1>>>(CUPRINTF_UNRESTRICTED, 2);
    give_ids<<<4, 1>>>();
    restrict_to<<<1, 1>>>(1, CUPRINTF_UNRESTRICTED);
    give_ids<<<1, 4>>>();
    SAME(displayed(), "2 0\n0 1\n");

    OK(cudaPrintfInit());
    speak<<<1, 1>>>(sent);
    SAME(displayed(), "main 1 2.5\n");
    CHECK(*sent != 0);
    cudaPrintfEnd();
}

CASE(the_default_output_is_left_alone)
{
    OK(cudaPrintfInit());
    DefaultMemory memory;
    speak<<<1, 1>>>();
    print_numbers<<<1, 1>>>({0}, 7);
    SAME(memory.take(), "7\n");
    SAME(displayed(), "main 1 2.5\n");
    cudaPrintfEnd();
    print_numbers<<<1, 1>>>({0}, 8);
    SAME(memory.take(), "8\n");
}

CASE(init_starts_again_after_an_end_a_reset_or_a_shutdown)
{
    for (int round = 0; round < 4; round++) {
        OK(cudaPrintfInit());
        speak<<<1, 1>>>();
        SAME(displayed(), "main 1 2.5\n");
        if (round == 1)
            OK(cudaDeviceReset());
        else if (round == 2)
            OK(cuout_shutdown());
        else
            cudaPrintfEnd();
    }
}

CASE(text_stays_held_where_the_file_fails)
{
    OK(cudaPrintfInit());
    speak<<<1, 1>>>();
    SAME((int)cudaPrintfDisplay(fopen("/dev/full", "w")), (int)cudaErrorOperatingSystem);
    SAME(displayed(), "main 1 2.5\n");
    cudaPrintfEnd();
}

static __global__ void speak_and_trap()
{
    cuPrintf("last words\n");
    __threadfence_system();
    __trap();
}

FAULT_CASE(display_gives_the_text_and_the_error_after_a_fault)
{
    OK(cudaPrintfInit());
    speak_and_trap<<<1, 1>>>();
    cudaError_t fault = cudaDeviceSynchronize();
    CHECK(fault != cudaSuccess);
    SAME(displayed(false, fault), "last words\n");
    cudaPrintfEnd();
}

/* Takes a step for each letter: Init, Kernel, host Text, Display, a Refused display, End. */
CHILD(takes_steps)
{
    for (char step : argument) {
        if (step == 'I')
            OK(cudaPrintfInit());
        if (step == 'K') {
            speak<<<1, 1>>>();
            OK(cudaDeviceSynchronize());
            OK(cuout_flush());
        }
        if (step == 'T')
            puts("host");
        if (step == 'D' || step == 'R')
            SAME((int)cudaPrintfDisplay(), step == 'D' ? 0 : (int)cudaErrorMissingConfiguration);
        if (step == 'E')
            cudaPrintfEnd();
    }
}

CASE(text_is_held_until_display)
{
    for (const char *steps : {"IKTDE", "IKTD"}) {
        Child child("takes_steps", steps);
        SAME(child.wait(), 0);
        SAME(child.out.text(), "host\nmain 1 2.5\n");
        SAME(child.err.text(), "");
    }
}

CASE(a_missing_init_is_named)
{
    for (const char *steps : {"K", "KR", "KE", "KIDE", "IEK"}) {
        Child child("takes_steps", steps);
        SAME(child.wait(), 0);
        SAME(child.out.text(), "");
        HAS(child.err.text(), "1 call of cuPrintf printed nothing; call cudaPrintfInit()");
    }
    Child child("takes_steps", "R");
    SAME(child.wait(), 0);
    HAS(child.err.text(), "nothing to display; call cudaPrintfInit()");
}

CASE(a_missing_display_is_named_and_its_text_is_shown)
{
    for (const char *steps : {"IKE", "IK"}) {
        Child child("takes_steps", steps);
        SAME(child.wait(), 0);
        SAME(child.out.text(), "");
        SAME(child.err.text(), "cuout: this text from cuPrintf was never displayed; call cudaPrintfDisplay() for it\n"
                               "[0, 0]: main 1 2.5\n");
    }
}
